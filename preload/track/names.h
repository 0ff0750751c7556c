#ifndef PRELOAD_TRACK_NAMES_H
#define PRELOAD_TRACK_NAMES_H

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

struct names {
	pthread_mutex_t lock;
	struct intern_table table;
	struct module modules[MAX_MODULES];
	_Atomic size_t module_count;
};

void names_init(struct names *names);

/* Never NULL: past the cap, every new name is "(too many names)". */
const char *names_intern(struct names *names, const char *text);
const char *names_format(struct names *names, const char *format, ...) PRINTF(2, 3);

/* Text as GL passes it: a negative length means NUL-terminated. Cut to MAX_LABEL bytes. */
const char *names_label(struct names *names, const char *text, int length);

/* Returns the name that call sites use for that file. */
const char *names_add_module(struct names *names, const char *path, const char *build_id);
const struct module *names_modules(struct names *names, size_t *count);

#endif
