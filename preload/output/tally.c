#include "preload/output/tally.h"

#include "util/hash.h"

struct tally_place {
	struct tally_key {
		const char *keys[KEY_COUNT];
		uintptr_t timed, may_hold_idle;
	} key;
	size_t index;
	UT_hash_handle hh;
};

/* Returns the entry that `entry` is to be added to, or NULL if it has become one itself. */
static struct tally_entry *find_or_append(struct tally_sum *sum, const struct tally_entry *entry) {
	struct tally_key key = {.timed = entry->duration_ns != NO_TIME,
	                        .may_hold_idle = entry->may_hold_idle};
	memcpy(key.keys, entry->keys, sizeof(key.keys));
	struct tally_place *place;
	HASH_FIND(hh, sum->places, &key, sizeof(key), place);
	if (place != NULL) {
		return &sum->entries.items[place->index];
	}
	if (array_append(&sum->entries, *entry) && (place = malloc(sizeof(*place))) != NULL) {
		*place = (struct tally_place){key, .index = sum->entries.count - 1};
		HASH_ADD(hh, sum->places, key, sizeof(key), place);
		if (place->hh.tbl == NULL) {
			free(place);
		}
	}
	return NULL;
}

void tally_sum_add(struct tally_sum *sum, const struct tally_entry *entries, size_t count) {
	for (size_t i = 0; i < count; i++) {
		const struct tally_entry *entry = &entries[i];
		/* Samples stay apart, since their spread gives the error. */
		if (entry->sample_weight > 0) {
			(void)array_append(&sum->entries, *entry);
			continue;
		}
		struct tally_entry *total = find_or_append(sum, entry);
		if (total != NULL) {
			total->calls += entry->calls;
			total->runs += entry->runs;
			total->vertices += entry->vertices;
			total->work_groups += entry->work_groups;
			total->fragments += entry->fragments;
			total->duration_ns += entry->duration_ns != NO_TIME ? entry->duration_ns : 0;
		}
	}
}

void tally_sum_finish(struct tally_sum *sum) {
	array_finish(&sum->entries);
	HASH_RELEASE(sum->places, free);
}
