#ifndef CLI_PROCESS_LAUNCH_H
#define CLI_PROCESS_LAUNCH_H

/* What `glprof run` sets up around a program: the preload, and the files in which the program's
 * processes say what they recorded. */

#include <limits.h>

#include "protocol/notes.h"

struct launch {
	char folder[PATH_MAX]; /* temporary */
	struct buffer preload, link;
	struct {
		int fd, listener; /* the second is the socket beside it */
		struct buffer path;
	} notes[NOTES_PLACES];
	struct buffer notes_so_far;    /* as launch_read_notes() last found them; each comes once */
	struct buffer lookups, stacks; /* paths, for --cpu */
	/* Its user sets these. `tick` is called while the program runs, and returns when it is next
	 * due. */
	bool talkative;
	int64_t (*tick)(void *data);
	void *tick_data;
	void (*take_samples)(void *sampler, pid_t pid, int fd); /* may be NULL */
	void *sampler;
};

/* `output` is an absolute pattern like GLPROF_OUTPUT. Says what goes wrong. Call launch_finish()
 * either way. */
bool launch_init(struct launch *launch, const char *output);
void launch_finish(struct launch *launch);

const struct buffer *launch_read_notes(struct launch *launch);

void launch_add_notes(struct launch *launch, const struct buffer *notes);

/* Sets the drivers' variables that lift the cap on the frame rate. */
void launch_lift_vsync(void);

/* Makes the program note the GL functions that it looks up, and returns the file. */
const char *launch_collect_lookups(struct launch *launch);

/* Between repeated runs. */
void launch_forget_notes(struct launch *launch);

/* The library holds a lock on its report for as long as it may write. */
bool report_is_being_written(const char *path);

enum launch_progress { LAUNCH_SILENT, LAUNCH_RECORDING, LAUNCH_RECORDED };
enum launch_progress launch_progress(struct launch *launch);

#endif
