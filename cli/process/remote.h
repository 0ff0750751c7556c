#ifndef CLI_PROCESS_REMOTE_H
#define CLI_PROCESS_REMOTE_H

/* Sends messages to a profiled process. */

#include <jansson.h>

#include "cli/process/proc.h"
#include "protocol/channel.h"

/* Whether it is one of this user's profiled processes, in a sandbox or not. */
bool remote_listens(pid_t pid);

/* Returns the process's status after the request, or NULL with the cause in errno. */
json_t *remote_send(pid_t pid, enum message_kind kind, const char *text);

static inline json_t *remote_ask(pid_t pid, enum message_kind kind) {
	return remote_send(pid, kind, "");
}

bool remote_parse_pid(const char *text, pid_t *pid);

/* The statuses of all such processes, as a list. Says why, if there are none. */
json_t *remote_list(void);

/* Finds the only one. If there are several, lists them, and with `asks` lets the user choose. */
bool remote_choose(pid_t *pid, bool asks);

/* `cause` is the errno of remote_ask(). */
void remote_say_failure(pid_t pid, int cause);

/* Stops the capture, and gives the frames in flight a moment to be stored. */
json_t *remote_stop(pid_t pid);

/* Stops it for good, and ends its reports as at a time limit. */
void remote_seal(pid_t pid);

#endif
