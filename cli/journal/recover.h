#ifndef CLI_JOURNAL_RECOVER_H
#define CLI_JOURNAL_RECOVER_H

/* Finishes the reports of a process that has ended, with the frames that its journal has. */

#include "protocol/notes.h"

/* Whether no process can write to the journal any more. */
bool journal_is_final(int fd);

struct recovery {
	pid_t pid;
	struct inner_id writer;
	bool ended_well;            /* with status 0, or because it was told to */
	const struct buffer *notes; /* so far */
	struct buffer new_notes;    /* the result */
};

void journal_recover(int fd, struct recovery *recovery);

#endif
