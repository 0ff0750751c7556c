#include "report/compare/roster.h"

#include <math.h>

static int by_name(const void *a, const void *b) {
	return strcmp(((const struct member *)a)->item->name, ((const struct member *)b)->item->name);
}

struct member *roster_find(const struct roster *roster, enum key key, const char *name) {
	struct member wanted = {.item = &(struct digest_item){.name = name}};
	return name == NULL || roster->members[key].count == 0
	           ? NULL
	           : bsearch(&wanted, roster->members[key].items, roster->members[key].count,
	                     sizeof(wanted), by_name);
}

static bool add_run(struct roster *roster, const struct digest *run, enum key key) {
	size_t count = roster->members[key].count;
	if (!array_reserve(&roster->members[key], count + run->items[key].count)) {
		return false;
	}
	for (size_t i = 0; i < run->items[key].count; i++) {
		const struct digest_item *item = &run->items[key].items[i];
		if (roster_find(roster, key, item->name) == NULL) {
			roster->members[key].items[count++] = (struct member){.item = item};
		}
	}
	if ((roster->members[key].count = count) > 1) {
		qsort(roster->members[key].items, count, sizeof(struct member), by_name);
	}
	return true;
}

bool roster_init(struct roster *roster, const struct digest_list *runs) {
	*roster = (struct roster){.runs = runs};
	bool ok = true;
	for (size_t i = 0; i < runs->count; i++) {
		for (int key = 0; ok && key < DIGEST_KEY_COUNT; key++) {
			ok = add_run(roster, &runs->items[i], key);
		}
	}
	return ok;
}

void roster_finish(struct roster *roster) {
	for (int key = 0; key < DIGEST_KEY_COUNT; key++) {
		array_finish(&roster->members[key]);
	}
}

bool items_call_alike(const struct digest_item *a, const struct digest_item *b) {
	return fabs(a->work[WORK_CALLS] - b->work[WORK_CALLS]) <= 0.1 * a->work[WORK_CALLS];
}
