#ifndef PRELOAD_BASE_LAUNCHER_H
#define PRELOAD_BASE_LAUNCHER_H

/* The library's side of the notes and the channel to the command that started it. Owns no
 * state. Safe from any thread. */

#include "preload/base/process.h"
#include "protocol/channel.h"
#include "protocol/notes.h"

/* False without `glprof run`, after its end, and in a sandbox that hides its file. */
bool launcher_listens(const struct process *process);

/* Returns whether the note was left. Allocates nothing. */
bool launcher_tell(const struct process *process, enum note_kind kind, const char *text);

/* The same, after the inner id of a process in our own namespace. */
bool launcher_tell_about(const struct process *process, enum note_kind kind, pid_t pid,
                         const char *text);
bool launcher_tell_report(const struct process *process, const char *path);

/* Has `glprof run` say this after its summary; without one, warns. */
void launcher_say_loss(const struct process *process, const char *text);

/* False without `glprof run`, and with GLPROF_SYSCALLS=basic. */
bool launcher_takes_messages(const struct process *process);

/* Returns whether it was sent, and answered if `reply` is not NULL. `attached` stays open. */
bool launcher_send(const struct process *process, enum message_kind kind, const void *bytes,
                   size_t size, int attached, struct message *reply);

/* Has the command watch whether that X window, if it is one, is shown. */
void launcher_note_window(const struct process *process, uint32_t window);

/* Hands over up to `*wanted` bytes of new memory, and returns them; or NULL. Only the first `least`
 * can be used until mprotect() opens more, since mlockall() would else fill them all. A fork does
 * not inherit them. */
void *launcher_share_memory(const struct process *process, enum message_kind kind, size_t least,
                            size_t *wanted);

/* That `path` could not be written, for the errno `cause`. */
void launcher_tell_failure(const struct process *process, int cause, const char *path);

/* Whether another process of the same `glprof run` may have written that report. */
bool launcher_may_own(const struct process *process, const char *path);

/* For --cpu, which finds GL functions by their addresses. Leaves errno alone. */
void launcher_note_lookup(const struct process *process, const char *name, const void *address);

#endif
