#ifndef PRELOAD_EXPERIMENT_VARIANTS_H
#define PRELOAD_EXPERIMENT_VARIANTS_H

/* What it costs to look shadows up. A game's setting also switches that off in its shaders, by a
 * define; so each program that has such a define is built once more without it. */

#include "preload/experiment/experiment_gl.h"

/* Gives the variant of the program in use that one's uniforms. Except in a control, the next draw
 * then uses the variant. */
void variant_begin(struct experiment_gl *gl, const struct item *item);
void variant_end(struct experiment_gl *gl);

void variants_delete(struct experiment_gl *gl);

#endif
