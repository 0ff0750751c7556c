#include "cli/why/study.h"

#include <math.h>

#include "cli/files/folder.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/number.h"

#define USUAL_SECONDS 15
#define LONGEST_SECONDS 120
#define ENOUGH_TRIALS 400 /* a slow program gets more than the usual time for them */
#define FEWEST_SECONDS 4
#define WARM_UP_FRAMES 10
#define FIRST_WATCH_FRAMES 8
#define TRIALS_A_ROUND 4
#define SHORTEST_TRIAL_MS 5
#define GPU_TRIAL_FRAMES 8 /* so that program and GPU overlap as they usually do */
#define FEWEST_GPU_FRAMES 3
#define STACKS_NS (3 * NS_PER_S)
#define GPU_TRIAL_MS 100
#define FIRST_REVIEW_NS NS_PER_S
#define REVIEW_NS NS_PER_S

enum step { STEP_FRAME, STEP_ITEMS, STEP_PASSES, STEP_WATCH, STEP_PICTURE, STEP_FIRST_PICTURE };

/* A picture follows a watched frame, so that nothing altered shows in it. */
static const enum step cycle[] = {STEP_FRAME, STEP_ITEMS,   STEP_PASSES,
                                  STEP_ITEMS, STEP_PASSES,  STEP_WATCH,
                                  STEP_WATCH, STEP_PICTURE, STEP_FIRST_PICTURE};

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
	for (int kind = 0; kind < ROUND_KINDS; kind++) {
		array_finish(&study->rounds[kind]);
	}
}

char *study_find_report(const struct study *study) {
	SCOPED struct buffer folder = {0};
	buffer_printf(&folder, "%s%u", study->folder, (unsigned)(study->thread >> 32));
	return folder_largest_report(buffer_text(&folder));
}

static bool load_watched(struct study *study, struct range_end from) {
	SCOPED char *path = study_find_report(study);
	struct load_request request = {{.range.from = from, .is_exact = true},
	                               .by = KEY_PROGRAM,
	                               .more_keys = WHY_KEYS,
	                               .quiet = true};
	forget_watched(study);
	study->watched = path != NULL ? xcalloc(1, sizeof(*study->watched)) : NULL;
	if (path != NULL && !load_report(study->watched, path, &request)) {
		forget_watched(study);
	}
	return study->watched != NULL;
}

/* What came before the mark `play` was another scene. */
bool study_review(struct study *study) {
	if (!load_watched(study, (struct range_end){RANGE_FRAME, .value = study->first_frame})) {
		return false;
	}
	uint64_t play = study->watched->whole.play_mark;
	if (play != NO_FRAME && play > study->first_frame) {
		study->first_frame = play;
		study->trials_began_ns = clock_now();
		for (int kind = 0; kind < ROUND_KINDS; kind++) {
			study->rounds[kind].count = 0;
		}
		return study_review(study);
	}
	answer_init(&study->answer, &study->watched->whole, study->rounds, study->facts);
	picture_set_illustrate(&study->picture_set, &study->answer);
	return true;
}

static const struct answer *answer_of(const struct study *study) {
	return study->watched != NULL ? &study->answer : NULL;
}

static bool is_in_software(const struct study *study) {
	return answer_of(study) != NULL && summary_timing(&study->watched->whole) == TIMING_SYNC;
}

static uint32_t frames_a_trial(const struct study *study) {
	double frames = SHORTEST_TRIAL_MS / study->frame_ms;
	if (!is_in_software(study)) {
		frames = fmax(frames,
		              clamp(GPU_TRIAL_MS / study->frame_ms, FEWEST_GPU_FRAMES, GPU_TRIAL_FRAMES));
	}
	return (uint32_t)fmin(ceil(frames), 1000);
}

static void plan_round(struct study *study, enum round_kind kind) {
	struct round *round = &study->round;
	bool dispatches = study->facts & FACT_DISPATCHES;
	*round =
	    (struct round){.count = kind == ROUND_FRAME ? MOST_TRIALS - !dispatches : TRIALS_A_ROUND};
	for (size_t i = 0; i < round->count; i++) {
		size_t other = (size_t)nrand48(study->random) % (i + 1);
		round->trials[i] = round->trials[other];
		round->trials[other] = (struct trial){.arm = kind == ROUND_FRAME   ? frame_arms[i]
		                                             : kind == ROUND_ITEMS ? ARM_ITEMS
		                                                                   : ARM_PASSES,
		                                      .seed = (uint64_t)nrand48(study->random)};
	}
	study->kind = kind;
	study->played = 0;
	study->order.frames = frames_a_trial(study);
	study->order.has_lead = !is_in_software(study);
}

static void keep_result(struct study *study, const struct trial_result *result, uint8_t *pictures,
                        size_t size) {
	enum arm arm = study->order.arm;
	double frames = fmax(result->frames, 1);
	study->frames += result->frames;
	study->facts |= study->trials_began_ns != 0 ? result->facts : result->facts & FACT_DISPATCHES;
	if (!arm_alters(arm)) {
		double ms = fmax(to_ms(result->wall_ns) / frames, 1e-3);
		study->frame_ms = study->frame_ms > 0 ? sqrt(study->frame_ms * ms) : ms;
	}
	if (arm != ARM_WATCH) {
		array_add(&study->log, ((struct altered_frames){arm, *result}));
	}
	if (arm == ARM_PICTURE) {
		picture_set_add(&study->picture_set, pictures, size);
	} else if (arm != ARM_WATCH) {
		struct trial *trial = &study->round.trials[study->played++];
		/* On a GPU, n frames take n times the slower of program and GPU, and once the other. */
		trial->ms = to_ms(result->wall_ns - result->lead_ns) / (frames - (result->lead_ns > 0));
		trial->own_ms = to_ms(result->own_ns) / frames;
		trial->idle_ms = to_ms(result->wall_ns - result->busy_ns) / frames;
		trial->driver_ms = to_ms(result->driver_ns) / frames;
		if (study->played == study->round.count) {
			array_add(&study->rounds[study->kind], study->round);
		}
	}
}

static void review_if_due(struct study *study) {
	int64_t began = clock_now();
	if (began < study->review_ns) {
		return;
	}
	if (study_review(study)) {
		const struct diagnosis *diagnosis = &study->answer.diagnosis;
		double seconds = (double)(began - study->trials_began_ns) / 1e9;
		study->over = seconds >= FEWEST_SECONDS && answer_is_settled(&study->answer);
		if (diagnosis->limit != LIMIT_COUNT) {
			say_progress("%.0f s, %zu trials: %s%s", seconds, study->answer.trials,
			             diagnosis->clear ? "" : "perhaps ", limit_names[diagnosis->limit]);
		}
	}
	study->review_ns =
	    clock_now() + max64(answer_of(study) != NULL ? REVIEW_NS : 0, 20 * (clock_now() - began));
}

static bool is_out_of_time(const struct study *study) {
	double seconds = (double)(clock_now() - study->trials_began_ns) / 1e9;
	return study->seconds > 0
	           ? seconds >= study->seconds
	           : seconds >= (study->log.count < ENOUGH_TRIALS ? LONGEST_SECONDS : USUAL_SECONDS);
}

static bool has_many_passes(const struct study *study) {
	size_t count = 0;
	if (study->watched != NULL) {
		ARRAY_EACH (target, &study->watched->whole.rankings[KEY_TARGET].items) {
			count += target->kind == ITEM_NAMED;
		}
	}
	return count > 1;
}

/* Returns false if the step is passed over. */
static bool begin_step(struct study *study, enum step step) {
	size_t lap = study->step / LENGTH(cycle);
	bool limit_known = answer_of(study) != NULL && study->answer.diagnosis.clear &&
	                   study->rounds[ROUND_FRAME].count >= 20;
	if (step == STEP_WATCH) {
		study->order = (struct trial_order){.arm = ARM_WATCH, .frames = frames_a_trial(study)};
		return true;
	}
	if (step == STEP_PICTURE || step == STEP_FIRST_PICTURE) {
		return answer_of(study) != NULL &&
		       picture_set_order(&study->picture_set, &study->answer,
		                         step == STEP_FIRST_PICTURE || lap % 2, &study->order);
	}
	bool items = step == STEP_ITEMS ||
	             (step == STEP_PASSES ? !has_many_passes(study) : limit_known && lap % 3 != 0);
	plan_round(study, items ? ROUND_ITEMS : step == STEP_PASSES ? ROUND_PASSES : ROUND_FRAME);
	return true;
}

/* It ends with the first picture of each subject, and with stacks if the CPU is the limit. */
static struct trial_order order_at_end(struct study *study) {
	struct trial_order order;
	const struct answer *answer = answer_of(study);
	bool follows_plain = study->order.arm == ARM_WATCH || study->order.arm == ARM_PICTURE;
	if (follows_plain && answer != NULL &&
	    picture_set_order(&study->picture_set, answer, true, &order)) {
		return order;
	}
	if (follows_plain && study->stacks_end_ns == 0) {
		bool on_cpu = answer != NULL && (answer->diagnosis.limit == LIMIT_PROGRAM ||
		                                 answer->diagnosis.limit == LIMIT_DRIVER);
		study->stacks_end_ns = clock_now() + (on_cpu ? STACKS_NS : 0);
	}
	study->done = follows_plain && clock_now() >= study->stacks_end_ns;
	return (struct trial_order){.arm = ARM_WATCH,
	                            .frames = follows_plain ? frames_a_trial(study) : 1};
}

static bool is_warm(struct study *study) {
	const struct range_end *end = &study->warm_up;
	if (end->kind == RANGE_MARK && clock_now() >= study->review_ns) {
		study->review_ns = clock_now() + REVIEW_NS;
		bool has_passed = load_watched(study, *end);
		forget_watched(study);
		return has_passed;
	}
	return end->kind == RANGE_FRAME
	           ? study->frames >= end->value
	           : end->kind == RANGE_TIME && clock_now() - study->began_ns >= (int64_t)end->value &&
	                 study->frames >= WARM_UP_FRAMES;
}

struct trial_order study_advance(struct study *study, const struct trial_result *result,
                                 uint8_t *pictures, size_t size) {
	if (study->began_ns == 0) {
		study->began_ns = clock_now();
		memcpy(study->random, &study->began_ns, sizeof(study->random));
	}
	keep_result(study, result, pictures, size);
	if (study->trials_began_ns == 0) {
		if (is_warm(study)) {
			study->trials_began_ns = clock_now();
			study->first_frame = result->first_frame + result->frames;
		}
		return study->order = (struct trial_order){
		           .arm = ARM_WATCH,
		           .frames = study->trials_began_ns != 0 ? FIRST_WATCH_FRAMES : 1};
	}
	if (study->played == study->round.count) {
		if (study->order.arm == ARM_WATCH && !study->over) {
			review_if_due(study);
		}
		study->over |= is_out_of_time(study);
		if (study->over) {
			return study->order = order_at_end(study);
		}
		/* The first frames take a moment to reach the file, and they tell how to time a trial. */
		if (study->step == 0 && answer_of(study) == NULL &&
		    clock_now() - study->trials_began_ns < FIRST_REVIEW_NS) {
			return study->order;
		}
		while (!begin_step(study, cycle[study->step++ % LENGTH(cycle)])) {
		}
	}
	if (study->played < study->round.count) {
		const struct trial *trial = &study->round.trials[study->played];
		study->order =
		    (struct trial_order){trial->seed, .arm = trial->arm, .frames = study->order.frames,
		                         .has_lead = study->order.has_lead};
	}
	return study->order;
}
