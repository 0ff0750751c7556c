#include "cli/base/memory.h"

#include <jansson.h>
#include <stdatomic.h>

#include "cli/base/cli.h"

static atomic_bool was_short;
static bool was_said;

static void *allocate(size_t size) {
	void *block = malloc(size);
	if (block == NULL) {
		was_short = true;
	}
	return block;
}

void memory_watch_json(void) {
	json_set_alloc_funcs(allocate, free);
}

void memory_say_short(const char *path) {
	say("%s: out of memory", path);
	was_said = true;
}

bool memory_check(const char *path) {
	if (was_short && !was_said) {
		memory_say_short(path);
	}
	return !was_short;
}
