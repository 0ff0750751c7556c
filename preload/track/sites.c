#include "preload/track/sites.h"

#include <fcntl.h>
#include <inttypes.h>

#include "preload/base/launcher.h"
#include "preload/link/loader.h"
#include "util/scope.h"
#include "util/text.h"

atomic_uint modules_unloaded;

/* So that `glprof run` can name the sites even if the file is replaced. */
static void hand_over_file(const char *path, bool is_program) {
	NO_CANCELLING();
	const struct process *process = process_get();
	int fd = launcher_takes_messages(process)
	             ? open(is_program ? "/proc/thread-self/exe" : path, O_RDONLY | O_CLOEXEC)
	             : -1;
	if (fd >= 0) {
		launcher_send(process, MESSAGE_MODULE, path, strlen(path), fd, NULL);
		close(fd);
	}
}

const char *site_describe(struct names *names, const void *address) {
	struct loaded_module module;
	if (!loader_module_at(address, &module)) {
		return names_intern(names, GENERATED_CODE);
	}
	bool is_program = module.path[0] == '\0';
	bool is_new;
	SCOPED char *real = is_program ? NULL : realpath(module.path, NULL);
	const char *path = is_program     ? or_empty(process_get()->program)
	                   : real != NULL ? real
	                                  : module.path;
	const char *name = names_add_module(names, path, module.build_id, &is_new);
	if (is_new) {
		hand_over_file(path, is_program);
	}
	return names_format(names, "%s+0x%" PRIxPTR, name, (uintptr_t)address - module.base);
}

void sites_invalidate(void) {
	modules_unloaded++;
}
