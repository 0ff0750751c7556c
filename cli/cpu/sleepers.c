#include "cli/cpu/sleepers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/process/proc.h"

static int open_of_thread(pid_t process, pid_t id, const char *name) {
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", process, id, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

void sleeper_finish(struct sleeper *sleeper) {
	if (sleeper->id != 0) {
		close(sleeper->state_fd);
		close(sleeper->schedule_fd);
	}
	*sleeper = (struct sleeper){0};
}

int sleeper_follow(struct sleeper *sleeper, pid_t process, pid_t inner_id) {
	SCOPED struct pid_list threads = {0};
	int failure = 0;
	sleeper_finish(sleeper);
	sleeper->inner_id = inner_id;
	proc_list_threads(&threads, process);
	for (size_t i = 0; i < threads.count && sleeper->id == 0; i++) {
		if (proc_inner_pid(threads.items[i]) == inner_id) {
			sleeper->id = threads.items[i];
			sleeper->schedule_fd = open_of_thread(process, sleeper->id, "schedstat");
			sleeper->state_fd = open_of_thread(process, sleeper->id, "syscall");
			failure = sleeper->state_fd < 0 ? errno : 0;
		}
	}
	return failure;
}

/* A running thread reads "running"; a sleeping one ends with its stack pointer and its PC. */
static bool read_sleep(int fd, char text[STATE_SIZE]) {
	ssize_t size = pread(fd, text, STATE_SIZE - 1, 0);
	text[size > 0 ? size : 0] = '\0';
	return size > 0 && text[0] != 'r';
}

/* How often it has got a core; 0 if the kernel does not count. */
static int64_t read_turns(int fd) {
	char text[STATE_SIZE] = "";
	const char *last = pread(fd, text, sizeof(text) - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
	return last != NULL ? strtoll(last, NULL, 10) : 0;
}

enum sleep sleeper_look(struct sleeper *sleeper, struct snapshot *snapshot) {
	char state[STATE_SIZE];
	char again[STATE_SIZE];
	errno = 0;
	if (sleeper->id == 0 || !read_sleep(sleeper->state_fd, state)) {
		return errno == EPERM || errno == EACCES ? SLEEP_DENIED : SLEEP_NONE;
	}
	int64_t turns = read_turns(sleeper->schedule_fd);
	if (turns == sleeper->turns && strcmp(state, sleeper->state) == 0) {
		return SLEEP_AS_BEFORE;
	}
	const char *pc = strrchr(state, ' ');
	const char *sp = pc != NULL ? memrchr(state, ' ', (size_t)(pc - state)) : NULL;
	if (sp == NULL) {
		return SLEEP_NONE;
	}
	snapshot->pc = strtoull(pc, NULL, 16);
	snapshot->sp = strtoull(sp, NULL, 16);
	snapshot->register_count = 0;
	snapshot->stack_size = (uint32_t)proc_read_memory(sleeper->id, snapshot->sp, snapshot->stack,
	                                                  sizeof(snapshot->stack));
	if (snapshot->stack_size == 0 || !read_sleep(sleeper->state_fd, again) ||
	    strcmp(again, state) != 0) {
		return SLEEP_NONE;
	}
	memcpy(sleeper->state, state, STATE_SIZE);
	sleeper->turns = turns;
	return SLEEP_NEW;
}
