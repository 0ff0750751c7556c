#include "cli/process/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "protocol/channel.h"
#include "util/scope.h"

#define MAX_GENERATIONS 256
#define PATH_SIZE 64

bool pid_list_has(const struct pid_list *pids, pid_t pid) {
	size_t i = 0;
	while (i < pids->count && pids->items[i] != pid) {
		i++;
	}
	return i < pids->count;
}

static void list_numbers(struct pid_list *pids, const char *path, bool (*wanted)(pid_t pid)) {
	DIR *folder = opendir(path);
	for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0 && (wanted == NULL || wanted(pid))) {
			array_add(pids, pid);
		}
	}
	if (folder != NULL) {
		closedir(folder);
	}
}

void proc_list(struct pid_list *pids, bool (*wanted)(pid_t pid)) {
	list_numbers(pids, "/proc", wanted);
}

void proc_list_threads(struct pid_list *threads, pid_t process) {
	char path[PATH_SIZE];
	snprintf(path, sizeof(path), "/proc/%d/task", process);
	list_numbers(threads, path, NULL);
}

size_t proc_read_memory(pid_t thread, uint64_t address, void *out, size_t size) {
	ssize_t got = process_vm_readv(thread, &(struct iovec){out, size}, 1,
	                               &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);
	return got > 0 ? (size_t)got : 0;
}

const char *file_read(struct buffer *text, const char *path) {
	char block[4096];
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	buffer_clear(text);
	for (ssize_t got; fd >= 0 && (got = read(fd, block, sizeof(block))) > 0;) {
		buffer_add(text, block, (size_t)got);
	}
	return buffer_text(text);
}

const char *proc_read(struct buffer *text, pid_t pid, const char *name) {
	char path[PATH_SIZE];
	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return file_read(text, path);
}

static bool thread_is_ending(pid_t thread) {
	SCOPED struct buffer text = {0};
	const char *state = strstr(proc_read(&text, thread, "status"), "\nState:\t");
	return state == NULL || strchr("ZX", state[strlen("\nState:\t")]) != NULL;
}

pid_t proc_living_thread(pid_t process) {
	SCOPED struct pid_list threads = {0};
	pid_t living = thread_is_ending(process) ? 0 : process;
	if (living == 0) {
		proc_list_threads(&threads, process);
	}
	for (size_t i = 0; i < threads.count && living == 0; i++) {
		living = thread_is_ending(threads.items[i]) ? 0 : threads.items[i];
	}
	return living;
}

int64_t proc_queue_wait_ns(pid_t process) {
	SCOPED struct pid_list threads = {0};
	SCOPED struct buffer text = {0};
	int64_t ns = 0;
	proc_list_threads(&threads, process);
	ARRAY_EACH (thread, &threads) {
		ns += strtoll(strchrnul(proc_read(&text, *thread, "schedstat"), ' '), NULL, 10);
	}
	return ns;
}

char *proc_executable(pid_t pid) {
	char link[PATH_SIZE];
	char path[PATH_MAX];
	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	ssize_t length = readlink(link, path, sizeof(path));
	return length > 0 ? strndup(path, (size_t)length) : NULL;
}

/* The last number on that line of its status, or 0. */
static pid_t status_number(pid_t pid, const char *key) {
	SCOPED struct buffer text = {0};
	const char *at = strstr(proc_read(&text, pid, "status"), key);
	long number = 0;
	for (char *end = at != NULL ? (char *)at + strlen(key) : NULL; end != NULL && *end == '\t';) {
		number = strtol(end + 1, &end, 10);
	}
	return (pid_t)number;
}

/* The processes that were there before we started any, such as the `tee` that takes our output, and
 * those that they have started since. They are in rising order, as /proc lists them. */
static struct pid_list strangers;

static int compare_pids(const void *a, const void *b) {
	return ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

static bool is_stranger(pid_t pid) {
	return array_find(&strangers, &pid, compare_pids) != NULL;
}

void proc_adopt_orphans(void) {
	if (strangers.count == 0) {
		proc_list(&strangers, NULL);
		prctl(PR_SET_CHILD_SUBREAPER, true);
	}
}

void proc_list_descendants(struct pid_list *pids, const struct pid_list *excepted) {
	SCOPED struct pid_list all = {0};
	struct pid_list others = {0};
	pid_t self = getpid();
	proc_list(&all, NULL);
	ARRAY_EACH (each, &all) {
		pid_t pid = *each;
		for (int i = 0; i < MAX_GENERATIONS && pid > 0 && !is_stranger(pid); i++) {
			pid = pid_list_has(excepted, pid) ? 0 : status_number(pid, "\nPPid:");
		}
		/* /proc may be that of another namespace. */
		if (pid == self && *each != self && getsid(*each) >= 0) {
			array_add(pids, *each);
		} else if (pid > 0) {
			array_add(&others, *each);
		}
	}
	array_finish(&strangers);
	strangers = others;
}

unsigned long proc_namespace(pid_t pid, const char *kind) {
	char path[PATH_SIZE];
	snprintf(path, sizeof(path), "/proc/%d/ns/%s", proc_living_thread(pid), kind);
	unsigned long number = namespace_at(path);
	snprintf(path, sizeof(path), "/proc/self/ns/%s", kind);
	return number != 0 ? number : namespace_at(path);
}

pid_t proc_inner_pid(pid_t pid) {
	pid_t inner = status_number(pid, "\nNSpid:");
	return inner != 0 ? inner : pid;
}

struct visit {
	int network, type, socket;
};

/* Whoever made a sandbox may enter it: first its user namespace, if it has one. */
static int open_inside(void *data) {
	struct visit *visit = data;
	int owner = ioctl(visit->network, NS_GET_USERNS);
	if (owner >= 0) {
		setns(owner, CLONE_NEWUSER);
		close(owner);
	}
	if (setns(visit->network, CLONE_NEWNET) == 0) {
		visit->socket = socket(AF_UNIX, visit->type, 0);
	}
	return 0;
}

int proc_socket_beside(pid_t pid, int type) {
	if (proc_namespace(pid, "net") == proc_namespace(getpid(), "net")) {
		return socket(AF_UNIX, type, 0);
	}
	char path[PATH_SIZE];
	snprintf(path, sizeof(path), "/proc/%d/ns/net", proc_living_thread(pid));
	struct visit visit = {open(path, O_RDONLY | O_CLOEXEC), type, -1};
	/* There is no way back out, so a helper goes in. It shares our memory and descriptors. */
	static _Alignas(16) char stack[1 << 16];
	if (visit.network >= 0) {
		pid_t helper = clone(open_inside, stack + sizeof(stack),
		                     CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &visit);
		if (helper > 0) {
			waitpid(helper, NULL, 0);
		}
		close(visit.network);
	}
	errno = ENETUNREACH;
	return visit.socket;
}
