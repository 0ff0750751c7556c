#ifndef PRELOAD_LINK_REBIND_H
#define PRELOAD_LINK_REBIND_H

/* Corrects two kinds of binding in the modules loaded since the last call:
 *  - A library's variable named like a GL function was bound to our export, so that storing
 *    a pointer in it would crash. It is bound to the variable again.
 *  - A swap or a context switch was bound to an earlier preload. Overlays go from there
 *    straight to the driver, so the call is made to pass through glprof first. */
void rebind_new_modules(void);

#endif
