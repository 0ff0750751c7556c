#include "preload/output/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "util/path.h"

#define MAX_ATTEMPTS 100000

static void add_field(const struct process *process, struct buffer *out, char letter) {
	char text[32];
	struct tm utc;
	struct utsname system;
	if (letter == 'e') {
		buffer_add_text(out, process->name);
	} else if (letter == 'p') {
		buffer_add_uint(out, (uint64_t)getpid());
	} else if (letter == 'h' && uname(&system) == 0) {
		buffer_add_text(out, system.nodename);
	} else if (letter == 't' || letter == 'd') {
		gmtime_r(&(time_t){(time_t)(process->started_wall_ns / NS_PER_S)}, &utc);
		buffer_add(
		    out, text,
		    strftime(text, sizeof(text), letter == 't' ? "%Y%m%d-%H%M%S" : "%Y-%m-%d", &utc));
	} else {
		buffer_add(out, (char[]){'%', letter}, letter == '%' ? 1 : 2);
	}
}

/* Returns whether the pattern has the pid. */
static bool add_expanded(const struct process *process, struct buffer *out, const char *pattern) {
	bool has_pid = false;
	for (; *pattern != '\0'; pattern++) {
		if (pattern[0] == '%' && pattern[1] != '\0') {
			add_field(process, out, *++pattern);
			has_pid |= *pattern == 'p';
		} else {
			buffer_add(out, pattern, 1);
		}
	}
	return has_pid;
}

bool claim_expand(const struct process *process, const char *pattern, struct buffer *path) {
	buffer_clear(path);
	process_add_path(process, path, pattern[0] == '/' ? "/" : "");
	bool unique = add_expanded(process, path, pattern + (pattern[0] == '/'));
	bool slash = path->count > 0 && path->items[path->count - 1] == '/';
	if (slash || path_is_folder(buffer_text(path))) {
		buffer_add_text(path, slash ? "" : "/");
		unique = add_expanded(process, path, DEFAULT_OUTPUT);
	}
	return unique;
}

/* Where a file system has no locks, every writer gets one. */
bool claim_lock(int fd) {
	return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* run.jsonl.gz becomes run-1234.jsonl.gz, and then run-1234-2.jsonl.gz. */
static void rename_after(struct buffer *path, const char *first, int round) {
	int stem = path_stem_length(first);
	buffer_clear(path);
	buffer_printf(path, "%.*s-%d", stem, first, getpid());
	if (round > 1) {
		buffer_printf(path, "-%d", round);
	}
	buffer_add_text(path, first + stem);
}

static bool move_aside(const char *path) {
	char *real = realpath(path, NULL);
	char *old = NULL;
	bool named = real != NULL && asprintf(&old, "%s.old", real) >= 0;
	bool replaces = named && path_is_file(old);
	bool moved = named && rename(real, old) == 0;
	int cause = errno;
	if (moved && replaces) {
		log_message(LOG_WARN,
		            "the last report has replaced the one before it in %s; to keep them all, "
		            "record into a folder, or put %%p in the name",
		            old);
	}
	free(real);
	free(old);
	errno = cause;
	return moved;
}

enum finding { FILE_FREE, FILE_TAKEN, FILE_CHANGED, FILE_STUCK };

static enum finding clear_way(const struct process *process, int fd, const char *path,
                              bool keeps_old) {
	struct stat opened;
	struct stat named;
	if (!claim_lock(fd)) {
		return FILE_TAKEN;
	}
	if (fstat(fd, &opened) != 0 || stat(path, &named) != 0 || opened.st_ino != named.st_ino) {
		return FILE_CHANGED;
	}
	if (opened.st_size == 0) {
		return FILE_FREE;
	}
	if (keeps_old || launcher_may_own(process, path)) {
		return FILE_TAKEN;
	}
	return move_aside(path) ? FILE_CHANGED : FILE_STUCK;
}

static int try_names(const struct process *process, struct buffer *path, const char *first,
                     bool unique) {
	for (int attempt = 0, round = 0; attempt < MAX_ATTEMPTS; attempt++) {
		int fd = open(buffer_text(path), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
		if (fd < 0) {
			return -1;
		}
		enum finding finding = clear_way(process, fd, buffer_text(path), unique || round > 0);
		if (finding == FILE_FREE) {
			return fd;
		}
		int cause = errno;
		close(fd);
		if (finding == FILE_STUCK) {
			errno = cause;
			return -1;
		}
		if (finding == FILE_TAKEN) {
			rename_after(path, first, ++round);
		}
	}
	errno = EBUSY;
	return -1;
}

int claim_file(const struct process *process, struct buffer *path, bool unique) {
	char *first = strdup(buffer_text(path));
	int fd =
	    first != NULL && path_make_parents(first) ? try_names(process, path, first, unique) : -1;
	int cause = errno;
	free(first);
	errno = cause;
	return fd;
}
