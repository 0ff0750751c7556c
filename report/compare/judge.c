/* The verdict of the time gate. Wall time speaks first. Where it cannot tell, counts and CPU time
 * do. docs/comparing.md gives the rules. */

#include <math.h>

#include "report/compare/alignment.h"
#include "report/compare/diff.h"

/* A category matters once its change is this part of the threshold, of the whole GPU time. */
#define CATEGORY_WEIGHT 0.2
#define SMALL_SHARE 0.002
/* A busier machine also cools the caches, so it costs more than the waiting alone shows. */
#define BUSY_POWER 1.5
#define BUSY_CONFIDENCE 0.8
#define LEAST_BUSY 0.03
/* With this much waiting for other programs, the machine counts as shared. On such a one, the CPU
 * time of Extreme Tux Racer's demo differed by up to 27% between batches whose own runs agreed. */
#define SHARED_WAITING 0.25
#define SHARED_DRIFT 1.35
/* By which pairs in lockstep differ beyond what their frames show: Neverball and Extreme Tux Racer
 * on llvmpipe, and OpenArena on an NVIDIA GPU. */
#define SOFTWARE_PAIR_DEVIATION 0.004
#define GPU_PAIR_DEVIATION 0.01
#define FAR_FACTOR 1.5
#define MINOR_GPU_SHARE 0.5   /* of the frame */
#define SPINNING_SHARE 0.85   /* the same */
#define LEAST_WORK_SHARE 0.1  /* the same */
#define NOTABLE_UPLOADS 65536 /* bytes a frame */
#define COUNT_SPREADS 3
/* A change of wall time with less than this part of it in CPU time needs more pairs, or to be
 * large. */
#define LEAST_CPU_PART 0.25
#define STALL_PAIRS 4
#define CLEAR_STALL 0.25

/* The machine. */

/* The logarithm of how much slower the new side's machine was, as far as that is clear. */
static double slowing_of(const struct diff *diff, bool with_waiting) {
	size_t count = diff->base->count + diff->new->count;
	SCOPED double *values = xcalloc(count, sizeof(double));
	for (size_t i = 0; i < count; i++) {
		const struct run *run = diff_run(diff, i);
		values[i] = run->probe_ms * (with_waiting ? 1 + run->waiting : 1);
	}
	struct difference d =
	    difference_of((struct sample){values, diff->base->count, 0},
	                  (struct sample){values + diff->base->count, diff->new->count, 0},
	                  (struct method){.confidence = BUSY_CONFIDENCE});
	double slowing = log(d.new / d.base);
	return (d.low > 0 || d.high < 0) && fabs(slowing) > LEAST_BUSY ? slowing : 0;
}

static bool is_shared(const struct diff *diff) {
	bool shared = false;
	for (size_t i = 0; i < diff->base->count + diff->new->count; i++) {
		shared |= diff_run(diff, i)->waiting > SHARED_WAITING;
	}
	return shared;
}

static struct drift drift_of(const struct diff *diff, int metric) {
	if (diff->method.paired) {
		return (struct drift){0};
	}
	bool cpu_made = metric > METRIC_GPU || run_is_in_software(diff->new->items);
	double slowing = cpu_made ? BUSY_POWER * slowing_of(diff, !metric_is_cpu_time(metric)) : 0;
	double either = cpu_made && is_shared(diff) ? log(SHARED_DRIFT) : 0;
	return (struct drift){diff->throttled[1] != NULL ? INFINITY : either + fmax(slowing, 0),
	                      diff->throttled[0] != NULL ? INFINITY : either + fmax(-slowing, 0)};
}

void diff_choose_method(struct diff *diff) {
	const double usual_shares[] = {runs_throttled_share(diff->new),
	                               runs_throttled_share(diff->base)};
	diff->in_lockstep = diff->method.paired;
	diff->repeats = diff->base->items->fixed_step != NULL;
	for (size_t i = 0; i < diff->base->count + diff->new->count; i++) {
		const struct run *run = diff_run(diff, i);
		SCOPED struct alignment twins = {0};
		int side = i >= diff->base->count;
		bool aligns = alignment_init(
		    &twins, &diff->base->items[diff->method.paired ? i % diff->base->count : 0], run);
		diff->in_lockstep &= run->role.in_lockstep && aligns;
		diff->repeats &= text_is_same(run->fixed_step, diff->base->items->fixed_step) && aligns;
		diff->is_capped |= run->is_capped;
		diff->throttled[side] = !diff->method.paired && run_is_throttled(run, usual_shares[side])
		                            ? run
		                            : diff->throttled[side];
	}
	diff->is_capped &=
	    !isnan(runs_mean(diff->base, METRIC_THREAD) + runs_mean(diff->new, METRIC_THREAD));
	diff->method.small = SMALL_SHARE * fmax(runs_mean(diff->base, METRIC_GPU), 0);
	diff->method.drift = drift_of(diff, METRIC_GPU);
	diff->method.pair_deviation = !diff->in_lockstep                     ? 0
	                              : run_is_in_software(diff->new->items) ? SOFTWARE_PAIR_DEVIATION
	                                                                     : GPU_PAIR_DEVIATION;
}

/* Each metric. */

static struct difference difference_in_lockstep(const struct diff *diff, int metric) {
	SCOPED struct estimate *ratios = xcalloc(diff->new->count, sizeof(*ratios));
	struct sums all = {0};
	size_t count = 0;
	for (size_t i = 0; i < diff->new->count; i++) {
		SCOPED struct alignment twins = {0};
		alignment_init(&twins, &diff->base->items[i], &diff->new->items[i]);
		struct sums sums = alignment_sums(&twins, metric, 0, twins.count);
		all.base += sums.base;
		all.frames += sums.frames;
		ratios[count] = alignment_ratio(&twins, metric, diff->method.small);
		count += sums.frames > 0;
	}
	return count > 0 ? difference_of_pairs(all.base / all.frames, ratios, count, diff->method)
	                 : (struct difference){.base = NAN};
}

/* Where frames repeat, each run is measured against the first, frame by frame. That takes the
 * scene's own changes out of its variance. */
static struct figure figure_of(const struct diff *diff, const struct run *run, int metric) {
	SCOPED struct alignment twins = {0};
	if (!diff->repeats || diff->method.paired || metric == METRIC_MEDIAN || metric == METRIC_P99) {
		return run->metrics[metric];
	}
	alignment_init(&twins, diff->base->items, run);
	struct estimate ratio = alignment_ratio(&twins, metric, diff->method.small);
	double first_ms = diff->base->items->metrics[metric].ms;
	double ms = fmax((first_ms + diff->method.small) * exp(ratio.mean) - diff->method.small, 0);
	return isnan(ratio.mean) ? run->metrics[metric] : (struct figure){ms, ratio.variance * ms * ms};
}

/* A few runs give a wide interval however far apart they lie. */
static bool lies_far_outside(struct sample base, struct sample new, struct drift drift) {
	struct distribution before = stats_describe((double *)base.values, base.count);
	struct distribution after = stats_describe((double *)new.values, new.count);
	double gap = log(after.min / before.max) - drift.slower;
	return gap >
	       fmax(log(FAR_FACTOR), fmax(log(before.max / before.min), log(after.max / after.min)));
}

/* `enough` is the smallest change that matters. With `strictly`, the whole interval has to be
 * beyond that. */
static enum verdict judge(struct difference d, double enough, bool strictly) {
	double change = d.new - d.base;
	if (change > enough && d.low > (strictly ? enough : 0)) {
		return VERDICT_REGRESSION;
	}
	if (change < -enough && d.high < (strictly ? -enough : 0)) {
		return VERDICT_IMPROVEMENT;
	}
	return d.high <= enough ? VERDICT_UNCHANGED : VERDICT_NOISY;
}

static double frame_ms_of(const struct diff *diff) {
	return fmax(runs_mean(diff->base, METRIC_MEDIAN), 0);
}

/* What a frame would take without its cap. */
static double work_ms_of(const struct diff *diff) {
	double busiest_ms =
	    fmax(runs_mean(diff->base, METRIC_GPU), runs_mean(diff->base, METRIC_THREAD));
	return diff->is_capped ? fmax(busiest_ms, LEAST_WORK_SHARE * frame_ms_of(diff))
	                       : frame_ms_of(diff);
}

/* What the threshold is a part of. A small figure matters only as a part of a larger one. */
static double scale_of(const struct diff *diff, int metric, double base_ms) {
	double gpu_ms = fmax(runs_mean(diff->base, METRIC_GPU),
	                     diff->method.paired ? CATEGORY_WEIGHT * work_ms_of(diff) : 0);
	return fmax(base_ms, metric < CATEGORY_COUNT   ? CATEGORY_WEIGHT * gpu_ms
	                     : metric == METRIC_THREAD ? work_ms_of(diff)
	                     : metric == METRIC_GPU && diff->method.paired
	                         ? CATEGORY_WEIGHT * work_ms_of(diff)
	                         : 0);
}

static void add_metric(struct diff *diff, int metric) {
	size_t count = diff->base->count + diff->new->count;
	SCOPED double *values = xcalloc(count, sizeof(double));
	struct sample sides[] = {{values, diff->base->count, 0},
	                         {values + diff->base->count, diff->new->count, 0}};
	for (size_t i = 0; i < count; i++) {
		struct figure figure = figure_of(diff, diff_run(diff, i), metric);
		struct sample *side = &sides[i >= diff->base->count];
		values[i] = figure.ms;
		side->least_variance = side->count == 1 ? figure.variance : 0;
	}
	struct method method = diff->method;
	method.drift = drift_of(diff, metric);
	struct difference d = diff->in_lockstep ? difference_in_lockstep(diff, metric)
	                                        : difference_of(sides[0], sides[1], method);
	if (isnan(d.base + d.new)) {
		return;
	}
	double enough = diff->options.threshold * scale_of(diff, metric, d.base);
	/* A p99 rests on few frames, and a GPU's small part of a frame on estimates. */
	bool strictly =
	    metric == METRIC_P99 || (metric == METRIC_GPU && method.paired && !diff->is_capped &&
	                             d.new < MINOR_GPU_SHARE *frame_ms_of(diff));
	enum verdict verdict = judge(d, enough, strictly);
	if (verdict == VERDICT_NOISY && metric >= METRIC_GPU && metric != METRIC_P99 &&
	    d.new - d.base > enough && (count > 2 || !diff->in_lockstep) &&
	    lies_far_outside(sides[0], sides[1], method.drift)) {
		verdict = VERDICT_REGRESSION;
	}
	diff->metrics[diff->metric_count++] =
	    (struct metric_change){metric, verdict, d, .enough = enough};
}

/* Wall time. */

static const struct metric_change *frame_change(const struct diff *diff) {
	const struct metric_change *typical = diff_metric(diff, METRIC_TYPICAL);
	return typical != NULL ? typical : diff_metric(diff, METRIC_MEDIAN);
}

/* A machine's drift slows all programs alike. The total must lean the same way, or it is the other
 * programs that got faster. */
static void weigh_standout(struct diff *diff) {
	struct metric_change *gpu = (struct metric_change *)diff_metric(diff, METRIC_GPU);
	const char *standout = diff->culprits[KEY_PROGRAM].standout;
	if (gpu != NULL && standout != NULL && gpu->verdict == VERDICT_NOISY &&
	    gpu->difference.new > (1 + diff->options.threshold / 2) * gpu->difference.base &&
	    diff->method.drift.slower == 0) {
		gpu->verdict = VERDICT_REGRESSION;
		diff_note(diff,
		          "%s has clearly grown against the other programs, which drift of the machine "
		          "cannot explain",
		          standout);
	}
}

static enum verdict by_cpu(struct diff *diff, const struct metric_change *change) {
	diff->evidence = EVIDENCE_CPU;
	diff->cpu_evidence = change;
	return change->verdict;
}

/* Frames that a software renderer finishes in turn hold all its work, and so does CPU time. */
static bool is_software_in_lockstep(const struct diff *diff) {
	return diff->in_lockstep && run_is_in_software(diff->new->items);
}

/* One process can be unlucky with its cores for all its life, which a few pairs do not even out. On
 * a software renderer, more work would show in CPU time. */
static void doubt_waiting(struct diff *diff) {
	const struct metric_change *process = diff_metric(diff, METRIC_PROCESS);
	if (process == NULL || !is_software_in_lockstep(diff)) {
		return;
	}
	double cpu_ms = process->difference.new - process->difference.base;
	for (struct metric_change *each = diff->metrics; each < diff->metrics + diff->metric_count;
	     each++) {
		double ms = each->difference.new - each->difference.base;
		bool is_change =
		    each->verdict == VERDICT_REGRESSION || each->verdict == VERDICT_IMPROVEMENT;
		bool is_stall =
		    each->metric == METRIC_TYPICAL &&
		    (diff->new->count >= STALL_PAIRS || fabs(ms) > CLEAR_STALL * each->difference.base);
		if (is_change && each->metric <= METRIC_TYPICAL && !is_stall &&
		    cpu_ms / ms < LEAST_CPU_PART) {
			each->verdict = VERDICT_NOISY;
			each->is_doubted = true;
		}
	}
}

static bool limiter_spins(const struct run_list *runs) {
	const struct run *run = runs->items;
	return run->metrics[METRIC_THREAD].ms * (1 + fmax(run->waiting, 0)) >
	       SPINNING_SHARE * run->metrics[METRIC_MEDIAN].ms;
}

/* A GPU that has time to spare need not be known well; nor a software renderer, where frames that
 * are finished in turn hold all its time. */
static enum verdict judge_gpu(const struct diff *diff) {
	const struct metric_change *gpu = diff_metric(diff, METRIC_GPU);
	bool frame_tells = is_software_in_lockstep(diff) && !diff->is_capped;
	bool is_slight = gpu == NULL || (gpu->verdict == VERDICT_NOISY && frame_tells) ||
	                 (gpu->verdict == VERDICT_NOISY &&
	                  gpu->difference.high <= diff->options.threshold * work_ms_of(diff));
	return is_slight ? VERDICT_UNCHANGED : gpu->verdict;
}

/* In lockstep, one side's wait for the cap passes in the other's turn. */
static enum verdict judge_capped(struct diff *diff) {
	bool waits_count =
	    !diff->in_lockstep || !diff->base->items->is_capped || !diff->new->items->is_capped;
	const struct metric_change *frame = frame_change(diff);
	bool frame_counts = waits_count && (frame->verdict != VERDICT_NOISY || frame->is_doubted);
	enum verdict rest =
	    verdict_heavier(judge_gpu(diff), frame_counts ? frame->verdict : VERDICT_UNCHANGED);
	if (limiter_spins(diff->base) && limiter_spins(diff->new)) {
		diff->is_hopeless = true;
		diff_note(diff, "the frame rate is capped by a limiter that spins, which hides the CPU's "
		                "work; lift the cap, or use --fixed-step");
		return verdict_heavier(rest, VERDICT_NOISY);
	}
	diff_note(diff, "the frame rate is capped, so the work is compared, and not the wait");
	const struct metric_change *cpu = diff_metric(diff, METRIC_THREAD);
	enum verdict verdict = verdict_heavier(rest, cpu->verdict);
	bool is_larger = cpu->difference.new > runs_mean(diff->new, METRIC_GPU);
	return verdict == cpu->verdict && (verdict != rest || is_larger) ? by_cpu(diff, cpu) : verdict;
}

static enum verdict judge_wall_time(struct diff *diff) {
	const struct metric_change *frame = frame_change(diff);
	const struct metric_change *gpu = diff_metric(diff, METRIC_GPU);
	enum verdict verdict = frame == NULL     ? judge_gpu(diff)
	                       : diff->is_capped ? judge_capped(diff)
	                                         : verdict_heavier(judge_gpu(diff), frame->verdict);
	for (size_t i = 0; i < diff->metric_count && !diff->method.paired; i++) {
		if (diff->metrics[i].verdict == VERDICT_REGRESSION &&
		    diff->metrics[i].metric < METRIC_TYPICAL) {
			diff->evidence = EVIDENCE_TIME;
			verdict = VERDICT_REGRESSION;
		}
	}
	return frame != NULL || gpu != NULL ? verdict : VERDICT_NOISY;
}

/* Where wall time cannot tell. */

static double change_of(const struct metric_change *change) {
	return change->difference.new / change->difference.base - 1;
}

/* Waiting for a core is most of the noise, and is no CPU time. But a stall is none either, so the
 * frame time has to agree. */
static enum verdict judge_cpu_time(struct diff *diff, const struct metric_change *frame) {
	const struct metric_change *thread = diff_metric(diff, METRIC_THREAD);
	const struct metric_change *process = diff_metric(diff, METRIC_PROCESS);
	if (thread == NULL || process == NULL) {
		return VERDICT_NOISY;
	}
	bool holds_gpu = run_is_in_software(diff->new->items);
	bool agrees = change_of(frame) > 0 &&
	              frame->difference.high > diff->options.threshold * frame->difference.base;
	if (agrees && holds_gpu && process->verdict == VERDICT_REGRESSION) {
		return by_cpu(diff, process);
	}
	if (agrees && thread->verdict == VERDICT_REGRESSION) {
		return by_cpu(diff, thread);
	}
	double most_change = process->verdict == VERDICT_IMPROVEMENT ? 0 : diff->options.threshold / 2;
	if (is_software_in_lockstep(diff) && change_of(frame) < most_change &&
	    !verdict_table[process->verdict].fails && process->verdict != VERDICT_NOISY &&
	    !verdict_table[thread->verdict].fails && thread->verdict != VERDICT_NOISY) {
		return by_cpu(diff, process);
	}
	return VERDICT_NOISY;
}

static bool straddles(const struct metric_change *change, double ms) {
	return change->difference.low < ms && change->difference.high > ms;
}

/* The frame time is no worse, but may or may not be better by the threshold. */
static void weigh_gain(struct diff *diff, const struct metric_change *frame) {
	const struct metric_change *process = diff_metric(diff, METRIC_PROCESS);
	if (!diff->in_lockstep || diff->is_capped || !straddles(frame, -frame->enough)) {
		return;
	}
	bool has_cpu = process != NULL && run_is_in_software(diff->new->items);
	bool cpu_fell = has_cpu && process->verdict == VERDICT_IMPROVEMENT;
	bool frame_fell = frame->difference.high < 0;
	bool cpu_decides =
	    cpu_fell ? change_of(frame) < 0 : frame_fell && has_cpu && process->difference.high < 0;
	if (cpu_decides) {
		diff->verdict = by_cpu(diff, process);
	}
	diff->is_close = cpu_decides ? straddles(process, -process->enough) : frame_fell || cpu_fell;
}

/* The heaviest verdict of the counts that are known well enough to have one. */
static enum verdict judge_by_counts(const struct diff *diff) {
	enum verdict verdict = VERDICT_UNCHANGED;
	bool shows_spread = diff->repeats || (diff->base->count > 1 && diff->new->count > 1);
	double threshold = log1p(diff->options.threshold);
	for (size_t i = 0; i < diff->count_count; i++) {
		const struct count_change *count = &diff->counts[i];
		double change = log(count->means.new / count->means.base);
		bool is_known = diff->repeats || (shows_spread && count->work != WORK_FRAGMENTS);
		double noise = is_known ? COUNT_SPREADS * count->spread : log(FAR_FACTOR);
		if (count->work == WORK_UPLOADS &&
		    fmax(count->means.base, count->means.new) < NOTABLE_UPLOADS) {
			continue;
		}
		verdict = verdict_heavier(verdict, fabs(change) <= threshold ? VERDICT_UNCHANGED
		                                   : fabs(change) <= noise   ? VERDICT_NOISY
		                                   : change > 0              ? VERDICT_REGRESSION
		                                                             : VERDICT_IMPROVEMENT);
	}
	return verdict;
}

static bool counts_are_far_higher(const struct diff *diff) {
	bool higher = false;
	for (const struct count_change *each = diff->counts; each < diff->counts + diff->count_count;
	     each++) {
		higher |= each->work != WORK_UPLOADS && each->means.new > FAR_FACTOR * each->means.base;
	}
	return higher;
}

static bool renders_the_same(const struct diff *diff) {
	bool same = diff->repeats && diff->likeness.has_same_pixels &&
	            diff->likeness.has_same_shaders && diff->new->items->driver_build_id != NULL;
	ARRAY_EACH (change, &diff->changes) {
		same &= change->kind != CHANGE_OF_RENDERING;
	}
	return same;
}

/* A software renderer's threads have done the same work on both sides, so their CPU time shows how
 * fast the machine was. The render thread's is judged against that. */
static enum verdict judge_against_renderer(struct diff *diff, const struct metric_change *frame) {
	size_t count = diff->base->count + diff->new->count;
	SCOPED double *values = xcalloc(count, sizeof(double));
	double renderer_ms[] = {
	    runs_mean(diff->base, METRIC_PROCESS) - runs_mean(diff->base, METRIC_THREAD),
	    runs_mean(diff->new, METRIC_PROCESS) - runs_mean(diff->new, METRIC_THREAD)};
	double factor = renderer_ms[1] / renderer_ms[0];
	if (!(renderer_ms[0] > runs_mean(diff->base, METRIC_THREAD) / 2 &&
	      factor < (is_shared(diff) ? SHARED_DRIFT : 1 + diff->options.threshold))) {
		return VERDICT_NOISY;
	}
	for (size_t i = 0; i < count; i++) {
		const struct figure *own = diff_run(diff, i)->metrics;
		values[i] = own[METRIC_THREAD].ms * renderer_ms[0] /
		            (own[METRIC_PROCESS].ms - own[METRIC_THREAD].ms);
	}
	struct difference d =
	    difference_of((struct sample){values, diff->base->count, 0},
	                  (struct sample){values + diff->base->count, diff->new->count, 0},
	                  (struct method){.confidence = CONFIDENCE});
	double enough = diff->options.threshold * frame->difference.base;
	enum verdict verdict = judge(d, enough, false);
	diff->is_hopeless = false;
	if (verdict != VERDICT_NOISY) {
		diff->own_time = (struct metric_change){METRIC_THREAD, verdict, d, .enough = enough};
		diff->evidence = verdict == VERDICT_UNCHANGED ? EVIDENCE_COUNTS : EVIDENCE_CPU;
		diff->cpu_evidence = &diff->own_time;
		diff_note(
		    diff,
		    "the counts, shaders, driver and pixels are the same, so the %+.0f%% in the other "
		    "threads' CPU time is put down to the machine; allowing for that, the render "
		    "thread takes %.2f ms instead of %.2f",
		    100 * (factor - 1), d.new, d.base);
	}
	return verdict;
}

static enum verdict judge_other_evidence(struct diff *diff, const struct metric_change *frame) {
	enum verdict counts = diff->in_lockstep ? VERDICT_NOISY : judge_by_counts(diff);
	bool is_lighter = counts == VERDICT_IMPROVEMENT && diff->likeness.pictures > 0 &&
	                  change_of(frame) < -diff->options.threshold && diff->throttled[0] == NULL;
	/* Another picture has other counts, which matter only if they are far higher. */
	bool is_heavier =
	    counts == VERDICT_REGRESSION && (diff->likeness.kind == UNLIKE_NOT ||
	                                     (counts_are_far_higher(diff) && change_of(frame) > 0));
	if (is_heavier || is_lighter) {
		diff->evidence = EVIDENCE_COUNTS;
		return counts;
	}
	enum verdict cpu = diff->is_capped ? VERDICT_NOISY : judge_cpu_time(diff, frame);
	if (cpu == VERDICT_NOISY && counts == VERDICT_UNCHANGED && !diff->method.paired &&
	    run_is_in_software(diff->new->items) && renders_the_same(diff)) {
		return judge_against_renderer(diff, frame);
	}
	return cpu;
}

/* A shared machine slows some scenes more than others, so there only CPU time is looked at. */
static void find_stretch(struct diff *diff) {
	bool in_software = run_is_in_software(diff->new->items);
	bool paired = diff->method.paired;
	const struct {
		enum metric metric;
		bool serves;
	} tries[] = {
	    {METRIC_TYPICAL, !diff->is_capped && ((paired && !in_software) || !is_shared(diff))},
	    {METRIC_PROCESS, in_software || diff->is_capped},
	    {METRIC_GPU, !in_software}};
	for (size_t i = 0; i < LENGTH(tries) && !diff->stretch.is_certain; i++) {
		/* A few frames have to change by more than a whole run to matter as much. */
		struct stretch found = tries[i].serves
		                           ? stretch_find(diff->base, diff->new, tries[i].metric,
		                                          2 * diff->options.threshold, paired)
		                           : (struct stretch){0};
		diff->stretch = found.is_certain || !diff->stretch.is_found ? found : diff->stretch;
	}
	enum verdict verdict = diff->stretch.is_certain ? VERDICT_REGRESSION : VERDICT_NOISY;
	/* A stretch can move a median, or a p99, while the whole is no slower. */
	bool whole_is_slower =
	    diff->verdict == VERDICT_REGRESSION &&
	    (diff->evidence != EVIDENCE_TIME || judge_gpu(diff) == VERDICT_REGRESSION ||
	     frame_change(diff)->verdict == VERDICT_REGRESSION);
	if (diff->stretch.is_found && verdict_heavier(diff->verdict, verdict) == verdict &&
	    !whole_is_slower) {
		diff->verdict = verdict;
		diff->evidence = EVIDENCE_STRETCH;
	}
}

static void advise_runs(struct diff *diff, const struct metric_change *change) {
	if (change == NULL || change->verdict != VERDICT_NOISY || diff->method.drift.slower > 0 ||
	    diff->method.drift.faster > 0 || diff->is_hopeless) {
		return;
	}
	double size = log1p(change_of(change));
	double threshold = log1p(diff->options.threshold);
	size_t needed = difference_runs_needed(
	    change->difference, size > threshold ? size : fmax(threshold - size, threshold / 2),
	    diff->method);
	needed = needed > diff->new->count ? needed : 2 * diff->new->count;
	diff->runs_needed = needed > diff->runs_needed ? needed : diff->runs_needed;
}

static void note_machine(struct diff *diff) {
	double slowing = diff->method.paired ? 0 : slowing_of(diff, true);
	for (int side = 0; side < 2; side++) {
		if (diff->throttled[side] != NULL) {
			diff_note(diff,
			          "the machine was throttled by %s for the %s runs, so a longer time of theirs "
			          "is not put down to the build",
			          or_empty(diff->throttled[side]->throttled_by), side == 0 ? "base" : "new");
		}
	}
	if (slowing != 0) {
		diff_note(
		    diff,
		    "the machine was %.0f%% slower or busier for the %s runs, which the intervals allow "
		    "for; glprof ab and --gate work do not depend on that",
		    100 * expm1(fabs(slowing)), slowing > 0 ? "new" : "base");
	} else if (!diff->method.paired && is_shared(diff)) {
		diff_note(diff,
		          "other programs shared the machine, which the intervals allow for; glprof ab "
		          "and --gate work do not depend on that");
	}
}

void diff_judge_times(struct diff *diff) {
	bool by_frames = diff->method.paired || diff->repeats;
	/* On a software renderer, the detail decides which of two categories has the clears. */
	bool clears_move = run_is_in_software(diff->base->items) &&
	                   run_lists_differ(diff->base, diff->new, 1U << TRAIT_DETAIL, NULL);
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		bool is_left_out = metric == METRIC_TYPICAL
		                       ? !by_frames
		                       : metric_is_frame_time(metric) && diff->method.paired;
		bool may_have_clears = metric == CATEGORY_RENDER || metric == CATEGORY_OTHER;
		if (!is_left_out && !(may_have_clears && clears_move)) {
			add_metric(diff, metric);
		}
	}
	if (diff->options.gate != GATE_TIME) {
		return;
	}
	diff->is_capped &= diff_metric(diff, METRIC_THREAD) != NULL;
	weigh_standout(diff);
	doubt_waiting(diff);
	diff->verdict = judge_wall_time(diff);
	const struct metric_change *frame = frame_change(diff);
	diff->is_hopeless |=
	    frame != NULL && drift_of(diff, frame->metric).faster > log1p(diff->options.threshold);
	if (diff->verdict == VERDICT_NOISY && frame != NULL) {
		diff->verdict = judge_other_evidence(diff, frame);
	}
	if (frame != NULL &&
	    (diff->verdict == VERDICT_UNCHANGED || diff->verdict == VERDICT_IMPROVEMENT)) {
		weigh_gain(diff, frame);
	}
	if (frame != NULL && (diff->repeats || diff->in_lockstep)) {
		find_stretch(diff);
	}
	advise_runs(diff, diff_metric(diff, METRIC_GPU));
	advise_runs(diff, diff->is_capped ? diff_metric(diff, METRIC_THREAD) : frame);
	note_machine(diff);
}
