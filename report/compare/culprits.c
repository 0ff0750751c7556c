#include "report/compare/culprits.h"

#include <math.h>

#include "report/compare/alignment.h"
#include "report/compare/item_index.h"
#include "util/text.h"

#define FALSE_CULPRITS 0.02 /* the chance of one, for a key in which nothing changed */
/* Laxer than elsewhere, since this test has two more conditions to meet. */
#define STANDOUT_CONFIDENCE 0.99
#define SAMPLING_SIGMAS 3
#define LEAST_WORK_CHANGE 0.01
/* Two plays of a game without a demo differ in an item's counts, but seldom by this factor. */
#define CLEAR_WORK_CHANGE 1.5
/* Between two processes, of an item that is timed call by call: with the cost of that, and without.
 */
#define ITEM_DEVIATION 0.01
#define LEAST_ITEM_DEVIATION 0.004

const char *const item_status_names[] = {"kept", "edited", "appeared", "vanished"};

/* One item in the runs of one side. */
struct course {
	const struct run_list *runs;
	double *ms; /* for each run */
	double mean_ms, variance;
	double work[ITEM_WORK_COUNT];
};

struct search {
	struct course base, new;
	enum key key;
	double threshold;
	struct method method;
	struct culprit_list *list;
	const struct alignment *twins; /* of the first two runs */
};

/* `item` may be NULL. */
static void follow(struct course *course, enum key key, const struct run_item *item) {
	*course = (struct course){.runs = course->runs, .ms = course->ms};
	double runs = (double)course->runs->count;
	for (size_t i = 0; i < course->runs->count; i++) {
		const struct run *run = &course->runs->items[i];
		const struct run_item *own = run_item(run, key, item != NULL ? item->name : NULL);
		course->ms[i] = own != NULL ? own->ms : 0;
		course->mean_ms += course->ms[i] / runs;
		course->variance += own != NULL ? own->variance / runs : 0;
		for (int work = 0; work < ITEM_WORK_COUNT; work++) {
			course->work[work] += isnan(run->work[work]) ? NAN
			                      : own != NULL          ? own->work[work] / runs
			                                             : 0;
		}
	}
	/* In a single run, an item is taken to waver as much as the GPU total does. */
	struct figure total = course->runs->items[0].metrics[METRIC_GPU];
	if (runs == 1 && total.ms > 0 && (int)key != KEY_FUNCTION) {
		course->variance += total.variance * pow(course->mean_ms / total.ms, 2);
	}
}

static struct sample sample_of(const struct course *course) {
	return (struct sample){course->ms, course->runs->count, course->variance};
}

/* Turns the times into ratios to the time of the other programs. */
static struct sample against_rest(struct course *course) {
	double first_ms = course->ms[0];
	for (size_t i = 0; i < course->runs->count; i++) {
		const struct run *run = &course->runs->items[i];
		const struct run_item *merged = run_item(run, KEY_PROGRAM, RANK_MERGED);
		course->ms[i] /= fmax(
		    run->metrics[METRIC_GPU].ms - (merged != NULL ? merged->ms : 0) - course->ms[i], 1e-9);
	}
	double variance = first_ms > 0 ? course->variance * pow(course->ms[0] / first_ms, 2) : 0;
	return (struct sample){course->ms, course->runs->count, variance};
}

/* A machine's drift slows all programs alike, so it cancels out of one's cost against the rest. */
static bool stands_out(struct search *search, const struct culprit *culprit) {
	if (search->key != KEY_PROGRAM || !culprit_is_on_both_sides(culprit) ||
	    culprit->item->kind != ITEM_NAMED || search->base.runs->count < 3 ||
	    search->new.runs->count < 3 || search->method.paired) {
		return false;
	}
	struct difference d = difference_of(
	    against_rest(&search->base), against_rest(&search->new),
	    (struct method){.confidence = STANDOUT_CONFIDENCE, .small = LEAST_SHARE / 10});
	return d.low > 0 && d.base < 20 && (d.new - d.base) / (1 + d.base) > search->threshold;
}

/* The count that moved furthest the same way as the time, if it is a fair part of that. */
static enum work_kind find_reason(const struct culprit *culprit) {
	double change = log(culprit->difference.new / culprit->difference.base);
	double furthest = fmax(LEAST_WORK_CHANGE, fabs(change) / 5);
	enum work_kind reason = WORK_COUNT;
	for (int work = 0; work < ITEM_WORK_COUNT; work++) {
		double own = copysign(1, change) * log(culprit->work[work].new / culprit->work[work].base);
		if (own > furthest) {
			furthest = own;
			reason = work;
		}
	}
	return reason;
}

static double size_of_change(const struct culprit *culprit) {
	return fabs(culprit->difference.new - culprit->difference.base);
}

static void insert(struct culprit_list *list, struct culprit culprit) {
	size_t at = list->count;
	list->count += list->count < MOST_CULPRITS;
	for (; at > 0 && size_of_change(&list->items[at - 1]) < size_of_change(&culprit); at--) {
		if (at < MOST_CULPRITS) {
			list->items[at] = list->items[at - 1];
		}
	}
	if (at < MOST_CULPRITS) {
		list->items[at] = culprit;
	}
}

/* Counts have no noise where frames repeat. */
static bool has_clear_reason(const struct search *search, const struct culprit *culprit) {
	if (culprit->reason == WORK_COUNT || !culprit_is_on_both_sides(culprit)) {
		return false;
	}
	struct work_change work = culprit->work[culprit->reason];
	bool repeats = search->base.runs->items->fixed_step != NULL;
	return fabs(log(work.new / work.base)) >
	       log(repeats ? 1 + search->threshold : CLEAR_WORK_CHANGE);
}

static double ms_of_calls(const struct run_item *item, const struct run *run) {
	double ms = 0;
	ARRAY_EACH (call, &item->calls) {
		ms += call->ms;
	}
	return ms / (double)run->series.count;
}

/* Call by call, the cost of timing cancels out. */
static struct difference difference_of_calls(const struct search *search,
                                             const struct run_item *base,
                                             const struct run_item *new) {
	double timed_ms[] = {ms_of_calls(base, search->base.runs->items),
	                     ms_of_calls(new, search->new.runs->items)};
	struct estimate growth = alignment_item_growth(search->twins, base, new);
	struct method method = search->method;
	if (fabs(growth.mean) > fmin(timed_ms[0], timed_ms[1])) {
		growth.mean = timed_ms[1] - timed_ms[0];
	}
	double base_ms = fmax(base->ms, -growth.mean) + method.small;
	double new_ms = fmax(base_ms + growth.mean, method.small);
	double variance = growth.variance + pow(ITEM_DEVIATION * timed_ms[0], 2);
	method.pair_deviation = LEAST_ITEM_DEVIATION;
	return difference_of_pairs(
	    base_ms,
	    &(struct estimate){log(new_ms / base_ms), variance / (new_ms * base_ms), growth.freedom}, 1,
	    method);
}

static struct difference difference_of_item(const struct search *search, const struct entry *before,
                                            const struct entry *after) {
	struct method method = search->method;
	if (method.paired && search->new.runs->items->role.explains) {
		if (before != NULL && after != NULL && before->item->calls.count > 0 &&
		    after->item->calls.count > 0 && search->twins->count >= FEWEST_TWINS) {
			return difference_of_calls(search, before->item, after->item);
		}
		method.paired = false;
	}
	return difference_of(sample_of(&search->base), sample_of(&search->new), method);
}

/* One of the two may be NULL. */
static void consider(struct search *search, const struct entry *before, const struct entry *after) {
	struct culprit culprit = {.item = (after != NULL ? after : before)->item};
	follow(&search->base, search->key, before != NULL ? before->item : NULL);
	follow(&search->new, search->key, after != NULL ? after->item : NULL);
	bool of_cpu = (int)search->key == KEY_FUNCTION;
	double least_ms =
	    LEAST_SHARE * search->base.runs->items[0].metrics[of_cpu ? METRIC_MEDIAN : METRIC_GPU].ms;
	if (!(fmax(search->new.mean_ms, search->base.mean_ms) > least_ms)) {
		return;
	}
	if (before == NULL || after == NULL) {
		culprit.status = before == NULL ? ITEM_APPEARED : ITEM_VANISHED;
	} else if (strcmp(before->item->name, after->item->name) != 0) {
		culprit.status = after->edited ? ITEM_EDITED : ITEM_KEPT;
		culprit.base_name = before->item->name;
	}
	search->method.small = least_ms / 10;
	culprit.difference = difference_of_item(search, before, after);
	if (!(size_of_change(&culprit) > least_ms)) {
		return;
	}
	for (int work = 0; work < ITEM_WORK_COUNT; work++) {
		culprit.work[work] =
		    (struct work_change){of_cpu ? NAN : search->base.work[work], search->new.work[work]};
	}
	culprit.reason = find_reason(&culprit);
	/* A function that was sampled once or twice may well be missed altogether. */
	bool is_chance =
	    of_cpu && pow(size_of_change(&culprit), 2) * (double)search->new.runs->count <
	                  pow(SAMPLING_SIGMAS, 2) * (search->base.variance + search->new.variance);
	bool grown = stands_out(search, &culprit);
	culprit.significant =
	    (!is_chance && (culprit.difference.low > 0 || culprit.difference.high < 0)) || grown ||
	    has_clear_reason(search, &culprit);
	if (grown && search->list->standout == NULL) {
		const struct run_item *item = culprit.item;
		search->list->standout = or_empty(item->label)[0] != '\0' ? item->label : item->name;
	}
	insert(search->list, culprit);
}

static void compare_key(struct search *search, const struct item_index *base,
                        const struct item_index *new) {
	enum key key = search->key;
	size_t count = new->entries[key].count;
	if (base->entries[key].count == 0 || count == 0 ||
	    (count == 1 && new->entries[key].items[0].item->kind == ITEM_NONE)) {
		return;
	}
	/* Of many items, one would stand out by chance. */
	search->method.confidence = fmax(search->method.paired ? PAIRED_CONFIDENCE : CONFIDENCE,
	                                 1 - FALSE_CULPRITS / fmin((double)count, 1 / LEAST_SHARE));
	for (size_t i = 0; i < count; i++) {
		consider(search, new->entries[key].items[i].match, &new->entries[key].items[i]);
	}
	for (size_t i = 0; i < base->entries[key].count; i++) {
		if (base->entries[key].items[i].match == NULL) {
			consider(search, &base->entries[key].items[i], NULL);
		}
	}
}

void culprits_find(struct culprit_list lists[RANKING_COUNT], const struct run_list *base,
                   const struct run_list *new, double threshold, struct method method) {
	SCOPED_BY(item_index_finish) struct item_index before = {0};
	SCOPED_BY(item_index_finish) struct item_index after = {0};
	SCOPED double *scratch = xcalloc(base->count + new->count, sizeof(*scratch));
	SCOPED struct alignment twins = {0};
	alignment_init(&twins, base->items, new->items);
	item_index_init(&before, base);
	item_index_init(&after, new);
	items_match(&before, &after);
	for (int key = 0; key < RANKING_COUNT; key++) {
		lists[key] = (struct culprit_list){0};
		struct search search = {{.runs = base, .ms = scratch},
		                        {.runs = new, .ms = scratch + base->count},
		                        key,
		                        threshold,
		                        {.drift = method.drift, .paired = method.paired},
		                        &lists[key],
		                        &twins};
		compare_key(&search, &before, &after);
	}
}
