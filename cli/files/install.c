#include "cli/files/install.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/message.h"

static bool resolve(char *result, const char *folder, const char *inner, const char *name) {
	char path[PATH_MAX];
	bool found =
	    snprintf(path, sizeof(path), "%s/%s/%s", folder, inner, name) < (int)sizeof(path) &&
	    realpath(path, result) != NULL;
	if (!found) {
		result[0] = '\0';
	}
	return found;
}

bool install_find(struct install *install) {
	static const struct {
		const char *library, *platforms;
	} layouts[] = {{".", "platforms"}, {LIBDIR_FROM_BINDIR, LIBDIR_FROM_BINDIR "/glprof"}};
	char folder[PATH_MAX] = ".";
	if (realpath("/proc/self/exe", folder) != NULL) {
		*strrchr(folder, '/') = '\0';
	}
	for (size_t i = 0; i < LENGTH(layouts); i++) {
		if (resolve(install->library, folder, layouts[i].library, "libglprof.so")) {
			if (resolve(install->platforms, folder, layouts[i].platforms, "i686/libglprof.so")) {
				resolve(install->platforms, folder, layouts[i].platforms, ".");
			}
			return true;
		}
	}
	say("libglprof.so is neither in %s nor in %s/" LIBDIR_FROM_BINDIR, folder, folder);
	return false;
}
