#ifndef PRELOAD_IMPORTS_H
#define PRELOAD_IMPORTS_H

/* Images that come from outside GL have no size in the call that imports them, so these ask the
 * driver. They run after that call, and own no state. */

#include "preload/window/context.h"

/* For the texture that is bound to `target`. */
void texture_imported(struct context *context, unsigned target);
void named_texture_imported(struct context *context, unsigned texture);
void renderbuffer_imported(struct context *context);

#endif
