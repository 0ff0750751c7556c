#include "report/analyze/view.h"

struct symbol view_symbol(const struct view *view, enum key key, const struct rank_item *item) {
	size_t count;
	const struct module *modules = reader_modules(view->reader, &count);
	return symbols_find(view->symbols, modules, count, key == KEY_SITE ? item->name : item->site);
}

double view_ranked_frames(const struct view *view) {
	const struct summary *summary = view->summary;
	return (double)(summary->gpu_time.count > 0 ? summary->gpu_time.count : summary->rows.count);
}

const char *view_setting(const struct view *view, const char *name) {
	const char *value = json_string_value(
	    json_object_get(json_object_get(reader_run(view->reader), "settings"), name));
	return value != NULL ? value : "";
}
