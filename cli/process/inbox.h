#ifndef CLI_PROCESS_INBOX_H
#define CLI_PROCESS_INBOX_H

/* The command's end of the notes and of the channel. It keeps what a program's processes hand over,
 * and finishes their reports with it. */

#include <limits.h>

#include "cli/files/kept_modules.h"
#include "cli/process/environment.h"
#include "protocol/channel.h"
#include "protocol/notes.h"
#include "report/format/frame.h"

struct wait_status {
	struct inner_id id;
	int status;
	enum ended_by by;
	size_t notes_before; /* in bytes */
};

struct held_journal {
	pid_t pid;
	struct inner_id id;
	int fd;
};

struct inbox {
	char folder[PATH_MAX]; /* temporary */
	struct notes_place {
		int fd, listener;
		off_t offset; /* up to which it has been read */
		struct buffer path;
	} places[NOTES_PLACES];
	struct buffer notes; /* so far, each once; without the wait statuses */
	ARRAY(struct wait_status) statuses;
	enum ended_by ended_by; /* for the statuses that are still to come */
	int user_signal;        /* the last that was sent to us, or 0 */
	int64_t user_signal_ns;
	ARRAY(struct held_journal) journals;
	struct kept_modules modules;
};

/* `output` is an absolute pattern like GLPROF_OUTPUT. Adds the variables that lead here. Says what
 * goes wrong; inbox_finish() follows either way. */
bool inbox_init(struct inbox *inbox, const char *output, struct buffer *environment);
void inbox_finish(struct inbox *inbox);

/* Brings `notes` up to date, and returns them. */
const struct buffer *inbox_read_notes(struct inbox *inbox);
void inbox_add_status(struct inbox *inbox, struct inner_id id, int status);

/* Takes the next message that waits, and returns its connection; or -1. */
int inbox_receive(struct inbox *inbox, struct message *message);

/* From now on, no process gets an answer, or waits for one. */
void inbox_stop_listening(struct inbox *inbox);

/* Keeps a journal or a module, and closes any other descriptor. */
void inbox_keep(struct inbox *inbox, struct message *message);

/* The first finishes the reports of the processes that are known to have ended. The second is for
 * when all have, or are left to run on. */
void inbox_recover_ended(struct inbox *inbox);
void inbox_finish_reports(struct inbox *inbox);

enum progress { PROGRESS_NONE, PROGRESS_RECORDING, PROGRESS_RECORDED };

enum progress inbox_progress(struct inbox *inbox);

#endif
