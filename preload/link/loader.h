#ifndef PRELOAD_LINK_LOADER_H
#define PRELOAD_LINK_LOADER_H

/* Questions to the dynamic loader that bypass every dlsym wrapper, ours too. None leaves an
 * error for the program's dlerror(). Hold no lock of ours while asking: a library's
 * constructor may call GL while the loader holds its own. */

#include <link.h>

#include "gl/api.h"

/* For code that may run before a sanitizer in the program has set itself up. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

typedef void *dlsym_function(void *handle, const char *name);

/* The dlsym that the program would call without glprof. */
dlsym_function *loader_next_dlsym(void);

/* RTLD_NEXT here means after glprof. */
void *loader_symbol(void *handle, const char *name);

/* Looks in the module at that path, or around that address, and in what it links. */
void *loader_symbol_in(const char *path, const char *name);
void *loader_symbol_near(const void *address, const char *name);

/* Looks in every loaded library, those opened with RTLD_LOCAL too. */
void *loader_symbol_anywhere(const char *name);

int loader_close(void *handle);

/* Whether the library behind a dlopen handle holds that address, or links the one that does. */
bool loader_handle_holds(void *handle, const void *address);

bool loader_is_variable(const void *address);
bool loader_is_ours(const void *address);

static inline bool loader_is_function(const void *symbol) {
	return symbol != NULL && !loader_is_variable(symbol);
}

/* Whether another libglprof.so stands before this one. */
bool loader_has_earlier_copy(void);

/* Whether the module around `address` comes before glprof in the search order. */
bool loader_precedes_us(const void *address);

struct loaded_module {
	uintptr_t base, start, end;
	char path[1024]; /* empty for the program itself */
	char build_id[65];
	bool precedes_us; /* in the search order */
};

bool loader_module_at(const void *address, struct loaded_module *module);

/* How many modules were ever loaded, and ever unloaded. */
struct loader_counts {
	unsigned long long loads, unloads;
};
struct loader_counts loader_counts(void);

#endif
