#include "cli/processes/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/processes/remote.h"
#include "util/clock.h"

#define GRACE_NS (3 * NS_PER_S)
#define MAX_GENERATIONS 256

struct family {
	pid_t child; /* 0 once it has ended */
	bool whole;  /* wait for descendants too */
	sigset_t signals;
	struct child_result result;
};

static pid_t parent_of(pid_t pid) {
	char text[512];
	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	FILE *file = fopen(text, "re");
	if (file == NULL) {
		return 0;
	}
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	const char *name_end = strrchr(text, ')'); /* "pid (name) state parent ..." */
	return name_end != NULL && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool is_descendant(pid_t pid) {
	for (int i = 0; i < MAX_GENERATIONS && pid > 0; i++) {
		pid = parent_of(pid);
		if (pid == getpid()) {
			return true;
		}
	}
	return false;
}

static void signal_descendants(int number) {
	DIR *processes = opendir("/proc");
	for (const struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (is_descendant(pid)) {
			kill(pid, number);
		}
	}
	if (processes != NULL) {
		closedir(processes);
	}
}

static void seal_reports(void) {
	struct pid_list pids = {0};
	remote_list(&pids);
	for (size_t i = 0; i < pids.count; i++) {
		if (is_descendant(pids.items[i])) {
			json_decref(remote_stop(pids.items[i]));
			json_decref(remote_ask(pids.items[i], "seal"));
		}
	}
	array_finish(&pids);
}

/* Returns whether there is no one left to wait for. */
static bool reap(struct family *family) {
	int status;
	pid_t pid;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == family->child) {
			family->child = 0;
			family->result.status =
			    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		}
	}
	return pid < 0 || (family->child == 0 && !family->whole);
}

/* Returns false if the deadline came first. */
static bool wait_until(struct family *family, int64_t deadline) {
	while (!reap(family)) {
		int64_t left = deadline - clock_now();
		if (left <= 0) {
			return false;
		}
		siginfo_t info;
		struct timespec patience = clock_timespec(min64(left, 3600 * NS_PER_S));
		int number = sigtimedwait(&family->signals, &info, &patience);
		if (number <= 0 || number == SIGCHLD) {
			continue;
		}
		family->result.interrupted = true;
		/* The terminal sends its signals to the child as well. */
		if (info.si_code != SI_KERNEL && family->child != 0) {
			kill(family->child, number);
		} else if (family->child == 0) {
			signal_descendants(number);
		}
	}
	return true;
}

static void end_family(struct family *family) {
	seal_reports();
	signal_descendants(SIGTERM);
	for (int round = 0; round < 3 && !wait_until(family, clock_now() + GRACE_NS); round++) {
		signal_descendants(SIGKILL);
	}
	family->result.status = 0;
}

/* Returns the errno of a failed start, else 0. */
static int start(struct family *family, char **command, const char *preload, const sigset_t *mask) {
	int channel[2];
	int cause = 0;
	if (pipe2(channel, O_CLOEXEC) != 0) {
		return errno;
	}
	fflush(NULL);
	family->child = fork();
	if (family->child == 0) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		setenv("LD_PRELOAD", preload, true);
		execvp(command[0], command);
		cause = errno;
		_exit(write(channel[1], &cause, sizeof(cause)) > 0 ? EXIT_NOT_FOUND : EXIT_RUN_FAILED);
	}
	cause = family->child < 0 ? errno : 0;
	close(channel[1]);
	if (cause == 0 && read(channel[0], &cause, sizeof(cause)) > 0) {
		waitpid(family->child, NULL, 0);
	}
	close(channel[0]);
	return cause;
}

struct child_result child_run(char **command, const char *preload, int64_t limit_ns) {
	static const int passed_on[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	struct family family = {.whole = limit_ns > 0};
	sigset_t before;
	sigemptyset(&family.signals);
	for (size_t i = 0; i < LENGTH(passed_on); i++) {
		sigaddset(&family.signals, passed_on[i]);
	}
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &family.signals, &before);
	/* Orphans then become our children, and can still be found. */
	prctl(PR_SET_CHILD_SUBREAPER, family.whole);
	int cause = start(&family, command, preload, &before);
	if (cause != 0) {
		say("cannot run %s: %s", command[0], strerror(cause));
		family.result.status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	} else if (!wait_until(&family, limit_ns > 0 ? clock_now() + limit_ns : INT64_MAX)) {
		end_family(&family);
	}
	family.result.started = cause == 0;
	while (sigtimedwait(&family.signals, NULL, &(struct timespec){0}) > 0) {
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return family.result;
}
