#include "gl/hunt.h"

#define WORTHWHILE_SHARE 25 /* a call or a part matters from 1/25 of the frame's GPU time */
#define WORTHWHILE_FLOORS 4
#define REST_FRAMES 30
#define TRAIL_EXCESS 1.3 /* a part that takes this much more than its share hides something */

struct hunt_ticket hunt_plan(struct hunt *hunt, uint64_t frame, double *events) {
	struct hunt_ticket ticket = {.frame = frame};
	bool cuts = hunt->end > hunt->first && !hunt->waiting;
	double cost = 2.0 * hunt->pin_count + (cuts ? HUNT_PARTS + 1 : 0);
	if (cost <= *events) {
		*events -= cost;
	} else if (cuts && hunt->on_trail) {
		hunt->debt += cost;
	} else {
		return ticket;
	}
	ticket.pins = true;
	ticket.cuts = cuts;
	hunt->waiting |= cuts;
	return ticket;
}

static uint32_t part_start(const struct hunt *hunt, int part) {
	return hunt->first +
	       (uint32_t)((uint64_t)(hunt->end - hunt->first) * (unsigned)part / HUNT_PARTS);
}

uint32_t hunt_next_cut(const struct hunt *hunt, struct hunt_ticket ticket, uint32_t position) {
	uint32_t cut = UINT32_MAX;
	for (int part = HUNT_PARTS; ticket.cuts && part >= 0 && part_start(hunt, part) > position;
	     part--) {
		cut = part_start(hunt, part);
	}
	for (int i = 0; ticket.pins && i < hunt->pin_count; i++) {
		uint32_t pin = hunt->pins[i].position;
		if (pin >= position) {
			cut = (uint32_t)min64(cut, pin > position ? pin : pin + 1);
		}
	}
	return cut;
}

struct pin *hunt_pin_at(struct hunt *hunt, uint32_t position) {
	for (int i = 0; i < hunt->pin_count; i++) {
		if (hunt->pins[i].position == position) {
			return &hunt->pins[i];
		}
	}
	return NULL;
}

/* Pins the single calls that matter, and drops the pins that no longer do. */
static void update_pins(struct hunt *hunt, struct hunt_ticket ticket, const struct frame *frame,
                        int64_t worthwhile) {
	uint32_t position = 0;
	for (size_t i = 0; i < frame->event_count; position += frame->events[i++].calls) {
		const struct event *event = &frame->events[i];
		bool cut_out = event->split || (i + 1 < frame->event_count && event[1].split);
		if (event->calls != 1) {
			continue;
		}
		struct pin *pin = hunt_pin_at(hunt, position);
		bool matters = cut_out && event->duration_ns >= worthwhile;
		if (pin != NULL && !matters) {
			*pin = hunt->pins[--hunt->pin_count];
		} else if (pin == NULL && matters && hunt->pin_count < HUNT_MAX_PINS) {
			hunt->pins[hunt->pin_count++] =
			    (struct pin){position, ticket.cuts ? hunt->began_in : ticket.frame};
		}
	}
	for (int i = hunt->pin_count - 1; i >= 0; i--) {
		if (hunt->pins[i].position >= position) {
			hunt->pins[i] = hunt->pins[--hunt->pin_count];
		}
	}
}

/* Makes the costliest merged event between two positions the next range, if it matters. */
static void narrow(struct hunt *hunt, const struct frame *frame, uint32_t first, uint32_t end,
                   int64_t worthwhile) {
	hunt->first = hunt->end = 0;
	int64_t range_ns = 0;
	uint32_t position = 0;
	for (size_t i = 0; i < frame->event_count && position < end;
	     position += frame->events[i++].calls) {
		const struct event *event = &frame->events[i];
		range_ns += position >= first ? event->duration_ns : 0;
		if (position >= first && event->calls > 1 && event->duration_ns >= worthwhile) {
			worthwhile = event->duration_ns;
			hunt->first = position;
			hunt->end = position + event->calls;
		}
	}
	hunt->on_trail =
	    end != UINT32_MAX && (double)worthwhile * HUNT_PARTS >= TRAIL_EXCESS * (double)range_ns;
}

void hunt_learn(struct hunt *hunt, struct hunt_ticket ticket, const struct frame *frame,
                int64_t total_ns) {
	hunt->waiting &= !ticket.cuts;
	if (frame->timing == TIMING_NONE) {
		return;
	}
	int64_t worthwhile = max64(total_ns / WORTHWHILE_SHARE, WORTHWHILE_FLOORS * frame->floor_ns);
	int pins_before = hunt->pin_count;
	update_pins(hunt, ticket, frame, worthwhile);
	if (ticket.cuts) {
		narrow(hunt, frame, hunt->first, hunt->end, worthwhile);
		/* After a find, look for the next as soon as a frame shows the new pin apart. */
		hunt->rest_until = ticket.frame + (hunt->pin_count > pins_before ? 0 : REST_FRAMES);
	} else if (ticket.pins && hunt->end == 0 && hunt->debt <= 0 &&
	           ticket.frame >= hunt->rest_until && hunt->pin_count < HUNT_MAX_PINS) {
		narrow(hunt, frame, 0, UINT32_MAX, worthwhile);
		hunt->began_in = ticket.frame;
	}
}
