#ifndef PRELOAD_BASE_SURROUNDINGS_H
#define PRELOAD_BASE_SURROUNDINGS_H

/* What a run's speed may depend on besides the program, as members of the run key. */

#include "util/buffer.h"

/* Adds "environment": the variables that steer a driver, and no others. */
void surroundings_add_environment(struct buffer *out, char **environment);

/* Adds "kernel" and, where the machine has one, "governor". */
void surroundings_add_machine(struct buffer *out);

#endif
