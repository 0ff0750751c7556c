#ifndef CLI_PROCESS_ENVIRONMENT_H
#define CLI_PROCESS_ENVIRONMENT_H

/* The variables that a program gets beside glprof's own. An environment is a buffer of strings:
 * "NAME=value", or "NAME" to remove it. The last one counts. */

#include "protocol/settings.h"

/* `value` may be NULL. */
void environment_set(struct buffer *environment, const char *name, const char *value);

/* The value that the program will get, or NULL. */
const char *environment_get(const struct buffer *environment, const char *name);

static inline void environment_set_setting(struct buffer *environment, enum setting_id id,
                                           const char *value) {
	environment_set(environment, setting_table[id].variable, value);
}

/* Sets the drivers' variables that lift the cap on the frame rate. */
void environment_lift_vsync(struct buffer *environment);

/* Preloads the library for both word sizes, and that of a replay if it is wanted. May make links in
 * `folder`. Says what goes wrong. */
bool environment_preload(struct buffer *environment, const char *folder, bool with_replay);

/* The characters that a path in LD_PRELOAD cannot have. */
#define PRELOAD_SEPARATORS " :$"

/* For the child of a fork. */
void environment_apply(const struct buffer *environment);

#endif
