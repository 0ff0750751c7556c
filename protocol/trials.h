#ifndef PROTOCOL_TRIALS_H
#define PROTOCOL_TRIALS_H

/* What `glprof why` and the library say to each other. A trial is a few frames that are all altered
 * in one way, on all threads. After each, the swapping thread sends a result and its pictures, and
 * the reply is the next order. The structs are the same in both word sizes. */

#include "report/why/arms.h"

/* In the folder that MESSAGE_STUDY names, results go to the socket beside this file. */
#define STUDY_FILE "study"

struct trial_order {
	struct selector selectors[MOST_SELECTORS]; /* what is left out; or else, what is pictured */
	uint32_t selector_count, arm;
	/* The first are not timed. The others begin and end with an idle GPU. */
	uint32_t warm_frames, frames;
	uint32_t is_control;   /* of a change: it is all prepared, and not made */
	int32_t width, height; /* of the target that is pictured */
	uint32_t delay_ns;     /* for ARM_DELAYED */
};

struct trial_result {
	int64_t start_ns; /* on the report's clock */
	int64_t wall_ns;
	int64_t first_ns, drain_ns; /* of that: until the first swap, and after the last */
	int64_t own_ns;             /* in which the thread ran or waited for a core */
	int64_t busy_ns;            /* in which the process ran, or the thread waited for a core */
	int64_t calls_ns; /* in uploads, compiles and read-backs; with no draws, in those too */
	int64_t slept_ns; /* between each swap and the first call after it */
	int64_t swap_ns, swap_cpu_ns;
	int64_t other_frame_ns; /* from flush to flush of other threads that draw; or 0 */
	uint64_t page_faults, uploaded_bytes;
	uint64_t calls, vertices; /* of its last frame; 0 if they were not counted */
	uint64_t first_frame, end_frame, thread;
	uint32_t facts, frames;
};

_Static_assert(sizeof(struct trial_order) % 8 == 0 && sizeof(struct trial_result) % 8 == 0,
               "a 32-bit build would lack the padding");

enum picture_kind {
	PICTURE_FRAME,    /* RGBA */
	PICTURE_TEXTURE,  /* RGBA */
	PICTURE_GREY,     /* the same, with the grey in red */
	PICTURE_COVERAGE, /* a byte: how many times the pixel was drawn */
};

/* Its rows follow, the lowest first. */
struct picture_header {
	uint32_t kind, width, height;
};

#define MAX_PICTURE_SIDE 8192

static inline size_t picture_size(struct picture_header header) {
	return (size_t)header.width * header.height * (header.kind == PICTURE_COVERAGE ? 1 : 4);
}

#endif
