#include "report/analyze/rows.h"

static struct stall_digest digest(const struct frame *frame, enum stall_kind kind) {
	struct stall_digest result = {.kind = kind};
	for (const struct stall *stall = frame->stalls;
	     frame->stall_count > 0 && stall < frame->stalls + frame->stall_count; stall++) {
		if (stall->kind == kind) {
			result.kind_ns = min64(result.kind_ns + stall->duration_ns, INT64_MAX / 2);
			if (stall->duration_ns > result.name_ns) {
				result.name = stall->name;
				result.name_ns = stall->duration_ns;
			}
		}
	}
	return result;
}

struct frame_row frame_row_of(const struct frame *frame) {
	struct frame_row row = {
	    .number = frame->number,
	    .start_ns = frame->start_ns,
	    .frame_ns = frame->frame_ns,
	    .swap_ns = frame->swap_ns,
	    .context = frame->context,
	    .boundary = frame->boundary,
	    .timed = frame->timing != TIMING_NONE,
	    .paced = !frame->foreign,
	    .wait = digest(frame, STALL_WAIT),
	};
	for (int kind = 0; kind < STALL_WAIT; kind++) {
		struct stall_digest each = digest(frame, kind);
		row.work = each.kind_ns > row.work.kind_ns ? each : row.work;
	}
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		row.category_ns[event->category] += event->duration_ns;
		row.gpu_ns += event->duration_ns;
		row.calls += event->calls;
		if (event->duration_ns > row.costliest_ns) {
			const char *const *keys = event->keys;
			row.costliest_ns = event->duration_ns;
			row.costliest_calls = event->calls;
			row.costliest_call = keys[KEY_CALL];
			row.costliest_what = keys[KEY_LABEL] != NULL     ? keys[KEY_LABEL]
			                     : keys[KEY_PROGRAM] != NULL ? keys[KEY_PROGRAM]
			                                                 : keys[KEY_GROUP];
		}
	}
	return row;
}
