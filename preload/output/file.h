#ifndef PRELOAD_OUTPUT_FILE_H
#define PRELOAD_OUTPUT_FILE_H

#include "preload/base/journal.h"
#include "preload/base/process.h"
#include "preload/base/threads.h"

/* The file of one report. It is created by the first append. Only for the writer thread. */
struct report_file {
	const struct process *process;
	struct journal_report *journaled; /* may be NULL */
	char *pattern;
	struct buffer path;
	struct checked_fd fd;
	void *hold;      /* a mapping, which keeps the file's lock while it is closed */
	bool is_private; /* to `glprof why PID`: nobody else is told of it */
	bool claimed, regular, complained;
	bool gone; /* what was stored is no longer there */
	off_t size;
};

/* An encoder_sink: stores all of the bytes or none, and says why once if it cannot. */
bool report_file_append(void *file, const void *bytes, size_t size);

/* The file stays ours, and the next append opens it again. */
void report_file_close(struct report_file *file);

void report_file_finish(struct report_file *file);

/* The time that all appending has taken so far. */
int64_t report_file_time_ns(void);

/* Sets `path` from a pattern like GLPROF_OUTPUT. Returns whether the name is meant to be this
 * process's alone. */
bool pattern_expand(const struct process *process, const char *pattern, struct buffer *path);

#endif
