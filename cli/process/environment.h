#ifndef CLI_PROCESS_ENVIRONMENT_H
#define CLI_PROCESS_ENVIRONMENT_H

/* The variables that a program gets beside glprof's own. All zero has none. */

#include "protocol/settings.h"

struct environment {
	char **items; /* "NAME=value", or "NAME" to remove it; the last one counts */
	size_t count, capacity;
};

/* `value` may be NULL. */
void environment_set(struct environment *environment, const char *name, const char *value);
void environment_add(struct environment *environment, const struct environment *more);
void environment_finish(struct environment *environment);

static inline void environment_set_setting(struct environment *environment, enum setting_id id,
                                           const char *value) {
	environment_set(environment, setting_table[id].variable, value);
}

/* Sets the drivers' variables that lift the cap on the frame rate. */
void environment_lift_vsync(struct environment *environment);

/* Preloads the library, for both word sizes. A link may be made in `folder`. Says what goes wrong.
 */
bool environment_preload(struct environment *environment, const char *folder);

/* The characters that a path in LD_PRELOAD cannot have. */
#define PRELOAD_SEPARATORS " :$"

/* For the child of a fork. */
void environment_apply(const struct environment *environment);

#endif
