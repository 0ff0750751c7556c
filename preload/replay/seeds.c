#undef _FORTIFY_SOURCE   /* which would define some of these in libc's headers */
#undef _FILE_OFFSET_BITS /* and this would rename them */

#include "preload/replay/seeds.h"

#include <fcntl.h>
#include <linux/memfd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "preload/replay/callers.h"
#include "util/scope.h"

#define DEVICE_BYTES 16381 /* an odd size, by which such a file is known */
#define MOST_DEVICE_FDS 4096
#define MOST_ENTROPY 256

/* Above the kernel's limit, so that it is nobody's. */
#define FIXED_PID 4194321
#define SAME_EXPRESSION_BYTES 128

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t next_random(void) {
	uint64_t bits = (self.random += UINT64_C(0x9e3779b97f4a7c15)) + replay_settings()->seed;
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

void seeds_fill(void *bytes, size_t size) {
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		memcpy((char *)bytes + at, &(uint64_t){next_random()},
		       (size_t)min64(sizeof(uint64_t), (int64_t)(size - at)));
	}
}

EXPORT ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
	if (!is_fixed_for(CALLER)) {
		return NEXT(syscall)(SYS_getrandom, bytes, size, flags);
	}
	seeds_fill(bytes, size);
	return (ssize_t)size;
}

EXPORT int getentropy(void *bytes, size_t size) {
	if (size > MOST_ENTROPY || !is_fixed_for(CALLER)) {
		return NEXT(getentropy)(bytes, size);
	}
	seeds_fill(bytes, size);
	return 0;
}

EXPORT uint32_t arc4random(void) {
	return is_fixed_for(CALLER) ? (uint32_t)next_random() : NEXT(arc4random)();
}

EXPORT uint32_t arc4random_uniform(uint32_t limit) {
	return limit > 0 && is_fixed_for(CALLER) ? (uint32_t)(next_random() % limit)
	                                         : NEXT(arc4random_uniform)(limit);
}

EXPORT void arc4random_buf(void *bytes, size_t size) {
	(is_fixed_for(CALLER) ? seeds_fill : NEXT(arc4random_buf))(bytes, size);
}

/* libstdc++'s std::random_device asks the processor itself. */
#define RANDOM_DEVICE_VALUE "_ZNSt13random_device9_M_getvalEv"
unsigned random_device_value(void *device) __asm__(RANDOM_DEVICE_VALUE);
EXPORT unsigned random_device_value(void *device) {
	return is_fixed_for(CALLER)
	           ? (unsigned)next_random()
	           : NEXT_AS(__typeof__(random_device_value), RANDOM_DEVICE_VALUE)(device);
}

/* The random devices become files in memory, which are filled again when they run out. */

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
	KEEP_ERRNO();
	struct statx status; /* an old libc has no function called fstat() */
	return fd >= 0 && fd < MOST_DEVICE_FDS && may_be_device[fd] &&
	       NEXT(syscall)(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &status) == 0 &&
	       (may_be_device[fd] = status.stx_size == DEVICE_BYTES && status.stx_nlink == 0);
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

#define STREAM_WRAPPER(name) \
	EXPORT FILE *name(const char *path, const char *mode) { \
		int fd = open_device(CALLER, path, strchr(mode, 'e') != NULL); \
		return fd >= 0 ? fdopen(fd, mode) : NEXT(name)(path, mode); \
	}
STREAM_WRAPPER(fopen)
STREAM_WRAPPER(fopen64)

/* A real device never gives less than it is asked for. */
EXPORT ssize_t read(int fd, void *bytes, size_t size) {
	ssize_t got = NEXT(read)(fd, bytes, size);
	while (got >= 0 && (size_t)got < size && is_device(fd) && refill(fd)) {
		got += NEXT(read)(fd, (char *)bytes + got, size - (size_t)got);
	}
	return got;
}

EXPORT size_t fread(void *items, size_t size, size_t count, FILE *stream) {
	size_t total = size * count;
	if (total == 0 || !is_device(stream->_fileno)) { /* fileno() may set errno */
		return NEXT(fread)(items, size, count, stream);
	}
	size_t got = NEXT(fread)(items, 1, total, stream);
	while (got < total && refill(fileno(stream))) {
		clearerr(stream);
		got += NEXT(fread)((char *)items + got, 1, total - got, stream);
	}
	return got / size;
}

/* The process's id. A program must get the true one, but for a seed: that is an id which is asked
 * for right after the time, or right before srand(). */

static bool follows_closely(const void *site, const void *earlier) {
	return (uintptr_t)site - (uintptr_t)earlier <= SAME_EXPRESSION_BYTES;
}

EXPORT pid_t getpid(void) {
	bool follows_time = follows_closely(CALLER, self.clock_site);
	self.clock_site = NULL;
	self.pid_site = follows_time ? NULL : CALLER;
	return follows_time && is_fixed_for(CALLER) ? FIXED_PID : NEXT(getpid)();
}

EXPORT int kill(pid_t pid, int number) {
	return NEXT(kill)(pid == FIXED_PID ? NEXT(getpid)() : pid, number);
}

#define SEED_WRAPPER(name, type) \
	EXPORT void name(type seed) { \
		bool holds_pid = follows_closely(CALLER, self.pid_site) && is_fixed_for(CALLER); \
		self.pid_site = NULL; \
		NEXT(name)(holds_pid ? (type)next_random() : seed); \
	}
SEED_WRAPPER(srand, unsigned)
SEED_WRAPPER(srandom, unsigned)
SEED_WRAPPER(srand48, long)
