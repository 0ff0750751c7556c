#include "cli/top/recent.h"

#include <stdio.h>

#include "report/analyze/load.h"
#include "report/finding/hitch_text.h"

#define FEWEST_LATER_FRAMES 3

void recent_init(struct recent *recent) {
	*recent = (struct recent){0};
	for (size_t i = 0; i < RECENT_WINDOWS; i++) {
		summary_init(&recent->windows[i], (struct frame_request){0}, ALL_KEYS);
	}
}

void recent_finish(struct recent *recent) {
	for (size_t i = 0; i < RECENT_WINDOWS; i++) {
		summary_finish(&recent->windows[i]);
	}
	summary_finish(&recent->latest);
}

static void add_hitch(struct recent *recent, const struct hitch *hitch) {
	const struct frame_row *row = hitch->row;
	size_t at = 0;
	while (at < recent->hitch_count && recent->hitches[at].frame > row->number) {
		at++;
	}
	if (at == RECENT_HITCHES ||
	    (at < recent->hitch_count && recent->hitches[at].frame == row->number)) {
		return;
	}
	recent->hitch_count += recent->hitch_count < RECENT_HITCHES;
	memmove(&recent->hitches[at + 1], &recent->hitches[at],
	        (recent->hitch_count - at - 1) * sizeof(struct recent_hitch));
	recent->hitches[at] =
	    (struct recent_hitch){row->number, row->start_ns + row->frame_ns, .ns = row->frame_ns};
	SCOPED struct buffer text = {0};
	hitch_explain(&text, hitch);
	snprintf(recent->hitches[at].explanation, sizeof(recent->hitches[at].explanation), "%s",
	         buffer_text(&text));
}

/* A slow frame at either end of a window may only be the edge of a slow stretch. */
static void end_oldest(struct recent *recent, const struct reader *reader, bool is_last) {
	struct summary *latest = &recent->latest;
	summary_finish(latest);
	*latest = recent->windows[recent->oldest];
	summary_init(&recent->windows[recent->oldest], (struct frame_request){0}, ALL_KEYS);
	recent->oldest = (recent->oldest + 1) % RECENT_WINDOWS;
	load_analyse(latest, reader);
	ARRAY_EACH (hitch, &latest->pacing.hitches) {
		size_t row = (size_t)(hitch->row - latest->rows.items);
		if (row >= FEWEST_LATER_FRAMES &&
		    (is_last || row + FEWEST_LATER_FRAMES < latest->rows.count)) {
			add_hitch(recent, hitch);
		}
	}
}

void recent_add(struct recent *recent, const struct frame *frame, const struct reader *reader) {
	struct frame own = *frame;
	recent->ended = false;
	own.stack_count = own.sample_count = 0;
	struct frame first = own;
	reader_announce(reader, &first);
	for (size_t i = 0; i < RECENT_WINDOWS; i++) {
		struct summary *window = &recent->windows[i];
		summary_add(window, window->first_start_ns == NO_TIME ? &first : &own);
	}
	int64_t end_ns = add_ns(frame->start_ns, frame->frame_ns);
	if (recent->due_ns != 0 && end_ns < recent->due_ns) {
		return;
	}
	bool is_first = recent->due_ns == 0;
	recent->due_ns = end_ns + RECENT_STEP_NS;
	if (!is_first) {
		end_oldest(recent, reader, false);
	}
}

void recent_end(struct recent *recent, const struct reader *reader) {
	bool is_done = recent->ended || recent->windows[recent->oldest].rows.count == 0;
	recent->ended = true;
	if (!is_done) {
		end_oldest(recent, reader, true);
	}
}
