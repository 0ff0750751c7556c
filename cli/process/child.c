#include "cli/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "cli/base/signals.h"
#include "cli/process/inbox.h"
#include "cli/process/remote.h"
#include "util/clock.h"

#define GRACE_NS (3 * NS_PER_S)
#define LOOK_NS (100 * NS_PER_MS)
#define QUICK_LOOK_NS (20 * NS_PER_MS) /* samples can be unwound only while their process lives */
/* For which a launcher's leftovers may start to use OpenGL: in general, and if it has ended well
 * with nothing recorded. */
#define SHORT_PATIENCE_NS (2 * NS_PER_S)
#define LONG_PATIENCE_NS (30 * NS_PER_S)

struct family {
	pid_t child; /* 0 once it has ended */
	bool whole;  /* wait for descendants too */
	sigset_t signals;
	struct launch *launch;
	int64_t tick_ns, collect_ns; /* when its next tick is due, and the next look at the inbox */
	struct inbox inbox;
	struct pid_list succeeded; /* ended with status 0 */
	struct child_result result;
};

static void signal_descendants(int number) {
	struct pid_list pids = {0};
	proc_list(&pids, proc_is_descendant);
	for (size_t i = 0; i < pids.count; i++) {
		kill(pids.items[i], number);
	}
	array_finish(&pids);
}

static void seal_reports(void) {
	struct pid_list pids = {0};
	proc_list(&pids, remote_is_profiled_descendant);
	for (size_t i = 0; i < pids.count; i++) {
		remote_seal(pids.items[i]);
	}
	array_finish(&pids);
}

int child_shell_status(int status) {
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns whether there is no one left to wait for. */
static bool reap(struct family *family) {
	int status;
	pid_t pid;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (WIFEXITED(status) && WEXITSTATUS(status) == 0) {
			(void)array_append(&family->succeeded, pid);
		}
		if (pid == family->child) {
			int code = child_shell_status(status);
			family->child = 0;
			family->result.status = code;
			/* A launcher passes a signal on as a shell does. */
			family->result.signal = code > 128 && code < 128 + SIGRTMIN ? code - 128 : 0;
		}
	}
	return pid < 0 || (family->child == 0 && !family->whole);
}

/* Returns false if the deadline came first, or another thread has said that the time is up. */
static bool wait_until(struct family *family, int64_t deadline) {
	while (!reap(family)) {
		int64_t left = deadline - clock_now();
		if (left <= 0) {
			return false;
		}
		if (clock_now() >= family->collect_ns) {
			inbox_collect(&family->inbox, family->launch, &family->succeeded);
			family->collect_ns =
			    clock_now() + (family->launch->tick != NULL ? QUICK_LOOK_NS : LOOK_NS);
		}
		if (family->launch->tick != NULL && clock_now() >= family->tick_ns) {
			family->tick_ns =
			    max64(family->launch->tick(family->launch->tick_data), clock_now() + NS_PER_MS);
		}
		siginfo_t info;
		left = max64(min64(left, min64(family->tick_ns, family->collect_ns) - clock_now()), 0);
		struct timespec patience = clock_timespec(left);
		int number = sigtimedwait(&family->signals, &info, &patience);
		if (number == SIGALRM && info.si_pid == getpid()) {
			return false;
		}
		if (number <= 0 || number == SIGCHLD) {
			continue;
		}
		family->result.interrupted = number;
		/* The terminal sends its signals to the child as well. */
		if (info.si_code != SI_KERNEL && family->child != 0) {
			kill(family->child, number);
		} else if (family->child == 0) {
			signal_descendants(number);
		}
	}
	return true;
}

static bool any_descendant_is_profiled(void) {
	struct pid_list pids = {0};
	proc_list(&pids, remote_is_profiled_descendant);
	bool any = pids.count > 0;
	array_finish(&pids);
	return any;
}

static void end_family(struct family *family) {
	/* A helper may outlive a game that has crashed. */
	bool had_ended =
	    family->child == 0 && (family->result.signal != 0 || !any_descendant_is_profiled());
	seal_reports();
	signal_descendants(SIGTERM);
	for (int round = 0; round < 3 && !wait_until(family, clock_now() + GRACE_NS); round++) {
		signal_descendants(SIGKILL);
	}
	if (!had_ended) {
		family->result.status = family->result.signal = 0;
	}
}

/* A launcher may end before its game has begun. What it leaves may as well be a server that never
 * ends. */
static void wait_for_leftovers(struct family *family, struct launch *launch) {
	int64_t began = clock_now();
	int64_t active = began;
	bool said = false;
	family->whole = true;
	while (!wait_until(family, clock_now() + LOOK_NS)) {
		int64_t now = clock_now();
		enum launch_progress progress = launch_progress(launch);
		bool goes_on = !family->result.interrupted;
		if (goes_on && (progress == LAUNCH_RECORDING || any_descendant_is_profiled())) {
			active = now;
		}
		bool hopeful = goes_on && progress == LAUNCH_SILENT && family->result.status == 0;
		if (now - active > (hopeful ? LONG_PATIENCE_NS : SHORT_PATIENCE_NS)) {
			return;
		}
		if (!said && now - began > SHORT_PATIENCE_NS && launch->talkative) {
			say("the command has ended; waiting for the processes that it started");
			said = true;
		}
	}
}

/* Returns the errno of a failed start, else 0. */
static int start(struct family *family, char **command, const char *preload) {
	int channel[2];
	int cause = 0;
	if (pipe2(channel, O_CLOEXEC) != 0) {
		return errno;
	}
	fflush(NULL);
	family->child = fork();
	if (family->child == 0) {
		signals_release();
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

struct child_result child_run(char **command, struct launch *launch, int64_t limit_ns) {
	struct family family = {
	    .whole = limit_ns > 0, .launch = launch, .tick_ns = launch->tick != NULL ? 0 : INT64_MAX};
	family.signals = signals_that_end();
	sigaddset(&family.signals, SIGCHLD);
	sigaddset(&family.signals, SIGALRM);
	sigprocmask(SIG_BLOCK, &family.signals, NULL);
	/* Orphans then become our children, and can still be found. */
	prctl(PR_SET_CHILD_SUBREAPER, true);
	int cause = start(&family, command, buffer_text(&launch->preload));
	if (cause != 0) {
		say("cannot run %s: %s", command[0], strerror(cause));
		family.result.status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	} else if (!wait_until(&family, limit_ns > 0 ? clock_now() + limit_ns : INT64_MAX)) {
		end_family(&family);
	} else {
		wait_for_leftovers(&family, launch);
	}
	family.result.started = cause == 0;
	inbox_finish(&family.inbox, launch, &family.succeeded);
	array_finish(&family.succeeded);
	for (int number; (number = sigtimedwait(&family.signals, NULL, &(struct timespec){0})) > 0;) {
		family.result.interrupted =
		    number != SIGCHLD && number != SIGALRM ? number : family.result.interrupted;
	}
	return family.result;
}
