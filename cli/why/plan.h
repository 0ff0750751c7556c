#ifndef CLI_WHY_PLAN_H
#define CLI_WHY_PLAN_H

/* Decides what the next round of `glprof why` tries, and gives its trials as orders. */

#include "protocol/trials.h"
#include "report/why/answer.h"

/* What is known of the program's last frames. */
struct situation {
	double frame_ms, other_frame_ms; /* the second is 0 unless other threads draw */
	unsigned facts;
	unsigned sleepy_trials; /* not 0 if it has lately slept between its frames */
	bool overlaps;          /* a GPU works while the program does */
	uint64_t play_frames;   /* of a demo; 0 if play goes on */
};

/* Seed `random`, and zero the rest. */
struct plan {
	unsigned short random[3];
	struct round round;
	size_t played; /* of its trials */
	struct selector selectors[MOST_SELECTORS];
	size_t item_rounds, heap_rounds, change_turn;
};

/* Returns false unless the heap's trimming is still to be priced. */
bool plan_heap_round(struct plan *plan, const struct answer *answer);

/* Returns false if there is nothing of that kind to try. */
bool plan_round(struct plan *plan, enum round_kind kind, const struct answer *answer,
                struct situation situation);

static inline bool plan_has_trials(const struct plan *plan) {
	return plan->played < plan->round.count;
}

/* For the next of those. */
struct trial_order plan_order(const struct plan *plan, struct situation situation);

/* An order that has only its lengths. */
struct trial_order order_of_length(enum arm arm, struct situation situation);

#endif
