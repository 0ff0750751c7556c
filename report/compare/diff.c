#include "report/compare/diff.h"

#include <math.h>

#include "util/text.h"

#define LEAST_PART 0.1  /* of a change, for an item to be its cause */
#define FUNCTION_LEAD 2 /* an item's own growth shows in functions too */

const struct verdict_row verdict_table[VERDICT_COUNT] = {
    [VERDICT_UNCHANGED] = {"no change", 0, false, true},
    [VERDICT_IMPROVEMENT] = {"improvement", 1, false, true},
    [VERDICT_NOISY] = {"too noisy to tell", 2, false, false},
    [VERDICT_DIFFERENT] = {"different", 3, true, true},
    [VERDICT_REGRESSION] = {"regression", 4, true, true},
    [VERDICT_BROKEN] = {"broken", 5, true, false},
};
const char *const gate_names[GATE_COUNT] = {"time", "work"};

const char *const evidence_names[EVIDENCE_COUNT] = {"time", "cpu", "counts", "stretch", "creep"};

enum verdict verdict_heavier(enum verdict a, enum verdict b) {
	return verdict_table[b].weight > verdict_table[a].weight ? b : a;
}

/* Returns the mean, and raises `spread`. */
static double count_of(const struct run_list *runs, enum work_kind work, double *spread) {
	double least = INFINITY;
	double most = 0;
	for (size_t i = 0; i < runs->count; i++) {
		least = fmin(least, runs->items[i].work[work]);
		most = fmax(most, runs->items[i].work[work]);
	}
	*spread = fmax(*spread, most > 0 ? 1 - least / most : 0);
	return runs_mean_work(runs, work);
}

static void compare_counts(struct diff *diff) {
	double threshold = diff->options.threshold;
	for (int work = 0; work < WORK_COUNT; work++) {
		struct count_change change = {.work = work};
		struct work_change *means = &change.means;
		means->base = count_of(diff->base, work, &change.spread);
		means->new = count_of(diff->new, work, &change.spread);
		change.verdict = change.spread > threshold / 2                ? VERDICT_NOISY
		                 : means->new > (1 + threshold) * means->base ? VERDICT_REGRESSION
		                 : means->new < (1 - threshold) * means->base ? VERDICT_IMPROVEMENT
		                                                              : VERDICT_UNCHANGED;
		if (means->base + means->new > 0) {
			diff->counts[diff->count_count++] = change;
		}
	}
}

static void judge_counts(struct diff *diff) {
	diff->verdict = diff->count_count > 0 ? VERDICT_UNCHANGED : VERDICT_NOISY;
	diff->evidence = EVIDENCE_COUNTS;
	for (size_t i = 0; i < diff->count_count; i++) {
		const struct count_change *change = &diff->counts[i];
		diff->verdict = verdict_heavier(diff->verdict, change->verdict);
		if (change->verdict == VERDICT_NOISY && diff->conflict.count == 0) {
			buffer_printf(&diff->conflict,
			              "the runs of one side differ by %.2f%% in %s; --gate work needs a "
			              "program that draws the same frames every time",
			              100 * change->spread, work_titles[change->work]);
		}
	}
	int lacking = !!isnan(diff->base->items[0].work[WORK_FRAGMENTS]) +
	              !!isnan(diff->new->items[0].work[WORK_FRAGMENTS]);
	if (lacking == 1 && diff->conflict.count == 0) {
		buffer_add_text(&diff->conflict, "only one side has counted fragments");
	}
	if (lacking > 0) {
		buffer_printf(&diff->notes,
		              "fragments are not compared; record both sides with GLPROF_FRAGMENTS=on%c",
		              '\0');
	}
}

/* A limit on a figure that is missing is not kept. */
static void check_limits(struct diff *diff) {
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		double limit_ms = diff->options.limits[metric];
		if (limit_ms > 0) {
			double new_ms = runs_mean(diff->new, metric);
			bool kept = new_ms <= limit_ms;
			diff->limits[diff->limit_count++] =
			    (struct limit_check){metric, limit_ms, new_ms, kept};
			diff->verdict = kept ? diff->verdict : VERDICT_REGRESSION;
		}
	}
}

static void compare_owners(struct diff *diff, const struct run_list *base,
                           const struct run_list *new) {
	SCOPED double *values = xcalloc(base->count + new->count, sizeof(double));
	for (int owner = 0; owner < OWNER_COUNT; owner++) {
		struct sample samples[2];
		for (int side = 0; side < 2; side++) {
			const struct run_list *runs = side == 0 ? base : new;
			double *own = values + side * base->count;
			samples[side] = (struct sample){own, runs->count, runs->items->owners[owner].variance};
			for (size_t i = 0; i < runs->count; i++) {
				own[i] = runs->items[i].owners[owner].ms;
			}
		}
		diff->owners[owner] =
		    difference_of(samples[0], samples[1],
		                  (struct method){PAIRED_CONFIDENCE, .drift = diff->method.drift});
	}
}

/* In lockstep, the pair that explains has timed every call. Else only its counts are of use. */
static void explain(struct diff *diff, const struct sides *sides) {
	bool has_pair = sides->explaining[0].count > 0 && sides->explaining[1].count > 0;
	const struct run_list *base = has_pair ? &sides->explaining[0] : diff->base;
	const struct run_list *new = has_pair ? &sides->explaining[1] : diff->new;
	bool has_times = has_pair && base->items->role.in_lockstep && diff->in_lockstep;
	culprits_find(diff->culprits, has_times ? base : diff->base, has_times ? new : diff->new,
	              diff->options.threshold, diff->method);
	compare_owners(diff, base, new);
}

static void compare(struct diff *diff, const struct sides *sides) {
	const struct diff_options *options = &diff->options;
	diff_choose_method(diff);
	diff->likeness = likeness_of(diff->base, diff->new);
	explain(diff, sides);
	caveats_add_conflict(&diff->conflict, diff->base, diff->new, diff->method.paired);
	compare_counts(diff);
	diff_judge_times(diff);
	if (options->gate == GATE_WORK) {
		judge_counts(diff);
	}
	/* The counts of another scene say nothing. */
	bool is_void = diff->likeness.has_lost_scene && diff->evidence == EVIDENCE_COUNTS;
	if (diff->likeness.kind != UNLIKE_NOT && (diff->verdict != VERDICT_REGRESSION || is_void)) {
		diff->may_be_slower = diff->verdict == VERDICT_NOISY && !diff->likeness.has_lost_scene;
		diff->verdict = VERDICT_DIFFERENT;
	}
	check_limits(diff);
	caveats_add_notes(&diff->notes, diff->base, diff->new,
	                  options->gate == GATE_TIME && !diff->method.paired);
}

bool sides_are_paired(const struct sides *sides) {
	bool paired = sides->base.count == sides->new.count;
	for (size_t i = 0; paired && i < sides->new.count; i++) {
		const struct run *base = &sides->base.items[i];
		const struct run *new = &sides->new.items[i];
		paired = base->role.pair != NULL && text_is_same(base->role.pair, new->role.pair) &&
		         !text_is_same(base->identity, new->identity);
	}
	return paired;
}

void diff_init(struct diff *diff, const struct sides *sides, const struct diff_options *options) {
	const struct run_list *base = &sides->base;
	const struct run_list *new = &sides->new;
	bool paired = sides_are_paired(sides);
	*diff = (struct diff){
	    base,
	    new,
	    *options,
	    {paired ? PAIRED_CONFIDENCE : CONFIDENCE, .paired = paired, .sequential = true},
	    .verdict = VERDICT_NOISY,
	    .owners = {{.base = NAN}, {.base = NAN}}};
	struct pool *pools = diff->pools;
	pool_init(&pools[0], base, base);
	pool_init(&pools[1], new, base);
	size_t bad = pools[1].broken + pools[1].short_runs;
	BUFFER_EACH_STRING (fault, &pools[0].faults) {
		buffer_printf(&diff->notes, "%s, and is left out%c", fault, '\0');
	}
	for (int side = 0; side < 2 && options->gate == GATE_TIME && !paired; side++) {
		pool_drop_outlier(&pools[side], &diff->notes);
	}
	circumstances_compare(&diff->changes, base, new->items);
	if (pools[0].runs.count > 0 && pools[1].runs.count > 0 &&
	    (!paired || (pools[0].runs.count == base->count && bad == 0))) {
		diff->base = &pools[0].runs;
		diff->new = &pools[1].runs;
		compare(diff, sides);
	}
	if (bad > 0) {
		buffer_add_text(&diff->breakage, pools[1].faults.items);
		bool only_a_few_short = pools[1].broken == 0 && 2 * bad < new->count;
		diff->verdict = only_a_few_short && diff->verdict == VERDICT_REGRESSION ? diff->verdict
		                                                                        : VERDICT_BROKEN;
	}
	if (bad > 1) {
		buffer_printf(&diff->breakage, "; %zu of the %zu new runs are broken", bad, new->count);
	}
	buffer_text(&diff->breakage);
	buffer_text(&diff->conflict);
	diff->runs_needed *= diff->verdict == VERDICT_NOISY && options->gate == GATE_TIME;
}

void diff_finish(struct diff *diff) {
	pool_finish(&diff->pools[0]);
	pool_finish(&diff->pools[1]);
	array_finish(&diff->breakage);
	array_finish(&diff->conflict);
	array_finish(&diff->changes);
	array_finish(&diff->notes);
}

const struct metric_change *diff_metric(const struct diff *diff, enum metric metric) {
	for (size_t i = 0; i < diff->metric_count; i++) {
		if (diff->metrics[i].metric == metric) {
			return &diff->metrics[i];
		}
	}
	return NULL;
}

static double growth_of(const struct diff *diff, const struct culprit *culprit) {
	double growth = culprit != NULL ? culprit->difference.new - culprit->difference.base : 0;
	return diff->verdict == VERDICT_IMPROVEMENT ? -growth : growth;
}

/* `site` may be NULL. */
static const struct culprit *first_grown(const struct diff *diff, int key, const char *site) {
	ARRAY_EACH (each, &diff->culprits[key]) {
		/* A software renderer's shaders, which the items tell apart. */
		bool is_shading = key == KEY_FUNCTION && run_is_in_software(diff->new->items) &&
		                  text_is_same(each->item->name, GENERATED_CODE);
		if (each->significant && !is_shading && growth_of(diff, each) > 0 &&
		    (site == NULL || text_is_same(each->item->site, site))) {
			return each;
		}
	}
	return NULL;
}

/* One thing, such as a forest, may be several materials; their call site adds them up. */
const struct culprit *diff_culprit(const struct diff *diff, enum key *key) {
	const struct culprit *site = first_grown(diff, KEY_SITE, NULL);
	const struct culprit *function = first_grown(diff, KEY_FUNCTION, NULL);
	const struct culprit *program = first_grown(diff, KEY_PROGRAM, NULL);
	if (site != NULL && growth_of(diff, site) > growth_of(diff, program)) {
		program = first_grown(diff, KEY_PROGRAM, site->item->name) ?: program;
	}
	const struct culprit *drawn = program ?: site;
	bool is_thread = diff->evidence == EVIDENCE_CPU && diff->cpu_evidence->metric == METRIC_THREAD;
	const struct metric_change *whole = is_thread           ? diff->cpu_evidence
	                                    : diff->in_lockstep ? diff_metric(diff, METRIC_GPU)
	                                                        : NULL;
	if (whole != NULL && growth_of(diff, drawn) <
	                         LEAST_PART * fabs(whole->difference.new - whole->difference.base)) {
		drawn = NULL;
	}
	bool is_cpu = growth_of(diff, function) > FUNCTION_LEAD * growth_of(diff, drawn);
	if (key != NULL) {
		*key = is_cpu ? (int)KEY_FUNCTION : program != NULL ? KEY_PROGRAM : KEY_SITE;
	}
	return is_cpu ? function : drawn;
}

bool diff_fails(const struct diff *diff, bool strict) {
	return verdict_table[diff->verdict].fails ||
	       (strict && !verdict_table[diff->verdict].is_answer);
}
