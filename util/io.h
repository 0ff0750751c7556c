#ifndef UTIL_IO_H
#define UTIL_IO_H

#include <errno.h>
#include <unistd.h>

#include "util/common.h"

/* Writes all of the bytes, or says why not in errno. */
static inline bool write_all(int fd, const char *bytes, size_t size) {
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

static inline void close_if_open(const int *fd) {
	int saved_errno = errno;
	if (*fd >= 0) {
		close(*fd);
	}
	errno = saved_errno;
}

/* For a descriptor, or -1, that is closed at the end of its block. */
#define SCOPED_FD __attribute__((cleanup(close_if_open)))

#endif
