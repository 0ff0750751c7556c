#include "preload/link/providers.h"

#include <dlfcn.h>
#include <errno.h>

#include "preload/base/log.h"
#include "preload/base/process.h"
#include "preload/link/loader.h"
#include "util/scope.h"

#define MAX_PLUGINS 32

/* A module that was opened with RTLD_LOCAL and links GL itself. Until it is rebound, its calls come
 * to our exports, yet each such module may have a provider of its own. */
struct plugin {
	_Atomic uintptr_t start, end; /* of its code; `end` is set last */
	_Atomic(gl_function) reals[HOOK_COUNT];
};

struct hook_slot hook_slots[HOOK_COUNT * HOOK_SLOTS];
_Atomic(const void *) hook_new_caller;
static atomic_bool outside_modules[HOOK_COUNT * HOOK_SLOTS]; /* generated code: never unloaded */
static struct plugin plugins[MAX_PLUGINS];

extern const char hook_thunks[] __attribute__((visibility("hidden")));

/* Every dlsym of the process comes through here, even before libc's wrappers may be used. */
EARLY int hook_find(const char *symbol) {
	int low = 0;
	int high = HOOK_COUNT;
	while (low < high) {
		int middle = (low + high) / 2;
		const unsigned char *ours = (const unsigned char *)hook_table[middle].symbol;
		const unsigned char *theirs = (const unsigned char *)symbol;
		while (*ours != '\0' && *ours == *theirs) {
			ours++;
			theirs++;
		}
		if (*ours == *theirs) {
			return middle;
		}
		if (*theirs < *ours) {
			high = middle;
		} else {
			low = middle + 1;
		}
	}
	return -1;
}

static gl_function thunk_at(unsigned index) {
	return (gl_function)(hook_thunks + (size_t)index * THUNK_SIZE);
}

/* Once the slot has its real function. */
static void publish_signature(unsigned index) {
	const struct entry_point *entry = &hook_table[index / HOOK_SLOTS].entry;
	hook_slots[index].signature = signature_of_entry(entry);
}

gl_function hook_export(int id) {
	return thunk_at((unsigned)id * HOOK_SLOTS);
}

gl_function hook_thunk_for(int id, gl_function real) {
	unsigned first = (unsigned)id * HOOK_SLOTS;
	for (unsigned index = first + 1; index < first + HOOK_SLOTS; index++) {
		if (hook_slots[index].real == real) {
			return thunk_at(index);
		}
	}
	for (unsigned index = first + 1; index < first + HOOK_SLOTS; index++) {
		gl_function held = NULL;
		if (atomic_compare_exchange_strong(&hook_slots[index].real, &held, real) || held == real) {
			struct loaded_module module;
			outside_modules[index] = !loader_module_at((const void *)real, &module);
			publish_signature(index);
			return thunk_at(index);
		}
	}
	if (hook_table[id].role == HOOK_ROLE_WORK) {
		unseen_note(CAVEAT_UNHOOKED_CALLS);
	}
	LOG_ONCE(LOG_WARN, "%s has more than %d providers; calls to the others are not recorded",
	         hook_table[id].symbol, HOOK_SLOTS - 1);
	return real;
}

static struct plugin *find_plugin(const void *caller) {
	for (struct plugin *plugin = plugins; plugin < plugins + MAX_PLUGINS; plugin++) {
		if ((uintptr_t)caller < plugin->end && (uintptr_t)caller >= plugin->start) {
			return plugin;
		}
	}
	return NULL;
}

static struct plugin *add_plugin(const void *caller) {
	struct loaded_module module;
	if (!loader_module_at(caller, &module)) {
		return NULL;
	}
	for (struct plugin *plugin = plugins; plugin < plugins + MAX_PLUGINS; plugin++) {
		uintptr_t unused = 0;
		if (atomic_compare_exchange_strong(&plugin->start, &unused, module.start)) {
			plugin->end = module.end;
			return plugin;
		}
	}
	return NULL;
}

static intptr_t do_nothing(void) {
	return 0;
}

static gl_function function_or_null(void *symbol) {
	return loader_is_function(symbol) ? (gl_function)symbol : NULL;
}

static gl_function search(unsigned id, const void *caller) {
	const char *symbol = hook_table[id].symbol;
	gl_function real = function_or_null(loader_symbol(RTLD_NEXT, symbol));
	if (real != NULL) {
		hook_slots[(size_t)id * HOOK_SLOTS].real = real;
		publish_signature(id * HOOK_SLOTS);
		return real;
	}
	/* After a tail call, the return address may lie in a module that links no GL. */
	real = function_or_null(loader_symbol_near(caller, symbol));
	real = real != NULL ? real : (gl_function)loader_symbol_anywhere(symbol);
	if (real == NULL) {
		LOG_ONCE(LOG_WARN, "the program called %s, which no loaded library provides", symbol);
		return (gl_function)do_nothing;
	}
	struct plugin *plugin = find_plugin(caller);
	if (plugin != NULL || (plugin = add_plugin(caller)) != NULL) {
		plugin->reals[id] = real;
		hook_new_caller = caller;
	}
	return real;
}

gl_function hook_resolve(unsigned index, const void *caller) {
	unsigned id = index / HOOK_SLOTS;
	struct plugin *plugin = find_plugin(caller);
	gl_function real = plugin != NULL ? plugin->reals[id] : NULL;
	if (real == NULL) {
		KEEP_ERRNO();
		real = search(id, caller);
	}
	return real;
}

/* `last` remembers the module found before, since neighbours mostly share one. */
static bool is_loaded(uintptr_t address, struct loaded_module *last) {
	if ((address >= last->start && address < last->end) ||
	    loader_module_at((const void *)address, last)) {
		return true;
	}
	last->end = 0;
	return false;
}

static bool was_unloaded(gl_function real, struct loaded_module *last) {
	return real != NULL && !is_loaded((uintptr_t)real, last);
}

void providers_forget_unloaded(void) {
	struct loaded_module last = {0};
	for (size_t index = 0; index < LENGTH(hook_slots); index++) {
		if (!outside_modules[index] && was_unloaded(hook_slots[index].real, &last)) {
			hook_slots[index].signature = 0;
			hook_slots[index].real = NULL;
		}
	}
	for (struct plugin *plugin = plugins; plugin < plugins + MAX_PLUGINS; plugin++) {
		if (plugin->end == 0) {
			continue;
		}
		bool gone = !is_loaded(plugin->start, &last);
		for (size_t id = 0; id < HOOK_COUNT; id++) {
			if (gone || was_unloaded(plugin->reals[id], &last)) {
				plugin->reals[id] = NULL;
			}
		}
		if (gone) {
			plugin->end = 0;
			plugin->start = 0;
		}
	}
}
