#ifndef PRELOAD_OUTPUT_REPORT_H
#define PRELOAD_OUTPUT_REPORT_H

/* Owns the encoder and the file of one report. Apart from the first three functions, only for the
 * writer thread. */

#include <stdatomic.h>

#include "preload/output/file.h"
#include "preload/output/keep.h"
#include "preload/output/tally.h"
#include "report/format/write/encoder.h"

struct names;

/* The time since the last frame. */
struct silent_time {
	int64_t ns;
	enum silence kind;
};

struct report {
	struct report_file file;
	struct encoder *encoder; /* made with the first frame */
	struct hitch_filter filter;
	struct tally_sum tally; /* of the lines since the last one that has a tally */
	struct names *names;
	struct journal *journal;
	ARRAY(struct journal_frame *) unstored; /* of the frames that the encoder has */
	uint64_t frames_encoded;
	int64_t flushed_ns, noted_silence_ns;
	uint64_t frames_at_reason; /* when it last said how the run ended */
	bool paused;
	/* These are for any thread. */
	atomic_bool sealed;
	atomic_uint frames_due;          /* have ended, and not reached the encoder */
	_Atomic uint64_t frames_refused; /* since the last one that was queued */
	_Atomic uint64_t frames_stored;
	/* For the summary at the end. */
	uint64_t frames, timed_frames, dropped, lost, lost_said;
	int64_t category_ns[CATEGORY_COUNT], frame_ns;
};

bool report_init(struct report *report, const struct process *process, struct journal *journal,
                 const char *pattern, bool is_private);

/* For any thread: a frame has ended, and will be added or refused. Sets its `journaled`. */
void report_expect(struct report *report, struct frame *frame);
void report_refuse(struct report *report, const struct frame *frame);

/* The frame's times are on CLOCK_MONOTONIC; it is changed. `run` is the text of the run key. */
void report_add(struct report *report, struct frame *frame, struct names *names, const char *run,
                int64_t now);

/* Stores what has gathered if that is due, or if `force`. */
void report_flush(struct report *report, int64_t now, bool force, bool fast);

/* Stores everything and says what was lost. The file is then whole, should nothing follow. */
void report_pause(struct report *report, enum exit_reason reason, struct silent_time silent);

/* Notes in the file, now and then, for how long there has been no frame. */
void report_note_silence(struct report *report, struct silent_time silent);

/* Takes a pause back: should nothing follow, the file reads as cut off, after `reason` if that is
 * one. */
void report_resume(struct report *report, enum exit_reason reason);

/* Like report_pause(), and later frames are ignored. */
void report_seal(struct report *report, enum exit_reason reason, struct silent_time silent);

/* Also for another thread, while the writer is held up. */
void report_say_summary(struct report *report);

/* Ends the file, says what it holds, and frees everything. */
void report_finish(struct report *report, enum exit_reason reason, struct silent_time silent);

#endif
