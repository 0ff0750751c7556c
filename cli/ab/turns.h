#ifndef CLI_AB_TURNS_H
#define CLI_AB_TURNS_H

/* Runs two shell commands so that they meet the same machine: both are alive, and take turns by
 * SIGSTOP and SIGCONT, between two frames where they can (see protocol/rendezvous.h). */

#include "cli/process/proc.h"
#include "util/array.h"

struct pause {
	int64_t from_ns, to_ns;
	bool between_frames;
};

struct player {
	const char *command;
	const char *output; /* its GLPROF_OUTPUT */
	const char *log;    /* takes its stdout and stderr */
	/* The results. Pauses are on CLOCK_REALTIME. */
	int status; /* as a shell gives it; 0 if its time ran out */
	ARRAY(struct pause) pauses;
};

void player_finish(struct player *player);

struct turn_rules {
	const char *preload;
	int64_t turn_ns;  /* 0 lets each run to its end */
	int64_t limit_ns; /* of its own time, after which a command is ended with a whole report */
	int first;
};

/* Returns the signal that interrupted us, after ending both; else 0. `succeeded` gets our children
 * that ended with status 0. Call signals_hold() first. */
int turns_play(struct player players[2], struct turn_rules rules, struct pid_list *succeeded);

#endif
