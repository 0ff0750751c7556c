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
		named += programs->items.items[i].kind == ITEM_NAMED;
	}
	view->as_passes = view->summary->caveats & CAVEAT_WHOLE_PASSES;
	view->by = view->as_passes ? KEY_TARGET : named > 0 ? KEY_PROGRAM : KEY_CALL;
}

bool view_is_complete(const struct view *view) {
	const struct summary *whole = view_whole(view);
	return !view->ending.is_cut && view->ending.kind != ENDING_HANG &&
	       whole->dropped + whole->lost_frames == 0 && !(whole->caveats & UNSEEN_CAVEATS);
}

bool view_can_rank(const struct view *view, enum key key) {
	unsigned caveats = view->summary->caveats;
	return !(caveats & CAVEAT_COMPUTE_UNTIMED) &&
	       !(caveats & CAVEAT_BRIDGED_SITES && key == KEY_SITE) &&
	       !(caveats & CAVEAT_WHOLE_PASSES && key != KEY_TARGET);
}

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
