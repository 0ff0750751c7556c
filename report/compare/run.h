#ifndef REPORT_COMPARE_RUN_H
#define REPORT_COMPARE_RUN_H

/* The record of one run that everything about several runs works on. A text that the report does
 * not give is NULL. */

#include "report/analyze/load.h"
#include "report/format/machine.h"
#include "util/intern.h"
#include "util/text.h"

/* The categories come first. Only those before METRIC_COUNT take a limit, or have a history.
 * METRIC_TYPICAL is the frame time where runs are compared frame by frame; of one run, it is the
 * geometric mean. The last two are CPU times. */
enum metric {
	METRIC_GPU = CATEGORY_COUNT,
	METRIC_MEDIAN,
	METRIC_P99,
	METRIC_TYPICAL,
	METRIC_THREAD,
	METRIC_PROCESS
};
enum { METRIC_COUNT = METRIC_TYPICAL, FIGURE_COUNT = METRIC_PROCESS + 1 };
extern const char *const metric_names[FIGURE_COUNT], *const metric_titles[FIGURE_COUNT];

static inline bool metric_is_frame_time(int metric) {
	return metric == METRIC_MEDIAN || metric == METRIC_P99 || metric == METRIC_TYPICAL;
}

static inline bool metric_is_cpu_time(int metric) {
	return metric == METRIC_THREAD || metric == METRIC_PROCESS;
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

struct timed_call {
	int64_t key; /* of its frame */
	float ms;
};

struct run_item {
	const char *name, *label, *site, *function;
	double ms, variance; /* the variance is that of sampling */
	double work[ITEM_WORK_COUNT];
	const char *build_id; /* of a site's module */
	const char *title, *aside;
	uint8_t kind;
	struct description material;    /* of a program; without its name */
	ARRAY(struct timed_call) calls; /* in order, if each was timed */
};

/* A frame that counts. */
struct run_frame {
	int64_t key; /* the same in all runs that draw the same frames */
	uint64_t number;
	float ms[FIGURE_COUNT]; /* NAN where it has none; all frame times are the same */
	float calls;
};

/* Its part in a comparison that `glprof ab` or `glprof nightly` has made. */
struct role {
	const char *pair; /* which its counterpart has too */
	double threshold; /* NAN if it has no part */
	bool in_lockstep;
	bool explains; /* it measures more, so its times are not those of the others */
};

enum cpu_owner { OWNER_PROGRAM, OWNER_DRIVER, OWNER_COUNT };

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
	const char *identity; /* the same in each copy of the report */
	const char *night;    /* when that began, in a store */
	const char *throttled_by;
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
	bool partial;   /* only some frames were asked for */
	bool is_capped; /* by vsync or a limiter */
	struct role role;
	double machine[MACHINE_FIGURES];   /* NAN where it is not known, like the next two */
	double probe_ms;                   /* that a fixed piece of work took */
	double waiting;                    /* for cores that others had, as a part of its CPU time */
	struct figure owners[OWNER_COUNT]; /* CPU times, from sampled stacks */
	ARRAY(struct run_frame) series;    /* by key, if that was asked for */
	double work[WORK_COUNT];           /* NAN where it was not counted */
	ARRAY(struct texture) textures;    /* sorted by name */
	bool at_most;                      /* its GPU times may hold idle time */
	unsigned caveats;                  /* not kept in a cache */
	struct tag_list tags, environment;
	struct tag_list modules; /* their build IDs */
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

/* For a run that is all zero: what was recorded, and where, without any figure. */
void run_init(struct run *run, const struct view *view);
void run_list_finish(struct run_list *list);

/* As JSON, without items, steps or series. Nightly stores hold this, so a key keeps its meaning.
 * Reading is like run_load(), and refuses anything that run_to_json() did not make. */
json_t *run_to_json(const struct run *run);
bool run_from_json(struct run *run, json_t *json);

/* For those who fill a run. The first returns its own copy, as valid UTF-8. */
const char *run_keep(struct run *run, const char *text);
void run_keep_tags(struct run *run, struct tag_list *list, json_t *tags);
void run_keep_machine(struct run *run, const json_t *machine);

/* Each is in its own file. The second reads the report once more. */
void run_keep_figures(struct run *run, const struct summary *summary, bool with_series);
void run_keep_calls(struct run *run, struct input *input);

static inline bool run_is_in_software(const struct run *run) {
	return text_is_same(run->timing, timing_names[TIMING_SYNC]);
}

json_t *machine_to_json(const struct run *run);

/* JSON's null if the report has no such key. */
json_t *tags_to_json(const struct tag_list *list);

/* Gives it the fragments and shader sources of another run of the same program. */
void run_take_fragments(struct run *run, const struct run *counted);

/* When the run began, in nanoseconds since 1970; 0 if the text does not say. */
int64_t started_ns(const char *started);

/* All of these return NULL if there is none. */
const struct step_row *run_step(const struct run *run, int64_t number);
const struct texture *run_texture(const struct run *run, unsigned long name);
const struct run_item *run_item(const struct run *run, enum key key, const char *name);
const char *tag_find(const struct tag_list *tags, const char *key);

/* What follows the context's version and profile in GL_VERSION: "Mesa 22.3.6". */
const char *driver_name(const char *version);

/* The length of a GPU's name without the versions of the driver's parts, which Mesa adds. */
int gpu_name_length(const char *name);

#endif
