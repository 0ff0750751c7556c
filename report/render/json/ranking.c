#include "report/format/json/value.h"
#include "report/render/summary.h"

json_t *item_identity_to_json(const struct view *view, enum key key, const struct rank_item *item) {
	struct symbol symbol = view_symbol(view, key, item);
	json_t *json = json_pack("{so so so ss so so so so}", "name", json_text(item->name), "title",
	                         json_text(item->title), "label", json_text(item->label), "category",
	                         category_names[item->category], "site", json_text(item->site),
	                         "function", json_text(symbol.function), "file", json_text(symbol.file),
	                         "line", symbol.file != NULL ? json_integer(symbol.line) : json_null());
	if ((int)key == KEY_FUNCTION) {
		json_object_set_new(json, "module", json_text(item->module));
	}
	return json;
}

static json_t *ratio_if(bool recorded, double part, double whole) {
	return recorded ? json_ratio(part, whole) : json_null();
}

json_t *item_figures_to_json(const struct view *view, enum key key, size_t index) {
	const struct summary *summary = view->summary;
	const struct ranking *ranking = &summary->rankings[key];
	const struct rank_item *item = &ranking->items.items[index];
	const struct item_totals *totals = &summary->totals;
	bool is_function = (int)key == KEY_FUNCTION;
	double frames = summary_ranked_frames(view->summary);
	double mean_ms = item->ns / 1e6 / frames;
	const struct json_member members[] = {
	    {"meanMs", json_rounded(mean_ms)},
	    {"lowMs", json_ratio(item->low_ns / 1e6, frames)},
	    {"highMs", json_ratio(item->high_ns / 1e6, frames)},
	    {"totalMs", is_function ? json_ratio(item->total_ns / 1e6, frames) : NULL},
	    {"share",
	     json_ratio(mean_ms, is_function ? summary->cpu_shares.ms : summary->gpu_time.mean)},
	    {"place", json_count(ranking_place(ranking, index))},
	    {"estimatedShare", json_ratio(item->estimated_ns, item->ns)},
	    {"samples", json_count(item->samples)},
	    {"callsPerFrame", json_ratio(item->calls, frames)},
	    {"verticesPerFrame", ratio_if(totals->has_vertices, item->vertices, frames)},
	    {"workGroupsPerFrame", ratio_if(totals->has_vertices, item->work_groups, frames)},
	    {"fragmentsPerFrame", ratio_if(totals->has_fragments, item->fragments, frames)},
	};
	return json_of_members(members, LENGTH(members));
}

json_t *ranking_to_json(const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	json_t *list = json_array();
	for (size_t i = 0; i < ranking->items.count && i < view->top; i++) {
		size_t index = view_listed(view, key, i);
		json_t *item = item_identity_to_json(view, key, &ranking->items.items[index]);
		json_object_update_new(item, item_figures_to_json(view, key, index));
		json_array_append_new(list, item);
	}
	return list;
}
