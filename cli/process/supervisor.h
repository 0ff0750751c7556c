#ifndef CLI_PROCESS_SUPERVISOR_H
#define CLI_PROCESS_SUPERVISOR_H

/* Starts, follows and ends the processes of one program, for every command that runs one. It
 * follows launchers that exit first, passes signals on, and collects the wait statuses. Call
 * signals_hold() first. */

#include "cli/process/inbox.h"
#include "cli/process/machine.h"
#include "cli/process/proc.h"
#include "cli/process/windows.h"

struct outcome {
	int status;      /* as a shell would give it; 0 if it, or its game, ran until the time was up */
	int signal;      /* that ended it, or 0 */
	int interrupted; /* the signal that was sent to us, or 0 */
	bool started;
};

/* Each may be NULL. */
struct supervisor_hooks {
	int64_t (*tick)(void *data); /* returns when it is next due */
	/* Returns whether it has taken the message, and its descriptor. A reply goes to `client`. */
	bool (*take)(void *data, struct message *message, int client);
	void *data;
};

struct supervisor {
	/* Its user may set these after supervisor_init(). */
	struct buffer environment;
	struct supervisor_hooks hooks;
	int64_t limit_ns; /* of its own time, after which it is ended with whole reports; 0 for none */
	bool waits_for_all; /* and not only for the processes that record, or may soon */
	bool talkative;
	const char *log; /* if set, takes its output; it then has no terminal, and never outlives us */
	const struct supervisor *other; /* of a program that it takes turns with */
	uint32_t turn_frames;           /* for its next turn */
	bool is_done;                   /* a hook sets this to end the program as at the limit */
	bool fixes_addresses;           /* programs order things by address, and seed from one */
	int demo_fd;                    /* see protocol/demo.h; or -1 */
	pid_t server;                   /* a child of ours that is not the program's, or 0 */

	struct inbox inbox;
	struct outcome outcome;
	int64_t used_ns; /* without the time for which it was stopped */
	bool is_over;
	int64_t first_turn_ns; /* its `used_ns` when that ended */
	uint64_t turns;        /* after which it stood aside */
	bool in_software;      /* as it said at the end of its last turn */

	pid_t child, guard; /* the first is 0 once it has ended */
	struct pid_list members;
	pid_t *guarded; /* shared with the guard */
	struct windows windows;
	struct machine machine;
	int signals, turn_client;
	bool is_stopped;
	int64_t tick_ns, look_ns;
	int64_t orphaned_ns, active_ns; /* in `used_ns`: the child ended; a process last recorded */
};

/* `output` is an absolute pattern like GLPROF_OUTPUT. Says what goes wrong; supervisor_finish()
 * follows either way. */
bool supervisor_init(struct supervisor *supervisor, const char *output);
void supervisor_finish(struct supervisor *supervisor);

void supervisor_start(struct supervisor *supervisor, char **command);

/* Lets the program run. Returns when it is over and its reports are finished, or when it stands
 * aside, stopped, for the other one. */
void supervisor_follow(struct supervisor *supervisor);

/* Ends it at once, unless it is over. */
void supervisor_end(struct supervisor *supervisor, enum ended_by by);

/* What `glprof run` says once a program has ended.
 * Prints the summary of each report, if `summarises`; and what was lost, or why nothing was
 * recorded, if `warns`. */
void outcome_print(const struct buffer *notes, const char *command, struct outcome result,
                   bool summarises, bool warns);

/* Says which reports could not be written, and returns whether there are any. */
bool outcome_say_failures(const struct buffer *notes);

#endif
