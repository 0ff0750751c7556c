#include "preload/replay/x_events.h"

#include <X11/extensions/XI2proto.h>

#include "preload/replay/clock.h"

#define MOST_SELECTIONS 32
#define WIRE_EVENT_SIZE 32

/* Every X server has these. Its test devices are always relative. */
enum { CORE_POINTER = 2, CORE_KEYBOARD, TEST_POINTER, TEST_KEYBOARD };

NAMED_ARRAY(event_queue, xcb_generic_event_t *);

static struct {
	struct event_queue queue;
	uint32_t first, sent, released; /* numbers, which count all events ever */
	size_t taken;                   /* of the queue */
	xcb_connection_t *reader;
	uint32_t sequence;
	xcb_timestamp_t time;

	struct selection {
		xcb_window_t window;
		int device;
		uint32_t mask;
	} selections[MOST_SELECTIONS];
	size_t selection_count; /* ever; the oldest give way */
	uint32_t grab_mask;
} events;

/* Toolkits take two events with one time for a repeat. */
static xcb_timestamp_t next_time(void) {
	int64_t ms = (fixed_origin(CLOCK_MONOTONIC) + fixed_now()) / NS_PER_MS;
	return events.time = (xcb_timestamp_t)max64(ms, events.time + 1);
}

/* libxcb keeps an event's full sequence number after its first 32 bytes. */
static void add_from_wire(const void *wire, size_t size) {
	char *event = calloc(1, size + sizeof(uint32_t));
	if (event == NULL || !array_append(&events.queue, (void *)event)) {
		free(event);
		return;
	}
	memcpy(event, wire, WIRE_EVENT_SIZE);
	memcpy(event + sizeof(xcb_generic_event_t), (const char *)wire + WIRE_EVENT_SIZE,
	       size - WIRE_EVENT_SIZE);
}

void x_events_select(xcb_window_t window, int device, uint32_t mask) {
	struct selection *place = NULL;
	for (struct selection *each = events.selections; each < events.selections + MOST_SELECTIONS;
	     each++) {
		place = each->window == window && each->device == device ? each : place;
	}
	place = place ?: &events.selections[events.selection_count++ % MOST_SELECTIONS];
	*place = (struct selection){window, device, mask};
}

static bool is_selected(xcb_window_t window, int type) {
	uint32_t mask = 0;
	for (size_t i = 0; i < MOST_SELECTIONS; i++) {
		mask |= events.selections[i].window == window ? events.selections[i].mask : 0;
	}
	return mask >> type & 1;
}

bool x_events_want_raw_motion(void) {
	return is_selected(x_target.root, XI_RawMotion);
}

void x_events_add_grab_mask(uint32_t mask) {
	events.grab_mask |= mask;
}

static struct point on_screen(struct point place) {
	struct point origin = x_target.windows[0].origin;
	return (struct point){origin.x + place.x, origin.y + place.y};
}

static void add_core_event(struct input_event event, const struct x_window *window) {
	struct point at = on_screen(event.place);
	if (event.type == XCB_FOCUS_IN) {
		const xcb_focus_in_event_t wire[WIRE_EVENT_SIZE / sizeof(xcb_focus_in_event_t) + 1] = {
		    {event.type, event.detail, .event = window->id}};
		add_from_wire(wire, WIRE_EVENT_SIZE);
		return;
	}
	/* The others differ in their last two bytes alone. */
	bool enters = event.type == XCB_ENTER_NOTIFY;
	const uint8_t same_screen_and_focus = 3;
	xcb_enter_notify_event_t wire = {event.type,
	                                 event.detail,
	                                 .time = next_time(),
	                                 x_target.root,
	                                 window->id,
	                                 XCB_NONE,
	                                 (int16_t)at.x,
	                                 (int16_t)at.y,
	                                 (int16_t)(at.x - window->origin.x),
	                                 (int16_t)(at.y - window->origin.y),
	                                 event.state,
	                                 enters ? XCB_NOTIFY_MODE_NORMAL : true,
	                                 enters ? same_screen_and_focus : 0};
	add_from_wire(&wire, sizeof(wire));
}

/* The extension's types are those of the core for keys, buttons and motion. */
static void add_device_event(struct input_event event, const struct x_window *window) {
	const int one = 1 << 16;
	struct point at = on_screen(event.place);
	bool is_key = event.type == XCB_KEY_PRESS || event.type == XCB_KEY_RELEASE;
	struct {
		xXIDeviceEvent head;
		uint32_t buttons;
	} wire = {
	    {.type = XCB_GE_GENERIC,
	     .extension = x_input_opcode(),
	     .length = (sizeof(wire) - WIRE_EVENT_SIZE) / 4,
	     .evtype = event.type,
	     .deviceid = is_key ? CORE_KEYBOARD : CORE_POINTER,
	     .time = next_time(),
	     .detail = event.detail,
	     .root = x_target.root,
	     .event = window->id,
	     .root_x = at.x * one,
	     .root_y = at.y * one,
	     .event_x = (at.x - window->origin.x) * one,
	     .event_y = (at.y - window->origin.y) * one,
	     .buttons_len = 1,
	     .sourceid = is_key ? TEST_KEYBOARD : TEST_POINTER,
	     .mods = {.base_mods = event.state & UINT8_MAX, .effective_mods = event.state & UINT8_MAX}},
	    (event.state & BUTTON_STATES) >> FIRST_BUTTON_BIT};
	add_from_wire(&wire, sizeof(wire));
}

static uint32_t mask_of(struct input_event event) {
	static const uint32_t masks[] = {[XCB_KEY_PRESS] = XCB_EVENT_MASK_KEY_PRESS,
	                                 [XCB_KEY_RELEASE] = XCB_EVENT_MASK_KEY_RELEASE,
	                                 [XCB_BUTTON_PRESS] = XCB_EVENT_MASK_BUTTON_PRESS,
	                                 [XCB_BUTTON_RELEASE] = XCB_EVENT_MASK_BUTTON_RELEASE,
	                                 [XCB_MOTION_NOTIFY] = XCB_EVENT_MASK_POINTER_MOTION,
	                                 [XCB_ENTER_NOTIFY] = XCB_EVENT_MASK_ENTER_WINDOW,
	                                 [XCB_FOCUS_IN] = XCB_EVENT_MASK_FOCUS_CHANGE};
	uint32_t dragged = event.type == XCB_MOTION_NOTIFY ? event.state & BUTTON_STATES : 0;
	return masks[event.type] | dragged | (dragged != 0 ? XCB_EVENT_MASK_BUTTON_MOTION : 0);
}

/* As in the server, it goes to the innermost window that wants it. */
void x_events_add(struct input_event event) {
	for (const struct x_window *window = x_target.windows;
	     window < x_target.windows + x_target.count; window++) {
		if (event.type <= XCB_MOTION_NOTIFY && is_selected(window->id, event.type)) {
			add_device_event(event, window);
			return;
		}
		if (window->event_mask & mask_of(event)) {
			add_core_event(event, window);
			return;
		}
	}
	if (x_target.count > 0 && events.grab_mask & mask_of(event)) {
		add_core_event(event, x_target.windows);
	}
}

void x_events_add_raw_motion(struct point by) {
	struct {
		xXIRawEvent head;
		uint32_t axes;
		FP3232 accelerated[2], raw[2];
	} wire = {{.type = XCB_GE_GENERIC,
	           .extension = x_input_opcode(),
	           .length = (sizeof(wire) - WIRE_EVENT_SIZE) / 4,
	           .evtype = XI_RawMotion,
	           .deviceid = TEST_POINTER,
	           .time = next_time(),
	           .sourceid = TEST_POINTER,
	           .valuators_len = 1},
	          1 << 0 | 1 << 1,
	          {{by.x, 0}, {by.y, 0}},
	          {{by.x, 0}, {by.y, 0}}};
	if (x_events_want_raw_motion()) {
		add_from_wire(&wire, sizeof(wire));
	}
}

void x_events_send(void) {
	uint32_t added = events.first + (uint32_t)events.queue.count;
	if (added != events.sent) {
		x_ring_bell(events.sent = added);
	}
}

bool x_events_take_bell(xcb_connection_t *connection, const xcb_generic_event_t *event) {
	if (!x_is_bell(event, &events.released)) {
		return false;
	}
	events.reader = connection;
	events.sequence = event->full_sequence;
	return true;
}

xcb_generic_event_t *x_events_next(xcb_connection_t *connection) {
	if (connection != events.reader || events.first + events.taken == events.released ||
	    events.taken == events.queue.count) {
		return NULL;
	}
	xcb_generic_event_t *event = events.queue.items[events.taken++];
	event->sequence = (uint16_t)events.sequence;
	event->full_sequence = events.sequence;
	if (events.taken == events.queue.count) {
		events.first += (uint32_t)events.taken;
		events.taken = events.queue.count = 0;
	}
	return event;
}
