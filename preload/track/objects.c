#include "preload/track/objects.h"

#include "preload/base/log.h"

struct object_table *object_table_create(void) {
	struct object_table *table = calloc(1, sizeof(*table));
	if (table != NULL) {
		pthread_mutex_init(&table->lock, NULL);
		table->users = 1;
	}
	return table;
}

struct object_table *object_table_retain(struct object_table *table) {
	table->users++;
	return table;
}

static int64_t object_destroy(struct object *object) {
	enum object_kind kind = (enum object_kind)(object->key >> 32);
	uint64_t bytes = 0;
	for (int level = 0; kind <= OBJECT_RENDERBUFFER && level < MAX_LEVELS; level++) {
		bytes += object->storage.level_bytes[level];
	}
	if (kind == OBJECT_PROGRAM) {
		free(object->code.source);
		free(object->code.words);
	}
	free(object->own_label);
	free(object);
	return (int64_t)bytes;
}

int64_t object_table_release(struct object_table *table) {
	if (table == NULL || --table->users > 0) {
		return 0;
	}
	int64_t bytes = 0;
	HASH_RELEASE(table->objects, bytes += object_destroy);
	pthread_mutex_destroy(&table->lock);
	free(table);
	return bytes;
}

struct object *object_find(struct object_table *table, enum object_kind kind, unsigned name) {
	uint64_t key = (uint64_t)kind << 32 | name;
	struct object *object;
	HASH_FIND(hh, table->objects, &key, sizeof(key), object);
	return object;
}

struct object *object_get(struct object_table *table, enum object_kind kind, unsigned name) {
	struct object *object = object_find(table, kind, name);
	if (object != NULL) {
		return object;
	}
	if (HASH_COUNT(table->objects) >= MAX_OBJECTS) {
		log_problem("the program has more GL objects than glprof can follow; names and memory "
		            "figures are incomplete");
		return NULL;
	}
	if ((object = calloc(1, sizeof(*object))) == NULL) {
		return NULL;
	}
	object->key = (uint64_t)kind << 32 | name;
	object->serial = ++table->births;
	HASH_ADD(hh, table->objects, key, sizeof(object->key), object);
	if (object->hh.tbl == NULL) {
		free(object);
		return NULL;
	}
	return object;
}

int64_t object_remove(struct object_table *table, enum object_kind kind, unsigned name) {
	struct object *object = object_find(table, kind, name);
	if (object == NULL) {
		return 0;
	}
	HASH_DEL(table->objects, object);
	table->generation += kind != OBJECT_BUFFER;
	return object_destroy(object);
}

void object_retire(struct object_table *table, unsigned name) {
	struct object *object = object_find(table, OBJECT_PROGRAM, name);
	if (object == NULL || object->code.deleted) {
		return;
	}
	object->code.deleted = true;
	unsigned *slot = &table->retired[table->retirements++ % MAX_RETIRED];
	struct object *oldest = *slot != name ? object_find(table, OBJECT_PROGRAM, *slot) : NULL;
	if (oldest != NULL && oldest->code.deleted) {
		object_remove(table, OBJECT_PROGRAM, *slot);
	}
	*slot = name;
}
