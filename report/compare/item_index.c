#include "report/compare/item_index.h"

#include <math.h>

static int by_name(const void *a, const void *b) {
	return strcmp(((const struct entry *)a)->item->name, ((const struct entry *)b)->item->name);
}

struct entry *item_index_find(const struct item_index *index, enum key key, const char *name) {
	struct entry wanted = {.item = &(struct run_item){.name = name}};
	return name != NULL ? array_find(&index->entries[key], &wanted, by_name) : NULL;
}

static void add_run(struct item_index *index, const struct run *run, enum key key) {
	size_t count = index->entries[key].count;
	(void)array_reserve(&index->entries[key], count + run->items[key].count);
	ARRAY_EACH (item, &run->items[key]) {
		if (item_index_find(index, key, item->name) == NULL) {
			index->entries[key].items[count++] = (struct entry){.item = item};
		}
	}
	index->entries[key].count = count;
	array_sort(&index->entries[key], by_name);
}

void item_index_init(struct item_index *index, const struct run_list *runs) {
	*index = (struct item_index){.runs = runs};
	for (size_t i = 0; i < runs->count; i++) {
		for (int key = 0; key < RANKING_COUNT; key++) {
			add_run(index, &runs->items[i], key);
		}
	}
}

void item_index_finish(struct item_index *index) {
	for (int key = 0; key < RANKING_COUNT; key++) {
		array_finish(&index->entries[key]);
	}
}

bool items_call_alike(const struct run_item *a, const struct run_item *b) {
	return fabs(a->work[WORK_CALLS] - b->work[WORK_CALLS]) <= 0.1 * a->work[WORK_CALLS];
}
