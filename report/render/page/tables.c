#include "report/render/page/tables.h"

#include "report/analyze/names.h"
#include "report/format/json/value.h"
#include "report/render/summary.h"

size_t tables_list_items(struct item_list *list, const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	json_auto_t *names = json_object();
	ARRAY_EACH (item, &ranking->items) {
		json_object_set_new_nocheck(names, item->name, json_null());
		if (list->count < view->top) {
			array_add(list, item);
		}
	}
	size_t counting = list->count;
	ARRAY_EACH (item, &view_whole(view)->rankings[key].items) {
		if (list->count < counting + view->top / 4 && json_object_get(names, item->name) == NULL) {
			array_add(list, item);
		}
	}
	return counting;
}

static json_t *item_to_json(const struct view *view, enum key key, const struct rank_item *item) {
	static const char *const unused[] = {"site", "samples", "workGroupsPerFrame",
	                                     "fragmentsPerFrame"};
	const struct summary *summary = view->summary;
	const struct peak *peak =
	    (int)key != KEY_FUNCTION && item->kind != ITEM_MERGED
	        ? peaks_find(&summary->peaks, key, item->kind == ITEM_NAMED ? item->name : NULL)
	        : NULL;
	json_t *json = item_identity_to_json(view, key, item);
	json_object_update_new(
	    json, item_figures_to_json(view, key, (size_t)(item - summary->rankings[key].items.items)));
	if (item_is_rest(summary, key, item)) {
		json_object_set_new(json, "title", json_string(REST_TITLE));
	}
	json_object_set_new(json, "peakFrame", peak != NULL ? json_count(peak->frame) : json_null());
	for (size_t i = 0; i < LENGTH(unused); i++) {
		json_object_del(json, unused[i]);
	}
	return json;
}

static json_t *table_to_json(const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	SCOPED struct item_list list = {0};
	size_t counting = tables_list_items(&list, view, key);
	struct view whole = *view;
	json_t *items = json_array();
	whole.summary = view_whole(view);
	for (size_t i = 0; i < list.count; i++) {
		json_array_append_new(items,
		                      item_to_json(i < counting ? view : &whole, key, list.items[i]));
	}
	return json_pack(
	    "{so so so so sb}", "items", items, "counting", json_count(counting), "unexplainedMs",
	    json_ratio(ranking->unexplained_ns / 1e6, summary_ranked_frames(view->summary)), "size",
	    json_count(ranking->items.count), "countsExact", ranking->counts_are_exact);
}

json_t *tables_to_json(const struct view *view) {
	static const enum key keys[] = PAGE_KEYS;
	json_t *tables = json_object();
	for (size_t i = 0; i < LENGTH(keys); i++) {
		json_object_set_new(tables, key_names[keys[i]], table_to_json(view, keys[i]));
	}
	if (view_whole(view)->cpu_shares.samples > 0) {
		json_object_set_new(tables, ranking_name(KEY_FUNCTION),
		                    table_to_json(view, (enum key)KEY_FUNCTION));
	}
	return tables;
}

static void add_hitch(json_t *hitches, const struct hitch *hitch) {
	SCOPED struct buffer key = {0};
	json_auto_t *json = hitch_to_json(hitch);
	buffer_add_uint(&key, hitch->row->number);
	json_object_set_new(hitches, buffer_text(&key),
	                    json_pack("{sO sO sO sO}", "frame", json_object_get(json, "frame"),
	                              "frameMs", json_object_get(json, "frameMs"), "usualMs",
	                              json_object_get(json, "usualMs"), "explanation",
	                              json_object_get(json, "explanation")));
}

json_t *hitches_by_frame(const struct view *view, size_t most) {
	const struct pacing *own = &view->summary->pacing;
	const struct pacing *all = &view_whole(view)->pacing;
	json_t *hitches = json_object();
	for (size_t i = 0; i < own->hitches.count && i < most; i++) {
		add_hitch(hitches, &own->hitches.items[i]);
	}
	for (size_t i = 0; all != own && i < all->hitches.count && i < most; i++) {
		if (!frame_set_has(&view->selection->frames, all->hitches.items[i].row->number)) {
			add_hitch(hitches, &all->hitches.items[i]);
		}
	}
	return hitches;
}
