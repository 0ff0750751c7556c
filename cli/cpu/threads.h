#ifndef CLI_CPU_THREADS_H
#define CLI_CPU_THREADS_H

/* The threads of a sampled process, with their files in /proc held open. */

#include "cli/cpu/snapshot.h"
#include "util/array.h"

struct sampled_thread {
	pid_t id, inner_id;
	int state_fd; /* -1 once it has ended */
	int schedule_fd;
	char name[16];
	/* Of its last sleep. */
	char state[STATE_SIZE];
	int64_t turns;
	uint32_t sleeping_stack;
};

/* All zero is empty. */
struct thread_list {
	struct sampled_thread *items;
	size_t count, capacity;
};

/* Drops the threads that have ended, and adds the new ones. Returns 0, ENOENT if the process is
 * gone, or the errno for which a thread could not be added. */
int thread_list_refresh(struct thread_list *threads, pid_t process);

/* A thread names itself after it has begun. */
void thread_list_read_names(struct thread_list *threads);

void thread_list_finish(struct thread_list *threads);
void sampled_thread_close(struct sampled_thread *thread);

#endif
