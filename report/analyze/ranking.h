#ifndef REPORT_ANALYZE_RANKING_H
#define REPORT_ANALYZE_RANKING_H

/* GPU time by the values of one key. With what is unexplained, it adds up to the run's total. */

#include "report/analyze/estimator.h"
#include "report/analyze/titles.h"

#define RANK_NONE "(none)"
#define RANK_MERGED "(merged calls)"

/* Beside the keys of events: the functions of sampled stacks, and two keys at once. */
enum { KEY_FUNCTION = KEY_COUNT, KEY_PAIR, RANKING_COUNT };
#define ALL_RANKINGS (ALL_KEYS | 1U << KEY_FUNCTION)

static inline const char *ranking_name(int key) {
	return key == KEY_FUNCTION ? "function" : key_names[key];
}

enum item_kind { ITEM_NAMED, ITEM_NONE, ITEM_MERGED };

/* Sums over the run. */
struct rank_item {
	const char *name;
	const char *title;         /* see titles.h */
	const char *aside;         /* the title, where that tells more than the name; else NULL */
	const char *label;         /* for programs */
	const char *site;          /* the one place that makes these calls, or NULL */
	double ns, estimated_ns;   /* the latter is a part of the former */
	double low_ns, high_ns;    /* the 95% interval */
	double below_ns, above_ns; /* the same as distances, without the error that all items share */
	double lasting_ns;         /* the part of those that no longer run would shrink */
	double calls, vertices, work_groups, fragments;
	double position;    /* where in the frame it begins, from 0 to 1; 1 if that is unknown */
	double total_ns;    /* for functions: with those that they call */
	const char *module; /* for functions */
	uint64_t samples;
	uint8_t category, kind;
	bool many_sites;
};

static inline bool item_is_estimate(const struct rank_item *item) {
	return item->estimated_ns > item->ns / 100;
}

static inline bool item_has_interval(const struct rank_item *item) {
	return item->high_ns - item->low_ns > item->ns / 100;
}

struct ranking {
	ARRAY(struct rank_item) items; /* the costliest first */
	double unexplained_ns;         /* below 0 where the estimates add up to more than the total */
	bool counts_are_exact;
};

/* What every key is ranked from. */
struct ranking_source {
	const struct item_totals *totals;
	const struct busy_time *busy;
	struct titles *titles;
	enum key pair[2];
};

void ranking_init(struct ranking *ranking, const struct ranking_source *source, enum key key);

/* Ranks groups of the caller's choice. `name_of` gives a string of the source's titles, or NULL; it
 * may look at the keys in `mask`. */
struct item_grouping {
	unsigned mask;
	const char *(*name_of)(void *data, const char *const keys[KEY_COUNT]);
	void *data;
};
void ranking_init_grouped(struct ranking *ranking, const struct ranking_source *source,
                          struct item_grouping grouping);

/* One more than the number of items that are clearly costlier. */
size_t ranking_place(const struct ranking *ranking, size_t index);

/* How many times longer a run must be to tell whether the first item is the costliest: at most 1 if
 * this one does, and INFINITY if none would. */
double ranking_length_needed(const struct ranking *ranking);

#endif
