#include "cli/cpu/threads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/processes/proc.h"

void sampled_thread_close(struct sampled_thread *thread) {
	close(thread->state_fd);
	close(thread->schedule_fd);
	thread->state_fd = thread->schedule_fd = -1;
}

static void read_name(struct sampled_thread *thread) {
	struct buffer text = {0};
	const char *name = proc_read(&text, thread->id, "comm");
	if (name[0] != '\0') {
		snprintf(thread->name, sizeof(thread->name), "%.*s", (int)strcspn(name, "\n"), name);
	}
	array_finish(&text);
}

static int open_of_thread(DIR *tasks, pid_t id, const char *name) {
	char path[32];
	snprintf(path, sizeof(path), "%d/%s", id, name);
	return openat(dirfd(tasks), path, O_RDONLY | O_CLOEXEC);
}

/* Returns an errno, or 0. */
static int add_thread(struct thread_list *threads, DIR *tasks, pid_t id) {
	struct sampled_thread thread = {id, proc_inner_pid(id),
	                                .schedule_fd = open_of_thread(tasks, id, "schedstat")};
	read_name(&thread);
	thread.state_fd = open_of_thread(tasks, id, "syscall");
	if (thread.state_fd >= 0 && array_append(threads, thread)) {
		return 0;
	}
	int cause = errno;
	sampled_thread_close(&thread);
	return cause == ENOENT || proc_is_ending(id) ? 0 : cause;
}

int thread_list_refresh(struct thread_list *threads, pid_t process) {
	size_t kept = 0;
	for (size_t i = 0; i < threads->count; i++) {
		threads->items[kept] = threads->items[i];
		kept += threads->items[i].state_fd >= 0;
	}
	threads->count = kept;
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/task", process);
	DIR *tasks = opendir(path);
	if (tasks == NULL) {
		return errno;
	}
	int failure = 0;
	for (const struct dirent *entry; (entry = readdir(tasks)) != NULL;) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
		size_t i = 0;
		while (i < kept && threads->items[i].id != id) {
			i++;
		}
		int cause = id > 0 && i == kept ? add_thread(threads, tasks, id) : 0;
		failure = cause != 0 ? cause : failure;
	}
	closedir(tasks);
	return failure;
}

void thread_list_read_names(struct thread_list *threads) {
	for (size_t i = 0; i < threads->count; i++) {
		read_name(&threads->items[i]);
	}
}

void thread_list_finish(struct thread_list *threads) {
	for (size_t i = 0; i < threads->count; i++) {
		sampled_thread_close(&threads->items[i]);
	}
	array_finish(threads);
}
