#ifndef GL_BUILDER_H
#define GL_BUILDER_H

/* Owns the frame that is being recorded and its open event: it sorts calls into events as the
 * sampler says, has the timer time them, and counts each item's calls. It knows nothing of glBegin
 * or of where frames end; its caller says when a stamp is allowed. */

#include "gl/fast_path.h"
#include "gl/fragments.h"
#include "gl/host.h"
#include "gl/record.h"

struct frame_builder {
	struct host host;
	struct fast_path *fast_path;
	struct timer *timer;
	struct sampler *sampler;
	struct record_pool *pool;
	struct fragment_counter *fragments; /* NULL unless they are counted */
	const struct item *counted_item;    /* of its open query */
	uint32_t counted_samples;           /* of that item's target */

	const struct frame_plan *plan;
	const struct timer_traits *traits; /* while it is recording */
	struct item_table items;
	uint64_t events_begun;
	struct record *record; /* NULL only when memory is short */

	/* The event that calls are joining. Its counts lack those that the fast path still holds. */
	struct open_event {
		bool open;
		bool one_call, one_item; /* it may hold no more than that */
		bool has_many_items, has_vertices, has_more_than_clears, computes;
		bool interrupted; /* the last call was not one of its own */
		size_t index;
		uint32_t calls;
		int64_t inside_ticks, stalled_ns;
		int64_t target_pixels;                  /* of its last call */
		int64_t call_began_ticks, first_use_ns; /* 0 between calls */
		struct {
			const char *name;
			uint32_t calls;
		} names[6]; /* the first entry points in it */
	} event;

	/* The last calls of that event, which all have one item. */
	struct item_run {
		struct item *item;
		uint32_t calls;
		uint64_t vertices;
	} run;

	/* What is known of the frame beyond its record. */
	struct frame_progress {
		uint64_t serial;
		struct frame_shape shape;
		int64_t start_ns;
		uint32_t unflushed_calls;
		int last_category;
		uint8_t pass_changes; /* keys that changed since the last call */
		bool run_broken;      /* by the program, since the last call */
		bool in_pass;         /* the last call was a draw or a clear */
		bool has_merged, has_split;
	} frame;
};

/* Set the first six members, and zero the rest, before the first frame. It is not recorded until
 * it is admitted. */
void builder_start_frame(struct frame_builder *builder, int64_t now);
void builder_finish(struct frame_builder *builder);

static inline struct item *builder_item_of(struct frame_builder *builder, const struct call *call) {
	return builder->host.call->identify(builder->host.data, call, &builder->items);
}

/* Before the frame's first call. */
static inline void builder_restart_clock(struct frame_builder *builder, int64_t start_ns) {
	builder->frame.start_ns = start_ns;
}
void builder_admit(struct frame_builder *builder, uint64_t number, void *capture);

struct frame_end {
	enum boundary kind;
	int64_t swap_ns, now;
	uint32_t surface;
	struct usage usage;
	int64_t collecting_ns; /* what it took to deliver earlier frames during this one */
};

/* Gives up the frame's record, or NULL if it was not recorded, and has the next frame planned.
 * No event may be open. */
struct record *builder_end_frame(struct frame_builder *builder, struct frame_end end);

static inline bool builder_is_recording(const struct frame_builder *builder) {
	return builder->record != NULL && builder->record->capture != NULL;
}

static inline bool builder_is_full(const struct frame_builder *builder) {
	return builder_is_recording(builder) && builder->record->events.count == FRAME_MAX_EVENTS;
}

/* Before a call. Each counts it as dropped if there is no room for it. */
void builder_call(struct frame_builder *builder, const struct call *call);

/* The same where no stamp is allowed: the call can only join the open event. */
void builder_call_without_stamps(struct frame_builder *builder, const struct call *call);

/* Counts what the hooks around any display list cost. */
void builder_note_list(struct frame_builder *builder);

/* Under GL_COMPILE_AND_EXECUTE, the draws share the event that builder_list_begin() opened. Other
 * calls are counted, and their time falls to that event. */
void builder_list_begin(struct frame_builder *builder);
void builder_call_in_list(struct frame_builder *builder, const struct call *call);

/* After a call; and then, if a stamp is allowed, builder_await_call(). That ends an event that is
 * full, or else opens the fast path. */
void builder_call_returned(struct frame_builder *builder);

/* Just before that: makes a driver that holds vertices back compile for them now, if it must. */
void builder_submit_first_use(struct frame_builder *builder);
void builder_await_call(struct frame_builder *builder);

/* With END_UNTIMED, the frame loses its times if an event was open. */
void builder_end_event(struct frame_builder *builder, enum end_cause cause);

/* Ends the run of calls, as far as `can_stamp` allows. */
void builder_break(struct frame_builder *builder, bool can_stamp);

/* Whether an event is open that can take no more calls. */
bool builder_event_is_full(const struct frame_builder *builder);

/* The keys in `keys`, target or group, are about to change. Returns true if the run should end. */
bool builder_pass_change(struct frame_builder *builder, unsigned keys);

/* Takes the times of the frame away: those so far, or with `all` the coming ones too. */
void builder_discard_times(struct frame_builder *builder, bool all);

/* Adds empty events, if the frame has others and none of these yet. Returns whether it did. */
bool builder_calibrate(struct frame_builder *builder);

/* All of these may come before the frame is admitted. */
void builder_upload(struct frame_builder *builder, uint64_t bytes);
void builder_texture(struct frame_builder *builder, struct texture texture);
void builder_stall(struct frame_builder *builder, const char *name, enum stall_kind kind,
                   int64_t began, int64_t now);
void builder_allocation(struct frame_builder *builder, enum resource kind, uint64_t bytes,
                        int64_t now);

#endif
