#include "report/analyze/view.h"

#include <math.h>
#include <stdio.h>

#define LONGEST_ADVICE_S 3600
#define MOST_PASSES 500 /* more are listed by cost */

struct symbol view_symbol(const struct view *view, enum key key, const struct rank_item *item) {
	size_t count;
	const struct module *modules = reader_modules(view->reader, &count);
	const char *site = key == KEY_SITE ? item->name : item->site;
	const json_t *stored =
	    json_object_get(json_object_get(reader_run(view->reader), "symbols"), site);
	return stored != NULL ? symbol_from_json(stored)
	                      : symbols_find(view->symbols, modules, count, site);
}

const char *view_key_name(const struct view *view, char room[KEY_NAME_SIZE]) {
	if ((int)view->by != KEY_PAIR) {
		return view->as_passes ? "pass" : ranking_name(view->by);
	}
	snprintf(room, KEY_NAME_SIZE, "%s,%s", key_names[view->summary->pair[0]],
	         key_names[view->summary->pair[1]]);
	return room;
}

size_t view_listed(const struct view *view, enum key key, size_t place) {
	const struct ranking *ranking = &view->summary->rankings[key];
	size_t shown = ranking->items.count < view->top ? ranking->items.count : view->top;
	const struct rank_item *items = ranking->items.items;
	for (size_t i = 0; view->as_passes && key == KEY_TARGET && shown <= MOST_PASSES && i < shown;
	     i++) {
		size_t earlier = 0;
		for (size_t j = 0; j < shown; j++) {
			earlier += items[j].position < items[i].position ||
			           (items[j].position == items[i].position && j < i);
		}
		if (earlier == place) {
			return i;
		}
	}
	return place;
}

void view_choose_key(struct view *view) {
	const struct ranking *programs = &view->summary->rankings[KEY_PROGRAM];
	size_t named = 0;
	for (size_t i = 0; i < programs->items.count; i++) {
		named += programs->items.items[i].name[0] != '(';
	}
	view->as_passes = view->summary->caveats & CAVEAT_WHOLE_PASSES;
	view->by = view->as_passes ? KEY_TARGET : named > 0 ? KEY_PROGRAM : KEY_CALL;
}

double view_ranked_frames(const struct view *view) {
	return summary_ranked_frames(view->summary);
}

bool view_can_rank(const struct view *view, enum key key) {
	unsigned caveats = view->summary->caveats;
	return !(caveats & CAVEAT_COMPUTE_UNTIMED) &&
	       !(caveats & CAVEAT_BRIDGED_SITES && key == KEY_SITE) &&
	       !(caveats & CAVEAT_WHOLE_PASSES && key != KEY_TARGET);
}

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

struct lead view_lead(const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	double length = ranking_length_needed(ranking);
	if (!view_can_rank(view, key)) {
		return (struct lead){0};
	}
	if (length <= 1) {
		return (struct lead){.item = &ranking->items.items[0]};
	}
	/* The gap is itself an estimate, so this rounds well up. */
	double seconds = ceil(2 * length * view->summary->paced_ns / 1e9 / 10) * 10;
	bool sampled = ranking->items.count > 0 && ranking->items.items[0].estimated_ns > 0;
	return (struct lead){.seconds = sampled && seconds <= LONGEST_ADVICE_S ? seconds : 0};
}
