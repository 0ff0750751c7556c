#ifndef GL_RECORDER_H
#define GL_RECORDER_H

/* Turns the calls of one context into frames. Unless noted, call only on the thread where
 * that context is current. With async timing, only recorder_drain() waits for the GPU. */

#include "gl/api.h"
#include "gl/counter.h"
#include "gl/options.h"

struct recorder;

enum call_style {
	CALL_PLAIN,
	CALL_BEGIN,    /* glBegin: lasts until recorder_block_end() */
	CALL_VERTICES, /* a whole glBegin block in one call, such as glRectf */
	CALL_LIST,
};

struct entry_point {
	char name[54]; /* "glClear()" */
	uint16_t id;
	uint8_t category, flags, style;
};

struct call {
	const struct entry_point *entry;
	const void *site;
	unsigned list;
	struct work work;
};

struct recorder_host {
	/* Numbers a frame that is starting. */
	uint64_t (*number_frame)(void *data);
	/* Where that frame goes, or NULL to leave it unrecorded. */
	void *(*admit_frame)(void *data, uint64_t number);
	/* Whether the next frame is likely to be admitted. */
	bool (*expects_frame)(void *data);
	/* Fills in the keys of an event that starts with this call. Returns true if its program
	 * is told apart by call site and display list. */
	bool (*identify)(void *data, const struct call *call, struct event *event);
	/* Receives each admitted frame once. Its times are on CLOCK_MONOTONIC. */
	void (*deliver)(void *data, void *capture, const struct frame *frame);
	/* `problem` is static text that names what cannot be measured, and why. */
	void (*warn)(void *data, const char *problem);
};

/* Copies `gl` and `options`, and keeps the other pointers. May return NULL. `half_blocks` is shared
 * by all contexts, as display lists may be: it says that a list holds half a glBegin block. */
struct recorder *recorder_create(const struct gl_api *gl, const struct recorder_options *options,
                                 struct counter *counter, const struct recorder_host *host,
                                 void *data, atomic_bool *half_blocks);

/* Delivers what is left, without GPU times. Calls no GL. */
void recorder_destroy(struct recorder *recorder);

/* Around each call that makes the GPU work, unless it joined the counter. */
void recorder_call_begin(struct recorder *recorder, const struct call *call);
void recorder_call_end(struct recorder *recorder, const struct call *call);

/* A hooked call never returned, so the open event's time is unknown. */
void recorder_call_aborted(struct recorder *recorder);

/* After glEnd, before glNewList, and after glEndList. */
void recorder_block_end(struct recorder *recorder);
void recorder_list_begin(struct recorder *recorder, bool executes);
void recorder_list_end(struct recorder *recorder);

/* Whether calls are going into a display list without being executed. */
bool recorder_is_only_compiling(const struct recorder *recorder);

/* The target or the debug group is about to change; `keys` has a bit for each that does. */
void recorder_pass_change(struct recorder *recorder, unsigned keys);

/* Ends the open event: before a flush, a wait, a read-back or other slow CPU work. */
void recorder_break(struct recorder *recorder);

/* Ends it only if it can take no more calls: before a call that might wait for its work. */
void recorder_break_if_full(struct recorder *recorder);

/* Around a call that may end a frame. The first returns what the second needs. */
int64_t recorder_boundary_begin(struct recorder *recorder, enum boundary kind);
void recorder_boundary_end(struct recorder *recorder, enum boundary kind, int64_t began);

/* Asks the host again, in mid-frame, where the frame goes; what it has so far is ended. */
void recorder_switch_capture(struct recorder *recorder);

bool recorder_wants_stalls(const struct recorder *recorder);
void recorder_stall(struct recorder *recorder, const char *name, enum stall_kind kind,
                    int64_t began);
void recorder_allocation(struct recorder *recorder, enum resource kind, uint64_t bytes);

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
void recorder_knock(struct recorder *recorder);

/* Query names: the program must neither see ours nor lose its own to us. */
bool recorder_owns_query(const struct recorder *recorder, unsigned name);
void recorder_yield_query(struct recorder *recorder, unsigned name);

/* Given what the driver just said of GL_GPU_DISJOINT_EXT, returns what the program must see. */
bool recorder_share_disjoint(struct recorder *recorder, bool disjoint);

/* The program renders to several views at once, where some drivers' stamps are undefined. */
void recorder_note_multiview(struct recorder *recorder);

#endif
