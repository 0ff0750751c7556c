#include "report/analyze/names.h"

#include "util/path.h"
#include "util/text.h"

const char *const basis_names[BASIS_COUNT] = {"oneScene", "scene",  "mark",
                                              "range",    "shared", "joined"};

const char *const caveat_texts[CAVEAT_COUNT] = {
    "This driver's timestamps do not bracket compute. Its time is missing from the GPU figures, or "
    "lies in the draws that wait for it.",
    "On this driver a barrier's time falls to the call after it.",
    "This GPU renders in tiles, so only whole passes were timed, with their clears. Rank by "
    "target.",
    "Some calls are missing: the program drew with no EGL or GLX context that glprof knew of.",
    "Some calls may be missing: they went past glprof's hooks, as it said on stderr.",
    "All calls come through one bridge, as under Wine, Java or Mono, so sites cannot tell draws "
    "apart.",
    "The fragments of draws inside the program's own occlusion queries are not counted.",
    "The program used more names than glprof can hold, so later things share one.",
};

struct item_name item_name_of(const struct view *view, const struct rank_item *item) {
	bool is_rest = item_is_rest(view->summary, view->by, item);
	return (struct item_name){is_rest ? RANK_NONE " " REST_TITLE : item->name, item->label,
	                          item->aside, view_symbol(view, view->by, item)};
}

void item_add_name(struct buffer *out, struct item_name name) {
	buffer_add_text(out, name.name);
	if (or_empty(name.label)[0] != '\0') {
		buffer_printf(out, " \"%s\"", name.label);
	} else if (name.aside != NULL) {
		buffer_printf(out, ": %s", name.aside);
	}
	if (name.symbol.function != NULL) {
		buffer_printf(out, " in %s", name.symbol.function);
	}
	if (name.symbol.file != NULL) {
		buffer_printf(out, " (%s:%d)", path_name(name.symbol.file), name.symbol.line);
	}
}
