#ifndef PRELOAD_TRACK_PROGRAMS_H
#define PRELOAD_TRACK_PROGRAMS_H

/* Gives each program a hash of its sources or binary, whatever its name and the order in which
 * its shaders were attached. */

#include "preload/track/bindings.h"

/* `stage` is 0 for a program. */
void shader_create(struct context *context, unsigned name, unsigned stage);
void shader_source(struct context *context, unsigned shader, int count, const char *const *strings,
                   const int *lengths);
void shader_binary(struct context *context, int count, const unsigned *shaders, const void *binary,
                   int size);
void shader_delete(struct context *context, unsigned name);

void program_attach(struct context *context, unsigned program, unsigned shader, bool attached);
void program_link(struct context *context, unsigned program);
void program_from_sources(struct context *context, unsigned program, unsigned stage, int count,
                          const char *const *strings);
void program_binary(struct context *context, unsigned name, const void *binary, int size);

void assembly_source(struct context *context, unsigned target, const void *text, int size);
void pipeline_stages(struct context *context, unsigned pipeline, unsigned stages, unsigned program);

/* Fills in the name and the label for shading that is not fixed-function. */
void program_describe(struct context *context, struct cached_name *entry);

#endif
