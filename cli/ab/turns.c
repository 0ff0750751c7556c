#include "cli/ab/turns.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "cli/base/signals.h"
#include "cli/process/child.h"
#include "cli/process/remote.h"
#include "protocol/rendezvous.h"
#include "protocol/settings.h"
#include "util/clock.h"

#define GRACE_NS NS_PER_S
#define SWAP_PATIENCE_NS (250 * NS_PER_MS)
#define LOOK_NS (20 * NS_PER_MS)

struct seat {
	struct player *player;
	struct pid_list *succeeded; /* the same for both */
	pid_t guard;
	pid_t session, shell; /* the second is 0 once it has ended */
	struct pid_list members;
	char name[48]; /* of its socket */
	int listener;  /* -1 unless it is asked to stand aside */
	int64_t used_ns;
	struct pause pause; /* that it is in, unless `from_ns` is 0 */
	bool over;
};

/* Everything that a command starts stays in its session, unless it makes one of its own; then it
 * is still found as long as its parent is. */
static const struct seat *listed_seat;

static bool is_member(pid_t pid) {
	pid_t session = getsid(pid);
	if (session == listed_seat->session || pid == listed_seat->shell) {
		return true;
	}
	if (session <= 1) {
		return false; /* a thread of the kernel */
	}
	/* The parent is slow to read, and matters only for a process that leads a session. */
	pid_t parent =
	    session == pid && !pid_list_has(&listed_seat->members, pid) ? proc_parent(pid) : 0;
	return pid_list_has(&listed_seat->members, session) ||
	       pid_list_has(&listed_seat->members, parent);
}

static void find_members(struct seat *seat) {
	struct pid_list members = {0};
	listed_seat = seat;
	proc_list(&members, is_member);
	listed_seat = NULL;
	array_finish(&seat->members);
	seat->members = members;
}

static void signal_members(const struct seat *seat, int number) {
	for (size_t i = 0; i < seat->members.count; i++) {
		kill(seat->members.items[i], number);
	}
}

/* Should we be killed, this child ends the command, which might else stay stopped for ever. */
static pid_t start_guard(struct seat *seat) {
	pid_t parent = getpid();
	pid_t guard = fork();
	if (guard != 0) {
		return guard;
	}
	sigset_t hang_up;
	sigemptyset(&hang_up);
	sigaddset(&hang_up, SIGHUP);
	sigprocmask(SIG_BLOCK, &hang_up, NULL);
	closefrom(STDIN_FILENO); /* the other side waits for its socket to be closed */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	while (getppid() == parent) {
		sigwaitinfo(&hang_up, NULL);
	}
	find_members(seat);
	find_members(seat); /* and those in sessions that the first have made */
	signal_members(seat, SIGKILL);
	_exit(0);
}

static void start(struct seat *seat, const char *preload) {
	snprintf(seat->name, sizeof(seat->name), "glprof-turn-%d-%lld", getpid(),
	         (long long)clock_now());
	fflush(NULL);
	seat->session = seat->shell = fork();
	if (seat->shell == 0) {
		int log = open(seat->player->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
		setsid();
		signals_release();
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(log, STDOUT_FILENO);
		dup2(log, STDERR_FILENO);
		setenv("LD_PRELOAD", preload, true);
		setenv(setting_table[SETTING_OUTPUT].variable, seat->player->output, true);
		setenv(TURN_VARIABLE, seat->name, true);
		execl("/bin/sh", "sh", "-c", seat->player->command, NULL);
		_exit(EXIT_NOT_FOUND);
	}
	seat->over = seat->shell < 0;
	seat->guard = seat->over ? -1 : start_guard(seat);
	seat->player->status = seat->over ? EXIT_RUN_FAILED : 0;
}

static void reap(struct seat seats[2]) {
	int status;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (WIFEXITED(status) && WEXITSTATUS(status) == 0) {
			(void)array_append(seats->succeeded, pid);
		}
		for (int i = 0; i < 2; i++) {
			if (pid == seats[i].shell) {
				seats[i].shell = 0;
				seats[i].player->status = child_shell_status(status);
			}
		}
	}
}

/* A launcher may end before its game, or leave a server behind. */
static bool is_playing(struct seat *seat) {
	if (seat->shell != 0) {
		return true;
	}
	find_members(seat);
	bool profiled = false;
	for (size_t i = 0; i < seat->members.count; i++) {
		profiled |= remote_listens(seat->members.items[i]);
	}
	return profiled;
}

static void pause_seat(struct seat *seat) {
	seat->pause.from_ns = clock_read(CLOCK_REALTIME);
	find_members(seat);
	signal_members(seat, SIGSTOP);
}

static void resume_seat(struct seat *seat) {
	if (seat->pause.from_ns != 0) {
		signal_members(seat, SIGCONT);
		seat->pause.to_ns = clock_read(CLOCK_REALTIME);
		(void)array_append(&seat->player->pauses, seat->pause);
	}
	if (seat->listener >= 0) {
		close(seat->listener);
	}
	seat->pause = (struct pause){0};
	seat->listener = -1;
}

static void end(struct seat seats[2], struct seat *seat) {
	int status = seat->shell == 0 ? seat->player->status : 0;
	resume_seat(seat);
	find_members(seat);
	for (size_t i = 0; i < seat->members.count; i++) {
		if (remote_listens(seat->members.items[i])) {
			remote_seal(seat->members.items[i]);
		}
	}
	signal_members(seat, SIGTERM);
	for (int64_t began = clock_now();
	     seat->members.count > 0 && clock_now() - began < 3 * GRACE_NS;) {
		clock_sleep(LOOK_NS);
		reap(seats);
		find_members(seat);
		signal_members(seat, clock_now() - began > GRACE_NS ? SIGKILL : 0);
	}
	if (seat->guard > 0) {
		kill(seat->guard, SIGKILL);
		waitpid(seat->guard, NULL, 0);
	}
	seat->player->status = status;
	seat->over = true;
}

/* Lets it run for so long, or until it stands aside. Returns the signal that came meanwhile, or 0.
 */
static int let_run(struct seat seats[2], struct seat *seat, int64_t ns, int signals) {
	int64_t began = clock_now();
	int number = 0;
	while (number == 0 && !seat->pause.between_frames && clock_now() - began < ns &&
	       is_playing(seat)) {
		struct timespec patience =
		    clock_timespec(max64(min64(began + ns - clock_now(), NS_PER_S), 0));
		struct pollfd events[] = {{signals, POLLIN, 0}, {seat->listener, POLLIN, 0}};
		struct signalfd_siginfo info;
		ppoll(events, LENGTH(events), &patience, NULL);
		if (read(signals, &info, sizeof(info)) > 0 && info.ssi_signo != SIGCHLD) {
			number = (int)info.ssi_signo;
		}
		seat->pause.between_frames = events[1].revents & POLLIN;
		reap(seats);
	}
	seat->used_ns += clock_now() - began;
	return number;
}

/* Returns the same. */
static int take_turn(struct seat seats[2], struct seat *seat, int64_t turn_ns, int64_t limit_ns,
                     int signals) {
	resume_seat(seat);
	int interrupted = let_run(seats, seat, min64(turn_ns, limit_ns - seat->used_ns), signals);
	if (interrupted == 0 && seat->used_ns < limit_ns) {
		seat->listener = rendezvous_listen(seat->name);
		interrupted = let_run(seats, seat, SWAP_PATIENCE_NS, signals);
	}
	if (seat->used_ns >= limit_ns || !is_playing(seat)) {
		end(seats, seat);
	} else {
		pause_seat(seat);
	}
	return interrupted;
}

void player_finish(struct player *player) {
	array_finish(&player->pauses);
}

int turns_play(struct player players[2], struct turn_rules rules, struct pid_list *succeeded) {
	struct seat seats[2] = {{&players[0], succeeded, .listener = -1},
	                        {&players[1], succeeded, .listener = -1}};
	sigset_t signals = signals_that_end();
	sigset_t before;
	sigaddset(&signals, SIGCHLD);
	sigset_t blocked = signals;
	sigaddset(&blocked, SIGTSTP); /* Ctrl-Z waits for the end of the pair */
	sigprocmask(SIG_BLOCK, &blocked, &before);
	int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	prctl(PR_SET_CHILD_SUBREAPER, true);
	int interrupted = 0;
	for (int turn = rules.first; interrupted == 0 && !(seats[0].over && seats[1].over); turn ^= 1) {
		struct seat *seat = &seats[turn];
		if (seat->session == 0) {
			start(seat, rules.preload);
		}
		bool alone = rules.turn_ns == 0 || seats[turn ^ 1].over;
		if (!seat->over) {
			interrupted = take_turn(seats, seat, alone ? rules.limit_ns : rules.turn_ns,
			                        rules.limit_ns, signal_fd);
		}
	}
	for (int i = 0; i < 2; i++) {
		if (seats[i].session > 0 && !seats[i].over) {
			end(seats, &seats[i]);
		}
		array_finish(&seats[i].members);
	}
	close(signal_fd);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return interrupted;
}
