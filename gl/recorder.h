#ifndef GL_RECORDER_H
#define GL_RECORDER_H

/* Turns the calls of one context into frames. It passes each of the program's actions to the parts
 * that own the state (legacy.h, builder.h, timer.h, collector.h), and itself owns only the
 * schedule: the frames' numbers, when they end, and when to calibrate. Unless noted, call only on
 * the thread where the context is current. On a GPU, only recorder_drain() waits. */

#include "gl/api.h"
#include "gl/fast_path.h"
#include "gl/host.h"
#include "gl/options.h"

struct recorder;

/* Copies `gl` and `options`, and keeps the other pointers. May return NULL. For `half_blocks`, see
 * legacy.h. */
struct recorder *recorder_create(const struct gl_api *gl, const struct recorder_options *options,
                                 struct fast_path *fast_path, struct host host,
                                 atomic_bool *half_blocks);

/* Delivers what is left, without GPU times. Calls no GL. */
void recorder_destroy(struct recorder *recorder);

/* Around each call that makes the GPU work, unless it took the fast path. */
void recorder_call_begin(struct recorder *recorder, const struct call *call);
void recorder_call_end(struct recorder *recorder, const struct call *call);

/* A hooked call never returned, so the open event's time is unknown. */
void recorder_call_aborted(struct recorder *recorder);

/* After glEnd, before glNewList, and after glEndList. */
void recorder_block_end(struct recorder *recorder);
void recorder_list_begin(struct recorder *recorder, bool executes);
void recorder_list_end(struct recorder *recorder);

/* Not inside a glBegin block, nor while a list is compiled. */
bool recorder_may_call_gl(const struct recorder *recorder);

/* For a call that is not being recorded. NULL if there is no room for its item. */
const struct item *recorder_identify(struct recorder *recorder, const struct call *call);

/* Whether calls are going into a display list without being executed. */
bool recorder_is_only_compiling(const struct recorder *recorder);

/* The target or the debug group is about to change; `keys` has a bit for each that does. */
void recorder_pass_change(struct recorder *recorder, unsigned keys);

/* Ends the open event: before a flush, a wait, a read-back or other slow CPU work. */
void recorder_break(struct recorder *recorder);

/* Ends it only if it can take no more calls: before a call that might wait for its work. */
void recorder_break_if_full(struct recorder *recorder);

/* Around a call that may end a frame. The first returns what the second needs. `surface`
 * numbers the window that a swap was for. The second returns whether a frame has ended. */
int64_t recorder_boundary_begin(struct recorder *recorder, enum boundary kind);
bool recorder_boundary_end(struct recorder *recorder, enum boundary kind, int64_t began,
                           uint32_t surface);

/* Ends the frame of a context that has never swapped. Returns false if it has no work yet. */
bool recorder_cut_unshown_frame(struct recorder *recorder);

bool recorder_is_in_software(const struct recorder *recorder);

/* Between recorder_boundary_begin() and its end: so much of that time was not the program's.
 * recorder_restart_clock() follows the end. */
void recorder_leave_out(struct recorder *recorder, int64_t ns);

/* Right after a boundary: leaves the time since then out of the next frame. */
void recorder_restart_clock(struct recorder *recorder);

/* Asks the host again, in mid-frame, where the frame goes; what it has so far is ended. */
void recorder_switch_capture(struct recorder *recorder);

/* While `closely`, it times as much as CLOSE_LOOK_BUDGET allows, whatever its options are, and
 * counts fragments if it `may_count`. What the frame has so far is ended. */
void recorder_look_closely(struct recorder *recorder, bool closely, bool may_count);

bool recorder_wants_stalls(const struct recorder *recorder);
void recorder_stall(struct recorder *recorder, const char *name, enum stall_kind kind,
                    int64_t began);
void recorder_allocation(struct recorder *recorder, enum resource kind, uint64_t bytes);
void recorder_upload(struct recorder *recorder, uint64_t bytes);
void recorder_texture(struct recorder *recorder, struct texture texture);

/* Before a context is made current. Unless that is this one, reads the stamps that have arrived. */
void recorder_release(struct recorder *recorder, bool stays_current);

/* Before the driver may be unloaded: delivers the ended frames whose stamps have arrived. */
void recorder_read_early(struct recorder *recorder);

/* Whether recorder_drain() needs the context to be current. From any thread that owns it. */
bool recorder_has_unread_stamps(const struct recorder *recorder);

/* Ends the frame and delivers everything, waiting at most two seconds. Calls GL only if
 * `current`. Recording may go on afterwards. */
void recorder_drain(struct recorder *recorder, bool current);

/* Delivers the ended frames, without GPU times. Calls no GL; safe from any thread. */
void recorder_abandon(struct recorder *recorder);

/* Makes the next call look at the clock. Safe from any thread. */
void recorder_request_clock_check(struct recorder *recorder);

/* Query names: the program must neither see ours nor lose its own to us. */
bool recorder_owns_query(const struct recorder *recorder, unsigned name);
void recorder_yield_query(struct recorder *recorder, unsigned name);

/* Before the program begins or ends a query, and before it asks which one is open. */
void recorder_note_query(struct recorder *recorder, unsigned target, bool begins);
void recorder_hide_open_query(struct recorder *recorder);

/* Given what the driver just said of GL_GPU_DISJOINT_EXT, returns what the program must see. */
bool recorder_share_disjoint(struct recorder *recorder, bool disjoint);

/* The program renders to several views at once, where some drivers' stamps are undefined. */
void recorder_note_multiview(struct recorder *recorder);

#endif
