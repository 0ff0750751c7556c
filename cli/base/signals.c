#include "cli/base/signals.h"

#include <stdbool.h>
#include <stdio.h>

static sigset_t before;
static bool held;

sigset_t signals_that_end(void) {
	sigset_t set;
	struct sigaction hang_up;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
		sigaddset(&set, SIGHUP);
	}
	return set;
}

void signals_hold(void) {
	sigset_t set = signals_that_end();
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGCONT);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, held ? NULL : &before);
	held = true;
}

void signals_release(void) {
	if (held) {
		fflush(stdout);
		sigprocmask(SIG_SETMASK, &before, NULL);
	}
	held = false;
}
