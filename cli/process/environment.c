#include "cli/process/environment.h"

#include <errno.h>
#include <unistd.h>

#include "cli/files/install.h"
#include "protocol/loading.h"
#include "util/message.h"
#include "util/text.h"

void environment_set(struct buffer *environment, const char *name, const char *value) {
	buffer_printf(environment, "%s%s%s%c", name, value != NULL ? "=" : "", or_empty(value), '\0');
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

bool environment_preload(struct buffer *environment, const char *folder) {
	struct install install;
	if (!install_find(&install)) {
		return false;
	}
	SCOPED struct buffer path = {0};
	bool both = install.platforms[0] != '\0';
	const char *target = both ? install.platforms : install.library;
	bool ok = true;
	/* LD_PRELOAD has no quoting, so an awkward path is reached through a link. */
	if (strpbrk(target, PRELOAD_SEPARATORS) != NULL) {
		buffer_printf(&path, "%s/%s", folder, both ? "platforms" : "libglprof.so");
		if (!(ok = symlink(target, buffer_text(&path)) == 0)) {
			say("%s: %s", buffer_text(&path), strerror(errno));
		}
	} else {
		buffer_add_text(&path, target);
	}
	buffer_add_text(&path, both ? "/$PLATFORM/libglprof.so" : "");
	/* Ours goes first, so that an overlay cannot take calls past it; but a sanitizer's runtime
	 * insists on being first itself. */
	const char *others = or_empty(getenv("LD_PRELOAD"));
	extend(environment, "LD_PRELOAD", buffer_text(&path),
	       strstr(others, "san.so") == NULL && strstr(others, "libclang_rt.") == NULL);
	/* The library asks for this too, but a program's own defaults hide that. */
	extend(environment, "ASAN_OPTIONS", ASAN_ANY_ORDER, true);
	return ok;
}

void environment_apply(const struct buffer *environment) {
	BUFFER_EACH_STRING (variable, environment) {
		putenv((char *)variable);
	}
}
