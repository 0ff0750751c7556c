#ifndef PRELOAD_BASE_LAUNCHER_H
#define PRELOAD_BASE_LAUNCHER_H

/* The library's side of the notes that it leaves for `glprof run` (see settings/notes.h). Owns no
 * state. Safe from any thread. */

#include "preload/base/process.h"
#include "protocol/handover.h"
#include "protocol/notes.h"

/* False without `glprof run`, after its end, and in a sandbox that hides its file. */
bool launcher_listens(const struct process *process);

/* Returns whether the note was left. Allocates nothing. */
bool launcher_tell(const struct process *process, enum note_kind kind, const char *text);

/* Has `glprof run` say this after its summary; without one, warns. */
void launcher_say_loss(const struct process *process, const char *text);

/* False without `glprof run`, and with GLPROF_SYSCALLS=basic. */
bool launcher_takes_handovers(const struct process *process);

/* Returns whether it was sent. `fd` stays open. */
bool launcher_hand_over(const struct process *process, enum handover_kind kind, const char *text,
                        int fd);

/* Hands over up to `*wanted` bytes of new memory, and returns them; or NULL. Only the first `least`
 * can be used until mprotect() opens more, since mlockall() would else fill them all. A fork does
 * not inherit them. */
void *launcher_share_memory(const struct process *process, enum handover_kind kind, size_t least,
                            size_t *wanted);

/* That `path` could not be written, for the errno `cause`. */
void launcher_tell_failure(const struct process *process, int cause, const char *path);

/* Whether another process of the same `glprof run` may have written that report. */
bool launcher_may_own(const struct process *process, const char *path);

/* For --cpu, which finds GL functions by their addresses. Leaves errno alone. */
void launcher_note_lookup(const struct process *process, const char *name, const void *address);

/* After a swap: stands aside if `glprof ab` wants that. Returns whether it did. */
bool launcher_await_turn(const struct process *process);

#endif
