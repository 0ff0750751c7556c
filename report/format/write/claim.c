#include "report/format/write/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "report/format/gzip.h"
#include "util/path.h"
#include "util/scope.h"

#define MAX_ATTEMPTS 100000
#define EXTRA_OFFSET 12 /* in a gzip member */
#define LINE_START "{\"source\":\""

bool file_is_report(const char *path) {
	char start[EXTRA_OFFSET + EXTRA_SIZE];
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd >= 0 && read(fd, start, sizeof(start)) == sizeof(start) &&
	       (memcmp(start + EXTRA_OFFSET, EXTRA_FIRST, EXTRA_SIZE) == 0 ||
	        memcmp(start, LINE_START, strlen(LINE_START)) == 0);
}

/* Where a file system has no locks, every writer gets one. */
bool claim_lock(int fd) {
	return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* run.jsonl.gz becomes run-1234.jsonl.gz, and then run-1234-2.jsonl.gz. */
static void rename_after(struct claim *claim, const char *first, int round) {
	int stem = path_stem_length(first);
	buffer_clear(claim->path);
	buffer_printf(claim->path, "%.*s-%d", stem, first, claim->pid);
	if (round > 1) {
		buffer_printf(claim->path, "-%d", round);
	}
	buffer_add_text(claim->path, first + stem);
}

enum finding { FILE_FREE, FILE_TAKEN, FILE_CHANGED, FILE_STUCK };

/* To NAME.old, unless that is something other than a report. */
static enum finding move_aside(struct claim *claim) {
	SCOPED char *real = realpath(buffer_text(claim->path), NULL);
	SCOPED struct buffer old = {0};
	struct stat status;
	bool replaces = false;
	for (int round = 1; real != NULL; round++) {
		buffer_clear(&old);
		buffer_printf(&old, round > 1 ? "%s.old.%d" : "%s.old", real, round);
		replaces = stat(buffer_text(&old), &status) == 0;
		if (!replaces || (round == 1 && file_is_report(buffer_text(&old)))) {
			break;
		}
	}
	bool moved = real != NULL && !old.failed && rename(real, buffer_text(&old)) == 0;
	claim->replaced_old |= replaces && moved;
	return moved ? FILE_CHANGED : FILE_STUCK;
}

static enum finding clear_way(struct claim *claim, int fd, bool may_move, struct stat *opened) {
	const char *path = buffer_text(claim->path);
	if (fstat(fd, opened) != 0) {
		return FILE_STUCK;
	}
	if (!claim_lock(fd)) {
		return FILE_TAKEN;
	}
	if (!path_leads_to(path, opened)) {
		return FILE_CHANGED;
	}
	if (opened->st_size == 0) {
		return FILE_FREE;
	}
	return may_move && claim->must_stay != NULL && !claim->must_stay(claim->data, path)
	           ? move_aside(claim)
	           : FILE_TAKEN;
}

static int try_names(struct claim *claim, const char *first) {
	bool displaces = false;
	mode_t mode = 0666;
	for (int attempt = 0, round = 0; attempt < MAX_ATTEMPTS; attempt++) {
		struct stat status = {0};
		int fd = open(buffer_text(claim->path), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY,
		              mode);
		if (fd < 0) {
			return -1;
		}
		enum finding finding = clear_way(claim, fd, round == 0, &status);
		if (finding == FILE_FREE) {
			if (displaces) {
				fchmod(fd, mode); /* whatever the umask */
			}
			return fd;
		}
		int cause = errno;
		close(fd);
		if (finding == FILE_STUCK) {
			errno = cause;
			return -1;
		}
		if (finding == FILE_TAKEN) {
			rename_after(claim, first, ++round);
		}
		displaces = true;
		mode = status.st_mode & 0666;
	}
	errno = EBUSY;
	return -1;
}

int claim_file(struct claim *claim) {
	SCOPED struct buffer first = {0};
	buffer_add(&first, claim->path->items, claim->path->count);
	return path_make_parents(buffer_text(&first)) && !first.failed ? try_names(claim, first.items)
	                                                               : -1;
}
