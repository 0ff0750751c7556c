#ifndef PROTOCOL_LOADING_H
#define PROTOCOL_LOADING_H

/* What can keep the library out of a program. */

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* AddressSanitizer refuses to start unless it is the first library, lest another replace malloc. */
#define ASAN_ANY_ORDER "verify_asan_link_order=0"

/* Why the loader will drop LD_PRELOAD when this process executes that file; or NULL. */
static inline const char *why_preload_is_dropped(const char *path) {
	struct stat status;
	if (stat(path, &status) != 0) {
		return NULL;
	}
	if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	    (status.st_mode & S_ISGID && status.st_gid != getgid())) {
		return "is set-user-ID or set-group-ID, so the loader ignores LD_PRELOAD";
	}
	if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0) {
		return "has a file capability (getcap shows it), so the loader ignores LD_PRELOAD; a copy "
		       "made with cp has none";
	}
	return NULL;
}

#endif
