#ifndef PRELOAD_BASE_JOURNAL_H
#define PRELOAD_BASE_JOURNAL_H

/* The library's side of the journal (see protocol/journal.h). Without `glprof run` there is none,
 * and all of these do nothing. Safe from any thread. */

#include <pthread.h>

#include "preload/base/process.h"
#include "protocol/journal.h"

/* All zero is none. */
struct journal {
	struct journal_header *header;
	size_t size;
	unsigned open_blocks; /* the first, which can be written */
	pthread_mutex_t lock; /* to add records; releasing one needs none */
	struct journal_block {
		atomic_uint users; /* its live records, and the cursor that is in it */
		unsigned length;   /* in blocks */
	} blocks[JOURNAL_MAX_BLOCKS];
	/* The blocks that are being filled, or 0. Records that stay would keep frames' blocks in use.
	 */
	unsigned for_frames, for_others;
	uint64_t frames;
};

void journal_open(struct journal *journal, const struct process *process);

/* For what stays as long as the process. */
void journal_add(struct journal *journal, enum journal_kind kind, uint64_t key, const void *bytes,
                 size_t size);

/* Every string that a frame, a module or a description points at must be added before that is. */
static inline void journal_add_text(struct journal *journal, const char *text) {
	journal_add(journal, JOURNAL_TEXT, (uintptr_t)text, text, strlen(text) + 1);
}

/* These two return NULL if there is no room. All that take their results accept that. */
struct journal_report *journal_add_report(struct journal *journal, const char *path, bool unique);
struct journal_frame *journal_add_frame(struct journal *journal, struct journal_report *report,
                                        const struct frame *frame);

/* Gives the frame's copy the times that have come. */
void journal_deliver(const struct frame *frame);

/* For the writer: the report has that file now; it has got so far. */
void journal_note_file(struct journal_report *report, const char *path, uint64_t inode);
void journal_note_progress(struct journal_report *report, const struct encoder_progress *progress,
                           uint64_t size);

/* Takes a frame or a report. */
void journal_release(struct journal *journal, void *record);

#endif
