#ifndef PRELOAD_TRACK_PROGRAMS_H
#define PRELOAD_TRACK_PROGRAMS_H

/* Gives each program a hash of its sources or binary, whatever its name and the order in which
 * its shaders were attached. */

#include "preload/track/bindings.h"
#include "preload/track/tracker.h"

/* `stage` is 0 for a program. */
void shader_create(struct tracker *tracker, unsigned name, unsigned stage);
void shader_source(struct tracker *tracker, unsigned shader, int count, const char *const *strings,
                   const int *lengths);
void shader_binary(struct tracker *tracker, int count, const unsigned *shaders, const void *binary,
                   int size);
void shader_specialise(struct tracker *tracker, unsigned shader, const char *entry_point,
                       unsigned count, const unsigned *indices, const unsigned *values);
void shader_delete(struct tracker *tracker, unsigned name);

void program_attach(struct tracker *tracker, unsigned program, unsigned shader, bool attached);
void program_link(struct tracker *tracker, unsigned program);
void program_from_sources(struct tracker *tracker, unsigned program, unsigned stage, int count,
                          const char *const *strings);
void program_binary(struct tracker *tracker, unsigned name, const void *binary, int size);

void assembly_source(struct tracker *tracker, unsigned target, const void *text, int size);
void pipeline_stages(struct tracker *tracker, unsigned pipeline, unsigned stages, unsigned program);

/* Fills in the name and the label for shading that is not fixed-function. */
void program_describe(struct tracker *tracker, struct cached_name *entry);

/* A program that is loaded with glProgramBinary should have the name that it had when it was
 * compiled, perhaps in an earlier run. So this remembers which binary came from which sources:
 * among the context's objects, and as links in the user's cache folder.
 * After glGetProgramBinary. */
void binary_remember(struct tracker *tracker, unsigned program, const void *binary, int size);

/* The hash of the binary's sources; if they are unknown, that of the binary. */
uint64_t binary_hash(struct tracker *tracker, const void *binary, int size);

#endif
