/* The random devices become files in memory, which are filled again when they run out. */

#undef _FORTIFY_SOURCE   /* which would define some of these in libc's headers */
#undef _FILE_OFFSET_BITS /* and this would rename them */

#include <fcntl.h>
#include <linux/memfd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "preload/replay/callers.h"
#include "preload/replay/seeds.h"
#include "util/scope.h"

#define DEVICE_BYTES 16381 /* an odd size, by which such a file is known */
#define MOST_DEVICE_FDS 4096

static atomic_bool may_be_device[MOST_DEVICE_FDS];

static bool refill(int fd) {
	char bytes[DEVICE_BYTES];
	seeds_fill(bytes, sizeof(bytes));
	return pwrite(fd, bytes, sizeof(bytes), 0) == sizeof(bytes) && lseek(fd, 0, SEEK_SET) == 0;
}

/* Returns -1 if the call is to be passed on. */
static int open_device(const void *caller, const char *path, bool closes_on_exec) {
	const char *volatile given = path; /* it may be NULL, whatever the header says */
	if (given == NULL || (strcmp(path, "/dev/urandom") != 0 && strcmp(path, "/dev/random") != 0) ||
	    !is_fixed_for(caller)) {
		return -1;
	}
	int fd = (int)NEXT(syscall)(SYS_memfd_create, "seeds", closes_on_exec ? MFD_CLOEXEC : 0);
	if (fd >= MOST_DEVICE_FDS || (fd >= 0 && !refill(fd))) {
		close(fd);
		return -1;
	}
	if (fd >= 0) {
		may_be_device[fd] = true;
	}
	return fd;
}

static bool is_device(int fd) {
	struct statx status; /* an old libc has no function called fstat() */
	if (fd < 0 || fd >= MOST_DEVICE_FDS || !may_be_device[fd]) {
		return false;
	}
	KEEP_ERRNO();
	bool is_one =
	    NEXT(syscall)(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &status) == 0 &&
	    status.stx_size == DEVICE_BYTES && status.stx_nlink == 0;
	may_be_device[fd] = is_one;
	return is_one;
}

#define OPEN_WRAPPER(name) \
	EXPORT int name(const char *path, int flags, ...) { \
		va_list rest; \
		va_start(rest, flags); \
		int mode = va_arg(rest, int); \
		va_end(rest); \
		int fd = open_device(CALLER, path, flags & O_CLOEXEC); \
		return fd >= 0 ? fd : NEXT(name)(path, flags, mode); \
	}
OPEN_WRAPPER(open)
OPEN_WRAPPER(open64)

#define OPEN_AT_WRAPPER(name) \
	EXPORT int name(int folder, const char *path, int flags, ...) { \
		va_list rest; \
		va_start(rest, flags); \
		int mode = va_arg(rest, int); \
		va_end(rest); \
		int fd = open_device(CALLER, path, flags & O_CLOEXEC); \
		return fd >= 0 ? fd : NEXT(name)(folder, path, flags, mode); \
	}
OPEN_AT_WRAPPER(openat)
OPEN_AT_WRAPPER(openat64)

/* A real device never gives less than it is asked for. */
static ssize_t read_on(int fd, char *bytes, size_t size, ssize_t got) {
	while (got >= 0 && (size_t)got < size && is_device(fd) && refill(fd)) {
		got += NEXT(read)(fd, bytes + got, size - (size_t)got);
	}
	return got;
}

EXPORT ssize_t read(int fd, void *bytes, size_t size) {
	return read_on(fd, bytes, size, NEXT(read)(fd, bytes, size));
}

ssize_t checked_read(int fd, void *bytes, size_t size, size_t room) __asm__("__read_chk");
EXPORT ssize_t checked_read(int fd, void *bytes, size_t size, size_t room) {
	return read_on(fd, bytes, size,
	               NEXT_AS(__typeof__(checked_read), "__read_chk")(fd, bytes, size, room));
}

static ssize_t read_stream(void *fd, char *bytes, size_t size) {
	return read_on((int)(intptr_t)fd, bytes, size, 0);
}

static int close_stream(void *fd) {
	return close((int)(intptr_t)fd);
}

/* libc's streams do not call our read(). C++'s take the descriptor, and do. */
static FILE *open_stream(int fd) {
	FILE *stream = fopencookie((void *)(intptr_t)fd, "r",
	                           (cookie_io_functions_t){.read = read_stream, .close = close_stream});
	if (stream != NULL) {
		stream->_fileno = fd;
	}
	return stream;
}

#define STREAM_WRAPPER(name) \
	EXPORT FILE *name(const char *path, const char *mode) { \
		int fd = mode[0] == 'r' ? open_device(CALLER, path, strchr(mode, 'e') != NULL) : -1; \
		return fd >= 0 ? open_stream(fd) : NEXT(name)(path, mode); \
	}
STREAM_WRAPPER(fopen)
STREAM_WRAPPER(fopen64)

EXPORT FILE *fdopen(int fd, const char *mode) {
	return is_device(fd) ? open_stream(fd) : NEXT(fdopen)(fd, mode);
}
