#ifndef PRELOAD_LINK_REBIND_H
#define PRELOAD_LINK_REBIND_H

/* Corrects the bindings that do not lead where they should, by writing to a module's GOT:
 *  - A library's variable named like a GL function was bound to our export, so that storing
 *    a pointer in it would crash. It is bound to the variable again.
 *  - A swap or a context switch was bound to an earlier preload. Overlays go from there
 *    straight to the driver, so the call is made to pass through glprof first.
 *  - A plug-in links GL itself. With RTLD_DEEPBIND it would go past our exports, and with
 *    RTLD_LOCAL they would have to find its provider on every call. It gets thunks for that
 * provider. Owns only its knowledge of the modules that it has seen. Safe from any thread. */

/* When the library is loaded. Until then, the others do nothing. They cost little if no module was
 * loaded since. */
void rebind_start(void);

/* At a lookup of a GL function. It may come from a constructor, so some plug-ins are put off. */
void rebind_new_modules(void);

/* At a lookup in a module, or its first call of a function: that one is not put off. */
void rebind_running_module(const void *address);

/* Mends or names the bindings that have come to pass glprof by since. Waits for no other thread's
 * dlopen(), and leaves dlerror() alone. */
void rebind_at_swap(void);

#endif
