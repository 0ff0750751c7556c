#ifndef PRELOAD_BASE_NAMES_H
#define PRELOAD_BASE_NAMES_H

/* The strings that frames point at. They last as long as the process, so that records stay
 * fixed in size and cross threads freely. Safe from any thread. */

#include <pthread.h>
#include <stdatomic.h>

#include "report/frame.h"
#include "util/intern.h"

#define NAMES_MAX_BYTES ((size_t)8 << 20)
#define MAX_LABEL 256
#define MAX_NAME 1024
#define MAX_MODULES 256
#define MAX_DESCRIPTIONS 4096
#define DESCRIPTIONS_MAX_BYTES ((size_t)32 << 20)

struct names {
	pthread_mutex_t lock;
	struct intern_table table;
	struct module modules[MAX_MODULES];
	struct intern_table long_texts; /* of descriptions */
	struct description descriptions[MAX_DESCRIPTIONS];
	_Atomic size_t module_count, description_count;
};

void names_init(struct names *names);

/* Never NULL: past the cap, every new name is "(too many names)". */
const char *names_intern(struct names *names, const char *text);
const char *names_format(struct names *names, const char *format, ...) PRINTF(2, 3);

/* Text as GL passes it: a negative length means NUL-terminated. Cut to MAX_LABEL bytes. */
const char *names_label(struct names *names, const char *text, int length);

/* Returns the name that call sites use for that file. */
const char *names_add_module(struct names *names, const char *path, const char *build_id);

/* Copies it, unless its name, which must be one of ours, has such a one already or there is no
 * room. */
void names_describe(struct names *names, struct description description);

/* Gives the frame all modules and descriptions so far. */
void names_announce(struct names *names, struct frame *frame);

#endif
