#ifndef REPORT_COMPARE_RUN_H
#define REPORT_COMPARE_RUN_H

/* The record of one run that everything about several runs works on. A text that the report does
 * not give is NULL. */

#include "report/analyze/load.h"
#include "util/intern.h"

/* The categories come first. The last, the geometric mean of the frame times, serves only paired
 * runs: it follows a machine that changes speed in mid-run, where a median leaps. */
enum metric { METRIC_GPU = CATEGORY_COUNT, METRIC_MEDIAN, METRIC_P99, METRIC_TYPICAL };
enum { METRIC_COUNT = METRIC_TYPICAL, FIGURE_COUNT };
extern const char *const metric_names[FIGURE_COUNT], *const metric_titles[FIGURE_COUNT];

static inline bool metric_is_frame_time(int metric) {
	return metric == METRIC_MEDIAN || metric == METRIC_P99 || metric == METRIC_TYPICAL;
}

/* What is counted, for each frame. Items have all but the last. */
enum work_kind { WORK_CALLS, WORK_VERTICES, WORK_GROUPS, WORK_FRAGMENTS, WORK_UPLOADS, WORK_COUNT };
enum { ITEM_WORK_COUNT = WORK_UPLOADS };
extern const char *const work_names[WORK_COUNT], *const work_titles[WORK_COUNT];

#define COMPARED_KEYS (1U << KEY_PROGRAM | 1U << KEY_GROUP | 1U << KEY_SITE | 1U << KEY_FUNCTION)

/* `ms` is NAN if the run has no such figure. The variance is that within the run. */
struct figure {
	double ms, variance;
};

struct run_item {
	const char *name, *label, *site, *function;
	double ms, variance; /* the variance is that of sampling */
	double work[ITEM_WORK_COUNT];
	const char *build_id; /* of a site's module */
	const char *title, *aside;
	uint8_t kind;
	struct description material; /* of a program; without its name */
};

struct tag {
	const char *key, *value;
};

struct tag_list {
	struct tag *items;
	size_t count, capacity;
	bool known; /* the report has the key */
};

struct run {
	const char *file, *source, *gpu, *driver, *started, *timing, *detail;
	const char *batch, *window, *kernel, *governor, *driver_file, *driver_build_id;
	const char *arguments, *arguments_key; /* joined by spaces; see report/format/secrets.h */
	const char *fixed_step;                /* see steps_add_setup() */
	struct step_list steps;                /* by their numbers; not kept in a cache */
	bool is_recording;                     /* of a demo */
	struct ending ending;
	struct selection selection;
	uint64_t counted_frames;
	double fps, low_fps, hitches;
	uint64_t frames; /* with those that were skipped */
	double seconds;
	bool partial;                   /* only some frames were asked for */
	double slowness;                /* of the machine, in no unit; NAN if it was not recorded */
	double work[WORK_COUNT];        /* NAN where it was not counted */
	ARRAY(struct texture) textures; /* sorted by name */
	bool at_most;                   /* its GPU times may hold idle time */
	unsigned caveats;               /* not kept in a cache */
	struct tag_list tags, environment;
	struct figure metrics[FIGURE_COUNT];
	ARRAY(struct run_item) items[RANKING_COUNT]; /* sorted by name */
	struct intern_table strings;                 /* owns all the texts */
};

/* Repeated runs. All zero is empty. */
NAMED_ARRAY(run_list, struct run);

/* Has items for the keys that were ranked. Says what goes wrong; run_finish() follows either way.
 * `kept_fd`, unless NULL, gets a descriptor through which even a pipe can be read again. */
bool run_load(struct run *run, const char *path, const struct load_request *request, int *kept_fd);
void run_finish(struct run *run);
void run_list_finish(struct run_list *list);

/* As JSON, without the items, for a cache. Reading is like run_load(), and refuses anything that
 * run_to_json() did not make. */
json_t *run_to_json(const struct run *run);
bool run_from_json(struct run *run, json_t *json);

/* JSON's null if the report has no such key. */
json_t *tags_to_json(const struct tag_list *list);

/* Gives it the counts of another run of the same program. */
void run_take_counts(struct run *run, const struct run *counted);

/* When the run began, in nanoseconds since 1970; 0 if the text does not say. */
int64_t started_ns(const char *started);

/* All of these return NULL if there is none. */
const struct texture *run_texture(const struct run *run, unsigned long name);
const struct run_item *run_item(const struct run *run, enum key key, const char *name);
const char *tag_find(const struct tag_list *tags, const char *key);

/* The length of a GPU's name without the versions of the driver's parts, which Mesa adds. */
int gpu_name_length(const char *name);

#endif
