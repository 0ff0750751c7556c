#ifndef CLI_CPU_SNAPSHOT_H
#define CLI_CPU_SNAPSHOT_H

/* Takes the registers and the top of the stack of another process's thread. A sleeping thread is
 * never woken. A running one is traced only for as long as the copying takes, so that its signals,
 * its children and its exit stay its own. Call from the thread that waits for children, with
 * SIGCHLD blocked; that one must also detach from a thread whose stop comes late. */

#include <sys/types.h>

#include "util/common.h"

#define STACK_COPY_SIZE (32 << 10)
#define MOST_REGISTERS 33

/* Totals, which the kernel adds to as the thread gets a core. */
struct schedule {
	int64_t queued_ns, turns;
};

struct snapshot {
	uint64_t pc, sp;
	uint64_t registers[MOST_REGISTERS]; /* by their DWARF numbers */
	unsigned register_count;            /* 0 for a sleeping thread, which shows only those two */
	size_t stack_size;
	uint8_t stack[STACK_COPY_SIZE];
	struct schedule until_stop; /* what a running thread needed to reach its stop */
	pid_t late; /* a thread that did not stop in time, and may still be traced; or 0 */
};

#define STATE_SIZE 160

enum thread_state { THREAD_GONE, THREAD_RUNNING, THREAD_ASLEEP };

/* `fd` is the thread's "syscall" file. For a sleeping thread, `text` says where it sleeps. */
enum thread_state thread_state_read(int fd, char text[STATE_SIZE]);

/* `fd` is its "schedstat" file. All are 0 if the kernel keeps none. */
struct schedule thread_schedule_read(int fd);

/* Both return false, with errno set, if the thread cannot be had. */
bool snapshot_of_running(struct snapshot *snapshot, pid_t process, pid_t thread, int schedule_fd);
bool snapshot_of_sleeping(struct snapshot *snapshot, pid_t thread, int fd, const char *text);

/* Returns how many bytes could be read. */
size_t memory_read(pid_t thread, uint64_t address, void *out, size_t size);

#endif
