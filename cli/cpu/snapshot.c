#include "cli/cpu/snapshot.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/processes/proc.h"
#include "util/clock.h"

#define PATIENCE_NS (200 * NS_PER_MS)
#define I386_REGISTERS 17
#define X86_64_REGISTERS 27
#define I386_CLOSE 6
#define X86_64_CLOSE 3
#define RESTART_WITHOUT_HANDLER 514 /* the kernel's ERESTARTNOHAND */

enum thread_state thread_state_read(int fd, char text[STATE_SIZE]) {
	ssize_t size = pread(fd, text, STATE_SIZE - 1, 0);
	text[size > 0 ? size : 0] = '\0';
	return size <= 0 ? THREAD_GONE : text[0] == 'r' ? THREAD_RUNNING : THREAD_ASLEEP;
}

struct schedule thread_schedule_read(int fd) {
	char text[STATE_SIZE] = "";
	char *rest = pread(fd, text, sizeof(text) - 1, 0) > 0 ? strchr(text, ' ') : NULL;
	struct schedule schedule = {0};
	if (rest != NULL) {
		schedule.queued_ns = strtoll(rest, &rest, 10);
		schedule.turns = strtoll(rest, &rest, 10);
	}
	return schedule;
}

size_t memory_read(pid_t thread, uint64_t address, void *out, size_t size) {
	ssize_t got = process_vm_readv(thread, &(struct iovec){out, size}, 1,
	                               &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);
	return got > 0 ? (size_t)got : 0;
}

/* The size of the set tells the architecture. */
struct register_set {
	union {
		uint32_t narrow[I386_REGISTERS];
		uint64_t wide[MOST_REGISTERS + 1];
	};
	size_t size;
};

static bool is_i386(const struct register_set *set) {
	return set->size == sizeof(set->narrow);
}

static bool is_x86_64(const struct register_set *set) {
	return set->size == X86_64_REGISTERS * sizeof(uint64_t);
}

static bool transfer_registers(struct register_set *set, pid_t thread, int request) {
	struct iovec room = {set->wide, set->size};
	bool ok = ptrace(request, thread, NT_PRSTATUS, &room) == 0;
	set->size = room.iov_len;
	return ok;
}

static void take_registers(struct snapshot *snapshot, const struct register_set *set) {
	static const uint8_t of_i386[] = {6, 1, 2, 0, 15, 5, 3, 4, 12};
	static const uint8_t of_x86_64[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
	snapshot->register_count = is_i386(set)     ? LENGTH(of_i386)
	                           : is_x86_64(set) ? LENGTH(of_x86_64)
	                                            : MOST_REGISTERS;
	for (unsigned i = 0; i < snapshot->register_count; i++) {
		snapshot->registers[i] =
		    is_i386(set) ? set->narrow[of_i386[i]] : set->wide[is_x86_64(set) ? of_x86_64[i] : i];
	}
	snapshot->pc = snapshot->registers[snapshot->register_count - 1];
	snapshot->sp = snapshot->registers[is_i386(set) ? 4 : is_x86_64(set) ? 7 : 31];
}

/* A stop makes a few waits fail with EINTR, such as epoll_wait. The kernel starts them again if
 * their result says so. They had only just begun, so their timeouts hardly grow. */
static void restart_wait(struct register_set *set, pid_t thread) {
	int32_t call = is_i386(set) ? (int32_t)set->narrow[11] : (int32_t)set->wide[15];
	int64_t result = is_i386(set) ? (int32_t)set->narrow[6] : (int64_t)set->wide[10];
	bool closes = call == (is_i386(set) ? I386_CLOSE : X86_64_CLOSE); /* which is then done */
	if (!(is_i386(set) || is_x86_64(set)) || call < 0 || closes || result != -EINTR) {
		return;
	}
	if (is_i386(set)) {
		set->narrow[6] = (uint32_t)-RESTART_WITHOUT_HANDLER;
	} else {
		set->wide[10] = (uint64_t)-RESTART_WITHOUT_HANDLER;
	}
	transfer_registers(set, thread, PTRACE_SETREGSET);
}

/* Leaves `info` empty if nothing came in time, as during a vfork, or the id has changed by an exec.
 */
static void await_stop(pid_t thread, siginfo_t *info) {
	sigset_t children;
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	for (int64_t end = clock_now() + PATIENCE_NS;
	     waitid(P_PID, (id_t)thread, info, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL) == 0 &&
	     info->si_pid == 0 && clock_now() < end;) {
		sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = PATIENCE_NS / 10});
	}
}

/* An exec waits until we have reaped the other threads that we trace, and meanwhile makes the next
 * attempt to trace wait. So none is made while such a thread is left. The status of a process is
 * left for whoever waits for it. */
bool snapshot_of_running(struct snapshot *snapshot, pid_t process, pid_t thread, int schedule_fd) {
	siginfo_t info = {0};
	if (snapshot->late != 0 && proc_tracer(snapshot->late) != 0) {
		errno = EBUSY;
		return false;
	}
	snapshot->late = 0;
	struct schedule before = thread_schedule_read(schedule_fd);
	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0) {
		/* An exec or an exit may have come between. */
		bool refused = errno == EPERM && proc_tracer(thread) != gettid() && !proc_is_ending(thread);
		errno = refused ? EPERM : ESRCH;
		return false;
	}
	ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
	await_stop(thread, &info);
	struct register_set set = {.size = sizeof(set.wide)};
	bool stopped = info.si_pid != 0 && info.si_code == CLD_TRAPPED;
	bool ok = stopped && transfer_registers(&set, thread, PTRACE_GETREGSET);
	/* A signal may have come first, and must still arrive. */
	uintptr_t signal = info.si_status >> 8 == 0 ? (uintptr_t)info.si_status : 0;
	if (ok) {
		struct schedule after = thread_schedule_read(schedule_fd);
		snapshot->until_stop =
		    (struct schedule){after.queued_ns - before.queued_ns, after.turns - before.turns};
		take_registers(snapshot, &set);
		restart_wait(&set, thread);
		snapshot->stack_size =
		    memory_read(thread, snapshot->sp, snapshot->stack, sizeof(snapshot->stack));
	}
	if (!stopped || ptrace(PTRACE_DETACH, thread, NULL, (void *)signal) != 0) {
		snapshot->late = thread != process ? thread : 0;
	}
	errno = ESRCH;
	return ok;
}

/* The text ends with the stack pointer and the program counter. */
bool snapshot_of_sleeping(struct snapshot *snapshot, pid_t thread, int fd, const char *text) {
	const char *pc = strrchr(text, ' ');
	const char *sp = pc != NULL ? memrchr(text, ' ', (size_t)(pc - text)) : NULL;
	char again[STATE_SIZE];
	errno = EAGAIN;
	if (sp == NULL) {
		return false;
	}
	snapshot->pc = strtoull(pc, NULL, 16);
	snapshot->sp = strtoull(sp, NULL, 16);
	snapshot->register_count = 0;
	snapshot->stack_size =
	    memory_read(thread, snapshot->sp, snapshot->stack, sizeof(snapshot->stack));
	return snapshot->stack_size > 0 && thread_state_read(fd, again) == THREAD_ASLEEP &&
	       strcmp(again, text) == 0;
}
