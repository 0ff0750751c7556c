#ifndef REPORT_COMPARE_DIFF_H
#define REPORT_COMPARE_DIFF_H

/* Compares two sets of runs. docs/comparing.md gives the rules. */

#include "report/compare/circumstances.h"
#include "report/compare/culprits.h"
#include "report/compare/likeness.h"
#include "report/compare/pool.h"
#include "report/compare/stretch.h"

#define DEFAULT_THRESHOLD 0.05

enum gate { GATE_TIME, GATE_WORK, GATE_COUNT };
extern const char *const gate_names[GATE_COUNT];

struct diff_options {
	double threshold;            /* a fraction */
	double limits[METRIC_COUNT]; /* milliseconds; 0 for none */
	int gate;
	const char *title;     /* for the headline, in place of the program's name; or NULL */
	const char *repeat;    /* the command that repeats the comparison, or NULL */
	const json_t *finding; /* of the new side by itself, or NULL */
	bool no_content;       /* leaves out shader sources and pictures */
};

/* All zero is empty. */
struct sides {
	struct run_list base, new;
	struct run_list explaining[2]; /* at most one run each */
};

enum verdict {
	VERDICT_UNCHANGED,
	VERDICT_IMPROVEMENT,
	VERDICT_NOISY,
	VERDICT_DIFFERENT,
	VERDICT_REGRESSION,
	VERDICT_BROKEN,
	VERDICT_COUNT
};
extern const struct verdict_row {
	const char *name;
	int weight; /* of two verdicts, the heavier one prevails */
	bool fails, is_answer;
} verdict_table[VERDICT_COUNT];

enum verdict verdict_heavier(enum verdict a, enum verdict b);

/* What the verdict rests on. */
enum evidence {
	EVIDENCE_TIME,
	EVIDENCE_CPU,
	EVIDENCE_COUNTS,
	EVIDENCE_STRETCH,
	EVIDENCE_CREEP,
	EVIDENCE_COUNT
};
extern const char *const evidence_names[EVIDENCE_COUNT];

struct metric_change {
	enum metric metric;
	enum verdict verdict;
	struct difference difference;
	double enough;   /* the smallest change that matters, in milliseconds */
	bool is_doubted; /* it changed clearly, but CPU time does not bear that out */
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
	struct method method; /* for wall times */
	bool in_lockstep;
	bool repeats; /* frame N shows the same in all runs */
	bool is_capped;
	bool is_close;      /* more pairs could move it between no change and an improvement */
	bool may_be_slower; /* though it is different */
	bool is_hopeless;   /* more runs would not settle it */
	const struct run *throttled[2]; /* a run of that side which was, unlike the other side */
	enum verdict verdict;
	enum evidence evidence;
	const struct metric_change *cpu_evidence; /* for EVIDENCE_CPU */
	struct metric_change own_time; /* the render thread's, against a software renderer's threads */
	struct creep {
		enum metric metric;
		double change, margin; /* logarithms; the second may be NAN */
		size_t nights;
	} creep; /* for EVIDENCE_CREEP, which only a store can show */
	struct likeness likeness;
	struct stretch stretch;
	struct difference owners[OWNER_COUNT]; /* NAN without stacks */
	struct pool pools[2];
	struct buffer breakage; /* what is wrong with the new side, if anything */
	struct buffer conflict; /* why the runs should not be compared at all, if so */
	struct metric_change metrics[FIGURE_COUNT]; /* those that every run has */
	struct count_change counts[WORK_COUNT];     /* the same, and not 0 on both sides */
	struct limit_check limits[METRIC_COUNT];
	size_t metric_count, count_count, limit_count;
	size_t runs_needed;                          /* a side, if it is too noisy to tell; else 0 */
	struct culprit_list culprits[RANKING_COUNT]; /* for COMPARED_KEYS */
	struct change_list changes;
	struct buffer notes; /* sentences, each ended by a NUL */
};

/* Neither side may be empty. */
void diff_init(struct diff *diff, const struct sides *sides, const struct diff_options *options);
void diff_finish(struct diff *diff);

/* Whether run i of one side was recorded together with run i of the other. */
bool sides_are_paired(const struct sides *sides);

/* Counts through the base's runs, and then the new side's. */
static inline const struct run *diff_run(const struct diff *diff, size_t index) {
	return index < diff->base->count ? &diff->base->items[index]
	                                 : &diff->new->items[index - diff->base->count];
}

/* Adds a sentence without its full stop. */
#define diff_note(diff, ...) \
	(buffer_printf(&(diff)->notes, __VA_ARGS__), buffer_add(&(diff)->notes, "", 1))

/* NULL if some run lacks it. */
const struct metric_change *diff_metric(const struct diff *diff, enum metric metric);

/* The item that has clearly grown most, or for an improvement shrunk most; or NULL. `key` may be
 * NULL. */
const struct culprit *diff_culprit(const struct diff *diff, enum key *key);

/* In judge.c: fills in the metrics, and gives the verdict of the time gate. The first comes before
 * the culprits are found, the second after them and the counts. */
void diff_choose_method(struct diff *diff);
void diff_judge_times(struct diff *diff);

/* Whether a gate fails. With `strict`, it does when the runs are too noisy to tell. */
bool diff_fails(const struct diff *diff, bool strict);

#endif
