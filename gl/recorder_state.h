#ifndef GL_RECORDER_STATE_H
#define GL_RECORDER_STATE_H

/* Private to the recorder. recorder_calls.c decides which event each call belongs to,
 * recorder_events.c opens and closes those, recorder_frames.c makes frames of them, and recorder.c
 * follows the context's life. */

#include "gl/boundary.h"
#include "gl/flight.h"
#include "gl/governor.h"
#include "gl/recorder.h"

enum list_mode { LIST_NONE, LIST_COMPILE, LIST_EXECUTE };

/* The event that calls are joining. */
struct open_event {
	bool open, in_call;
	bool by_site; /* its program depends on call site and display list */
	size_t index;
	uint32_t granted; /* its calls are this, less the counter's `left` */
	enum settle settle;
};

/* What is known of the current frame beyond its draft. */
struct frame_progress {
	bool begun;     /* it has a number */
	bool delivered; /* that number is used up, because the capture switched in mid-frame */
	struct frame_shape shape;
	uint64_t number;
	int64_t start_ns;
	int last_category;
	uint8_t pass_changes; /* keys that changed since the last call */
	bool run_broken;      /* by the program, since the last call */
	bool has_merged, has_split;
};

struct recorder {
	struct gl_api gl;
	unsigned latency;
	const struct recorder_host *host;
	void *data;
	struct counter *counter;
	atomic_bool knocked;
	atomic_bool *half_blocks;

	struct timer timer;
	struct governor governor;
	struct boundary_policy boundary;
	struct flight flight;

	struct draft *draft; /* NULL only when memory is short */
	struct open_event event;
	struct frame_progress frame;
	uint64_t frames_ended;
	bool expects_frame, after_mark;
	int64_t recent_ns, calibrated_ns, collecting_ns;

	enum list_mode list;
	bool list_in_block; /* the list being compiled has an open glBegin */
};

static inline bool recorder_is_recording(const struct recorder *recorder) {
	return recorder->draft != NULL && recorder->draft->capture != NULL;
}

/* Inside a glBegin block a stamp is an error; inside glNewList it would be compiled. */
static inline bool recorder_may_stamp(const struct recorder *recorder) {
	return recorder->counter->block == BLOCK_OUTSIDE && recorder->list == LIST_NONE;
}

static inline struct event *recorder_open_event(const struct recorder *recorder) {
	return &recorder->draft->events.items[recorder->event.index];
}

static inline uint64_t signature_of_call(const struct call *call) {
	return signature_at(signature_of_entry(call->entry->id, call->entry->category), call->site);
}

/* Opens an event with no call in it yet. `call` is its first, where that is known. It `adjoins` if
 * the last event has only just been closed. */
bool recorder_start_event(struct recorder *recorder, const struct call *call,
                          struct allowance allowance, bool adjoins);

/* Gives the open event the keys of its first call. */
void recorder_describe_event(struct recorder *recorder, const struct call *call);

/* With no way to stamp, the event's frame loses its times. */
void recorder_close_event(struct recorder *recorder, bool may_stamp);

/* Counts a call whose time falls to the open event. Returns false if the frame is full. */
bool recorder_add_untimed_event(struct recorder *recorder, const struct call *call);

void recorder_reset_frame(struct recorder *recorder, int64_t now);
void recorder_begin_frame(struct recorder *recorder);
void recorder_end_frame(struct recorder *recorder, enum boundary kind, int64_t swap_ns,
                        int64_t now);

/* Sends the draft on its way, or drops it if it is not being recorded. */
void recorder_launch_draft(struct recorder *recorder, enum boundary kind, int64_t swap_ns,
                           int64_t now);

/* Takes the times of the current frame away. */
void recorder_void_draft(struct recorder *recorder);

/* Delivers the frames that are due at frame `due`, and whose stamps have arrived. */
void recorder_collect(struct recorder *recorder, uint64_t due);

#endif
