#include "report/render/page/grid.h"

#define MOST_CELLS 200
#define MOST_GRIDS 16

struct grid {
	uint64_t step, cells;
	uint64_t length; /* in cells, of the spans that it would add next */
};

/* 1, 2, 5, 10, 25, 50, 100, 250 and so on. */
static uint64_t next_step(uint64_t step) {
	uint64_t power = 1;
	while (power <= step / 10) {
		power *= 10;
	}
	return step == 2 ? 5 : step == power && step > 1 ? step / 2 * 5 : step * 2;
}

static size_t make_grids(struct grid grids[MOST_GRIDS], struct span all, size_t most) {
	size_t count = 0;
	for (uint64_t step = 1; step <= (all.last - all.first) / 2 + 1 && count < MOST_GRIDS;
	     step = next_step(step)) {
		uint64_t cells = all.last / step - all.first / step + 1;
		if (cells <= MOST_CELLS && cells <= most / 4) {
			grids[count++] = (struct grid){step, cells, 1};
		}
	}
	return count;
}

static void add_spans(struct span_list *spans, const struct grid *grid, struct span all) {
	for (uint64_t cell = 0; cell + grid->length <= grid->cells; cell++) {
		uint64_t first = (all.first / grid->step + cell) * grid->step;
		uint64_t last = first + grid->length * grid->step - 1;
		struct span span = {first > all.first ? first : all.first,
		                    last < all.last ? last : all.last, grid->length == 1 ? grid->step : 0};
		array_add(spans, span);
	}
}

static int in_order(const void *a, const void *b) {
	const struct span *left = a;
	const struct span *right = b;
	return ORDER(left->first, right->first) ?: ORDER(left->last, right->last) ?: ORDER(right->step, left->step);
}

static void drop_repeats(struct span_list *spans) {
	size_t kept = 0;
	array_sort(spans, in_order);
	ARRAY_EACH (span, spans) {
		if (kept == 0 || span->first != spans->items[kept - 1].first ||
		    span->last != spans->items[kept - 1].last) {
			spans->items[kept++] = *span;
		}
	}
	spans->count = kept;
}

/* Longer spans add less and less, so each turn goes to the grid whose next length is cheapest for
 * what it adds. Single cells come first. */
void grid_add_spans(struct span_list *spans, struct span all, size_t most, double most_covers) {
	struct grid grids[MOST_GRIDS];
	size_t count = make_grids(grids, all, most);
	for (double covers = 0;;) {
		struct grid *best = NULL;
		double best_price = 0;
		double best_covers = 0;
		for (struct grid *grid = grids; grid < grids + count; grid++) {
			double more = (double)(grid->cells + 1 - grid->length);
			double more_covers = more * (double)grid->length / (double)grid->cells;
			double price =
			    (double)(grid->length - 1) * (more / (double)most + more_covers / most_covers);
			bool fits =
			    (double)spans->count + more <= (double)most && covers + more_covers <= most_covers;
			if (more > 0 && fits && (best == NULL || price < best_price)) {
				best = grid;
				best_price = price;
				best_covers = more_covers;
			}
		}
		if (best == NULL) {
			drop_repeats(spans);
			return;
		}
		add_spans(spans, best, all);
		best->length++;
		covers += best_covers;
		drop_repeats(spans);
	}
}
