#ifndef REPORT_COMPARE_DIFF_H
#define REPORT_COMPARE_DIFF_H

/* Compares two sets of runs. docs/nightly.md gives the rules. */

#include "report/compare/circumstances.h"
#include "report/compare/culprits.h"
#include "report/compare/pool.h"

#define DEFAULT_THRESHOLD 0.05

enum gate { GATE_TIME, GATE_WORK, GATE_COUNT };
extern const char *const gate_names[GATE_COUNT];

struct diff_options {
	double threshold;            /* a fraction */
	double limits[METRIC_COUNT]; /* milliseconds; 0 for none */
	int gate;
	bool paired; /* the sides have as many runs, recorded two at a time */
};

enum verdict {
	VERDICT_UNCHANGED,
	VERDICT_IMPROVEMENT,
	VERDICT_NOISY,
	VERDICT_REGRESSION,
	VERDICT_BROKEN
};
extern const struct verdict_row {
	const char *name;
	int weight; /* of two verdicts, the heavier one prevails */
	bool fails, is_answer;
} verdict_table[];

struct metric_change {
	enum metric metric;
	enum verdict verdict;
	struct difference difference;
};

struct count_change {
	enum work_kind work;
	enum verdict verdict;
	struct work_change means;
	double spread; /* between the runs of the side that agrees less, as a fraction */
};

struct limit_check {
	enum metric metric;
	double limit_ms, new_ms; /* the second is NAN if the new runs have no such figure */
	bool kept;
};

/* It points into the runs, which must outlive it, and into itself. */
struct diff {
	const struct run_list *base, *new; /* the runs that count; but all, if none does */
	struct diff_options options;
	double confidence;
	enum verdict verdict;
	struct pool pools[2];
	struct buffer breakage; /* what is wrong with the new side, if anything */
	struct buffer conflict; /* why the runs should not be compared at all, if so */
	struct metric_change metrics[METRIC_COUNT]; /* those that every run has */
	struct count_change counts[WORK_COUNT];     /* the same, and not 0 on both sides */
	struct limit_check limits[METRIC_COUNT];
	size_t metric_count, count_count, limit_count;
	size_t runs_needed;                          /* a side, if it is too noisy to tell; else 0 */
	struct culprit_list culprits[RANKING_COUNT]; /* for COMPARED_KEYS */
	struct change_list changes;
	struct buffer notes; /* sentences, each ended by a NUL */
};

/* Neither list may be empty. */
void diff_init(struct diff *diff, const struct run_list *base, const struct run_list *new,
               const struct diff_options *options);
void diff_finish(struct diff *diff);

/* Whether a gate fails. With `strict`, it does when the runs are too noisy to tell. */
bool diff_fails(const struct diff *diff, bool strict);

#endif
