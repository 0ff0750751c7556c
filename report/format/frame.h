#ifndef REPORT_FORMAT_FRAME_H
#define REPORT_FORMAT_FRAME_H

/* The frame model: one line of a report. Times are nanoseconds. A frame owns none of the
 * strings or arrays that it points at. docs/report-format.md gives each key's meaning. */

#include "util/buffer.h"

#define REPORT_FORMAT 1
#define REPORT_MAX_LINE ((size_t)256 << 20)
#define NO_TIME (-1)

enum category {
	CATEGORY_COMPUTE,
	CATEGORY_RENDER,
	CATEGORY_BARRIER,
	CATEGORY_OTHER,
	CATEGORY_COUNT
};
enum flag { FLAG_DRAW = 1, FLAG_DISPATCH = 2, FLAG_CLEAR = 4, FLAG_PASS_BOUNDARY = 8 };
enum { FLAG_COUNT = 4 };
enum boundary {
	BOUNDARY_SWAP,
	BOUNDARY_FINISH,
	BOUNDARY_FLUSH,
	BOUNDARY_TIMER,
	BOUNDARY_API,
	BOUNDARY_EXIT,
	BOUNDARY_COUNT
};
enum detail { DETAIL_CALL, DETAIL_PASS, DETAIL_FRAME, DETAIL_MIXED, DETAIL_COUNT };
enum timing { TIMING_ASYNC, TIMING_SYNC, TIMING_NONE, TIMING_COUNT };

/* How the run stood when a line was stored. It repeats what the gzip members say (see gzip.h), for
 * a report that has been unpacked. */
enum run_state {
	STATE_UNSAID,
	STATE_RUNNING,
	STATE_EXIT,
	STATE_DURATION,
	STATE_HANDLER,
	STATE_CRASH,
	STATE_COUNT
};

/* What the program was doing while it made no frames. */
enum silence { SILENCE_UNEXPLAINED, SILENCE_IDLE, SILENCE_HIDDEN, SILENCE_COUNT };

enum ended_by { BY_UNKNOWN, BY_PROGRAM, BY_LIMIT, BY_USER, BY_COUNT };

/* What the command that started a process knows of its end. A number is NOT_KNOWN unless the wait
 * status had it. */
struct process_end {
	uint8_t by;
	int64_t exit_code, signal;
};

#define NOT_KNOWN (-1)
#define NO_END ((struct process_end){BY_UNKNOWN, NOT_KNOWN, NOT_KNOWN})

/* Why a frame's time is not that of a player's frame. */
enum interruption {
	INTERRUPTION_NONE,
	INTERRUPTION_TURN, /* `glprof ab` held the program up just before it */
	INTERRUPTION_HIDDEN,
	INTERRUPTION_STOPPED,
	INTERRUPTION_PICTURE, /* the GPU had to finish it, so that its pixels could be read */
	INTERRUPTION_HOLD,    /* other threads have done work before it that it might have waited for */
	INTERRUPTION_COUNT
};

/* Why some figure of a frame cannot be right. */
enum caveat {
	CAVEAT_COMPUTE_UNTIMED = 1,
	CAVEAT_LATE_BARRIERS = 2,
	CAVEAT_WHOLE_PASSES = 4,
	CAVEAT_UNKNOWN_CONTEXT = 8,
	CAVEAT_UNHOOKED_CALLS = 16,
	CAVEAT_BRIDGED_SITES = 32, /* found by the analysis, and not stored */
	CAVEAT_SOME_FRAGMENTS = 64,
	CAVEAT_LOST_NAMES = 128,
};
enum { CAVEAT_COUNT = 8 };

/* What a fixed step has no hold on. */
enum influence {
	INFLUENCE_THREADS = 1,
	INFLUENCE_NETWORK = 2,
	INFLUENCE_TIMER = 4,
	INFLUENCE_SOUND = 8,
};
enum { INFLUENCE_COUNT = 4 };

#define UNSEEN_CAVEATS (CAVEAT_UNKNOWN_CONTEXT | CAVEAT_UNHOOKED_CALLS | CAVEAT_LOST_NAMES)

/* What identifies an event. KEY_CALL is the entry point's name, which every event has. */
enum key {
	KEY_CALL,
	KEY_PROGRAM,
	KEY_LABEL,
	KEY_GROUP,
	KEY_TARGET,
	KEY_SITE,
	KEY_LOCATION,
	KEY_TEXTURE, /* only in the frames that `glprof why` watches */
	KEY_COUNT
};

/* Those that any report can be ranked by. */
#define ALL_KEYS ((1U << KEY_TEXTURE) - 1)

enum stall_kind {
	STALL_COMPILE,
	STALL_UPLOAD,
	STALL_READBACK,
	STALL_MAP,
	STALL_WAIT,
	STALL_KIND_COUNT
};
enum resource { RESOURCE_BUFFER, RESOURCE_TEXTURE, RESOURCE_RENDERBUFFER, RESOURCE_COUNT };

enum description_kind {
	DESCRIBES_UNSAID,
	DESCRIBES_SHADER,
	DESCRIBES_MATERIAL,
	DESCRIBES_WINDOW,
	DESCRIBES_FRAMEBUFFER,
	DESCRIBES_COUNT
};

extern const char *const category_names[CATEGORY_COUNT];
extern const char *const flag_names[FLAG_COUNT];
extern const char *const boundary_names[BOUNDARY_COUNT];
extern const char *const detail_names[DETAIL_COUNT];
extern const char *const timing_names[TIMING_COUNT];
extern const char *const run_state_names[STATE_COUNT];
extern const char *const silence_names[SILENCE_COUNT];
extern const char *const ended_by_names[BY_COUNT];
extern const char *const interruption_names[INTERRUPTION_COUNT];
extern const char *const description_kind_names[DESCRIBES_COUNT];
extern const char *const caveat_names[CAVEAT_COUNT];
extern const char *const influence_names[INFLUENCE_COUNT];
extern const char *const key_names[KEY_COUNT];
extern const char *const stall_kind_names[STALL_KIND_COUNT];
extern const char *const resource_names[RESOURCE_COUNT];

/* The size of one call. 0 is unknown. */
struct work {
	uint64_t vertices, work_groups;
	uint32_t instances;
};

static inline uint64_t work_vertices(struct work work) {
	return work.vertices * (work.instances > 0 ? work.instances : 1) & INT64_MAX;
}

/* One call, or a run of neighbouring calls of one category. */
struct event {
	const char *keys[KEY_COUNT]; /* NULL where absent */
	int64_t start_ns, duration_ns;
	struct work work;
	uint64_t total_vertices; /* of a merged event's calls, with their instances */
	const char *common_name; /* the entry point that most of them have, if they differ in it */
	uint32_t id, calls, common_calls;
	uint32_t sample_weight; /* merged runs of its item that it is a sample of */
	uint32_t timings;       /* if it is a sum of events, the sum of their event_timings() */
	uint8_t category, flags;
	uint8_t mixed;  /* a bit for each key in which the calls differ */
	bool split;     /* continues the run of the event before it */
	bool flushed;   /* in laps, so that the GPU's idle time stays out of it */
	bool first_use; /* it holds the first call with a program, in which the driver compiled */
	bool untimed;   /* its time is a part of that of the draws beside it */
};

/* The calls of one item that lie in events with several items. */
struct tally_entry {
	const char *keys[KEY_COUNT];
	uint64_t calls, runs, vertices;
	uint64_t work_groups, fragments; /* of all its calls, in whichever events */
	int64_t duration_ns; /* NO_TIME unless the runs were timed alone, and their events not kept */
	uint32_t sample_weight;
	uint8_t category;
	bool may_hold_idle; /* of the duration */
};

/* CPU time that one frame spent in one entry point. */
struct stall {
	const char *name;
	int64_t start_ns, longest_ns; /* of the longest call */
	int64_t duration_ns;
	uint32_t calls;
	uint8_t kind;
	bool in_draw;                /* a compile that the driver put off until a program's first use */
	const char *program, *label; /* of the longest such call */
};

struct allocation {
	int64_t start_ns;
	uint64_t bytes;
	uint32_t count;
	uint8_t kind;
};

/* What a texture first held. */
struct texture {
	uint64_t content; /* a hash */
	uint32_t name;
};

/* How well the machine has served the process since the last such sample. */
struct contention {
	int64_t ran_ns, queue_wait_ns, stolen_ns; /* over all its threads */
	int64_t others_ran_ns;                    /* all other processes */
	int64_t probe_ns;                         /* 0 if there is no sample */
};

/* The file behind the name in a call site. */
struct module {
	const char *name, *path, *build_id;
};

#define GENERATED_CODE "(generated code)" /* a site or a function that is in no file */
#define SHORT_LIVED "(short-lived)"       /* stands for the names of things that come and go */
#define DEPTH_ONLY "depth only"

/* What lies behind the name of a program or a target. Each text may be NULL. */
struct description {
	const char *name;
	const char *defines, *samplers, *uniforms, *constants; /* names, joined by spaces */
	const char *values; /* "NAME=3" for each define that is a whole number */
	const char *source;
	const char *attachments; /* only for a target: "colour and depth" */
	const char *site;        /* this and the next two are what a fixed-function material goes by */
	uint32_t list, texture;
	uint32_t width, height; /* of a target, or of that texture; 0 is unknown */
	uint8_t kind;
	bool short_lived; /* the material stands for many that come and go */
};

struct memory {
	uint64_t gpu_bytes, resident_bytes, virtual_bytes;
};

/* What a frame's thread did: it slept or was blocked, ran, or waited for a core. The first two
 * members are NO_TIME where they were not measured; the others are then 0, as in older reports. */
struct usage {
	int64_t asleep_ns, process_cpu_ns;
	int64_t running_ns, waiting_ns;
	int64_t kernel_ns; /* a part of the running, by the ticks of the scheduler */
	uint64_t page_faults, disk_bytes;
};
#define NO_USAGE ((struct usage){.asleep_ns = NO_TIME, .process_cpu_ns = NO_TIME})

enum node_kind {
	NODE_THREAD,
	NODE_PROGRAM,
	NODE_LIBRARY,
	NODE_ENTRY,
	NODE_DRIVER,
	NODE_GLPROF,
	NODE_GENERATED,
	NODE_NOT_UNWOUND,
	NODE_ASLEEP, /* this and the next end the stack of a thread that did not run */
	NODE_QUEUED,
	NODE_KIND_COUNT
};
extern const char *const node_kind_names[NODE_KIND_COUNT];

/* One call in the tree of all sampled stacks. Ids count from 1; a thread's parent is 0. */
struct stack_node {
	const char *function, *module;
	uint32_t id, parent;
	uint8_t kind;
};

struct cpu_sample {
	int64_t at_ns, ns; /* the second is the time that it stands for */
	uint32_t thread, stack;
};

/* What is known of a frame under a fixed step. */
struct step_facts {
	int64_t number;      /* of the swaps before it; NOT_KNOWN without a fixed step */
	int64_t clock_ns;    /* the program's, since it started */
	int64_t held_ns;     /* before the frame began, and not a part of any frame's time */
	uint64_t pixels;     /* a digest; 0 if they were not read */
	const char *picture; /* a small one, as base64 of RGB bytes, the top row first; or NULL */
	uint32_t picture_width;
	uint8_t influences;
};
#define NO_STEP ((struct step_facts){.number = NOT_KNOWN})

struct frame {
	const char *source, *gpu, *driver, *context_name;
	const char *experiment; /* NULL unless `glprof why` has altered the frame */
	uint64_t experiment_calls,
	    experiment_vertices; /* that the program asked for then; 0 is unknown */
	uint64_t number;
	uint32_t context, thread, surface;
	uint8_t boundary, detail, timing, caveats;
	const char *marks; /* names, joined by spaces; or NULL */
	uint8_t interruption;
	int64_t swap_interval; /* that the program asked for, or NOT_KNOWN */
	int64_t gap_ns;        /* from the process's last swap until this frame's context began */
	uint8_t run_state, silence;
	int64_t silent_ns; /* with those two: since the last frame */
	struct process_end end;
	struct step_facts step;
	bool foreign; /* a bare timing document, with none of glprof's own keys */
	bool fragments_counted, sampled;
	bool counted; /* the calls of its mixed events are in this line's tally, or in a later one */
	int64_t start_ns, frame_ns, swap_ns;
	int64_t overhead_ns, floor_ns;
	int64_t own_wait_ns;     /* for which glprof made the program wait for the program's own work */
	int64_t idle_ns;         /* the most of the events' time in which the GPU may have waited */
	int64_t guessed_idle_ns; /* stands in for it in the first reports, and is not stored */
	int64_t lag_ns;          /* how long after its issue the last stamp ran; 0 where not recorded */
	struct usage usage;
	struct contention contention;
	uint64_t dropped, lost_frames, uploaded_bytes;
	struct memory memory; /* present if resident_bytes is not 0 */
	struct event *events;
	struct stall *stalls;
	struct allocation *allocations;
	const struct module *modules;
	const struct description *descriptions;
	struct tally_entry *tally;
	struct texture *textures;
	struct stack_node *stacks;
	struct cpu_sample *samples;
	size_t event_count, stall_count, allocation_count, module_count, tally_count, texture_count;
	size_t description_count, stack_count, sample_count;
	struct journal_frame *journaled; /* in the library: its copy for `glprof run`, or NULL */
};

/* The members whose absence is not 0. */
#define FRAME_DEFAULTS .usage = NO_USAGE, .swap_interval = NOT_KNOWN, .end = NO_END, .step = NO_STEP

/* Whether a tally ends with this frame, so that --skip at a round number finds exact counts. */
static inline bool tally_ends_with(uint64_t frame) {
	return (frame + 1) % (frame < 100 ? 10 : 50) == 0;
}

struct frame_totals {
	int64_t category_ns[CATEGORY_COUNT], total_ns;
	uint64_t category_calls[CATEGORY_COUNT], calls;
};

struct frame_totals frame_totals(const struct frame *frame);

/* For a frame that goes into a report: counts its times from the start of the run, and numbers its
 * events. */
void frame_set_origin(struct frame *frame, int64_t origin_ns);

/* Of one call or of all that were merged; 0 is unknown. An event that was begun for merged calls
 * may end after the first, and then has only their total. */
static inline uint64_t event_vertices(const struct event *event) {
	return event->calls > 1 || event->total_vertices > 0 ? event->total_vertices
	                                                     : work_vertices(event->work);
}

/* In which of a frame's events the GPU may have stood idle for a time that matters. */
enum idle_time { IDLE_IN_NONE, IDLE_IN_UNFLUSHED, IDLE_IN_ALL };
enum idle_time frame_idle_time(const struct frame *frame);

static inline bool event_is_all_work(const struct event *event, enum idle_time idle) {
	return idle == IDLE_IN_NONE || (idle == IDLE_IN_UNFLUSHED && event->flushed);
}

/* Empty events differ from each other by up to one part in so many. */
#define FLOOR_SPREAD 12

/* How often an event holds the cost of timing. A GPU works while it takes a stamp, so only an event
 * that is as short as an empty one holds any. */
static inline uint32_t event_timings(const struct frame *frame, const struct event *event) {
	if (event->timings > 0 || event->untimed) {
		return event->timings;
	}
	return frame->timing != TIMING_ASYNC ||
	       event->duration_ns <= frame->floor_ns + frame->floor_ns / FLOOR_SPREAD;
}

/* Merges an event into another of its category. Keys are compared by address. */
void event_absorb(struct event *sum, const struct event *event);

/* "fixed list 3 texture 7 64x64 at game+0x20" */
void material_add_name(struct buffer *out, const struct description *material);

/* The format's rule for filing a call. */
enum category category_of(const char *name, unsigned flags);

/* Returns the position of `text` in `names`, or -1. */
int name_index(const char *const *names, int count, const char *text, size_t length);

#endif
