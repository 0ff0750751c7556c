#include "cli/why/study.h"

#include "cli/files/folder.h"
#include "report/render/why.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/number.h"

#define USUAL_NS (15 * NS_PER_S)
#define LONGEST_NS (120 * NS_PER_S)
#define ENOUGH_TRIALS 1000 /* a slow program gets more than the usual time for them */
#define SHORTEST_NS (4 * NS_PER_S)
#define STACKS_NS (2 * NS_PER_S)
#define REVIEW_NS NS_PER_S
#define FIRST_REVIEW_NS (100 * NS_PER_MS)
#define FIRST_FRAMES_NS (20 * NS_PER_S) /* in which they must reach the file */
#define HEAP_SHARE 0.2                  /* of the time */
#define MOST_RESTARTS 8
#define MOST_RUNS 20

#define WARM_UP_FRAMES 10
#define FIRST_WATCH_FRAMES 8
#define STRIDE_FRAMES 30  /* where nothing is measured */
#define PRESENTER_CALLS 8 /* with no more, a thread only shows what others have drawn */

#define SLEEPING_SHARE 0.15
#define SLEEP_MEMORY 100 /* trials */

#define TAKEOVER_NS (2 * NS_PER_S)
#define TAKEOVER_FRAMES 20
#define LOADING_NS (120 * NS_PER_S)
#define STALL_NS (5 * NS_PER_S)
#define STALL_FRAMES 50
#define LOADING_SHARE 0.1 /* of a core */

/* The kinds of round come first. */
enum { STEP_WATCH = ROUND_CHANGE + 1, STEP_PICTURE, STEP_FIRST_PICTURE };

/* A picture follows a watched frame, so that nothing altered shows in it. */
static const int lap_steps[] = {ROUND_FRAME,  ROUND_ITEMS,  ROUND_CHANGE,      ROUND_ITEMS,
                                ROUND_CHANGE, ROUND_PASSES, ROUND_CHANGE,      ROUND_ITEMS,
                                STEP_WATCH,   STEP_PICTURE, STEP_FIRST_PICTURE};

void study_init(struct study *study, struct study_request request) {
	int64_t seed = clock_now();
	*study = (struct study){request, .picture_set.closed = request.no_content};
	memcpy(study->plan.random, &seed, sizeof(study->plan.random));
}

void study_announce(const struct study *study, const char *afterwards) {
	const struct study_request *request = &study->request;
	const struct range_end *from = &request->warm_up;
	SCOPED struct buffer text = {0};
	if (from->kind == RANGE_MARK) {
		buffer_printf(&text, " from the mark %s on", from->mark);
	} else if (from->value > 0) {
		buffer_printf(&text, from->kind == RANGE_TIME ? " after %g s" : " after %.0f frames",
		              (double)from->value / (from->kind == RANGE_TIME ? 1e9 : 1));
	}
	if (request->seconds > 0) {
		buffer_printf(&text, " for up to %g s of play", request->seconds);
	}
	say("%sthis alters the program's frames%s, so its picture will flicker; %s",
	    request->question.repeats ? "the demo is played once as it is; in further runs, " : "",
	    buffer_text(&text), afterwards);
}

static void forget_watched(struct study *study) {
	if (study->watched != NULL) {
		loaded_run_finish(study->watched);
	}
	free(study->watched);
	study->watched = NULL;
}

void study_finish(struct study *study) {
	forget_watched(study);
	picture_set_finish(&study->picture_set);
	array_finish(&study->log);
	array_finish(&study->rounds);
	free(study->report);
}

static void begin_stage(struct study *study, enum stage stage) {
	study->stage = stage;
	study->stage_began_ns = study->now_ns;
	study->frames = 0;
	study->run_is_over = stage == STAGE_DONE;
}

/* Reviews. */

static bool load_watched(struct study *study, struct frame_request frames) {
	SCOPED struct buffer folder = {0};
	buffer_printf(&folder, "%s%u", study->request.folder, (unsigned)(study->thread >> 32));
	free(study->report);
	study->report = folder_largest_report(buffer_text(&folder));
	struct load_request request = {frames,
	                               .by = KEY_PROGRAM,
	                               .more_keys = WHY_KEYS,
	                               .trials = study->log.items,
	                               .trial_count = study->log.count,
	                               .quiet = true};
	forget_watched(study);
	study->watched = study->report != NULL ? xcalloc(1, sizeof(*study->watched)) : NULL;
	if (study->watched != NULL && !load_report(study->watched, study->report, &request)) {
		forget_watched(study);
	}
	return study->watched != NULL;
}

bool study_review(struct study *study) {
	struct frame_request frames = {.skip.from = {RANGE_FRAME, .value = study->first_frame}};
	if (study->runs == 0 && !load_watched(study, frames)) {
		return false;
	}
	const struct view *view = &study->watched->view;
	/* A new scene gets the whole time. */
	if (view->selection->first > study->play_frame && study->restarts++ < MOST_RESTARTS) {
		study->play_frame = study->counted.end_frame;
		study->spent_ns = 0;
		study->plan.heap_rounds = 0;
	}
	study->situation.overlaps = summary_timing(view->summary) != TIMING_SYNC;
	answer_init(&study->answer, view, &study->rounds, study->request.question);
	picture_set_illustrate(&study->picture_set, &study->answer);
	return true;
}

static bool is_in_play(const struct study *study) {
	const struct selection *selection = &study->watched->selection;
	if (study->runs > 0) {
		return frame_set_has(&selection->frames, study->counted.end_frame);
	}
	enum phase_kind kind = selection->phases.count > 0
	                           ? selection->phases.items[selection->phases.count - 1].kind
	                           : PHASE_PLAY;
	return kind == PHASE_PLAY || kind == PHASE_STOPPED || kind == PHASE_HOLD;
}

static bool is_out_of_time(const struct study *study, size_t trials) {
	double seconds = study->request.seconds;
	return study->spent_ns >= (seconds > 0              ? (int64_t)(seconds * 1e9)
	                           : trials < ENOUGH_TRIALS ? LONGEST_NS
	                                                    : USUAL_NS);
}

/* Waiting for play to come back takes no longer than a quick study. */
static bool has_had_enough(const struct study *study) {
	return is_out_of_time(study,
	                      is_in_play(study) || study->runs > 0 ? study->answer.trials : SIZE_MAX) ||
	       (study->spent_ns >= SHORTEST_NS && answer_is_settled(&study->answer));
}

static void review(struct study *study) {
	int64_t began = clock_now();
	const struct diagnosis *diagnosis = &study->answer.diagnosis;
	bool has_answer = study_review(study);
	if (has_answer && diagnosis->limit != LIMIT_COUNT) {
		say_progress("%.0f s in this scene, %zu trials: %s%s", (double)study->spent_ns / 1e9,
		             study->answer.trials, diagnosis->clear ? "" : "perhaps ",
		             limit_names[diagnosis->limit]);
		study->wants_stacks |=
		    !study->request.question.is_attached &&
		    (diagnosis->limit == LIMIT_PROGRAM || diagnosis->limit == LIMIT_DRIVER);
	}
	study->review_ns =
	    study->now_ns + max64(has_answer ? REVIEW_NS : FIRST_REVIEW_NS, 20 * (clock_now() - began));
}

/* Results. */

static struct frame line_of(const struct study *study, const struct trial_result *result) {
	bool has_counts = study->runs == 0 && !(study->situation.facts & FACT_OTHER_THREADS);
	return (struct frame){.experiment =
	                          arm_names[study->order.is_control ? ARM_CONTROL : study->order.arm],
	                      .experiment_calls = has_counts ? study->counted.calls : 0,
	                      .experiment_vertices = has_counts ? study->counted.vertices : 0,
	                      .number = result->first_frame,
	                      .start_ns = result->start_ns,
	                      .frame_ns = result->wall_ns / max64(result->frames, 1),
	                      .uploaded_bytes = result->uploaded_bytes,
	                      .timing = TIMING_NONE,
	                      .detail = DETAIL_FRAME,
	                      FRAME_DEFAULTS};
}

static void keep_trial(struct study *study, const struct trial_result *result) {
	struct plan *plan = &study->plan;
	struct trial *trial = &plan->round.trials[plan->played++];
	double frames = result->frames;
	trial->frames = (struct frame_span){result->first_frame, result->end_frame - 1};
	/* On a GPU, n frames take n times the slower of program and GPU, and once the other: it works
	 * off the last frame, or waits for the first. */
	int64_t ends_ns = study->situation.overlaps ? min64(result->first_ns, result->drain_ns) : 0;
	trial->ms = to_ms(result->wall_ns - ends_ns) / frames;
	trial->own_ms = to_ms(result->own_ns) / frames;
	trial->calls_ms = to_ms(result->calls_ns) / frames;
	trial->slept_ms = to_ms(result->slept_ns) / frames;
	trial->swap_ms = to_ms(result->swap_ns) / frames;
	trial->idle_ms =
	    to_ms(result->wall_ns - result->busy_ns - max64(result->swap_ns - result->swap_cpu_ns, 0)) /
	    frames;
	trial->backlog_ms = to_ms(result->drain_ns - result->first_ns);
	trial->other_ms = study->counted.calls <= PRESENTER_CALLS ? to_ms(result->other_frame_ns) : 0;
	trial->page_faults = (double)result->page_faults / frames;
	plan->round.facts |= result->facts;
	if (!plan_has_trials(plan)) {
		array_add(&study->rounds, plan->round);
	}
}

static void keep_result(struct study *study, const struct trial_result *result, uint8_t *pictures,
                        size_t size) {
	struct situation *situation = &study->situation;
	enum arm arm = study->order.arm;
	study->frames += result->frames;
	study->lap_facts |= result->facts;
	situation->facts |= result->facts;
	study->counted = result->calls > 0 ? *result : study->counted;
	study->counted.end_frame = result->end_frame;
	if (result->frames == 0) {
		study->plan.played = study->plan.round.count;
		return;
	}
	if (arm == ARM_WATCH || arm == ARM_UNCHANGED) {
		double ms = most(to_ms(result->wall_ns) / result->frames, 1e-3);
		situation->frame_ms = situation->frame_ms > 0 ? sqrt(situation->frame_ms * ms) : ms;
		situation->other_frame_ms = to_ms(result->other_frame_ns) ?: situation->other_frame_ms;
	}
	bool has_slept =
	    to_ms(result->slept_ns) / result->frames > SLEEPING_SHARE * situation->frame_ms;
	situation->sleepy_trials =
	    has_slept ? SLEEP_MEMORY : situation->sleepy_trials - (situation->sleepy_trials > 0);
	if (arm != ARM_WATCH) {
		array_add(&study->log, line_of(study, result));
	}
	if (arm == ARM_PICTURE) {
		picture_set_add(&study->picture_set, pictures, size, result->first_frame);
	} else if (arm != ARM_WATCH) {
		keep_trial(study, result);
	}
}

/* Orders. */

static struct trial_order watch(uint32_t frames) {
	return (struct trial_order){.arm = ARM_WATCH, .frames = frames};
}

static struct trial_order watch_a_while(const struct study *study) {
	return watch(2 * order_of_length(ARM_WATCH, study->situation).frames);
}

static bool order_picture(struct study *study, bool only_first) {
	struct trial_order order = order_of_length(ARM_PICTURE, study->situation);
	order.frames = order.warm_frames = order.warm_frames ?: 1;
	bool is_wanted = picture_set_order(&study->picture_set, &study->answer, only_first, &order);
	study->order = is_wanted ? order : study->order;
	return is_wanted;
}

/* Returns false if the step is passed over. */
static bool begin_step(struct study *study, int step) {
	const struct answer *answer = &study->answer;
	size_t lap = study->step / LENGTH(lap_steps);
	if (step == STEP_WATCH) {
		study->situation.facts = study->lap_facts;
		study->lap_facts = 0;
		study->order = study->runs == 0 ? watch_a_while(study) : watch(1);
		return true;
	}
	if (step == STEP_PICTURE || step == STEP_FIRST_PICTURE) {
		return order_picture(study, step == STEP_FIRST_PICTURE || lap % 2);
	}
	bool knows_limit = answer->diagnosis.clear && answer->diagnosis.rounds >= 20;
	bool knows_passes = answer->passes.count < 2 || answer->trials >= ENOUGH_TRIALS / 2;
	bool is_spared = lap % 3 != 0 && ((step == ROUND_FRAME && knows_limit) ||
	                                  (step == ROUND_PASSES && knows_passes));
	return !is_spared && plan_round(&study->plan, step, answer, study->situation);
}

/* The heap is priced before all else. glibc trims it only above the highest block in use, and
 * another experiment may make the driver keep a block up there. */
static bool begin_heap_round(struct study *study) {
	double seconds = least(study->request.seconds ?: INFINITY, (double)USUAL_NS / 1e9);
	return study->runs <= 1 && (double)study->spent_ns < HEAP_SHARE * seconds * 1e9 &&
	       plan_heap_round(&study->plan, &study->answer);
}

static bool is_warm(struct study *study) {
	const struct range_end *end = &study->request.warm_up;
	if (end->kind == RANGE_MARK && study->now_ns >= study->review_ns) {
		study->review_ns = study->now_ns + REVIEW_NS;
		bool has_passed =
		    load_watched(study, (struct frame_request){.range.from = *end, .is_exact = true});
		forget_watched(study);
		return has_passed;
	}
	return end->kind == RANGE_FRAME
	           ? study->frames >= end->value
	           : end->kind == RANGE_TIME &&
	                 study->now_ns - study->stage_began_ns >= (int64_t)end->value &&
	                 study->frames >= WARM_UP_FRAMES;
}

static void warm_up(struct study *study) {
	study->order = watch(1);
	if (is_warm(study)) {
		study->first_frame = study->play_frame = study->counted.end_frame;
		study->situation.facts = study->lap_facts = 0;
		study->order = watch(FIRST_WATCH_FRAMES);
		study->wants_stacks = study->request.question.repeats;
		begin_stage(study, STAGE_WATCH);
	}
}

/* The first frames tell what there is to leave out, and how to time a trial. */
static void watch_first_frames(struct study *study) {
	int64_t watched_ns = study->now_ns - study->stage_began_ns;
	study->order = watch_a_while(study);
	if (study->request.question.repeats) {
		study->spent_ns = watched_ns;
		study->run_is_over = study->request.watches_to_the_end ? watched_ns >= LONGEST_NS
		                                                       : is_out_of_time(study, SIZE_MAX);
	} else if (study->now_ns >= study->review_ns) {
		review(study);
		if (study->watched != NULL || watched_ns > FIRST_FRAMES_NS) {
			begin_stage(study, study->watched != NULL ? STAGE_TRIALS : STAGE_DONE);
		}
	}
}

static void go_on_with_trials(struct study *study) {
	if (plan_has_trials(&study->plan)) {
		return;
	}
	if ((study->order.arm == ARM_WATCH && study->now_ns >= study->review_ns) ||
	    has_had_enough(study)) {
		review(study);
	}
	if (study->watched == NULL || has_had_enough(study)) {
		begin_stage(study, study->watched != NULL ? STAGE_LAST_LOOK : STAGE_DONE);
		study->order = watch(1);
	} else if (!is_in_play(study)) {
		uint64_t next = study->counted.end_frame;
		uint64_t first = study->watched->selection.first;
		study->run_is_over = study->runs > 0 && next > study->watched->selection.last;
		study->order =
		    study->runs > 0
		        ? watch(
		              (uint32_t)(next < first ? min64((int64_t)(first - next), STRIDE_FRAMES) : 1))
		        : watch_a_while(study);
	} else if (!begin_heap_round(study)) {
		while (!begin_step(study, lap_steps[study->step++ % LENGTH(lap_steps)])) {
		}
	}
}

/* It ends with the first picture of each subject, and with stacks if the CPU is the limit. */
static void take_last_look(struct study *study) {
	if (is_in_play(study) && order_picture(study, true)) {
		return;
	}
	study->order = watch_a_while(study);
	if (!is_in_play(study) || !study->wants_stacks ||
	    study->now_ns - study->stage_began_ns >= STACKS_NS) {
		begin_stage(study, STAGE_DONE);
	}
}

static void advance(struct study *study) {
	static void (*const stages[])(struct study *) = {warm_up, watch_first_frames, go_on_with_trials,
	                                                 take_last_look};
	stages[study->stage](study);
	if (plan_has_trials(&study->plan)) {
		study->order = plan_order(&study->plan, study->situation);
	}
}

static bool is_silent_for(const struct study *study, int64_t now_ns, int64_t ns, uint32_t frames) {
	frames += study->order.warm_frames + study->order.frames;
	return now_ns - study->now_ns > ns + (int64_t)(frames * study->situation.frame_ms * 1e6);
}

/* 0 if it cannot be read. */
static int64_t read_cpu_ns(const struct study *study) {
	clockid_t clock;
	pid_t pid = (pid_t)(study->thread >> 32);
	return pid != 0 && clock_getcpuclockid(pid, &clock) == 0 ? clock_read(clock) : 0;
}

void study_serve(struct study *study, struct message *message, int client, int64_t now_ns) {
	struct trial_result result;
	struct trial_order order = watch(STRIDE_FRAMES);
	if (message->bytes.count < sizeof(result)) {
		return;
	}
	memcpy(&result, message->bytes.items, sizeof(result));
	bool is_same_process = study->thread >> 32 == result.thread >> 32;
	if (!is_same_process && !study->run_is_over &&
	    (study->thread == 0 || is_silent_for(study, now_ns, TAKEOVER_NS, TAKEOVER_FRAMES))) {
		if (study->runs == 0) {
			study_finish(study);
			study_init(study, study->request);
		}
		study->thread = result.thread;
		study->now_ns = study->stage_began_ns = now_ns;
		study->order = watch(0);
		is_same_process = true;
	}
	if (is_same_process && !study->run_is_over) {
		bool is_spent = study->stage == STAGE_TRIALS && (study->runs == 0 || is_in_play(study));
		/* The time in which a level loads is not spent on trials. */
		is_spent &= !is_silent_for(study, now_ns, TAKEOVER_NS, TAKEOVER_FRAMES);
		study->spent_ns += is_spent ? now_ns - study->now_ns : 0;
		study->now_ns = now_ns;
		study->cpu_ns = read_cpu_ns(study);
		keep_result(study, &result, (uint8_t *)message->bytes.items + sizeof(result),
		            message->bytes.count - sizeof(result));
		advance(study);
		order = study->order;
	}
	channel_send(client, MESSAGE_REPLY, &order, sizeof(order), -1);
}

bool study_has_stalled(const struct study *study, int64_t now_ns) {
	const struct range_end *warm_up = &study->request.warm_up;
	bool is_starting = (study->stage == STAGE_WARM_UP || study->request.question.repeats) &&
	                   !study->request.question.is_attached;
	bool is_working = (double)(read_cpu_ns(study) - study->cpu_ns) >
	                  LOADING_SHARE * (double)(now_ns - study->now_ns);
	int64_t loading_ns = LOADING_NS + (warm_up->kind == RANGE_TIME ? (int64_t)warm_up->value : 0);
	return is_silent_for(study, now_ns, is_starting || is_working ? loading_ns : STALL_NS,
	                     STALL_FRAMES);
}

bool study_prepare_run(struct study *study) {
	if (study->stage == STAGE_WARM_UP || study->stage >= STAGE_LAST_LOOK || !study_review(study) ||
	    study->runs == MOST_RUNS || (study->runs > 0 && study->rounds.count == 0)) {
		return false;
	}
	study->situation.play_frames = study->watched->view.summary->frames;
	study->spent_ns = study->runs++ > 0 ? study->spent_ns : 0;
	study->thread = study->counted.end_frame = 0;
	study->now_ns = study->review_ns = 0;
	study->plan.played = study->plan.round.count;
	study->wants_stacks = false;
	begin_stage(study, STAGE_TRIALS);
	return true;
}
