#include "preload/base/threads.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIGH_FD 700
#define SYSCALL_CLOSE_RANGE 436 /* the same on every architecture; older headers lack it */
#define CLOSE_RANGE_UNSHARE_FLAG 2

bool thread_start_quietly(pthread_t *id, void *(*run)(void *), void *data) {
	sigset_t all;
	sigset_t before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int status = pthread_create(id, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return status == 0;
}

bool thread_is_alive(pid_t id) {
	return syscall(SYS_tgkill, getpid(), id, 0) == 0;
}

void thread_leave_descriptor_table(void) {
	/* The sanitizers report through descriptor 2, and track descriptors by process. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	syscall(SYSCALL_CLOSE_RANGE, 0U, ~0U, CLOSE_RANGE_UNSHARE_FLAG);
#endif
}

void checked_fd_adopt(struct checked_fd *checked, int fd) {
	int high = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, HIGH_FD); /* fcntl64 is too new */
	if (high >= 0) {
		close(fd);
		fd = high;
	}
	struct stat status = {0};
	fstat(fd, &status);
	*checked = (struct checked_fd){true, fd, status.st_dev, status.st_ino};
}

int checked_fd_get(struct checked_fd *checked) {
	struct stat status;
	checked->open = checked->open && fstat(checked->fd, &status) == 0 &&
	                status.st_dev == checked->device && status.st_ino == checked->inode;
	return checked->open ? checked->fd : -1;
}

void checked_fd_close(struct checked_fd *checked) {
	if (checked_fd_get(checked) >= 0) {
		close(checked->fd);
	}
	checked->open = false;
}
