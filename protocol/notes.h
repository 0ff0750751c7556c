#ifndef PROTOCOL_NOTES_H
#define PROTOCOL_NOTES_H

/* `glprof run` collects notes from the processes that it starts, in two files. A sandbox may hide
 * the temporary one, and a launcher may clear the reports' folder. A note is its kind, some text
 * and a NUL, and goes to each file that can be reached. Notes are what must get through where the
 * channel cannot be used: in a signal handler, and with GLPROF_SYSCALLS=basic. */

#include <unistd.h>

#include "util/buffer.h"

enum { NOTES_TEMPORARY, NOTES_BESIDE_REPORTS, NOTES_PLACES };
#define NOTES_VARIABLE(place) \
	((place) == NOTES_TEMPORARY ? "_GLPROF_NOTES" : "_GLPROF_SHARED_NOTES")

/* With --cpu, a file that gets "\nPID ADDRESS NAME" for each GL function that is looked up. */
#define LOOKUPS_VARIABLE "_GLPROF_LOOKUPS"

/* Names the runs of one `glprof run --repeat`. */
#define BATCH_VARIABLE "_GLPROF_BATCH"

enum note_kind {
	NOTE_REPORT = 'R',  /* the path of a report */
	NOTE_SILENCE = 'N', /* why a process recorded nothing */
	NOTE_FAILURE = 'F', /* an errno, a space, and the report that could not be written */
	NOTE_STATUS = 'S',  /* a child's inner id and its wait status, with spaces between */
	NOTE_WRITER = 'W',  /* a process's inner id and its report, likewise */
	NOTE_LOSS = 'L',    /* what a report lacks */
};

/* A process as it knows itself. Sandboxes give out the same pids. */
struct inner_id {
	pid_t pid;
	unsigned long space; /* the number of its pid namespace, or 0 if that cannot be seen */
};

#define ABOUT_FORMAT "%d %lu %s" /* such an id, and the rest of a note */
#define OWN_PID_SPACE "/proc/thread-self/ns/pid"

static inline bool notes_have(const struct buffer *notes, enum note_kind kind, const char *text) {
	bool found = false;
	BUFFER_EACH_STRING (note, notes) {
		found |= note[0] == (char)kind && strcmp(note + 1, text) == 0;
	}
	return found;
}

/* Adds the file's notes from that offset on. */
static inline bool notes_read(int fd, off_t offset, struct buffer *notes) {
	char block[4096];
	ssize_t got;
	for (; (got = pread(fd, block, sizeof(block), offset)) > 0 && !notes->failed; offset += got) {
		buffer_add(notes, block, (size_t)got);
	}
	buffer_text(notes);
	return got == 0 && !notes->failed;
}

#endif
