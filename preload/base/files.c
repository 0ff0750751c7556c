#include "preload/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/io.h"
#include "util/scope.h"
#include "util/text.h"

bool file_write(int fd, const void *bytes, size_t size) {
	NO_CANCELLING();
	sigset_t fatal;
	sigset_t before;
	sigset_t pending;
	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	sigpending(&pending);
	bool written = write_all(fd, bytes, size);
	int cause = errno;
	int raised = written ? 0 : cause == EPIPE ? SIGPIPE : cause == EFBIG ? SIGXFSZ : 0;
	if (raised != 0 && !sigismember(&pending, raised)) {
		sigemptyset(&fatal);
		sigaddset(&fatal, raised);
		sigtimedwait(&fatal, NULL, &(struct timespec){0});
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = cause;
	return written;
}

bool file_save(const char *path, int flags, const void *bytes, size_t size) {
	NO_CANCELLING();
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
	if (fd < 0) {
		return false;
	}
	bool written = file_write(fd, bytes, size);
	return close(fd) == 0 && written;
}

void file_read_numbers(const char *path, uint64_t *numbers, size_t count) {
	char text[256] = "";
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *at = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 ? text : "";
	for (size_t i = 0; i < count; i++) {
		at += strcspn(at, "0123456789");
		text_take_digits(&at, &numbers[i]);
	}
}
