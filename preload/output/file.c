#include "preload/output/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "preload/log.h"
#include "util/path.h"

#define APPEND_FLAGS (O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY)
#define MAX_ATTEMPTS 100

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

static void add_expanded(const struct process *process, struct buffer *out, const char *pattern) {
	for (; *pattern != '\0'; pattern++) {
		if (pattern[0] == '%' && pattern[1] != '\0') {
			add_field(process, out, *++pattern);
		} else {
			buffer_add(out, pattern, 1);
		}
	}
}

static void choose_path(struct report_file *file) {
	struct buffer *path = &file->path;
	buffer_clear(path);
	process_add_path(file->process, path, file->pattern[0] == '/' ? "/" : "");
	add_expanded(file->process, path, file->pattern + (file->pattern[0] == '/'));
	bool slash = path->count > 0 && path->items[path->count - 1] == '/';
	if (slash || path_is_folder(buffer_text(path))) {
		buffer_add_text(path, slash ? "" : "/");
		add_expanded(file->process, path, DEFAULT_OUTPUT);
	}
}

/* run.jsonl.gz becomes run-1234.jsonl.gz. */
static void add_pid_to_name(struct buffer *path) {
	const char *whole = buffer_text(path);
	int stem = path_stem_length(whole);
	struct buffer renamed = {0};
	buffer_printf(&renamed, "%.*s-%d%s", stem, whole, getpid(), whole + stem);
	array_finish(path);
	*path = renamed;
}

static bool move_aside(const char *path) {
	char *real = realpath(path, NULL);
	char *old = NULL;
	bool moved = real != NULL && asprintf(&old, "%s.old", real) >= 0 && rename(real, old) == 0;
	int cause = errno;
	free(real);
	free(old);
	errno = cause;
	return moved;
}

static bool is_stream(const char *path) {
	struct stat status;
	bool inherited = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
	                 strncmp(path, "/proc/", 6) == 0;
	return inherited || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* Takes the lock if it is free. */
static bool is_held_by_another(int fd) {
	return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* Opens an empty file that no live process holds. The lock is what says "live". */
static int claim(struct report_file *file) {
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		const char *path = buffer_text(&file->path);
		int fd = open(path, APPEND_FLAGS | O_CREAT, 0666);
		if (fd < 0) {
			return -1;
		}
		struct stat opened;
		struct stat named;
		bool usable = true;
		if (is_held_by_another(fd)) {
			add_pid_to_name(&file->path);
		} else if (fstat(fd, &opened) == 0 && stat(path, &named) == 0 &&
		           opened.st_ino == named.st_ino) {
			if (opened.st_size == 0) {
				return fd;
			}
			usable = move_aside(path);
		}
		int cause = errno;
		close(fd);
		if (!usable) {
			errno = cause;
			return -1;
		}
	}
	errno = EBUSY;
	return -1;
}

static int open_file(struct report_file *file) {
	int fd = checked_fd_get(&file->fd);
	if (fd >= 0) {
		return fd;
	}
	if (!file->claimed) {
		choose_path(file);
		file->regular = !is_stream(buffer_text(&file->path));
	}
	if (file->claimed || !file->regular) {
		fd = open(buffer_text(&file->path), APPEND_FLAGS);
		struct stat status;
		/* Another process may have taken the name while we held no lock. */
		if (fd >= 0 && file->regular &&
		    (fstat(fd, &status) != 0 || status.st_ino != file->fd.inode ||
		     is_held_by_another(fd))) {
			close(fd);
			errno = ESTALE;
			return -1;
		}
	} else if (path_make_parents(buffer_text(&file->path))) {
		fd = claim(file);
	}
	if (fd < 0) {
		return -1;
	}
	file->claimed = true;
	checked_fd_adopt(&file->fd, fd);
	return file->fd.fd;
}

static bool write_all(int fd, const char *bytes, size_t size) {
	while (size > 0) {
		ssize_t written = write(fd, bytes, size);
		if (written < 0 && errno != EINTR) {
			return false;
		}
		bytes += max64(written, 0);
		size -= (size_t)max64(written, 0);
	}
	return true;
}

bool report_file_append(void *data, const void *bytes, size_t size) {
	struct report_file *file = data;
	int fd = open_file(file);
	const char *path = buffer_text(&file->path);
	if (fd >= 0 && write_all(fd, bytes, size)) {
		if (file->size == 0) {
			log_message(LOG_INFO, "recording to %s", path);
			process_tell_launcher(file->process, MANIFEST_REPORT, path);
		}
		file->size += (off_t)size;
		return true;
	}
	if (!file->complained) {
		file->complained = true;
		char text[128];
		log_message(LOG_WARN, "cannot write %s: %s; frames are lost until it can be written", path,
		            strerror_r(errno, text, sizeof(text)));
		process_tell_launcher(file->process, MANIFEST_REASON, "the report could not be written");
	}
	/* Half a member would spoil the ones after it. */
	if (fd >= 0 && file->regular && ftruncate(fd, file->size) != 0) {
		log_message(LOG_DEBUG, "cannot cut %s back to its last whole frame", path);
	}
	return false;
}

void report_file_close(struct report_file *file) {
	checked_fd_close(&file->fd);
}

void report_file_finish(struct report_file *file) {
	if (file->claimed && file->regular && file->size == 0) {
		unlink(buffer_text(&file->path));
	}
	report_file_close(file);
	array_finish(&file->path);
	free(file->pattern);
}
