#include "report/finding/advice.h"
#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/render/page/costs.h"
#include "report/render/page/details.h"
#include "report/render/page/page.h"
#include "report/render/page/tables.h"
#include "report/render/summary.h"
#include "report/render/why.h"
#include "util/text.h"

/* For all runs of a page. With the page's own code, they keep it under 10 MB. */
#define DATA_BYTES 8900000
#define MOST_BARS 100000
#define SOURCE_BYTES 1000000
#define STACK_BYTES 1200000
#define PICTURE_BYTES 1200000
#define FEWEST_BYTES 20000 /* of one part of one run */

/* Those of the costliest programs. A pipeline's name joins those of its programs. */
static json_t *sources_to_json(const struct summary *summary, size_t room) {
	const struct ranking *programs = &summary->rankings[KEY_PROGRAM];
	json_t *sources = json_object();
	for (size_t i = 0; i < programs->items.count; i++) {
		SCOPED char *names = xstrdup(programs->items.items[i].name);
		for (char *rest = names, *name; (name = strsep(&rest, "+")) != NULL;) {
			const struct description *description = titles_find(&summary->titles, name);
			size_t size = description != NULL ? strlen(or_empty(description->source)) : 0;
			if (size > 0 && size <= room) {
				json_object_set_new(sources, name, json_text(description->source));
				room -= size;
			}
		}
	}
	return sources;
}

/* The page relies on each list being one of objects, which a damaged report may not have. */
static json_t *why_for_page(const json_t *why) {
	static const char *const lists[] = {"experiments", "parts", "passes", "items"};
	json_t *copy = json_copy((json_t *)why);
	for (size_t i = 0; copy != NULL && i < LENGTH(lists); i++) {
		const json_t *rows = json_object_get(why, lists[i]);
		json_t *whole = json_array();
		for (size_t j = 0; j < json_array_size(rows); j++) {
			if (text_at(json_array_get(rows, j), "name")[0] != '\0') {
				json_array_append_new(whole, json_deep_copy(json_array_get(rows, j)));
			}
		}
		json_object_set_new(copy, lists[i], whole);
	}
	return copy ?: json_null();
}

static size_t room_left(json_t *run, int runs) {
	return (size_t)max64(DATA_BYTES / runs - (int64_t)page_size_of(run), FEWEST_BYTES);
}

/* The view points at the strings of the readers so far, and of no later one. */
static bool add_costs(json_t *run, struct loaded_run *loaded, const struct chart *chart,
                      size_t room) {
	struct input *input = &loaded->input;
	if (!input_check(input) || !input_read_again(input)) {
		return false;
	}
	struct costs *costs = costs_create(&loaded->view, chart, room);
	for (const struct frame *frame; (frame = input_next(input)) != NULL;) {
		costs_add(costs, frame);
	}
	json_object_set_new(run, "cells", costs_store(costs, json_object_get(run, "tables")));
	costs_destroy(costs);
	return input_check(input);
}

static bool add_details(json_t *run, struct loaded_run *loaded, const struct chart *chart,
                        struct page_texts *texts, size_t room) {
	struct input *input = &loaded->input;
	SCOPED_BY(details_finish) struct details details;
	details_init(&details, &loaded->view, texts, chart, room);
	if (!input_rewind(input)) {
		return false;
	}
	for (const struct frame *frame; (frame = input_next(input)) != NULL;) {
		if (summary_has_row(view_whole(&loaded->view), details.row, frame)) {
			details_add(&details, frame);
		}
	}
	json_object_update_new(run, details_to_json(&details));
	return input_check(input);
}

json_t *page_run_to_json(struct loaded_run *loaded, int runs_on_page) {
	const struct view *view = &loaded->view;
	const struct summary *whole = view_whole(view);
	size_t runs = (size_t)runs_on_page;
	struct view brief = *view;
	SCOPED_BY(page_texts_finish) struct page_texts texts;
	SCOPED_BY(chart_finish) struct chart chart;
	struct buffer thread = {0};
	brief.top = 0;
	view_choose_key(&brief);
	page_texts_init(&texts);
	chart_init(&chart, view, MOST_BARS / runs);
	advice_add_thread(&thread, view->summary);
	json_t *summary = summary_to_json(&brief);
	json_object_set_new(summary, "run", run_shareable(json_object_get(summary, "run")));
	const struct json_member members[] = {
	    {"summary", summary},
	    {"thread", json_take_text(&thread)},
	    {"tables", tables_to_json(view)},
	    {"hitches", hitches_by_frame(view, MOST_LISTED_HITCHES / runs)},
	    {"stride", json_count(chart.stride)},
	    {"chart", chart_to_json(&chart)},
	    {"memory", memory_to_json(whole)},
	    {"pictures", pictures_to_json(whole, PICTURE_BYTES / runs)},
	    {"stacks", stacks_to_json(whole, &texts, STACK_BYTES / runs)},
	    {"sources", sources_to_json(whole, SOURCE_BYTES / runs)},
	    {"why", why_for_page(view->why)},
	    {"watchedNote", json_string(WATCHED_FRAMES_NOTE)},
	    {"texts", json_incref(texts.list)},
	};
	json_auto_t *run = json_of_members(members, LENGTH(members));
	return add_costs(run, loaded, &chart, room_left(run, runs_on_page) / 5 * 2) &&
	               add_details(run, loaded, &chart, &texts, room_left(run, runs_on_page))
	           ? json_incref(run)
	           : NULL;
}
