
#include "report/analyze/rows.h"
#include "util/array.h"

#define FEWEST_SWAPS 8    /* from which a context is taken to be one that shows its frames */
#define MOST_UNANSWERED 3 /* swaps of a window, after which the leading one has fallen silent */
#define MOST_FIRST_FRAMES 1000000
#define USUAL_LAG_FRAMES 3
/* Where a software renderer lags by more, glprof waits for its queue now and then. That makes one
 * of the program's frames long and the next ones short, while the renderer keeps its pace. */
#define SOFTWARE_LAG_FRAMES 1

static void absorb_gpu_time(struct frame_row *into, struct frame_row *row) {
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		into->category_ns[category] =
		    add_ns(into->category_ns[category], row->category_ns[category]);
	}
	into->gpu_ns = add_ns(into->gpu_ns, row->gpu_ns);
	into->proven_ns = add_ns(into->proven_ns, row->proven_ns);
	into->at_most |= row->at_most;
	into->timed |= row->timed && row->gpu_ns > 0;
	into->calls += row->calls;
	into->vertices = (into->vertices + row->vertices) & INT64_MAX;
	into->uploaded_bytes = (into->uploaded_bytes + row->uploaded_bytes) & INT64_MAX;
	into->costliest = row->costliest.ns > into->costliest.ns ? row->costliest : into->costliest;
	row->frames = 0;
	row->timed = row->paced = false;
}

static int64_t add_if_known(int64_t a, int64_t b) {
	return a == NO_TIME ? b : b == NO_TIME ? a : add_ns(a, b);
}

static void absorb(struct frame_row *into, struct frame_row *row) {
	absorb_gpu_time(into, row);
	if (row->context == into->context) {
		into->frame_ns = add_ns(into->frame_ns, row->frame_ns);
		into->interruption =
		    row->interruption != INTERRUPTION_NONE ? row->interruption : into->interruption;
		into->start_ns = min64(into->start_ns, row->start_ns);
	} else if (row->thread != into->thread) {
		row->has_own_pace = true;
		return;
	}
	into->swap_ns = add_ns(into->swap_ns, row->swap_ns);
	into->overhead_ns = add_ns(into->overhead_ns, row->overhead_ns);
	into->own_wait_ns = add_ns(into->own_wait_ns, row->own_wait_ns);
	into->usage =
	    (struct usage){add_if_known(into->usage.asleep_ns, row->usage.asleep_ns),
	                   add_if_known(into->usage.process_cpu_ns, row->usage.process_cpu_ns),
	                   add_ns(into->usage.running_ns, row->usage.running_ns),
	                   add_ns(into->usage.waiting_ns, row->usage.waiting_ns),
	                   add_ns(into->usage.kernel_ns, row->usage.kernel_ns),
	                   into->usage.page_faults + row->usage.page_faults,
	                   into->usage.disk_bytes + row->usage.disk_bytes};
	if (row->stalls[STALL_FIRST_USE].ns > into->stalls[STALL_FIRST_USE].ns) {
		into->compiled = row->compiled;
		into->compiled_label = row->compiled_label;
	}
	for (int kind = 0; kind < ROW_STALLS; kind++) {
		struct stall_digest *stall = &into->stalls[kind];
		stall->name = row->stalls[kind].ns > stall->ns ? row->stalls[kind].name : stall->name;
		stall->ns = add_ns(stall->ns, row->stalls[kind].ns);
	}
}

/* Within one context. */

static bool was_cut(const struct frame_row *row) {
	return row->boundary == BOUNDARY_FINISH || row->boundary == BOUNDARY_FLUSH ||
	       row->boundary == BOUNDARY_TIMER;
}

static size_t count_ended_by(struct frame_row *const *rows, size_t count, enum boundary boundary) {
	size_t found = 0;
	for (size_t i = 0; i < count; i++) {
		found += rows[i]->boundary == boundary;
	}
	return found;
}

/* A long frame is written in pieces, so that a program that hangs still leaves a report. */
static void join_pieces(struct frame_row *const *rows, size_t count) {
	struct frame_row *whole = NULL;
	for (size_t i = count; i-- > 0;) {
		struct frame_row *row = rows[i];
		if (whole != NULL && was_cut(row) &&
		    llabs(row_end_ns(row) - whole->start_ns) < NS_PER_MS + whole->gap_ns) {
			absorb(whole, row);
		} else {
			whole = row->boundary == BOUNDARY_SWAP ? row : NULL;
		}
	}
}

/* It takes a second to find that a program does not swap, so its first line holds many frames. */
static void split_first_line(struct frame_row *const *rows, size_t count) {
	struct frame_row *row = rows[0];
	if (count < 3 || !was_cut(row) || row->boundary == BOUNDARY_TIMER || row->frame_ns < NS_PER_S ||
	    rows[1]->boundary != row->boundary || rows[1]->calls + rows[2]->calls == 0) {
		return;
	}
	double frames = 2 * (double)row->calls / ((double)rows[1]->calls + (double)rows[2]->calls);
	double fitting =
	    2 * (double)row->frame_ns / (double)(rows[1]->frame_ns + rows[2]->frame_ns + 1);
	/* Far more calls than would fit are those of loading. */
	if (frames < 2 || frames > 2 * fitting || frames > MOST_FIRST_FRAMES) {
		return;
	}
	row->frames = (uint32_t)(frames + 0.5);
	int64_t *times[] = {&row->frame_ns,    &row->gpu_ns,      &row->proven_ns,
	                    &row->overhead_ns, &row->own_wait_ns, &row->costliest.ns};
	for (size_t i = 0; i < LENGTH(times); i++) {
		*times[i] /= row->frames;
	}
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		row->category_ns[category] /= row->frames;
	}
	for (int kind = 0; kind < ROW_STALLS; kind++) {
		row->stalls[kind].ns /= row->frames;
	}
	row->usage = NO_USAGE;
}

/* Where the program runs far ahead, a frame lasts from one that the GPU finished to the next. */
static void follow_gpu(struct frame_row *const *rows, size_t count) {
	double frames = 0;
	double frame_sum = 0;
	double usual_lag_sum = 0;
	double lag_sum = 0;
	int64_t first_lag_ns = 0;
	int64_t last_lag_ns = 0;
	for (size_t i = 0; i < count; i++) {
		const struct frame_row *row = rows[i];
		if (row->paced && row->timed && row->calls > 0) {
			first_lag_ns = frames++ > 0
			                   ? first_lag_ns
			                   : max64(row->lag_ns - max64(row->gpu_ns - row->frame_ns, 0), 0);
			last_lag_ns = row->lag_ns;
			frame_sum += (double)row->frame_ns;
			lag_sum += (double)row->lag_ns;
			usual_lag_sum += (double)row->frame_ns *
			                 (row->timing == TIMING_SYNC ? SOFTWARE_LAG_FRAMES : USUAL_LAG_FRAMES);
		}
	}
	if (lag_sum <= usual_lag_sum && (double)(last_lag_ns - first_lag_ns) <= frame_sum / 20) {
		return;
	}
	int64_t lag_ns = first_lag_ns;
	int64_t unknown = 0; /* frames since the last one whose lag is known */
	for (size_t i = 0; i < count; i++) {
		struct frame_row *row = rows[i];
		if (row->paced && row->timed && row->calls > 0) {
			lag_ns += (row->lag_ns - lag_ns) / (unknown + 1) * unknown;
			unknown = 0;
			int64_t frame_ns = max64(add_ns(row->frame_ns, row->lag_ns) - lag_ns, 0);
			row->stretch_ns = frame_ns - row->frame_ns;
			lag_ns += row->stretch_ns;
			row->frame_ns = frame_ns;
			row->swap_ns = min64(row->swap_ns, frame_ns);
		} else {
			unknown += row->paced && !row->timed;
		}
	}
}

/* Across contexts. */

struct window {
	size_t swaps;
	size_t unanswered, since; /* its swaps after the leading window's swap at that position */
	bool follows;
};

struct swap {
	struct frame_row *row;
	struct window *window;
	int64_t at_ns;
};

static int by_window(const void *a, const void *b) {
	const struct frame_row *left = ((const struct swap *)a)->row;
	const struct frame_row *right = ((const struct swap *)b)->row;
	uint64_t left_key = (uint64_t)left->context << 32 | left->surface;
	uint64_t right_key = (uint64_t)right->context << 32 | right->surface;
	return ORDER(left_key, right_key);
}

static int by_time(const void *a, const void *b) {
	const struct swap *left = a;
	const struct swap *right = b;
	return ORDER(left->at_ns, right->at_ns) ?: ORDER(left->row, right->row);
}

/* Of the windows that are being redrawn, the one that swaps most sets the pace. The others become
 * part of its next frame. */
static void follow_leading_window(struct swap *swaps, size_t count) {
	size_t lead = 0;
	for (size_t i = 1; i < count; i++) {
		struct window *window = swaps[i].window;
		if (window == swaps[lead].window) {
			for (size_t other = lead + 1; other < i; other++) {
				absorb(swaps[i].row, swaps[other].row);
				swaps[other].window->follows = true;
			}
			lead = i;
			continue;
		}
		window->unanswered = window->since == lead ? window->unanswered + 1 : 1;
		window->since = lead;
		if (window->swaps > swaps[lead].window->swaps || window->unanswered > MOST_UNANSWERED) {
			lead = i;
		}
	}
	for (size_t other = lead + 1; other < count; other++) {
		if (swaps[other].window->follows) {
			absorb(swaps[lead].row, swaps[other].row);
		}
	}
}

static void join_windows(struct frame_row *const *rows, size_t count) {
	SCOPED struct swap *swaps = xcalloc(count, sizeof(*swaps));
	SCOPED struct window *windows = xcalloc(count, sizeof(*windows));
	size_t used = 0;
	for (size_t i = 0; i < count; i++) {
		if (rows[i]->boundary == BOUNDARY_SWAP && rows[i]->paced) {
			swaps[used++] = (struct swap){rows[i], .at_ns = row_end_ns(rows[i])};
		}
	}
	if (used > 1) {
		sort_items(swaps, used, sizeof(*swaps), by_window);
		for (size_t i = 0, window = 0; i < used; i++) {
			window += i > 0 && by_window(&swaps[i - 1], &swaps[i]) != 0;
			swaps[i].window = &windows[window];
			windows[window].swaps++;
		}
		sort_items(swaps, used, sizeof(*swaps), by_time);
		follow_leading_window(swaps, used);
	}
}

/* How often a loader thread happens to flush must not change the time of a shown frame, so its
 * work is charged to the next one, or at the end to the last. */
static void fold_background(struct frame_row *lines, size_t count) {
	struct frame_row *shown = NULL;
	for (size_t i = 0; i < count; i++) {
		shown = lines[i].timed && !lines[i].background ? &lines[i] : shown;
	}
	for (size_t i = count; i-- > 0;) {
		shown = lines[i].timed && !lines[i].background ? &lines[i] : shown;
		if (lines[i].background && shown != NULL) {
			absorb_gpu_time(shown, &lines[i]);
		} else {
			lines[i].background = false;
		}
	}
}

void rows_join(struct frame_row *lines, struct frame_row *const *rows, size_t count) {
	/* Loader contexts beside one that swaps, and the stub of a frame at exit, set no pace. */
	bool any_swap = count_ended_by(rows, count, BOUNDARY_SWAP) > 0;
	bool any_whole = count_ended_by(rows, count, BOUNDARY_EXIT) < count;
	for (size_t first = 0, length = 0; first < count; first += length) {
		length = rows_of_context(rows + first, count - first);
		size_t swaps = count_ended_by(rows + first, length, BOUNDARY_SWAP);
		for (struct frame_row *const *row = rows + first; row < rows + first + length; row++) {
			bool is_stub = (*row)->boundary == BOUNDARY_EXIT;
			(*row)->background = any_swap && swaps == 0 && !is_stub;
			(*row)->paced &= (!any_swap || swaps > 0) && (!is_stub || !any_whole);
		}
		if (swaps >= FEWEST_SWAPS) {
			join_pieces(rows + first, length);
		} else if (!any_swap) {
			split_first_line(rows + first, length);
		}
	}
	join_windows(rows, count);
	fold_background(lines, count);
	for (size_t first = 0, length = 0; first < count; first += length) {
		length = rows_of_context(rows + first, count - first);
		follow_gpu(rows + first, length);
	}
}
