#ifndef CLI_PROCESS_PROC_H
#define CLI_PROCESS_PROC_H

/* What /proc says of other processes. */

#include <sys/types.h>

#include "util/buffer.h"

NAMED_ARRAY(pid_list, pid_t);

bool pid_list_has(const struct pid_list *pids, pid_t pid);

/* Adds the processes for which `wanted` holds. */
void proc_list(struct pid_list *pids, bool (*wanted)(pid_t pid));

void proc_list_threads(struct pid_list *threads, pid_t process);

/* The first thread may end before the others, and then shows nothing of the process. This gives one
 * that does; or 0 if the process has ended, though it may not have been waited for. */
pid_t proc_living_thread(pid_t process);

/* For how long its living threads have waited for a core, together. */
int64_t proc_queue_wait_ns(pid_t process);

/* Returns how many bytes could be read. */
size_t proc_read_memory(pid_t thread, uint64_t address, void *out, size_t size);

/* The path of its program, which the caller frees; or NULL. */
char *proc_executable(pid_t pid);

/* From then on, orphans become our children, and can still be found. */
void proc_adopt_orphans(void);

/* Adds those that we have got since, but none of `excepted` and none of theirs. */
void proc_list_descendants(struct pid_list *pids, const struct pid_list *excepted);

/* Returns the text of a file, which is "" if it cannot be read. */
const char *file_read(struct buffer *text, const char *path);

/* Returns the text of /proc/PID/NAME, which is "" if it cannot be read. */
const char *proc_read(struct buffer *text, pid_t pid, const char *name);

/* The number of its "pid" or "net" namespace; our own where that cannot be seen. */
unsigned long proc_namespace(pid_t pid, const char *kind);

/* The pid that the process has in its own namespace. */
pid_t proc_inner_pid(pid_t pid);

/* A new Unix socket of that type in the process's network namespace, or -1. */
int proc_socket_beside(pid_t pid, int type);

#endif
