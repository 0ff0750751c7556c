#ifndef PRELOAD_OUTPUT_REPORT_H
#define PRELOAD_OUTPUT_REPORT_H

/* One report being written. Apart from report_init(), only for the writer thread. */

#include "preload/output/file.h"
#include "preload/output/keep.h"
#include "report/write/encoder.h"

struct names;

struct report {
	struct report_file file;
	struct encoder *encoder; /* made with the first frame */
	struct hitch_filter filter;
	struct names *names;
	int64_t flushed_ns;
	bool sealed;
	/* For the summary at the end. */
	uint64_t frames, timed_frames, dropped, lost;
	int64_t category_ns[CATEGORY_COUNT], frame_ns;
};

bool report_init(struct report *report, const struct process *process, const char *pattern);

/* The frame's times are on CLOCK_MONOTONIC; it is changed. */
void report_add(struct report *report, struct frame *frame, struct names *names, int64_t now);

/* Stores what has gathered if that is due, or if `force`. */
void report_flush(struct report *report, int64_t now, bool force, bool hurry);

/* Marks the file as cleanly ended; later frames are ignored. */
void report_seal(struct report *report);

/* Ends the file, says what it holds, and frees everything. `lost` frames came after the last. */
void report_finish(struct report *report, uint64_t lost);

#endif
