#ifndef REPORT_FRAME_H
#define REPORT_FRAME_H

/* The frame model: one line of a report. Times are nanoseconds. A frame owns none of the
 * strings or arrays that it points at. docs/report-format.md gives each key's meaning. */

#include "util/common.h"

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

/* What identifies an event. KEY_CALL is the entry point's name, which every event has. */
enum key {
	KEY_CALL,
	KEY_PROGRAM,
	KEY_LABEL,
	KEY_GROUP,
	KEY_TARGET,
	KEY_SITE,
	KEY_LOCATION,
	KEY_COUNT
};

/* The keys that follow from what a call is shaded with. */
#define PROGRAM_KEYS (1U << KEY_PROGRAM | 1U << KEY_LABEL)

enum stall_kind {
	STALL_COMPILE,
	STALL_UPLOAD,
	STALL_READBACK,
	STALL_MAP,
	STALL_WAIT,
	STALL_KIND_COUNT
};
enum resource { RESOURCE_BUFFER, RESOURCE_TEXTURE, RESOURCE_RENDERBUFFER, RESOURCE_COUNT };

extern const char *const category_names[CATEGORY_COUNT];
extern const char *const flag_names[FLAG_COUNT];
extern const char *const boundary_names[BOUNDARY_COUNT];
extern const char *const detail_names[DETAIL_COUNT];
extern const char *const timing_names[TIMING_COUNT];
extern const char *const key_names[KEY_COUNT];
extern const char *const stall_kind_names[STALL_KIND_COUNT];
extern const char *const resource_names[RESOURCE_COUNT];

/* The size of one call. 0 is unknown. */
struct work {
	uint64_t vertices, work_groups;
	uint32_t instances;
};

/* One call, or a run of neighbouring calls of one category. */
struct event {
	const char *keys[KEY_COUNT]; /* NULL where absent */
	int64_t start_ns, duration_ns;
	struct work work;
	uint32_t id, calls;
	uint32_t sample_weight; /* merged calls that this single call is a sample of */
	uint8_t category, flags;
	uint8_t mixed; /* a bit for each key in which the calls differ */
	bool split;    /* continues the run of the event before it */
};

/* CPU time that one frame spent in one entry point. */
struct stall {
	const char *name;
	int64_t start_ns, longest_ns; /* of the longest call */
	int64_t duration_ns;
	uint32_t calls;
	uint8_t kind;
};

struct allocation {
	int64_t start_ns;
	uint64_t bytes;
	uint32_t count;
	uint8_t kind;
};

/* The file behind the name in a call site. */
struct module {
	const char *name, *path, *build_id;
};

struct memory {
	uint64_t gpu_bytes, resident_bytes, virtual_bytes;
};

struct frame {
	const char *source, *gpu, *driver, *context_name;
	uint64_t number;
	uint32_t context, thread;
	uint8_t boundary, detail, timing;
	bool foreign; /* a bare timing document, with none of glprof's own keys */
	int64_t start_ns, frame_ns, swap_ns;
	int64_t overhead_ns, floor_ns;
	uint64_t dropped, lost_frames;
	struct memory memory; /* present if resident_bytes is not 0 */
	struct event *events;
	struct stall *stalls;
	struct allocation *allocations;
	const struct module *modules;
	size_t event_count, stall_count, allocation_count, module_count;
};

struct frame_totals {
	int64_t category_ns[CATEGORY_COUNT], total_ns;
	uint64_t category_calls[CATEGORY_COUNT], calls;
};

struct frame_totals frame_totals(const struct frame *frame);

/* Merges an event into another of its category. Keys are compared by address. */
void event_absorb(struct event *sum, const struct event *event);

/* The format's rule for filing a call. */
enum category category_of(const char *name, unsigned flags);

/* Returns the position of `text` in `names`, or -1. */
int name_index(const char *const *names, int count, const char *text, size_t length);

/* A frame with its arrays in one block of frame_packed_size() bytes. The block may move;
 * frame_unpack() makes its pointers valid where it now lies. */
size_t frame_packed_size(const struct frame *frame);
void frame_pack(void *block, const struct frame *frame);
struct frame *frame_unpack(void *block);

/* A copy that one free() releases, without the modules; NULL when memory is short. */
struct frame *frame_clone(const struct frame *frame);

#endif
