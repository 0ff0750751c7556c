#ifndef PRELOAD_EXPERIMENT_TWINS_H
#define PRELOAD_EXPERIMENT_TWINS_H

/* What multisampling costs. Each multisampled target gets two framebuffers of our own: one with as
 * many samples, for the control, and one with a single sample. */

#include "preload/experiment/experiment_gl.h"

/* Sends the next call to the twin that the order asks for. False if its target has none. */
bool twin_divert(struct experiment_gl *gl, const struct item *item);
void twin_restore(struct experiment_gl *gl);

/* At a flush or a swap. The program resolves its own targets in either trial, so the control has
 * to resolve the twins too, once a frame. */
void twins_resolve(struct experiment_gl *gl, unsigned frame);

bool twins_have_name(const struct experiment_gl *gl, enum object_kind kind, GLuint name);
void twins_delete(struct experiment_gl *gl);

#endif
