/* Our exec functions. A program that replaces itself runs no destructor, so these store its frames
 * first. libc's call one another directly, so each needs a wrapper. */

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/link/loader.h"
#include "preload/window/session.h"
#include "preload/wrappers.h"
#include "protocol/loading.h"
#include "util/path.h"

static struct {
	int (*execve)(const char *, char *const *, char *const *);
	int (*execvpe)(const char *, char *const *, char *const *);
	int (*fexecve)(int, char *const *, char *const *);
	int (*execveat)(int, const char *, char *const *, char *const *, int); /* since glibc 2.34 */
	int (*execv)(const char *, char *const *);
	int (*execvp)(const char *, char *const *);
} next;

#define FIND(name) (next.name = (__typeof__(next.name))loader_symbol(RTLD_NEXT, #name))

static int exec_by_kernel(int folder, const char *path, char *const *arguments,
                          char *const *environment, int flags) {
	return (int)syscall(SYS_execveat, folder, path, arguments, environment, flags);
}

void exec_prepare(void) {
	FIND(execve);
	FIND(execvpe);
	FIND(fexecve);
	if (FIND(execveat) == NULL) {
		next.execveat = exec_by_kernel;
	}
	FIND(execv);
	FIND(execvp);
}

/* The caller may be the handler of a crash, so the writer thread does all the work. */
static struct writer *store_reports(void) {
	struct session *session = session_get();
	if (session == NULL || session->pid != getpid()) {
		return NULL;
	}
	writer_store(&session->reporter.writer, STORE_FOR_EXEC);
	log_flush_in_handler();
	return &session->reporter.writer;
}

/* For `glprof run` to say, should nothing be recorded. Its own frame, since stacks may be small. */
static __attribute__((noinline)) void look_at(const struct process *process, const char *file,
                                              bool searches) {
	char room[PATH_MAX];
	char note[512];
	const char *reason = why_preload_is_dropped(searches ? path_of_program(file, room) : file);
	if (reason != NULL) {
		snprintf(note, sizeof(note), "%.300s %s", file, reason);
		launcher_tell(process, NOTE_SILENCE, note);
	}
}

static void note_if_dropped(const char *file, bool searches) {
	const struct process *process = process_get();
	if (process != NULL && process->notes[NOTES_TEMPORARY] != NULL) {
		look_at(process, file, searches);
	}
}

/* A constructor that runs before ours may exec too. */
#define PASS_ON(name, ...) \
	if (next.name == NULL) { \
		exec_prepare(); \
	} \
	struct writer *writer = store_reports(); \
	int status = next.name(__VA_ARGS__); \
	if (writer != NULL) { \
		writer_go_on(writer); \
	} \
	return status

EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
	note_if_dropped(path, false);
	PASS_ON(execve, path, arguments, environment);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[]) {
	note_if_dropped(file, true);
	PASS_ON(execvpe, file, arguments, environment);
}

EXPORT int fexecve(int fd, char *const arguments[], char *const environment[]) {
	PASS_ON(fexecve, fd, arguments, environment);
}

EXPORT int execveat(int folder, const char *path, char *const arguments[],
                    char *const environment[], int flags) {
	PASS_ON(execveat, folder, path, arguments, environment, flags);
}

EXPORT int execv(const char *path, char *const arguments[]) {
	note_if_dropped(path, false);
	PASS_ON(execv, path, arguments);
}

EXPORT int execvp(const char *file, char *const arguments[]) {
	note_if_dropped(file, true);
	PASS_ON(execvp, file, arguments);
}

enum list_style { LIST_PLAIN, LIST_SEARCHES, LIST_HAS_ENVIRONMENT };

/* On the stack, since the child of a vfork may not allocate. */
static int exec_list(enum list_style style, const char *path, const char *first, va_list rest) {
	va_list counting;
	size_t count = 0;
	va_copy(counting, rest);
	for (const char *each = first; each != NULL; each = va_arg(counting, const char *)) {
		count++;
	}
	va_end(counting);
	char *arguments[count + 1];
	arguments[0] = (char *)first;
	for (size_t i = 1; i <= count; i++) {
		arguments[i] = va_arg(rest, char *);
	}
	return style == LIST_PLAIN      ? execv(path, arguments)
	       : style == LIST_SEARCHES ? execvp(path, arguments)
	                                : execve(path, arguments, va_arg(rest, char *const *));
}

#define LIST_FUNCTION(name, style) \
	EXPORT int name(const char *path, const char *first, ...) { \
		va_list rest; \
		va_start(rest, first); \
		int status = exec_list(style, path, first, rest); \
		va_end(rest); \
		return status; \
	}

LIST_FUNCTION(execl, LIST_PLAIN)
LIST_FUNCTION(execlp, LIST_SEARCHES)
LIST_FUNCTION(execle, LIST_HAS_ENVIRONMENT)
