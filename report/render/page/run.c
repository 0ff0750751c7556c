#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/render/page/chart.h"
#include "report/render/page/details.h"
#include "report/render/page/page.h"
#include "report/render/page/selections.h"
#include "report/render/summary.h"
#include "util/text.h"

/* For all runs of a page. With the page's own code, they keep it under 10 MB. */
#define DATA_BYTES 8900000
#define MOST_BARS 100000
#define SOURCE_BYTES 1000000
#define STACK_BYTES 1200000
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

static size_t room_left(json_t *run, int runs) {
	return (size_t)max64(DATA_BYTES / runs - (int64_t)page_size_of(run), FEWEST_BYTES);
}

/* The view points at the strings of the readers so far, and of no later one. */
static bool read_again(struct input *input, bool is_first_time) {
	return input_check(input) && (is_first_time ? input_read_again : input_rewind)(input);
}

json_t *page_run_to_json(struct loaded_run *loaded, int runs_on_page) {
	const struct view *view = &loaded->view;
	struct input *input = &loaded->input;
	const struct summary *whole = view_whole(view);
	size_t runs = (size_t)runs_on_page;
	size_t stride = (whole->briefs.count * runs + MOST_BARS - 1) / MOST_BARS;
	struct view brief = *view;
	SCOPED_BY(page_texts_finish) struct page_texts texts;
	struct selections selections;
	SCOPED_BY(details_finish) struct details details = {0};
	const struct frame *frame;
	brief.top = 0;
	page_texts_init(&texts);
	json_t *summary = summary_to_json(&brief);
	json_object_set_new(summary, "run", run_shareable(json_object_get(summary, "run")));
	json_auto_t *run = json_pack(
	    "{so so so so so so sO? sO}", "summary", summary, "stride", json_count(stride), "chart",
	    page_freeze(chart_to_json(whole, stride)), "memory", memory_to_json(whole), "stacks",
	    stacks_to_json(whole, &texts, STACK_BYTES / runs), "sources",
	    sources_to_json(whole, SOURCE_BYTES / runs), "why",
	    json_object_get(reader_run(view->reader), "why"), "texts", texts.list);
	selections_init(&selections, view, room_left(run, runs_on_page) / 5 * 2, runs_on_page);
	array_finish(&loaded->play.briefs); /* the chart and the ranges go by the whole run's */
	bool ok = read_again(input, true);
	for (bool done = false; ok && !done; ok = read_again(input, false)) {
		while ((frame = input_next(input)) != NULL) {
			selections_add(&selections, frame);
		}
		done = selections_end_pass(&selections);
	}
	json_object_update_new(run, selections_to_json(&selections));
	selections_finish(&selections);
	details_init(&details, view, &texts, stride, room_left(run, runs_on_page));
	while (ok && (frame = input_next(input)) != NULL) {
		if (summary_has_row(whole, details.row, frame)) {
			details_add(&details, frame);
		}
	}
	json_object_update_new(run, details_to_json(&details));
	return ok && input_check(input) ? json_incref(run) : NULL;
}
