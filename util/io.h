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

#endif
