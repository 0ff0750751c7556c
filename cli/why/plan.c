#include "cli/why/plan.h"

#include "util/number.h"

#define SHORTEST_TRIAL_MS 5
/* So that program and GPU overlap as they usually do. With more, the scene would move on too far
 * within a round. Where half of all items are left out, the ends of a trial cancel, and fewer do.
 */
#define GPU_FRAMES 6
#define GPU_ITEM_FRAMES 3
#define MOST_FRAMES 1000
#define TRIALS_A_DEMO 16 /* at least, since a round that its end cuts off is lost */
#define QUEUED_FRAMES 4  /* that another thread may have drawn ahead */

#define TRIALS_A_ROUND 4
#define CONTENDERS 4
#define DELAY_SHARE 0.25 /* of a frame with no draws */
#define NOTABLE_SHARE 0.25
#define FEWEST_CHANGE_ROUNDS 8
#define TURNS_TO_RETRY 16
#define MOST_HEAP_ROUNDS 40

struct trial_order order_of_length(enum arm arm, struct situation situation) {
	double frames = SHORTEST_TRIAL_MS / situation.frame_ms;
	if (situation.play_frames > 0) {
		frames = least(frames, (double)situation.play_frames / TRIALS_A_DEMO);
	}
	bool has_others = situation.facts & FACT_OTHER_THREADS;
	if (situation.overlaps) {
		frames = most(frames, arm == ARM_ITEMS ? GPU_ITEM_FRAMES : GPU_FRAMES);
	}
	double queued =
	    has_others ? QUEUED_FRAMES * most(situation.other_frame_ms / situation.frame_ms, 1) : 0;
	return (struct trial_order){.arm = arm,
	                            .warm_frames = (uint32_t)least(queued, MOST_FRAMES),
	                            .frames = (uint32_t)least(ceil(most(frames, queued)), MOST_FRAMES)};
}

static void shuffle(struct plan *plan, void *items, size_t count, size_t size) {
	for (size_t i = 1; i < count; i++) {
		char *own = (char *)items + i * size;
		char *other = (char *)items + (size_t)nrand48(plan->random) % (i + 1) * size;
		for (size_t byte = 0; byte < size; byte++) {
			char kept = own[byte];
			own[byte] = other[byte];
			other[byte] = kept;
		}
	}
}

static void begin_round(struct plan *plan, enum round_kind kind) {
	plan->round = (struct round){.kind = kind};
	plan->played = 0;
}

/* Returns false if it has no trials. */
static bool shuffle_round(struct plan *plan) {
	shuffle(plan, plan->round.trials, plan->round.count, sizeof(*plan->round.trials));
	return plan_has_trials(plan);
}

static void add_trial(struct round *round, struct trial trial) {
	round->trials[round->count++] = trial;
}

static void plan_frames(struct round *round, const struct diagnosis *diagnosis, unsigned facts) {
	for (enum arm arm = ARM_UNCHANGED; arm <= ARM_NO_DRAWS; arm++) {
		add_trial(round, (struct trial){.arm = arm});
	}
	if (facts & FACT_DISPATCHES) {
		add_trial(round, (struct trial){.arm = ARM_NO_DISPATCHES});
	}
	if (facts & FACT_COPIES) {
		add_trial(round, (struct trial){.arm = ARM_NO_COPIES});
	}
	if (diagnosis->bare_ms > NOTABLE_SHARE * diagnosis->frame_ms) {
		add_trial(round, (struct trial){ARM_DELAYED, .delay_ms = DELAY_SHARE * diagnosis->bare_ms});
	}
}

static double highest_ms(const struct subject *subject) {
	return subject->saving.ms + subject->saving.margin;
}

/* Each factor is left out of half the trials. The cost of one varies with the scene, which is noise
 * to the others; so with `focuses`, only those that may be the costliest take part. */
static void plan_subjects(struct plan *plan, enum arm arm, const struct subject_list *list,
                          bool focuses) {
	struct round *round = &plan->round;
	for (size_t t = 0; list->count > 0 && t < TRIALS_A_ROUND; t++) {
		add_trial(round, (struct trial){.arm = arm});
	}
	ARRAY_EACH (subject, list) {
		size_t ahead = 0;
		ARRAY_EACH (other, list) {
			ahead += highest_ms(other) > highest_ms(subject);
		}
		if (focuses && ahead >= CONTENDERS && subject > list->items + 1) {
			continue;
		}
		bool is_left_out[TRIALS_A_ROUND] = {true, true};
		shuffle(plan, is_left_out, TRIALS_A_ROUND, sizeof(*is_left_out));
		for (size_t t = 0; t < TRIALS_A_ROUND; t++) {
			round->trials[t].left_out |= (uint32_t)is_left_out[t] << round->factor_count;
		}
		plan->selectors[round->factor_count] = subject->selector;
		round->factors[round->factor_count++] =
		    (struct factor){selector_id(subject->selector), subject->gpu_ms};
	}
}

static bool needs_trial(const struct remedy *change, size_t lap, double frame_ms) {
	if (change->arm == ARM_KEPT_HEAP) {
		return change->rounds < MOST_HEAP_ROUNDS && !change->came_about &&
		       !saving_is_precise(change->saving, frame_ms);
	}
	if (change->rounds == 0 && change->idle_rounds > 0) {
		return lap % TURNS_TO_RETRY == 0; /* in case the scene has got something to act on */
	}
	return change->rounds < FEWEST_CHANGE_ROUNDS || !saving_is_precise(change->saving, frame_ms) ||
	       lap % 4 == 0;
}

static void plan_pair(struct plan *plan, const struct remedy *change) {
	plan->round.change = change->id;
	memcpy(plan->selectors, change->passes, sizeof(change->passes));
	uint32_t passes = (1U << change->pass_count) - 1;
	add_trial(&plan->round, (struct trial){change->arm, .is_control = true, .left_out = passes});
	add_trial(&plan->round, (struct trial){change->arm, .left_out = passes});
}

static void plan_change(struct plan *plan, const struct answer *answer) {
	const struct remedy_list *list = &answer->changes;
	for (size_t tries = 0; tries < list->count && plan->round.count == 0; tries++) {
		size_t turn = plan->change_turn++;
		const struct remedy *change = &list->items[turn % list->count];
		if (needs_trial(change, turn / list->count, answer->diagnosis.frame_ms)) {
			plan_pair(plan, change);
		}
	}
}

bool plan_heap_round(struct plan *plan, const struct answer *answer) {
	ARRAY_EACH (change, &answer->changes) {
		if (change->arm == ARM_KEPT_HEAP && plan->heap_rounds < MOST_HEAP_ROUNDS) {
			plan->heap_rounds++;
			begin_round(plan, ROUND_CHANGE);
			plan_pair(plan, change);
			return shuffle_round(plan);
		}
	}
	return false;
}

bool plan_round(struct plan *plan, enum round_kind kind, const struct answer *answer,
                struct situation situation) {
	begin_round(plan, kind);
	if (kind == ROUND_FRAME) {
		plan_frames(&plan->round, &answer->diagnosis, situation.facts);
	} else if (kind == ROUND_ITEMS) {
		bool has_leader = answer->items.count > 0 && answer->items.items[0].significant;
		plan_subjects(plan, ARM_ITEMS, &answer->items,
		              plan->item_rounds++ % (has_leader ? 4 : 2) != 0);
	} else if (kind == ROUND_PASSES) {
		plan_subjects(plan, ARM_PASSES, &answer->passes, false);
	} else {
		plan_change(plan, answer);
	}
	return shuffle_round(plan);
}

struct trial_order plan_order(const struct plan *plan, struct situation situation) {
	const struct trial *trial = &plan->round.trials[plan->played];
	struct trial_order order = order_of_length(trial->arm, situation);
	order.is_control = trial->is_control;
	order.delay_ns = (uint32_t)least(trial->delay_ms * 1e6, UINT32_MAX);
	enum round_kind kind = plan->round.kind;
	/* In its first frame the driver may compile, or the heap grow. */
	bool settles = kind == ROUND_CHANGE && trial->arm != ARM_HALF_SIZE && trial->arm != ARM_PASSES;
	/* A limiter sleeps off what the frame before has saved. */
	bool lags = situation.sleepy_trials > 0 && (kind == ROUND_FRAME || kind == ROUND_CHANGE);
	order.warm_frames += settles || lags;
	for (size_t i = 0; i < MOST_SELECTORS; i++) {
		if (trial->left_out & 1U << i) {
			order.selectors[order.selector_count++] = plan->selectors[i];
		}
	}
	return order;
}
