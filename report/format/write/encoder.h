#ifndef REPORT_FORMAT_WRITE_ENCODER_H
#define REPORT_FORMAT_WRITE_ENCODER_H

#include "report/format/frame.h"
#include "report/format/gzip.h"

/* Turns frames into the gzip members of one report, in batches. If a batch cannot be stored, the
 * next one makes up for it: it repeats what only the lost one said, and counts the lost frames. */
struct encoder;

/* What an encoder has stored: enough for another to go on from there. It is the same in both word
 * sizes. */
struct encoder_progress {
	uint64_t frames_stored;
	uint64_t frames_counted; /* those, and the lost ones that their lines tell of */
	uint64_t frames_settled; /* of all that were added, the first so many are stored or lost */
	uint64_t modules, descriptions;
	int64_t silent_ns;
	uint64_t silence;
	uint32_t exit_reason; /* of the last member, unless frames have followed */
	uint32_t open;        /* a first member has been stored, and no last one since */
};

/* Stores all of these members or nothing. */
typedef bool encoder_sink(void *data, const void *bytes, size_t size);

/* A sink whose data is a FILE. */
bool encoder_file_sink(void *file, const void *bytes, size_t size);

/* `run` is the JSON text of the run key, and is copied. NULL when memory is short. */
struct encoder *encoder_create(const char *run, encoder_sink *sink, void *data);
void encoder_destroy(struct encoder *encoder);

/* The frame lists every module and description so far, in a fixed order; each is written once. */
void encoder_add(struct encoder *encoder, const struct frame *frame);

/* Adds a tally to the line of the last frame, unless that is stored already. */
void encoder_add_tally(struct encoder *encoder, struct tally_entry *entries, size_t count);

/* Trades size for speed, for when frames come faster than they are stored. */
void encoder_set_fast(struct encoder *encoder, bool fast);

/* Hands the batch to the sink. */
void encoder_flush(struct encoder *encoder);

/* The same, when more frames are sure to follow unless the run is cut off. */
void encoder_flush_in_mid_run(struct encoder *encoder);

/* Flushes, and marks the report as cleanly ended unless its last frames were lost. More frames may
 * still follow. */
void encoder_end(struct encoder *encoder);

/* Flushes, and says how the run stands. */
void encoder_add_state(struct encoder *encoder, enum exit_reason reason, enum silence silence,
                       int64_t silent_ns);

/* Marks it as going on after all. */
void encoder_resume(struct encoder *encoder);

/* Counts frames that were lost after the last one that was added. */
void encoder_add_lost(struct encoder *encoder, uint64_t frames);

const struct encoder_progress *encoder_progress(const struct encoder *encoder);

/* For a new encoder. */
void encoder_go_on_from(struct encoder *encoder, struct encoder_progress progress);

#endif
