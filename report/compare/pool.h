#ifndef REPORT_COMPARE_POOL_H
#define REPORT_COMPARE_POOL_H

/* Which runs may be pooled: those that are alike, ended well, and do not lie far from the others.
 * `summary`, `diff`, `history` and the page all go by these rules. */

#include "report/compare/run.h"

enum trait {
	TRAIT_GPU,
	TRAIT_TIMING,
	TRAIT_DETAIL,
	TRAIT_TITLE,
	TRAIT_SCENE,
	TRAIT_PROGRAM,
	TRAIT_STEP,
	TRAIT_COUNT
};

#define MACHINE_TRAITS (1U << TRAIT_GPU | 1U << TRAIT_TIMING | 1U << TRAIT_DETAIL)
#define TAG_TRAITS (1U << TRAIT_TITLE | 1U << TRAIT_SCENE)
#define ALL_TRAITS ((1U << TRAIT_COUNT) - 1)

/* Whether two runs both state one of these traits, and differ in it. Adds "the GPU differs: ..." to
 * `why`, which may be NULL. */
bool runs_differ(const struct run *a, const struct run *b, unsigned traits, struct buffer *why);

/* The same for any two of these lists. */
bool run_lists_differ(const struct run_list *first, const struct run_list *second, unsigned traits,
                      struct buffer *why);

/* Whether it crashed, hung or stopped to wait for input, and most of `peers` did not. A program
 * that is always ended by a signal is not broken by that. */
bool run_is_broken(const struct run *run, const struct run_list *peers);

/* Whether the machine was throttled for clearly more of its time than `usual_share`. Some machines
 * always are. */
bool run_is_throttled(const struct run *run, double usual_share);

/* The median of that share; 0 for runs that do not have it. */
double runs_throttled_share(const struct run_list *runs);

/* Drops all but the longest of the runs that are copies of one report, and names them. */
void runs_drop_copies(struct run_list *runs);

/* Shallow copies of the runs that say something about speed. */
struct pool {
	struct run_list runs;
	struct buffer faults; /* a sentence for each run that is broken or short, ended by a NUL */
	size_t broken, short_runs;
};

/* `peers` show how a run usually ends, and how long it is. */
void pool_init(struct pool *pool, const struct run_list *runs, const struct run_list *peers);
void pool_finish(struct pool *pool);

/* For times of unpaired runs. Adds a sentence to `notes`, ended by a NUL, if it drops one. */
void pool_drop_outlier(struct pool *pool, struct buffer *notes);

/* The figure of several runs; NAN if one lacks it. */
double runs_mean(const struct run_list *runs, enum metric metric);
double runs_mean_work(const struct run_list *runs, enum work_kind work);

#endif
