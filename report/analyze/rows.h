#ifndef REPORT_ANALYZE_ROWS_H
#define REPORT_ANALYZE_ROWS_H

#include "report/format/frame.h"

/* The kinds of stall, and the compiling that a driver puts off until a program's first use. */
enum { STALL_FIRST_USE = STALL_KIND_COUNT, ROW_STALLS };

/* The time in one kind of stall, and the entry point that had most of it. */
struct stall_digest {
	const char *name;
	int64_t ns;
};

/* The longest event of a row. */
struct costliest {
	const char *call; /* NULL if its calls differ, and the report does not say how */
	const char *what;
	int64_t ns;
	uint32_t calls, named_calls; /* all of them; those of `call` */
};

/* What analysis keeps of a line once its events are gone. */
struct frame_row {
	uint64_t number, calls, vertices, uploaded_bytes;
	int64_t start_ns, frame_ns, swap_ns;
	int64_t overhead_ns, own_wait_ns;
	int64_t gap_ns;     /* a part of frame_ns */
	int64_t stretch_ns; /* what going by the GPU's pace has added to frame_ns; may be negative */
	int64_t category_ns[CATEGORY_COUNT], gpu_ns;
	int64_t proven_ns; /* the part of gpu_ns that cannot be idle time */
	int64_t lag_ns;    /* from the frame's end until the GPU had finished it */
	struct usage usage;
	struct stall_digest stalls[ROW_STALLS];
	const char *compiled, *compiled_label; /* the program of the longest first use */
	struct costliest costliest;
	float timings[CATEGORY_COUNT]; /* the sums of timing_share() */
	uint32_t context, surface, thread;
	uint32_t frames; /* that it stands for; 0 once it has been joined to another row */
	uint8_t boundary, timing, interruption;
	uint8_t bound;    /* one more than its verdict, or 0 if it has none */
	bool never_syncs; /* the program has asked for a swap interval of 0 */
	bool timed;
	bool flushed;      /* all its events were */
	bool at_most;      /* its GPU time may hold idle time */
	bool paced;        /* counts towards frame time */
	bool background;   /* cut from a context that never swaps, beside one that does */
	bool has_own_pace; /* joined to another thread's frame, but it can still be a hitch */
	bool hitch;
};

struct frame_row frame_row_of(const struct frame *frame);

/* On a GPU, even an event as short as an empty one hides some work. */
#define GPU_TIMING_SHARE 0.75F

/* How much of the cost of timing an event holds. */
static inline float timing_share(const struct frame *frame, const struct event *event) {
	return (float)event_timings(frame, event) *
	       (frame->timing == TIMING_ASYNC ? GPU_TIMING_SHARE : 1);
}

/* Returns the rows by context, and within one in the file's order. The caller frees the list. */
struct frame_row **rows_by_context(struct frame_row *rows, size_t count);

/* In such a list, the number of rows that have the context of the first. */
size_t rows_of_context(struct frame_row *const *rows, size_t count);

/* A sum of times that no report can make overflow. */
static inline int64_t add_ns(int64_t a, int64_t b) {
	return min64(min64(a, INT64_MAX / 32) + min64(b, INT64_MAX / 32), INT64_MAX / 32);
}

/* By the program's own clock, which CPU samples and other rows' starts go by too. */
static inline int64_t row_end_ns(const struct frame_row *row) {
	return add_ns(row->start_ns, row->frame_ns - row->stretch_ns);
}

/* Makes frames, as a player sees them, out of a report's lines. A row that becomes part of another
 * keeps its place, and stands for no frame.
 * `rows` are what rows_by_context() gives for `lines`. */
void rows_join(struct frame_row *lines, struct frame_row *const *rows, size_t count);

#endif
