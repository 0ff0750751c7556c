#ifndef PRELOAD_PROCESS_H
#define PRELOAD_PROCESS_H

#include "settings/settings.h"

/* What was true when the library was loaded. Programs change their arguments, environment
 * and working folder later. */
struct process {
	bool ready;
	struct settings settings;
	struct buffer warnings; /* about settings, kept until the program turns out to use GL */
	char *name, *folder, *manifest;
	struct buffer command; /* a JSON list */
	int64_t started_ns, started_wall_ns;
};

/* Returns NULL only when memory is short. */
const struct process *process_get(void);

/* Adds `path`, made absolute. */
void process_add_path(const struct process *process, struct buffer *out, const char *path);

/* Adds the JSON text of the run key. */
void process_add_run(const struct process *process, struct buffer *out);

/* Leaves a note for `glprof run`, if that started us. */
void process_tell_launcher(const struct process *process, char kind, const char *text);

#endif
