#ifndef REPORT_COMPARE_RUN_H
#define REPORT_COMPARE_RUN_H

/* What comparisons keep of one run. A text that the report does not give is NULL. */

#include "report/analyze/ending.h"
#include "report/analyze/view.h"
#include "util/intern.h"

/* The categories come first. The last, the geometric mean of the frame times, serves only paired
 * runs: it follows a machine that changes speed in mid-run, where a median leaps. */
enum metric { METRIC_GPU = CATEGORY_COUNT, METRIC_MEDIAN, METRIC_P99, METRIC_TYPICAL };
enum { METRIC_COUNT = METRIC_TYPICAL, FIGURE_COUNT };
extern const char *const metric_names[FIGURE_COUNT], *const metric_titles[FIGURE_COUNT];

/* What is counted, for each frame. Items have all but the last. */
enum work_kind { WORK_CALLS, WORK_VERTICES, WORK_GROUPS, WORK_FRAGMENTS, WORK_UPLOADS, WORK_COUNT };
enum { ITEM_WORK_COUNT = WORK_UPLOADS };
extern const char *const work_names[WORK_COUNT], *const work_titles[WORK_COUNT];

#define COMPARED_KEYS (1U << KEY_PROGRAM | 1U << KEY_GROUP | 1U << KEY_SITE | 1U << KEY_FUNCTION)

/* `ms` is NAN if the run has no such figure. The variance is that within the run. */
struct figure {
	double ms, variance;
};

struct digest_item {
	const char *name, *label, *site, *function;
	double ms, variance; /* the variance is that of sampling */
	double work[ITEM_WORK_COUNT];
	const char *build_id; /* of a site's module */
	const char *title;
};

struct tag {
	const char *key, *value;
};

struct tag_list {
	struct tag *items;
	size_t count, capacity;
	bool known; /* the report has the key */
};

struct digest {
	const char *file, *source, *gpu, *driver, *started, *timing, *detail;
	const char *batch, *window, *kernel, *governor, *driver_file, *driver_build_id;
	const char *arguments, *arguments_key; /* joined by spaces; see report/format/arguments.h */
	enum ending ending;
	uint64_t frames; /* with those that were skipped */
	double seconds, silent_seconds;
	bool partial;                   /* only some frames were asked for */
	double slowness;                /* of the machine, in no unit; NAN if it was not recorded */
	double work[WORK_COUNT];        /* NAN where it was not counted */
	ARRAY(struct texture) textures; /* sorted by name */
	bool at_most;                   /* its GPU times may hold idle time */
	unsigned caveats;               /* not kept in a cache */
	struct tag_list tags, environment;
	struct figure metrics[FIGURE_COUNT];
	ARRAY(struct digest_item) items[RANKING_COUNT]; /* sorted by name */
	struct intern_table strings;                    /* owns all the texts */
	bool failed;                                    /* memory was short for one of them */
};

/* Repeated runs. All zero is empty. */
struct digest_list {
	struct digest *items;
	size_t count, capacity;
};

/* Has items for the keys that the summary ranked. Returns false when memory is short. Either way,
 * digest_finish() must follow. */
bool digest_init(struct digest *digest, const struct view *view);
void digest_finish(struct digest *digest);
void digest_list_finish(struct digest_list *list);

/* As JSON, without the items, for a cache. Reading is like digest_init(), and refuses anything that
 * digest_to_json() did not make. */
json_t *digest_to_json(const struct digest *digest);
bool digest_from_json(struct digest *digest, json_t *json);

/* JSON's null if the run has no tags key. */
json_t *digest_tags_to_json(const struct digest *digest);

/* Gives it the counts of another run of the same program. */
void digest_take_counts(struct digest *digest, const struct digest *counted);

/* When the run began, in nanoseconds since 1970; 0 if the text does not say. */
int64_t started_ns(const char *started);

/* All of these return NULL if there is none. */
const struct texture *digest_texture(const struct digest *digest, unsigned long name);
const struct digest_item *digest_item(const struct digest *digest, enum key key, const char *name);
const char *tag_find(const struct tag_list *tags, const char *key);

/* The length of a GPU's name without the versions of the driver's parts, which Mesa puts into it.
 */
int gpu_name_length(const char *name);

#endif
