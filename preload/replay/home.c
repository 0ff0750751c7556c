/* Some programs ignore HOME, and ask the user database. With --home, that gives the copy too. */

#include <pwd.h>
#include <unistd.h>

#include "preload/replay/callers.h"

static struct passwd *move_home(const void *caller, struct passwd *user) {
	char *home = getenv(HOME_VARIABLE);
	if (user != NULL && home != NULL && user->pw_uid == getuid() && is_programs_call(caller)) {
		user->pw_dir = home;
	}
	return user;
}

#define USER_WRAPPERS(name, type) \
	EXPORT struct passwd *name(type key) { \
		return move_home(CALLER, NEXT(name)(key)); \
	} \
	EXPORT int name##_r(type key, struct passwd *user, char *room, size_t size, \
	                    struct passwd **found) { \
		int status = NEXT(name##_r)(key, user, room, size, found); \
		move_home(CALLER, status == 0 ? *found : NULL); \
		return status; \
	}
USER_WRAPPERS(getpwuid, uid_t)
USER_WRAPPERS(getpwnam, const char *)
