#ifndef PRELOAD_BASE_NAMES_H
#define PRELOAD_BASE_NAMES_H

/* The strings that frames point at. They last as long as the process, so that records stay
 * fixed in size and cross threads freely. Safe from any thread. */

#include <pthread.h>
#include <stdatomic.h>

#include "preload/base/journal.h"
#include "util/intern.h"

#define NAMES_MAX_BYTES ((size_t)8 << 20)
#define NAME_CANDIDATES 16384
#define MAX_LABEL 256
#define MAX_NAME 1024
#define MAX_MODULES 256
#define MAX_DESCRIPTIONS 4096
#define DESCRIPTIONS_MAX_BYTES ((size_t)32 << 20)

struct names {
	struct journal *journal; /* gets all that is here */
	pthread_mutex_t lock;
	struct intern_table table;
	struct module modules[MAX_MODULES];
	struct intern_table long_texts; /* of descriptions and pictures */
	struct description descriptions[MAX_DESCRIPTIONS];
	_Atomic size_t module_count, description_count;
	struct name_candidate {
		uint32_t hash, since_ms;
	} candidates[NAME_CANDIDATES];
	atomic_bool any_waiting;
};

void names_init(struct names *names, struct journal *journal);

/* Never NULL: past the cap, every new name is "(too many names)". */
const char *names_intern(struct names *names, const char *text);
const char *names_format(struct names *names, const char *format, ...) PRINTF(2, 3);

/* Text as GL passes it: a negative length means NUL-terminated. Cut to MAX_LABEL bytes. */
const char *names_label(struct names *names, const char *text, int length);

/* For names that a program can make without end: those of textures, lists, framebuffers and groups.
 * Once these are many, a new one is taken only if it is asked for again some time later, and until
 * then this returns NULL. So those of a moment leave room for those that last. */
const char *names_if_lasting(struct names *names, const char *format, ...) PRINTF(2, 3);

/* Whether that has returned NULL since the last call. If so, names should be asked for again. */
bool names_take_waiting(struct names *names);

/* How long a label is, once it is cut as by names_label(). */
int names_label_length(const char *text, int length);

/* For a text of any length. NULL if there is no room. */
const char *names_keep_long(struct names *names, const char *text);

/* Returns the name that call sites use for that file. */
const char *names_add_module(struct names *names, const char *path, const char *build_id,
                             bool *is_new);

/* Copies it, unless its name, which must be one of ours, has such a one already or there is no
 * room. */
void names_describe(struct names *names, struct description description);

/* Gives the frame all modules and descriptions so far. */
void names_announce(struct names *names, struct frame *frame);

#endif
