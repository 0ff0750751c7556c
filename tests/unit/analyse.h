#ifndef TESTS_UNIT_ANALYSE_H
#define TESTS_UNIT_ANALYSE_H

/* Runs the analysis on made-up frames. */

#include "report/analyze/summary.h"
#include "report/format/read/compat.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"
#include "util/intern.h"

static struct summary summary;
static struct intern_table strings;

static void intern_keys(const char *keys[KEY_COUNT]) {
	for (int key = 0; key < KEY_COUNT; key++) {
		keys[key] =
		    keys[key] != NULL ? intern(&strings, keys[key], strlen(keys[key]), SIZE_MAX) : NULL;
	}
}

static void restart_summary(struct frame_request request) {
	summary_finish(&summary);
	summary_init(&summary, request, 1U << KEY_PROGRAM);
}

static void add_to_summary(struct frame *frame) {
	compat_upgrade_frame(frame);
	for (size_t i = 0; i < frame->event_count; i++) {
		intern_keys(frame->events[i].keys);
	}
	for (size_t i = 0; i < frame->tally_count; i++) {
		intern_keys(frame->tally[i].keys);
	}
	summary_add(&summary, frame);
}

/* `change` is given each of the sample frames in turn. */
static inline void analyse(int frames, void (*change)(struct frame *frame, int variant),
                           int variant) {
	restart_summary((struct frame_request){0});
	for (int number = 0; number < frames; number++) {
		struct event events[4];
		struct frame frame = sample_frame((uint64_t)number, events);
		change(&frame, variant);
		add_to_summary(&frame);
	}
	summary_analyse(&summary);
}

#endif
