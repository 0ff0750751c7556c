#include "report/compare/stretch.h"

#include <math.h>

#include "report/compare/alignment.h"

#define MOST_BLOCKS 48
#define FEWEST_BLOCKS 6
#define BLOCK_FRAMES 6
#define MOST_RUNS_A_SIDE 6
#define LONGEST_PART 0.67
/* A thousand stretches are tried, so chance alone reaches 4 deviations in one comparison. */
#define SIGMAS_OF_EACH 3
#define SIGMAS_OF_ALL 6
#define LEAST_NOISE 0.005

/* Of one new run against one base run. */
struct curve {
	struct alignment twins;
	double logs[MOST_BLOCKS], sums[MOST_BLOCKS + 1]; /* the ratios, and how they add up */
	double noise;
};

NAMED_ARRAY(curve_list, struct curve);

struct search {
	struct curve_list curves;
	enum metric metric;
	double threshold; /* a logarithm */
	size_t blocks;
};

static size_t twins_before(const struct alignment *twins, int64_t key) {
	size_t at = 0;
	for (size_t end = twins->count; at < end;) {
		size_t middle = (at + end) / 2;
		*(twins->items[middle].new->key < key ? &at : &end) =
		    middle + (twins->items[middle].new->key < key);
	}
	return at;
}

/* The blocks are those of the first curve. A run that ended sooner has no say. */
static bool fill(const struct search *search, struct curve *curve) {
	const struct alignment *guide = &search->curves.items[0].twins;
	double steps[MOST_BLOCKS];
	for (size_t block = 0, first = twins_before(&curve->twins, guide->items[0].new->key);
	     block < search->blocks; block++) {
		size_t last = guide->count * (block + 1) / search->blocks - 1;
		size_t end = twins_before(&curve->twins, guide->items[last].new->key + 1);
		struct sums sums = alignment_sums(&curve->twins, search->metric, first, end);
		if (!(sums.base > 0 && sums.new > 0)) {
			return false;
		}
		curve->logs[block] = log(sums.new / sums.base);
		curve->sums[block + 1] = curve->sums[block] + curve->logs[block];
		steps[block] = block > 0 ? fabs(curve->logs[block] - curve->logs[block - 1]) : 0;
		first = end;
	}
	curve->noise = fmax(stats_neighbour_noise(steps + 1, search->blocks - 1), LEAST_NOISE);
	return true;
}

struct contrast {
	double inside, outside, deviation; /* means over the curves; of the first two's difference */
	double sigmas;                     /* 0 unless each curve shows it */
};

static struct contrast contrast_of(const struct search *search, size_t first, size_t end) {
	struct contrast all = {0};
	double in = (double)(end - first);
	double out = (double)search->blocks - in;
	double curves = (double)search->curves.count;
	bool each_shows_it = true;
	ARRAY_EACH (curve, &search->curves) {
		double sum = curve->sums[end] - curve->sums[first];
		double outside = (curve->sums[search->blocks] - sum) / out;
		double deviation = curve->noise * sqrt(1 / in + 1 / out);
		each_shows_it &=
		    sum / in - outside > fmax(SIGMAS_OF_EACH * deviation, search->threshold / 2);
		all.inside += sum / in / curves;
		all.outside += outside / curves;
		all.deviation += deviation / curves;
	}
	all.sigmas = each_shows_it ? (all.inside - all.outside) / all.deviation : 0;
	return all;
}

/* Moves the ends to the very frames: the run of twins that lie most above `middle`. */
static void sharpen(const struct search *search, double middle, size_t *first, size_t *end) {
	const struct alignment *guide = &search->curves.items[0].twins;
	size_t reach = guide->count / search->blocks + 1;
	size_t limit = (size_t)min64((int64_t)(*end + reach), (int64_t)guide->count);
	double best = 0;
	double sum = 0;
	for (size_t from = *first > reach ? *first - reach : 0, at = from; at < limit; at++) {
		double mean = 0;
		ARRAY_EACH (curve, &search->curves) {
			size_t own = twins_before(&curve->twins, guide->items[at].new->key);
			struct sums sums = alignment_sums(&curve->twins, search->metric, own,
			                                  own + (own < curve->twins.count));
			mean += sums.base > 0 && sums.new > 0 ? log(sums.new / sums.base) - middle : 0;
		}
		from = sum > 0 ? from : at;
		sum = fmax(sum, 0) + mean;
		if (sum > best) {
			best = sum;
			*first = from;
			*end = at + 1;
		}
	}
}

static bool has_more_calls(const struct alignment *twins, size_t first, size_t end, double factor) {
	double excess = 0;
	for (size_t i = first; i < end; i++) {
		excess += twins->items[i].new->calls - factor * twins->items[i].base->calls;
	}
	return excess > 0;
}

/* `independent` is the number of runs of the smaller side. */
static struct stretch scan(const struct search *search, double independent) {
	const struct alignment *guide = &search->curves.items[0].twins;
	struct contrast best = {.sigmas = SIGMAS_OF_ALL / sqrt(independent)};
	size_t first = 0;
	size_t end = 0;
	for (size_t from = 0; from < search->blocks; from++) {
		for (size_t to = from + 1;
		     to <= search->blocks && (double)(to - from) <= LONGEST_PART * (double)search->blocks;
		     to++) {
			struct contrast contrast = contrast_of(search, from, to);
			if (contrast.sigmas > best.sigmas) {
				best = contrast;
				first = guide->count * from / search->blocks;
				end = guide->count * to / search->blocks;
			}
		}
	}
	if (end == 0 || best.inside - best.outside <= search->threshold ||
	    best.inside <= search->threshold / 2) {
		return (struct stretch){0};
	}
	sharpen(search, (best.inside + best.outside) / 2, &first, &end);
	if (end - first < BLOCK_FRAMES) {
		return (struct stretch){0}; /* a hitch */
	}
	double margin = SIGMAS_OF_EACH * best.deviation / sqrt(independent);
	return (struct stretch){search->metric,
	                        guide->items[first].new->number,
	                        guide->items[end - 1].new->number,
	                        expm1(best.inside),
	                        expm1(best.inside - margin),
	                        expm1(best.inside + margin),
	                        expm1(best.outside),
	                        true,
	                        independent > 1 ||
	                            has_more_calls(guide, first, end, exp(search->threshold))};
}

static void add_curve(struct search *search, const struct run *base, const struct run *new) {
	struct curve *curve = memory_checked(array_push(&search->curves));
	*curve = (struct curve){0};
	alignment_init(&curve->twins, base, new);
	if (search->curves.count == 1) {
		search->blocks = (size_t)min64((int64_t)curve->twins.count / BLOCK_FRAMES, MOST_BLOCKS);
	}
	if (search->blocks < FEWEST_BLOCKS || !fill(search, curve)) {
		array_finish(&curve->twins);
		search->curves.count--;
	}
}

struct stretch stretch_find(const struct run_list *base, const struct run_list *new,
                            enum metric metric, double threshold, bool paired) {
	struct search search = {.metric = metric, .threshold = log1p(threshold)};
	size_t counts[] = {(size_t)min64((int64_t)base->count, MOST_RUNS_A_SIDE),
	                   (size_t)min64((int64_t) new->count, MOST_RUNS_A_SIDE)};
	for (size_t j = 0; j < counts[1]; j++) {
		for (size_t i = paired ? j : 0; i < (paired ? j + 1 : counts[0]); i++) {
			add_curve(&search, &base->items[i], &new->items[j]);
		}
	}
	size_t independent =
	    paired
	        ? search.curves.count
	        : search.curves.count / (size_t)max64(max64((int64_t)counts[0], (int64_t)counts[1]), 1);
	struct stretch stretch = search.curves.count > 0 && search.curves.items != NULL
	                             ? scan(&search, fmax((double)independent, 1))
	                             : (struct stretch){0};
	ARRAY_EACH (curve, &search.curves) {
		array_finish(&curve->twins);
	}
	array_finish(&search.curves);
	return stretch;
}
