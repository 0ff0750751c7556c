#include <inttypes.h>
#include <unistd.h>

#include "preload/base/log.h"
#include "preload/track/programs.h"
#include "util/path.h"

#define HASH_DIGITS 16

static bool add_link_path(const struct tracker *tracker, struct buffer *path, uint64_t key) {
	const char *cache = tracker->process->cache;
	if (cache != NULL) {
		buffer_printf(path, "%s/programs/%016" PRIx64, cache, key);
	}
	return cache != NULL && !path->failed;
}

void binary_remember(struct tracker *tracker, unsigned program, const void *binary, int size) {
	if (binary == NULL || size <= 0) {
		return;
	}
	uint64_t key = XXH3_64bits(binary, (size_t)size);
	struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	const struct object *object = object_find(table, OBJECT_PROGRAM, program);
	uint64_t hash = object != NULL ? object->code.hash : 0;
	struct object *memo = hash != 0 ? object_get(table, OBJECT_BINARY, (unsigned)key) : NULL;
	if (memo != NULL) {
		memo->binary.key = key;
		memo->binary.hash = hash;
	}
	tracker_unlock(&table);

	SCOPED struct buffer path = {0};
	SCOPED struct buffer target = {0};
	buffer_printf(&target, "%016" PRIx64, hash);
	if (hash != 0 && hash != key && add_link_path(tracker, &path, key) &&
	    !(path_make_parents(buffer_text(&path)) &&
	      symlink(buffer_text(&target), buffer_text(&path)) == 0)) {
		log_message(LOG_DEBUG, "cannot make %s: %m", buffer_text(&path));
	}
}

/* 0 if there is no such link, or it is not one of ours. */
static uint64_t read_link(const char *path) {
	static const char digits[] = "0123456789abcdef";
	char text[HASH_DIGITS + 2] = "";
	uint64_t hash = 0;
	if (readlink(path, text, HASH_DIGITS + 1) != HASH_DIGITS ||
	    strspn(text, digits) != HASH_DIGITS) {
		return 0;
	}
	for (int i = 0; i < HASH_DIGITS; i++) {
		hash = hash << 4 | (uint64_t)(strchr(digits, text[i]) - digits);
	}
	return hash;
}

uint64_t binary_hash(struct tracker *tracker, const void *binary, int size) {
	uint64_t key = XXH3_64bits(binary, (size_t)size);
	struct object memo = tracker_copy(tracker, OBJECT_BINARY, (unsigned)key);
	uint64_t hash = memo.binary.key == key ? memo.binary.hash : 0;

	SCOPED struct buffer path = {0};
	if (hash == 0 && add_link_path(tracker, &path, key)) {
		hash = read_link(buffer_text(&path));
	}
	return hash != 0 ? hash : key;
}
