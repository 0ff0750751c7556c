#include "gl/recorder_state.h"

#define CALIBRATION_PERIOD_NS NS_PER_S
#define FIRST_CALIBRATIONS 3
#define COUNTED_CALL_ASYNC_NS 2
#define COUNTED_CALL_SYNC_NS 25

void recorder_reset_frame(struct recorder *recorder, int64_t now) {
	recorder->frame = (struct frame_progress){.start_ns = now, .last_category = -1};
	recorder->draft = flight_new_draft(&recorder->flight);
	recorder->expects_frame = recorder->host->expects_frame(recorder->data);
}

static void admit(struct recorder *recorder) {
	if (recorder->draft != NULL) {
		recorder->draft->frame.number = recorder->frame.number;
		recorder->draft->frame.timing =
		    recorder->timer.ring.lost ? TIMING_NONE : recorder->timer.timing;
		recorder->draft->capture =
		    recorder->host->admit_frame(recorder->data, recorder->frame.number);
	}
}

void recorder_begin_frame(struct recorder *recorder) {
	if (!recorder->frame.begun) {
		recorder->frame.begun = true;
		recorder->frame.number = recorder->host->number_frame(recorder->data);
		admit(recorder);
	}
}

static enum detail detail_of_frame(const struct recorder *recorder) {
	const struct governor *governor = &recorder->governor;
	if (governor->option == DETAIL_OPTION_CALL ||
	    (governor->option == DETAIL_OPTION_AUTO && !recorder->frame.has_merged)) {
		return DETAIL_CALL;
	}
	if (recorder->frame.has_split) {
		return DETAIL_MIXED;
	}
	return governor->by_pass ? DETAIL_PASS : DETAIL_FRAME;
}

/* What the frame costs however few events it has. */
static int64_t upkeep_of_frame(const struct recorder *recorder) {
	int64_t counted_ns =
	    recorder->timer.timing == TIMING_SYNC ? COUNTED_CALL_SYNC_NS : COUNTED_CALL_ASYNC_NS;
	return recorder->frame.shape.calls * counted_ns + recorder->collecting_ns;
}

static int64_t overhead_of_frame(const struct recorder *recorder) {
	const struct draft *draft = recorder->draft;
	int64_t events =
	    (int64_t)draft->events.count + (draft->calibration.taken ? CALIBRATION_EVENTS : 0);
	return events * recorder->timer.cost_ns + upkeep_of_frame(recorder);
}

void recorder_launch_draft(struct recorder *recorder, enum boundary kind, int64_t swap_ns,
                           int64_t now) {
	struct draft *draft = recorder->draft;
	if (!recorder_is_recording(recorder)) {
		recorder->timer.busy = true; /* with work that no stamp tells of */
		if (draft != NULL) {
			flight_recycle(&recorder->flight, draft);
		}
		return;
	}
	struct frame *frame = &draft->frame;
	frame->boundary = kind;
	frame->detail = detail_of_frame(recorder);
	frame->start_ns = recorder->frame.start_ns;
	frame->frame_ns = now - frame->start_ns;
	frame->swap_ns = swap_ns;
	frame->overhead_ns = overhead_of_frame(recorder);
	draft->ticket = recorder->governor.ticket;
	draft->due = recorder->frames_ended + recorder->latency;
	flight_launch(&recorder->flight, draft);

	struct frame_shape shape = recorder->frame.shape;
	shape.frame_ns = max64(frame->frame_ns - frame->overhead_ns, frame->frame_ns / 16);
	shape.upkeep_ns = upkeep_of_frame(recorder);
	governor_next_frame(&recorder->governor, shape, recorder->timer.cost_ns);
}

void recorder_void_draft(struct recorder *recorder) {
	if (recorder_is_recording(recorder) && recorder->draft->events.count > 0) {
		recorder->draft->frame.timing = TIMING_NONE;
	}
}

void recorder_collect(struct recorder *recorder, uint64_t due) {
	struct timer *timer = &recorder->timer;
	if (timer->timing != TIMING_NONE && !timer->ring.lost && recorder->flight.count > 0) {
		gpu_clock_refresh(&timer->clock, clock_now());
	}
	if (flight_collect(&recorder->flight, due)) {
		recorder_void_draft(recorder);
		recorder->host->warn(
		    recorder->data,
		    "the GPU's clock was disturbed; the frames then in flight have no GPU times");
	}
	if (timer->ring.lost) {
		recorder->host->warn(recorder->data,
		                     "a context was lost; its later frames have no GPU times");
	}
	if (recorder->flight.gave_up) {
		recorder->host->warn(recorder->data,
		                     "timestamps did not arrive; those frames have no GPU times");
	}
}

void recorder_end_frame(struct recorder *recorder, enum boundary kind, int64_t swap_ns,
                        int64_t now) {
	recorder_launch_draft(recorder, kind, swap_ns, now);
	recorder_reset_frame(recorder, now);
	if (recorder->counter->block == BLOCK_OUTSIDE) {
		recorder_collect(recorder, recorder->frames_ended);
	}
	recorder->frames_ended++;
	recorder->timer.flushes = 0;
	recorder->collecting_ns = clock_now() - now;
}

/* Returns the time afterwards. */
static int64_t calibrate_if_due(struct recorder *recorder, int64_t now) {
	bool due = recorder->governor.frame < FIRST_CALIBRATIONS ||
	           now - recorder->calibrated_ns >= CALIBRATION_PERIOD_NS;
	if (due && recorder_is_recording(recorder) && recorder_may_stamp(recorder) &&
	    recorder->draft->events.count > 0 && !recorder->draft->calibration.taken) {
		timer_calibrate(&recorder->timer, &recorder->draft->calibration);
		now = recorder->calibrated_ns = clock_now();
	}
	return now;
}

int64_t recorder_boundary_begin(struct recorder *recorder, enum boundary kind) {
	if (kind == BOUNDARY_SWAP && recorder->counter->block == BLOCK_INSIDE) {
		/* Its glBegin must have failed, or the program would not get here. */
		recorder_close_event(recorder, false);
		recorder->counter->block = BLOCK_OUTSIDE;
	}
	recorder_break(recorder);
	return calibrate_if_due(recorder, clock_now());
}

void recorder_boundary_end(struct recorder *recorder, enum boundary kind, int64_t began) {
	int64_t now = clock_now();
	bool presents = kind == BOUNDARY_SWAP || kind == BOUNDARY_API;
	if (kind == BOUNDARY_FINISH) {
		recorder->timer.busy = false;
	} else if (kind == BOUNDARY_SWAP && recorder->counter->block == BLOCK_OUTSIDE) {
		timer_note_swap(&recorder->timer, now - began);
	}
	if (!boundary_ends_frame(&recorder->boundary, kind, recorder->frame.start_ns, now) ||
	    recorder->counter->block == BLOCK_INSIDE) {
		return;
	}
	/* A swap with no work before it is a frame, unless a mark has just ended that frame. */
	bool counts =
	    recorder->frame.begun || (presents && !(kind == BOUNDARY_SWAP && recorder->after_mark));
	recorder->after_mark = kind == BOUNDARY_API;
	if (counts) {
		recorder_begin_frame(recorder);
		recorder_close_event(recorder, false);
		recorder_end_frame(recorder, kind, kind == BOUNDARY_SWAP ? now - began : 0, now);
	}
}

void recorder_switch_capture(struct recorder *recorder) {
	recorder_break(recorder);
	recorder_close_event(recorder, false);
	struct frame_progress before = recorder->frame;
	int64_t now = clock_now();
	before.delivered |= recorder_is_recording(recorder);
	recorder_launch_draft(recorder, BOUNDARY_API, 0, now);
	recorder_reset_frame(recorder, now);
	/* The rest of the frame keeps its number, unless that would be written twice. */
	if (before.begun && !(before.delivered && recorder->expects_frame)) {
		recorder->frame.begun = true;
		recorder->frame.delivered = before.delivered;
		recorder->frame.number = before.number;
		if (!before.delivered) {
			admit(recorder);
		}
	}
}

bool recorder_wants_stalls(const struct recorder *recorder) {
	return recorder->frame.begun ? recorder_is_recording(recorder)
	                             : recorder->expects_frame && recorder->draft != NULL;
}

void recorder_stall(struct recorder *recorder, const char *name, enum stall_kind kind,
                    int64_t began) {
	if (recorder_wants_stalls(recorder)) {
		draft_add_stall(recorder->draft, name, kind, began, clock_now() - began);
	}
}

void recorder_allocation(struct recorder *recorder, enum resource kind, uint64_t bytes) {
	if (recorder_wants_stalls(recorder)) {
		draft_add_allocation(recorder->draft, kind, bytes, clock_now());
	}
}
