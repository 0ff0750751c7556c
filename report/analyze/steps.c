#include "report/analyze/steps.h"

#include "report/analyze/rows.h"
#include "util/text.h"

#define MOST_OPEN 64 /* contexts; a report without a fixed step may have any number */

void steps_add(struct steps *steps, const struct frame *frame) {
	struct step_row step = {frame->step, frame->number, .context = frame->context};
	struct step_row *open = NULL;
	if (frame->boundary == BOUNDARY_SWAP && frame->step.number == NOT_KNOWN) {
		return;
	}
	ARRAY_EACH (each, &steps->open) {
		open = each->context == frame->context ? each : open;
	}
	if (open != NULL) {
		step.calls = open->calls;
		step.vertices = open->vertices;
		*open = steps->open.items[--steps->open.count];
	}
	for (size_t i = 0; i < frame->event_count; i++) {
		step.calls += frame->events[i].category <= CATEGORY_RENDER ? frame->events[i].calls : 0;
		step.vertices += event_vertices(&frame->events[i]);
	}
	if (frame->step.number != NOT_KNOWN) {
		array_add(&steps->done, step);
		steps->held_ns = add_ns(steps->held_ns, frame->step.held_ns);
	} else if (steps->open.count < MOST_OPEN) {
		array_add(&steps->open, step);
	}
}

void steps_finish(struct steps *steps) {
	array_finish(&steps->done);
	array_finish(&steps->open);
}

void steps_add_setup(struct buffer *out, const json_t *run) {
	const json_t *replay = json_object_get(run, "replay");
	double step_ms = json_number_value(json_object_get(replay, "stepMs"));
	const char *demo = json_string_value(json_object_get(replay, "demo"));
	if (step_ms > 0) {
		buffer_printf(out, "%.5g FPS, seed %.0f%s%.16s", 1000 / step_ms,
		              json_number_value(json_object_get(replay, "seed")),
		              demo != NULL ? ", demo " : "", or_empty(demo));
	}
}
