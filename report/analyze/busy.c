#include "report/analyze/busy.h"

#include <math.h>

#include "util/number.h"

#define LONGEST_SEARCH 1024 /* rows, in each direction */
#define LAP_ERROR 0.12      /* of a flushed time, from what flushing itself changes */

static void sum_categories(struct frame_row *row) {
	row->gpu_ns = 0;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		row->gpu_ns += row->category_ns[category];
	}
}

/* Returns how much that was. */
static double take_off_cost(struct frame_row *row, double event_ns) {
	int64_t measured_ns = row->gpu_ns;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		row->category_ns[category] -=
		    (int64_t)least(event_ns * row->timings[category], (double)row->category_ns[category]);
	}
	sum_categories(row);
	row->proven_ns = max64(row->proven_ns - (measured_ns - row->gpu_ns), 0);
	return (double)(measured_ns - row->gpu_ns);
}

/* The nearest flushed row in one direction whose time this row could have had. */
static const struct frame_row *nearest_flushed(struct frame_row *const *rows, size_t count,
                                               size_t at, int direction) {
	size_t i = at + (size_t)direction;
	for (int tried = 0; i < count && tried < LONGEST_SEARCH; tried++, i += (size_t)direction) {
		if (rows[i]->flushed && rows[i]->timed && rows[i]->gpu_ns / 2 <= rows[at]->gpu_ns) {
			return rows[i];
		}
	}
	return NULL;
}

static void interpolate(struct frame_row *row, const struct frame_row *before,
                        const struct frame_row *after) {
	int64_t measured_ns[CATEGORY_COUNT];
	int64_t measured_total_ns = row->gpu_ns;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		measured_ns[category] = row->category_ns[category];
		row->category_ns[category] =
		    min64(before->category_ns[category] / 2 + after->category_ns[category] / 2,
		          measured_ns[category]);
	}
	sum_categories(row);
	if (row->gpu_ns < row->proven_ns) {
		double part =
		    (double)(row->proven_ns - row->gpu_ns) / (double)(measured_total_ns - row->gpu_ns);
		for (int category = 0; category < CATEGORY_COUNT; category++) {
			row->category_ns[category] +=
			    (int64_t)(part * (double)(measured_ns[category] - row->category_ns[category]));
		}
		sum_categories(row);
	}
	row->at_most = false;
}

static void correct_context(struct frame_row *const *rows, size_t count,
                            struct busy_errors *errors) {
	const struct frame_row *last = NULL;
	for (size_t i = 0; i < count; i++) {
		if (rows[i]->flushed && rows[i]->timed) {
			errors->flushed_ns += (double)rows[i]->gpu_ns;
			errors->steps += last != NULL;
			errors->step_squares +=
			    last != NULL ? pow((double)(rows[i]->gpu_ns - last->gpu_ns), 2) : 0;
			last = rows[i];
		}
	}
	for (size_t i = 0; i < count; i++) {
		struct frame_row *row = rows[i];
		bool may_interpolate = row->at_most && last != NULL;
		const struct frame_row *before =
		    may_interpolate ? nearest_flushed(rows, count, i, -1) : NULL;
		const struct frame_row *after = may_interpolate ? nearest_flushed(rows, count, i, 1) : NULL;
		if (before != NULL || after != NULL) {
			interpolate(row, before != NULL ? before : after, after != NULL ? after : before);
			errors->interpolated++;
			errors->flushed_ns += (double)row->gpu_ns;
		} else if (row->at_most) {
			errors->unknown_ns += (double)(row->gpu_ns - row->proven_ns);
		}
	}
}

/* Half the width of the interval. Flushed frames are unevenly spaced, so double the interpolation
 * variance. All that was taken off for timing is in doubt: real work can be as short as an empty
 * event. */
static double margin_of(const struct busy_errors *errors) {
	double row_variance = errors->steps > 0
	                          ? errors->step_squares / (2 * errors->steps)
	                          : pow(errors->flushed_ns / (errors->interpolated + 1) / 2, 2);
	double variance = 2 * row_variance * pow(errors->interpolated, 2) / (errors->steps + 1);
	return sqrt(4 * variance + pow(LAP_ERROR * errors->flushed_ns, 2) +
	            pow(errors->taken_off_ns, 2));
}

void busy_time_add(struct busy_time *busy, struct frame_row *const *rows, size_t count,
                   struct timing_cost cost) {
	struct busy_errors *errors = &busy->errors;
	busy->cost = cost;
	for (size_t i = 0; i < count; i++) {
		busy->any_flushed |= rows[i]->flushed;
		if (cost.everywhere || rows[i]->flushed) {
			errors->taken_off_ns += take_off_cost(rows[i], cost.event_ns);
		}
	}
	for (size_t first = 0, length = 0; first < count; first += length) {
		length = rows_of_context(rows + first, count - first);
		correct_context(rows + first, length, errors);
	}
	for (size_t i = 0; i < count; i++) {
		for (int category = 0; rows[i]->timed && category < CATEGORY_COUNT; category++) {
			busy->category_ns[category] += (double)rows[i]->category_ns[category];
			busy->total_ns += (double)rows[i]->category_ns[category];
		}
	}
	double margin_ns = margin_of(errors);
	busy->low_ns = most(busy->total_ns - margin_ns - errors->unknown_ns, 0);
	busy->high_ns = busy->total_ns + margin_ns;
	busy->at_most = errors->unknown_ns > busy->total_ns / 20;
}
