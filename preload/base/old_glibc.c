/* Current headers turn these calls into symbols that an old glibc lacks. See OldGlibc.cmake for the
 * rest. */

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef SYS_newfstatat
#define SYS_STATUS_AT SYS_newfstatat
#else
#define SYS_STATUS_AT SYS_fstatat64
#endif

int stat64(const char *restrict path, struct stat64 *restrict status) {
	return (int)syscall(SYS_STATUS_AT, AT_FDCWD, path, status, 0);
}

int fstat64(int fd, struct stat64 *status) {
	return (int)syscall(SYS_STATUS_AT, fd, "", status, AT_EMPTY_PATH);
}
