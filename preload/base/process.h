#ifndef PRELOAD_BASE_PROCESS_H
#define PRELOAD_BASE_PROCESS_H

#include "protocol/notes.h"
#include "protocol/replay.h"
#include "protocol/settings.h"
#include "report/format/frame.h"

/* What was true when the library was loaded. Programs change their arguments, environment
 * and working folder later. */
struct process {
	bool ready;
	struct settings settings;
	struct buffer warnings;  /* about settings, kept until the program turns out to use GL */
	char *name, *executable; /* they differ under Wine */
	char *folder;
	char *notes[NOTES_PLACES];     /* NULL without `glprof run` */
	bool takes_turns, experiments; /* under `glprof ab`; under `glprof why` */
	struct replay_settings replay;
	char *lookups;           /* see notes.h; NULL without --cpu */
	char *stacks;            /* see samples.h; the same */
	char *program;           /* its file, or NULL */
	char *cache;             /* our folder in the user's cache, or NULL */
	struct buffer command;   /* its words, each with a NUL */
	struct buffer variables; /* the same, of those that steer a driver */
	char *batch;             /* see notes.h; or NULL */
	int64_t started_ns, started_wall_ns;
};

/* Reads it all, when the library is loaded. */
void process_load(char **arguments);

/* Returns NULL only when memory is short. */
const struct process *process_get(void);

/* Adds `path`, made absolute. */
void process_add_path(const struct process *process, struct buffer *out, const char *path);

/* Adds the JSON text of the run key. `driver` is NULL if its file is not known. */
void process_add_run(const struct process *process, const struct module *driver,
                     struct buffer *out);

/* The command line, as members of the run key. A value that may be a secret gives way to a digest
 * under a key that stays on the machine. Runs can so be told apart, and a guess cannot be tested.

 * `words` has a NUL after each. Adds "command" and, where that has digests, "argumentsKey". */
void command_add(struct buffer *out, const struct buffer *words, bool in_full);

/* Owns the caveats (see report/format/frame.h) that hold for the whole process: the work that
 * glprof knows it has missed. Safe from any thread. */
void unseen_note(enum caveat caveat);
unsigned unseen_caveats(void);

#endif
