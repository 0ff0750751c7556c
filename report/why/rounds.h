#ifndef REPORT_WHY_ROUNDS_H
#define REPORT_WHY_ROUNDS_H

/* The measurements of `glprof why`. A round is a few trials that follow one another in random
 * order, and so see nearly the same scene on the same machine. Only trials of one round are
 * compared. */

#include "report/analyze/select.h"
#include "report/why/arms.h"

#define MOST_TRIALS 8

/* Its times are for one frame; see struct trial_result. */
struct trial {
	enum arm arm;
	bool is_control;
	uint32_t left_out; /* a bit for each of the round's factors */
	struct frame_span frames;
	double ms, own_ms, calls_ms, slept_ms, swap_ms, delay_ms;
	double idle_ms; /* outside the swap */
	double
	    backlog_ms;  /* how much longer the program waited for the GPU than that for the program */
	double other_ms; /* a frame of the threads that draw, if the one that swaps only shows it */
	double page_faults;
};

/* Something that a round leaves out of half its trials. */
struct factor {
	uint64_t id;
	double likely_ms;
};

enum round_kind {
	ROUND_FRAME, /* each trial has another of the arms that find the limit */
	ROUND_ITEMS,
	ROUND_PASSES,
	ROUND_CHANGE, /* one trial with a setting, and its control */
};

struct round {
	enum round_kind kind;
	uint64_t change; /* its id, or 0 */
	unsigned facts;
	struct trial trials[MOST_TRIALS];
	size_t count;
	struct factor factors[MOST_SELECTORS];
	size_t factor_count;
};

NAMED_ARRAY(round_list, struct round);

/* NULL if the round has no such trial. */
const struct trial *round_find(const struct round *round, enum arm arm);

/* Copies the rounds that lie in those frames. Where the program draws at one pace and shows at
 * another, the copies have the first. Returns the frames that it draws for each one shown. */
double rounds_of_play(struct round_list *out, const struct round_list *rounds,
                      const struct frame_set *play);

/* The same frames, unaltered, in an earlier run of a demo. They are in order. */
struct reference {
	const struct brief *frames;
	size_t count;
};

/* Copies the rounds of one kind, without those that have a hitch. It takes from each trial what the
 * reference shows to be the scene's own change. */
void rounds_select(struct round_list *out, const struct round_list *rounds, enum round_kind kind,
                   uint64_t change, struct reference reference);

#endif
