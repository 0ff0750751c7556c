#ifndef PRELOAD_EXPERIMENT_TARGETS_H
#define PRELOAD_EXPERIMENT_TARGETS_H

/* Which images the program draws into in frame after frame, and which decide what other draws do.
 * The framebuffer 0 is the window. */

#include "preload/experiment/experiment_gl.h"

/* After framebuffer_attach(). `part` tells the levels, layers and faces of an image apart. Safe
 * without `why`. */
void target_attach(struct context *context, unsigned framebuffer, GLenum point,
                   enum object_kind kind, unsigned name, uint64_t part);

/* Tells whether the same images were renewed in several of the frames just before, and notes
 * whether this call does so. What is drawn only now and then is drawn to be kept. */
bool target_is_redrawn(struct experiment_gl *gl, unsigned framebuffer, unsigned frame, bool renews);

/* Whether a draw that may store has lately been tested against its depth or stencil. With
 * `stores`, one is about to run. */
bool target_decides_stores(struct experiment_gl *gl, unsigned framebuffer, unsigned frame,
                           bool stores);

/* The first is for every draw. The second tells whether later ones show only where this one has
 * marked the stencil buffer, as a reflection does. */
void draw_note_stencil(struct experiment_gl *gl, unsigned frame);
bool draw_makes_stencil_mask(const struct experiment_gl *gl, unsigned frame);

#endif
