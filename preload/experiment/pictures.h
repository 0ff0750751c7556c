#ifndef PRELOAD_EXPERIMENT_PICTURES_H
#define PRELOAD_EXPERIMENT_PICTURES_H

/* Copies pixels for `glprof why`, from OpenGL 3.0 and OpenGL ES 3.0 on. Each picture is added to
 * `out` as trials.h has it. Where one cannot be had without a GL error, nothing is added. */

#include "preload/experiment/experiment_gl.h"

/* Before a swap. */
void picture_of_window(struct buffer *out, struct experiment_gl *gl);

/* Before a draw: the largest colour texture that it samples. */
void picture_of_texture(struct buffer *out, struct experiment_gl *gl);

/* A draw between these two goes to a stencil buffer of our own, which counts its pixels. It has the
 * size that the order gives. */
bool coverage_divert(struct experiment_gl *gl);
void coverage_restore(struct experiment_gl *gl);

/* Both end the counting, if there is any. */
void picture_of_coverage(struct buffer *out, struct experiment_gl *gl);
void coverage_discard(struct experiment_gl *gl);

#endif
