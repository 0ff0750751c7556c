#include "preload/output/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "report/format/gzip.h"
#include "report/format/write/claim.h"
#include "util/clock.h"
#include "util/path.h"

#define OPEN_FLAGS (O_APPEND | O_CLOEXEC | O_NOCTTY)
#define ROOM_FOR_ENDING 4096

static void announce(struct report_file *file) {
	if (file->is_private) {
		return;
	}
	const char *path = buffer_text(&file->path);
	bool has_sources = file->process->settings.text[SETTING_SHADERS][0] != '\0';
	log_message(LOG_INFO, "recording to %s%s", path,
	            has_sources ? ", with the program's shader sources; glprof export --format "
	                          "shareable leaves them out"
	                        : "");
	if (!launcher_tell_report(file->process, path) &&
	    file->process->notes[NOTES_TEMPORARY] != NULL) {
		log_message(LOG_WARN,
		            "glprof run has ended, or a sandbox hides it. In a sandbox, %s is lost unless "
		            "its folder is shared",
		            path);
	}
}

static void release_hold(struct report_file *file) {
	if (file->hold != NULL) {
		munmap(file->hold, 1);
		file->hold = NULL;
	}
}

static int open_again(struct report_file *file) {
	int fd = open(buffer_text(&file->path), O_RDWR | OPEN_FLAGS);
	struct stat status;
	if (fd < 0) {
		file->gone = errno == ENOENT;
		return -1;
	}
	release_hold(file);
	file->gone = fstat(fd, &status) != 0 || status.st_ino != file->fd.inode || !claim_lock(fd);
	if (file->gone) {
		close(fd);
		errno = ESTALE;
		return -1;
	}
	return fd;
}

static bool is_of_this_run(const void *process, const char *path) {
	return launcher_may_own(process, path);
}

static int claim(struct report_file *file, bool unique) {
	struct claim claim = {&file->path, getpid(), unique ? NULL : is_of_this_run, file->process,
	                      false};
	int fd = claim_file(&claim);
	if (claim.replaced_old) {
		log_message(LOG_WARN, REPLACED_OLD_FORMAT, buffer_text(&file->path));
	}
	return fd;
}

static int adopt(struct report_file *file, int fd) {
	checked_fd_adopt(&file->fd, fd);
	journal_note_file(file->journaled, buffer_text(&file->path), file->fd.inode);
	return file->fd.fd;
}

static int open_file(struct report_file *file) {
	int fd = checked_fd_get(&file->fd);
	if (fd >= 0) {
		return fd;
	}
	bool unique = !file->claimed && pattern_expand(file->process, file->pattern, &file->path);
	file->regular = file->claimed ? file->regular : !path_is_stream(buffer_text(&file->path));
	fd = !file->regular  ? open(buffer_text(&file->path), O_WRONLY | OPEN_FLAGS)
	     : file->claimed ? open_again(file)
	                     : claim(file, unique);
	if (fd < 0) {
		return -1;
	}
	file->claimed = true;
	return adopt(file, fd);
}

static bool copy(int from, int to, off_t size) {
	char block[1 << 16];
	for (off_t at = 0; at < size;) {
		ssize_t got = pread(from, block, sizeof(block), at);
		if (got <= 0 || !file_write(to, block, (size_t)got)) {
			return false;
		}
		at += got;
	}
	return true;
}

/* A file that was removed is still ours to read, and so can be written again. */
static int restore_if_removed(struct report_file *file, int fd) {
	struct stat status;
	if (!file->regular || file->is_private || fstat(fd, &status) != 0 || status.st_nlink > 0) {
		return fd;
	}
	file->gone = true;
	int fresh = claim(file, true);
	if (fresh < 0) {
		return -1;
	}
	if (!copy(fd, fresh, file->size)) {
		int cause = errno;
		unlink(buffer_text(&file->path));
		close(fresh);
		errno = cause;
		return -1;
	}
	file->gone = false;
	close(fd);
	adopt(file, fresh);
	log_message(LOG_WARN, "the report was removed while it was recorded; it is whole again in %s",
	            buffer_text(&file->path));
	launcher_tell_report(file->process, buffer_text(&file->path));
	return file->fd.fd;
}

/* A reader that closes its pipe has had all that it wants. */
static void complain(struct report_file *file) {
	char text[128];
	int cause = errno;
	log_message(LOG_WARN, "cannot write %s: %s; frames are lost until it can be written",
	            buffer_text(&file->path), strerror_r(cause, text, sizeof(text)));
	if (cause != EPIPE && !file->is_private) {
		launcher_tell_failure(file->process, cause, buffer_text(&file->path));
	}
	file->complained = true;
}

/* Frames may not take the last of a disk: the members that say how the run ended must still fit. */
static bool leaves_room(const struct report_file *file, int fd, size_t size) {
	return !file->regular || size <= EMPTY_MEMBER_SIZE ||
	       fallocate(fd, FALLOC_FL_KEEP_SIZE, file->size, (off_t)size + ROOM_FOR_ENDING) == 0 ||
	       (errno != ENOSPC && errno != EDQUOT);
}

static bool append(struct report_file *file, const void *bytes, size_t size) {
	int fd = open_file(file);
	fd = fd >= 0 ? restore_if_removed(file, fd) : fd;
	bool tries = fd >= 0 && leaves_room(file, fd, size);
	if (tries && file_write(fd, bytes, size)) {
		if (file->size == 0) {
			announce(file);
		}
		file->size += (off_t)size;
		return true;
	}
	if (!file->complained) {
		complain(file);
	}
	/* Half a member would spoil the ones after it. */
	if (tries && file->regular && ftruncate(fd, file->size) != 0) {
		log_message(LOG_DEBUG, "cannot cut %s back to its last whole frame",
		            buffer_text(&file->path));
	}
	return false;
}

void report_file_close(struct report_file *file) {
	int fd = checked_fd_get(&file->fd);
	void *hold =
	    fd >= 0 && file->regular ? mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
	if (hold != MAP_FAILED) {
		file->hold = hold;
		madvise(hold, 1, MADV_DONTFORK);
	}
	checked_fd_close(&file->fd);
}

void report_file_finish(struct report_file *file) {
	if (file->claimed && file->regular && file->size == 0) {
		unlink(buffer_text(&file->path));
	}
	checked_fd_close(&file->fd);
	release_hold(file);
	array_finish(&file->path);
	free(file->pattern);
}

static _Atomic int64_t appending_ns;

bool report_file_append(void *file, const void *bytes, size_t size) {
	int64_t began = clock_now();
	bool stored = append(file, bytes, size);
	appending_ns += clock_now() - began;
	return stored;
}

int64_t report_file_time_ns(void) {
	return appending_ns;
}
