#ifndef CLI_PROCESSES_REMOTE_H
#define CLI_PROCESSES_REMOTE_H

/* The client side of the control socket of a profiled process. */

#include <jansson.h>
#include <sys/types.h>

#include "util/array.h"

struct pid_list {
	pid_t *items;
	size_t count, capacity;
};

/* Adds this user's profiled processes. */
void remote_list(struct pid_list *pids);

/* Returns the process's status after the request, or NULL with the cause in errno. */
json_t *remote_ask(pid_t pid, const char *request);

/* Stops the capture, and gives the frames in flight a moment to be stored. */
json_t *remote_stop(pid_t pid);

#endif
