/* Our wait functions. Only a parent learns how a process ended, and a game's parent is often a
 * launcher. So under `glprof run` each process passes on what it is told. libc's call one another
 * directly, so each needs a wrapper. */

#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "preload/base/launcher.h"
#include "preload/link/loader.h"
#include "preload/wrappers.h"
#include "util/scope.h"

static __typeof__(waitpid) *next_waitpid;
static __typeof__(wait4) *next_wait4;
static __typeof__(waitid) *next_waitid;

void children_prepare(void) {
	next_waitpid = loader_symbol(RTLD_NEXT, "waitpid");
	next_wait4 = loader_symbol(RTLD_NEXT, "wait4");
	next_waitid = loader_symbol(RTLD_NEXT, "waitid");
}

/* A constructor that runs before ours may wait too. */
#define NEXT(name) (next_##name != NULL ? next_##name : (children_prepare(), next_##name))

/* The caller may be the handler of SIGCHLD. */
static pid_t pass_on(pid_t child, int status, int *for_caller) {
	if (child > 0 && for_caller != NULL) {
		*for_caller = status;
	}
	if (child > 0 && (WIFEXITED(status) || WIFSIGNALED(status)) && process_get() != NULL) {
		NO_CANCELLING();
		KEEP_ERRNO();
		char text[16];
		snprintf(text, sizeof(text), "%d", status);
		launcher_tell_about(process_get(), NOTE_STATUS, child, text);
	}
	return child;
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options) {
	int own = 0;
	pid_t child = NEXT(waitpid)(pid, &own, options);
	return pass_on(child, own, status);
}

EXPORT pid_t wait(int *status) {
	int own = 0;
	pid_t child = NEXT(waitpid)(-1, &own, 0);
	return pass_on(child, own, status);
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
	int own = 0;
	pid_t child = NEXT(wait4)(pid, &own, options, usage);
	return pass_on(child, own, status);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage) {
	int own = 0;
	pid_t child = NEXT(wait4)(-1, &own, options, usage);
	return pass_on(child, own, status);
}

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options) {
	int result = NEXT(waitid)(type, id, info, options);
	int code = result == 0 && info != NULL ? info->si_code : 0;
	if (code == CLD_EXITED || code == CLD_KILLED || code == CLD_DUMPED) {
		pass_on(info->si_pid, code == CLD_EXITED ? W_EXITCODE(info->si_status, 0) : info->si_status,
		        NULL);
	}
	return result;
}
