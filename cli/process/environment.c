#include "cli/process/environment.h"

#include <errno.h>
#include <unistd.h>

#include "cli/files/install.h"
#include "protocol/loading.h"
#include "protocol/replay.h"
#include "util/message.h"
#include "util/path.h"
#include "util/text.h"

void environment_set(struct buffer *environment, const char *name, const char *value) {
	buffer_printf(environment, "%s%s%s%c", name, value != NULL ? "=" : "", or_empty(value), '\0');
}

const char *environment_get(const struct buffer *environment, const char *name) {
	const char *value = getenv(name);
	BUFFER_EACH_STRING (variable, environment) {
		const char *end = strchrnul(variable, '=');
		if (strlen(name) == (size_t)(end - variable) &&
		    strncmp(variable, name, strlen(name)) == 0) {
			value = *end == '=' ? end + 1 : NULL;
		}
	}
	return value;
}

void environment_lift_vsync(struct buffer *environment) {
	environment_set(environment, "vblank_mode", "0");         /* Mesa */
	environment_set(environment, "__GL_SYNC_TO_VBLANK", "0"); /* NVIDIA */
}

/* Joins our value with the one that the variable has already. */
static void extend(struct buffer *environment, const char *name, const char *ours,
                   bool goes_first) {
	SCOPED struct buffer value = {0};
	const char *own = or_empty(getenv(name));
	buffer_printf(&value, "%s%s%s", goes_first ? ours : own, own[0] != '\0' ? ":" : "",
	              goes_first ? own : ours);
	environment_set(environment, name, buffer_text(&value));
}

/* `name` lies beside libglprof.so. */
static bool add_library(struct buffer *list, const struct install *install, const char *name,
                        const char *folder) {
	SCOPED struct buffer file = {0};
	SCOPED struct buffer link = {0};
	bool both = install->platforms[0] != '\0';
	buffer_printf(&file, "%.*s%s", (int)(path_name(install->library) - install->library),
	              install->library, name);
	buffer_printf(&link, "%s/%s", folder, both ? "platforms" : name);
	const char *target = both ? install->platforms : buffer_text(&file);
	/* LD_PRELOAD has no quoting, so an awkward path is reached through a link. */
	bool is_awkward = strpbrk(target, PRELOAD_SEPARATORS) != NULL;
	bool exists = access(buffer_text(&file), F_OK) == 0;
	if (!exists || (is_awkward && symlink(target, buffer_text(&link)) != 0 && errno != EEXIST)) {
		say("%s: %s", exists ? link.items : file.items, strerror(errno));
		return false;
	}
	buffer_printf(list, "%s%s%s%s", list->count > 0 ? ":" : "", is_awkward ? link.items : target,
	              both ? "/$PLATFORM/" : "", both ? name : "");
	return true;
}

bool environment_preload(struct buffer *environment, const char *folder, bool with_replay) {
	struct install install;
	SCOPED struct buffer path = {0};
	if (!install_find(&install) || !add_library(&path, &install, "libglprof.so", folder) ||
	    (with_replay && !add_library(&path, &install, REPLAY_LIBRARY, folder))) {
		return false;
	}
	/* Ours goes first, so that an overlay cannot take calls past it; but a sanitizer's runtime
	 * insists on being first itself. */
	const char *others = or_empty(getenv("LD_PRELOAD"));
	extend(environment, "LD_PRELOAD", buffer_text(&path),
	       strstr(others, "san.so") == NULL && strstr(others, "libclang_rt.") == NULL);
	/* The library asks for this too, but a program's own defaults hide that. */
	extend(environment, "ASAN_OPTIONS", ASAN_ANY_ORDER, true);
	return true;
}

void environment_apply(const struct buffer *environment) {
	BUFFER_EACH_STRING (variable, environment) {
		putenv((char *)variable);
	}
}
