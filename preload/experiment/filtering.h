#ifndef PRELOAD_EXPERIMENT_FILTERING_H
#define PRELOAD_EXPERIMENT_FILTERING_H

/* What anisotropic and trilinear filtering cost. For one draw, each 2D texture that has either gets
 * a sampler of our own: a bilinear one, or for the control one just like the program's. */

#include "preload/experiment/experiment_gl.h"

/* Returns whether the draw has such a texture. */
bool filtering_begin(struct experiment_gl *gl);
void filtering_end(struct experiment_gl *gl);

void filtering_delete(struct experiment_gl *gl);

#endif
