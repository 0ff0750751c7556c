#include "report/analyze/rows.h"

#include "util/array.h"

static void digest_stalls(struct frame_row *row, const struct frame *frame) {
	int64_t most_ns[ROW_STALLS] = {0};
	for (size_t i = 0; i < frame->stall_count; i++) {
		const struct stall *stall = &frame->stalls[i];
		int kind = stall->in_draw ? STALL_FIRST_USE : stall->kind;
		row->stalls[kind].ns = add_ns(row->stalls[kind].ns, stall->duration_ns);
		if (stall->duration_ns > most_ns[kind]) {
			most_ns[kind] = stall->duration_ns;
			row->stalls[kind].name = stall->name;
			row->compiled = stall->in_draw ? stall->program : row->compiled;
			row->compiled_label = stall->in_draw ? stall->label : row->compiled_label;
		}
	}
}

static struct costliest describe(const struct event *event) {
	const char *const *keys = event->keys;
	bool differ = event->mixed & 1U << KEY_CALL;
	return (struct costliest){
	    .call = differ ? event->common_name : keys[KEY_CALL],
	    .what = keys[KEY_LABEL] != NULL     ? keys[KEY_LABEL]
	            : keys[KEY_PROGRAM] != NULL ? keys[KEY_PROGRAM]
	                                        : keys[KEY_GROUP],
	    .ns = event->duration_ns,
	    .calls = event->calls,
	    .named_calls = differ ? event->common_calls : event->calls,
	};
}

struct frame_row frame_row_of(const struct frame *frame) {
	struct frame_row row = {
	    .number = frame->number,
	    .uploaded_bytes = frame->uploaded_bytes,
	    .start_ns = frame->start_ns - frame->gap_ns,
	    .frame_ns = frame->frame_ns + frame->gap_ns,
	    .gap_ns = frame->gap_ns,
	    .interruption = frame->interruption,
	    .never_syncs = frame->swap_interval == 0,
	    .swap_ns = frame->swap_ns,
	    .overhead_ns = frame->overhead_ns,
	    .own_wait_ns = frame->own_wait_ns,
	    .usage = frame->usage,
	    .context = frame->context,
	    .surface = frame->surface,
	    .thread = frame->thread,
	    .frames = 1,
	    .boundary = frame->boundary,
	    .timing = frame->timing,
	    .timed = frame->timing != TIMING_NONE,
	    .flushed = frame->event_count > 0,
	    .paced = !frame->foreign,
	};
	digest_stalls(&row, frame);
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		row.category_ns[event->category] += event->duration_ns;
		row.timings[event->category] += timing_share(frame, event);
		row.gpu_ns += event->duration_ns;
		row.calls += event->calls;
		row.vertices = (row.vertices + event_vertices(event)) & INT64_MAX;
		row.flushed &= event->flushed;
		if (event->duration_ns > row.costliest.ns) {
			row.costliest = describe(event);
		}
		if (row.timed && event->start_ns != NO_TIME) {
			row.lag_ns =
			    max64(event->start_ns + event->duration_ns - frame->start_ns - frame->frame_ns, 0);
		}
	}
	int64_t idle_ns =
	    frame_idle_time(frame) != IDLE_IN_NONE ? frame->idle_ns : frame->guessed_idle_ns;
	row.proven_ns = max64(row.gpu_ns - idle_ns, 0);
	row.at_most = row.gpu_ns - row.proven_ns > row.gpu_ns / 20;
	row.flushed &= !row.at_most;
	return row;
}

static int by_context(const void *a, const void *b) {
	const struct frame_row *left = *(struct frame_row *const *)a;
	const struct frame_row *right = *(struct frame_row *const *)b;
	return ORDER(left->context, right->context) ?: ORDER(left, right);
}

struct frame_row **rows_by_context(struct frame_row *rows, size_t count) {
	struct frame_row **sorted = xcalloc(count, sizeof(struct frame_row *));
	for (size_t i = 0; i < count; i++) {
		sorted[i] = &rows[i];
	}
	sort_items(sorted, count, sizeof(struct frame_row *), by_context);
	return sorted;
}

size_t rows_of_context(struct frame_row *const *rows, size_t count) {
	size_t end = 0;
	while (end < count && rows[end]->context == rows[0]->context) {
		end++;
	}
	return end;
}
