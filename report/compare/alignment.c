#include "report/compare/alignment.h"

#include <math.h>

/* A block has at least a GPU's turn, so that its noise is its own. */
#define MOST_BLOCKS 24
#define FEWEST_BLOCKS 4
#define BLOCK_FRAMES 12
#define FEWEST_TO_TRIM 12
#define MOST_GROWTH 1.5 /* times a call's shorter time */

struct blocks {
	double values[MOST_BLOCKS], weights[MOST_BLOCKS];
	size_t count;
};

bool alignment_init(struct alignment *alignment, const struct run *base, const struct run *new) {
	const struct run_frame *left = base->series.items;
	const struct run_frame *right = new->series.items;
	for (size_t i = 0, j = 0; i < base->series.count && j < new->series.count;) {
		int order = ORDER(left[i].key, right[j].key);
		if (order == 0) {
			array_add(alignment, ((struct twins){&left[i], &right[j]}));
		}
		i += order <= 0;
		j += order >= 0;
	}
	return alignment->count >= FEWEST_TWINS;
}

struct sums alignment_sums(const struct alignment *alignment, int metric, size_t first,
                           size_t end) {
	struct sums sums = {0};
	for (size_t i = first; i < end; i++) {
		struct twins twins = alignment->items[i];
		if (!isnan(twins.base->ms[metric] + twins.new->ms[metric])) {
			sums.base += twins.base->ms[metric];
			sums.new += twins.new->ms[metric];
			sums.frames++;
		}
	}
	return sums;
}

static size_t count_blocks(const struct alignment *alignment) {
	return (size_t)min64(max64((int64_t)alignment->count / BLOCK_FRAMES, FEWEST_BLOCKS),
	                     MOST_BLOCKS);
}

static void add_block(struct blocks *blocks, double value, double weight) {
	if (weight > 0) {
		blocks->values[blocks->count] = value;
		blocks->weights[blocks->count++] = weight;
	}
}

/* Winsorises: the highest and the lowest block count as the next ones, so that one stall of the
 * machine does not. Returns the part of the blocks that stay as they are. */
static double trim(struct blocks *blocks) {
	double sorted[MOST_BLOCKS];
	if (blocks->count < FEWEST_TO_TRIM) {
		return 1;
	}
	memcpy(sorted, blocks->values, sizeof(sorted));
	stats_describe(sorted, blocks->count);
	for (size_t i = 0; i < blocks->count; i++) {
		blocks->values[i] = fmin(fmax(blocks->values[i], sorted[1]), sorted[blocks->count - 2]);
	}
	return 1 - 2 / (double)blocks->count;
}

/* The noise comes from the steps between neighbours, since the true change may vary with the scene.
 */
static struct estimate weighted_mean(struct blocks *blocks) {
	double kept = trim(blocks);
	double sum = 0;
	double weights = 0;
	double squares = 0;
	for (size_t i = 0; i < blocks->count; i++) {
		sum += blocks->weights[i] * blocks->values[i];
		weights += blocks->weights[i];
		if (i > 0) {
			squares += blocks->weights[i] * blocks->weights[i - 1] *
			           pow(blocks->values[i] - blocks->values[i - 1], 2) / 2;
		}
	}
	double count = (double)blocks->count;
	double variance = count > 1 ? squares * count / (count - 1) / pow(kept * weights, 2) : 1;
	return (struct estimate){sum / weights, variance, count - 1};
}

/* Blocks are scored by (new - base) / (new + base), and weighted by the divisor. That treats both
 * sides alike, and its mean gives the ratio of the sums. */
static struct estimate ratio_of(struct blocks *blocks) {
	struct estimate score = weighted_mean(blocks);
	double bounded = isnan(score.mean) ? NAN : fmax(fmin(score.mean, 0.999), -0.999);
	return (struct estimate){2 * atanh(bounded),
	                         score.variance * pow(2 / (1 - bounded * bounded), 2), score.freedom};
}

struct estimate alignment_ratio(const struct alignment *alignment, int metric, double small) {
	struct blocks blocks = {0};
	size_t count = count_blocks(alignment);
	for (size_t i = 0; i < count; i++) {
		struct sums sums = alignment_sums(alignment, metric, alignment->count * i / count,
		                                  alignment->count * (i + 1) / count);
		double both = sums.base + sums.new + 2 * fmax(small, 1e-12) * sums.frames;
		add_block(&blocks, (sums.new - sums.base) / both, both);
	}
	return ratio_of(&blocks);
}

struct calls {
	const struct timed_call *first, *end;
};

/* Moves on to those of that frame, and returns their time. */
static double seek(struct calls *calls, const struct run_item *item, int64_t key) {
	const struct timed_call *last = item->calls.items + item->calls.count;
	double ms = 0;
	for (calls->first = calls->end; calls->first < last && calls->first->key < key;) {
		calls->first++;
	}
	for (calls->end = calls->first; calls->end < last && calls->end->key == key; calls->end++) {
		ms += calls->end->ms;
	}
	return ms;
}

/* A call that is interrupted takes many times as long, which is no change of the program's. */
static double bounded_growth(double base, double new) {
	double most = MOST_GROWTH * fmin(base, new);
	return most > 0 ? fmin(fmax(new - base, -most), most) : new - base;
}

struct estimate alignment_item_growth(const struct alignment *alignment,
                                      const struct run_item *base, const struct run_item *new) {
	struct blocks blocks = {0};
	struct calls before = {.end = base->calls.items};
	struct calls after = {.end = new->calls.items};
	size_t count = count_blocks(alignment);
	for (size_t block = 0, i = 0; block < count; block++) {
		double growth = 0;
		size_t end = alignment->count * (block + 1) / count;
		double frames = (double)(end - i);
		for (; i < end; i++) {
			int64_t key = alignment->items[i].new->key;
			double of_frame = bounded_growth(seek(&before, base, key), seek(&after, new, key));
			ptrdiff_t calls = after.end - after.first;
			bool are_twins = calls == before.end - before.first;
			for (ptrdiff_t call = 0; are_twins && call < calls; call++) {
				growth += bounded_growth(before.first[call].ms, after.first[call].ms);
			}
			growth += are_twins ? 0 : of_frame;
		}
		add_block(&blocks, growth / frames, frames);
	}
	return weighted_mean(&blocks);
}
