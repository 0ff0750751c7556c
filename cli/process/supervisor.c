#include "cli/process/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "cli/base/command.h"
#include "cli/base/signals.h"
#include "cli/files/folder.h"
#include "cli/files/rewrite.h"
#include "cli/process/remote.h"
#include "report/format/json/value.h"
#include "util/clock.h"
#include "util/path.h"

#define LOOK_NS (50 * NS_PER_MS)
#define GRACE_NS (3 * NS_PER_S) /* between SIGTERM and SIGKILL */
#define SHORT_GRACE_NS NS_PER_S /* while another program waits */
/* NVIDIA's driver can take 4 s to clear a process away, and holds up all others meanwhile. */
#define KILL_PATIENCE_NS (15 * NS_PER_S)
#define MOST_GUARDED 1023

/* For which a launcher's leftovers may start to use OpenGL: in general, and if it has ended well
 * with nothing recorded. */
#define SHORT_PATIENCE_NS (2 * NS_PER_S)
#define LONG_PATIENCE_NS (30 * NS_PER_S)

bool supervisor_init(struct supervisor *supervisor, const char *output) {
	sigset_t signals = signals_that_end();
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGCONT);
	*supervisor = (struct supervisor){.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
	                                  .demo_fd = -1,
	                                  .turn_client = -1};
	environment_set_setting(&supervisor->environment, SETTING_OUTPUT, output);
	return inbox_init(&supervisor->inbox, output, &supervisor->environment) &&
	       environment_preload(&supervisor->environment, supervisor->inbox.folder, false);
}

void supervisor_finish(struct supervisor *supervisor) {
	if (supervisor->guard > 0) {
		kill(supervisor->guard, SIGKILL);
		waitpid(supervisor->guard, NULL, 0);
		munmap(supervisor->guarded, (MOST_GUARDED + 1) * sizeof(pid_t));
	}
	inbox_finish(&supervisor->inbox);
	array_finish(&supervisor->environment);
	array_finish(&supervisor->members);
	close(supervisor->signals);
}

/* Only one program runs at a time. So each of our descendants is this one's, even an orphan in a
 * session of its own, unless the other one had it when it was stopped. */
static void find_members(struct supervisor *supervisor) {
	const struct supervisor *other = supervisor->other;
	SCOPED struct pid_list foreign = {0};
	array_add(&foreign, supervisor->guard);
	array_add(&foreign, supervisor->server);
	if (other != NULL) {
		array_add(&foreign, other->guard);
		array_add(&foreign, other->server);
		ARRAY_EACH (pid, &other->members) {
			array_add(&foreign, *pid);
		}
	}
	supervisor->members.count = 0;
	proc_list_descendants(&supervisor->members, &foreign);
	if (supervisor->child > 0 && !pid_list_has(&supervisor->members, supervisor->child)) {
		array_add(&supervisor->members, supervisor->child); /* /proc can hide it */
	}
	for (size_t i = 0;
	     supervisor->guarded != NULL && i <= supervisor->members.count && i < MOST_GUARDED; i++) {
		supervisor->guarded[i] = i < supervisor->members.count ? supervisor->members.items[i] : 0;
	}
}

static void signal_members(const struct supervisor *supervisor, int number) {
	ARRAY_EACH (pid, &supervisor->members) {
		kill(*pid, number);
	}
}

/* Should we be killed, this child ends the program, which might else stay stopped for ever. */
static void start_guard(struct supervisor *supervisor) {
	pid_t parent = getpid();
	pid_t *guarded = mmap(NULL, (MOST_GUARDED + 1) * sizeof(pid_t), PROT_READ | PROT_WRITE,
	                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	supervisor->guarded = memory_checked(guarded != MAP_FAILED ? guarded : NULL);
	if ((supervisor->guard = fork()) != 0) {
		return;
	}
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	closefrom(STDIN_FILENO); /* a process may wait for its connection to be closed */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	while (getppid() == parent) {
		sigwaitinfo(&all, NULL);
	}
	for (const pid_t *pid = guarded; *pid != 0; pid++) {
		kill(-*pid, SIGKILL); /* with what it has started since, if it leads a group */
		kill(*pid, SIGKILL);
	}
	_exit(0);
}

static void detach(const char *log) {
	int out = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(out, STDERR_FILENO);
}

/* Returns the errno of a failed start, else 0. */
static int spawn(struct supervisor *supervisor, char **command) {
	int ends[2];
	int cause = 0;
	if (pipe2(ends, O_CLOEXEC) != 0) {
		return errno;
	}
	supervisor->child = fork();
	if (supervisor->child == 0) {
		if (supervisor->log != NULL) {
			supervisor->guarded[0] = getpid();
			detach(supervisor->log);
		}
		if (supervisor->fixes_addresses) {
			personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
		}
		signals_release();
		environment_apply(&supervisor->environment);
		execvp(command[0], command);
		cause = errno;
		_exit(write(ends[1], &cause, sizeof(cause)) > 0 ? EXIT_NOT_FOUND : EXIT_RUN_FAILED);
	}
	cause = supervisor->child < 0 ? errno : 0;
	close(ends[1]);
	if (cause == 0 && read(ends[0], &cause, sizeof(cause)) > 0) {
		waitpid(supervisor->child, NULL, 0);
	}
	close(ends[0]);
	return cause;
}

void supervisor_start(struct supervisor *supervisor, char **command) {
	proc_adopt_orphans();
	fflush(NULL);
	if (supervisor->log != NULL) {
		start_guard(supervisor);
	}
	int cause = spawn(supervisor, command);
	supervisor->outcome.started = cause == 0;
	supervisor->is_over = cause != 0;
	if (cause != 0) {
		say("cannot run %s: %s", command[0], strerror(cause));
		supervisor->outcome.status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	}
}

static void note_child(struct supervisor *supervisor, int status) {
	supervisor->is_stopped = WIFSTOPPED(status);
	if (WIFEXITED(status) || WIFSIGNALED(status)) {
		int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		supervisor->child = 0;
		supervisor->orphaned_ns = supervisor->active_ns = supervisor->used_ns;
		supervisor->outcome.status = code;
		/* A launcher passes a signal on as a shell does. */
		supervisor->outcome.signal = code > 128 && code < 128 + SIGRTMIN ? code - 128 : 0;
	}
}

/* Afterwards `members` are the processes that are left. */
static void reap(struct supervisor *supervisor) {
	size_t kept = 0;
	find_members(supervisor);
	inbox_read_notes(&supervisor->inbox);
	ARRAY_EACH (pid, &supervisor->members) {
		int status;
		bool has_news = waitpid(*pid, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0;
		if (has_news && *pid == supervisor->child) {
			note_child(supervisor, status);
		}
		if (has_news && (WIFEXITED(status) || WIFSIGNALED(status))) {
			inbox_add_status(&supervisor->inbox,
			                 (struct inner_id){*pid, namespace_at(OWN_PID_SPACE)}, status);
		} else {
			supervisor->members.items[kept++] = *pid;
		}
	}
	/* One that has just ended may have started another after it was listed. */
	if (kept < supervisor->members.count) {
		reap(supervisor);
	}
}

/* Returns whether we were stopped ourselves. */
static bool take_signals(struct supervisor *supervisor) {
	bool was_stopped = false;
	bool has_news = false;
	for (struct signalfd_siginfo info; read(supervisor->signals, &info, sizeof(info)) > 0;) {
		int number = (int)info.ssi_signo;
		was_stopped |= number == SIGCONT;
		has_news |= number == SIGCHLD;
		if (number == SIGCONT || number == SIGCHLD) {
			continue;
		}
		supervisor->outcome.interrupted = supervisor->inbox.user_signal = number;
		supervisor->inbox.user_signal_ns = clock_now();
		/* The terminal sends its signals to the child as well. */
		if (supervisor->log == NULL && supervisor->child == 0) {
			signal_members(supervisor, number);
		} else if (supervisor->log == NULL && info.ssi_code != SI_KERNEL) {
			kill(supervisor->child, number);
		}
	}
	if (has_news) {
		reap(supervisor);
	}
	return was_stopped;
}

static void take_messages(struct supervisor *supervisor) {
	const struct supervisor_hooks *hooks = &supervisor->hooks;
	struct message message;
	for (int client; (client = inbox_receive(&supervisor->inbox, &message)) >= 0;
	     array_finish(&message.bytes)) {
		bool taken = hooks->take != NULL && hooks->take(hooks->data, &message, client);
		if (message.kind == MESSAGE_TURN && supervisor->turn_client < 0 && !supervisor->is_over &&
		    supervisor->other != NULL && !supervisor->other->is_over) {
			supervisor->turn_client = client;
			supervisor->turns++;
			supervisor->in_software = buffer_text(&message.bytes)[0] != 0;
			continue;
		}
		if (message.kind == MESSAGE_TURN) {
			channel_send(client, MESSAGE_REPLY, NULL, 0, -1);
		} else if (message.kind == MESSAGE_DEMO) {
			channel_send(client, MESSAGE_REPLY, NULL, 0, supervisor->demo_fd);
		} else if (message.kind == MESSAGE_DEMO_OVER) {
			supervisor->is_done = true;
		} else if (message.kind == MESSAGE_WINDOW) {
			windows_add(&supervisor->windows, &message);
		} else if (!taken && message.fd >= 0) {
			inbox_keep(&supervisor->inbox, &message);
		}
		close(client);
	}
}

/* Waits for the next thing that happens, but at most so long, and deals with it. */
static void step(struct supervisor *supervisor, int64_t most_ns) {
	const struct supervisor_hooks *hooks = &supervisor->hooks;
	struct pollfd events[1 + NOTES_PLACES] = {{supervisor->signals, POLLIN, 0}};
	for (int i = 0; i < NOTES_PLACES; i++) {
		events[1 + i] = (struct pollfd){supervisor->inbox.places[i].listener, POLLIN, 0};
	}
	int64_t began = clock_now();
	int64_t due_ns =
	    min64(supervisor->look_ns, hooks->tick != NULL ? supervisor->tick_ns : INT64_MAX);
	struct timespec patience = clock_timespec(max64(min64(due_ns - began, most_ns), 0));
	bool was_stopped = supervisor->is_stopped;
	ppoll(events, LENGTH(events), &patience, NULL);
	was_stopped |= take_signals(supervisor);
	take_messages(supervisor);
	if (clock_now() >= supervisor->look_ns) {
		inbox_recover_ended(&supervisor->inbox);
		if (!supervisor->is_stopped) {
			windows_check(&supervisor->windows);
		}
		if (supervisor->child == 0) {
			reap(supervisor);
		}
		if (clock_now() >= supervisor->machine.due_ns) {
			find_members(supervisor);
			machine_watch(&supervisor->machine, &supervisor->members);
		}
		supervisor->look_ns = clock_now() + LOOK_NS;
	}
	if (hooks->tick != NULL && clock_now() >= supervisor->tick_ns) {
		supervisor->tick_ns = max64(hooks->tick(hooks->data), clock_now() + NS_PER_MS);
	}
	/* Nobody will continue a program that has no terminal. */
	supervisor->used_ns += was_stopped && supervisor->log == NULL ? 0 : clock_now() - began;
}

static bool any_member_is_profiled(const struct supervisor *supervisor) {
	bool any = false;
	ARRAY_EACH (pid, &supervisor->members) {
		any = any || remote_listens(*pid);
	}
	return any;
}

/* A launcher may end before its game has begun. What it leaves may as well be a server that never
 * ends. */
static bool is_running(struct supervisor *supervisor) {
	if (supervisor->child != 0 || supervisor->members.count == 0 || supervisor->waits_for_all) {
		return supervisor->child != 0 || supervisor->members.count > 0;
	}
	enum progress progress = inbox_progress(&supervisor->inbox);
	bool goes_on = supervisor->outcome.interrupted == 0;
	if (goes_on && (progress == PROGRESS_RECORDING || any_member_is_profiled(supervisor))) {
		supervisor->active_ns = supervisor->used_ns;
	}
	bool hopeful = goes_on && progress == PROGRESS_NONE && supervisor->outcome.status == 0;
	bool waits = supervisor->used_ns - supervisor->active_ns <=
	             (hopeful ? LONG_PATIENCE_NS : SHORT_PATIENCE_NS);
	if (waits && supervisor->talkative &&
	    supervisor->used_ns - supervisor->orphaned_ns > SHORT_PATIENCE_NS) {
		say("the command has ended; waiting for the processes that it started");
		supervisor->orphaned_ns = INT64_MAX;
	}
	return waits;
}

static void resume(struct supervisor *supervisor) {
	if (supervisor->turn_client >= 0) {
		signal_members(supervisor, SIGCONT);
		channel_send(supervisor->turn_client, MESSAGE_REPLY, &supervisor->turn_frames,
		             sizeof(supervisor->turn_frames), -1);
		close(supervisor->turn_client);
		supervisor->turn_client = -1;
	}
}

static void conclude(struct supervisor *supervisor) {
	supervisor->is_over = true;
	take_messages(supervisor);
	inbox_stop_listening(&supervisor->inbox);
	windows_finish(&supervisor->windows);
	inbox_finish_reports(&supervisor->inbox);
	BUFFER_EACH_STRING (note, &supervisor->inbox.notes) {
		if (note[0] == NOTE_REPORT && path_is_file(note + 1) && !path_is_stream(note + 1) &&
		    !report_is_being_written(note + 1)) {
			report_add_to_run(note + 1,
			                  json_pack("{so so}", "machine", machine_state(&supervisor->machine),
			                            "options", json_strings(command_public_options())));
		}
	}
}

void supervisor_end(struct supervisor *supervisor, enum ended_by by) {
	if (supervisor->is_over || !supervisor->outcome.started) {
		return;
	}
	take_messages(supervisor);
	inbox_stop_listening(&supervisor->inbox);
	resume(supervisor);
	reap(supervisor);
	supervisor->inbox.ended_by = by;
	/* A helper may outlive a game that has crashed. */
	bool had_ended = supervisor->child == 0 &&
	                 (supervisor->outcome.signal != 0 || !any_member_is_profiled(supervisor));
	signal_members(supervisor, SIGCONT);
	ARRAY_EACH (pid, &supervisor->members) {
		if (by == BY_LIMIT && remote_listens(*pid)) {
			remote_seal(*pid);
		}
	}
	int64_t kill_ns = clock_now() + (supervisor->log != NULL ? SHORT_GRACE_NS : GRACE_NS);
	reap(supervisor);
	signal_members(supervisor, SIGTERM);
	while (supervisor->members.count > 0 && clock_now() < kill_ns + KILL_PATIENCE_NS) {
		if (clock_now() >= kill_ns) {
			reap(supervisor);
			signal_members(supervisor, SIGKILL);
		}
		step(supervisor, LOOK_NS);
	}
	if (!had_ended) {
		supervisor->outcome.status = supervisor->outcome.signal = 0;
	}
	conclude(supervisor);
}

void supervisor_follow(struct supervisor *supervisor) {
	if (supervisor->is_over) {
		return;
	}
	resume(supervisor);
	int64_t limit_ns = supervisor->limit_ns > 0 ? supervisor->limit_ns : INT64_MAX;
	bool is_detached = supervisor->log != NULL;
	/* The other program's turn may have taken a SIGCHLD of this one's. */
	reap(supervisor);
	while (is_running(supervisor) && supervisor->used_ns < limit_ns && !supervisor->is_done &&
	       !(is_detached && supervisor->outcome.interrupted != 0)) {
		if (supervisor->turn_client >= 0) {
			supervisor->first_turn_ns += supervisor->turns == 1 ? supervisor->used_ns : 0;
			find_members(supervisor);
			signal_members(supervisor, SIGSTOP);
			return;
		}
		step(supervisor, limit_ns - supervisor->used_ns);
	}
	if (supervisor->members.count > 0 &&
	    (is_detached || supervisor->used_ns >= limit_ns || supervisor->is_done)) {
		supervisor_end(supervisor, supervisor->outcome.interrupted != 0 ? BY_USER : BY_LIMIT);
	} else {
		conclude(supervisor);
	}
	take_signals(supervisor);
}
