#include "preload/track/sites.h"

#include <inttypes.h>
#include <stdlib.h>

#include "preload/link/loader.h"

static atomic_uint generation;

const char *site_describe(struct names *names, const void *address) {
	struct loaded_module module;
	if (!loader_module_at(address, &module)) {
		return "(generated code)";
	}
	char *path = realpath(module.path[0] != '\0' ? module.path : "/proc/self/exe", NULL);
	const char *name = names_add_module(names, path != NULL ? path : module.path, module.build_id);
	free(path);
	return names_format(names, "%s+0x%" PRIxPTR, name, (uintptr_t)address - module.base);
}

unsigned sites_generation(void) {
	return atomic_load_explicit(&generation, memory_order_relaxed);
}

void sites_invalidate(void) {
	generation++;
}
