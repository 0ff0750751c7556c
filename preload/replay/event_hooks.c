/* Every X client takes its events from libxcb, be it through Xlib. During a demo, real input ends
 * here, and the demo's takes its place. */

#include <X11/extensions/XI2.h>
#include <poll.h>

#include "preload/replay/connections.h"
#include "preload/replay/pace.h"
#include "preload/replay/player.h"
#include "preload/replay/recording.h"
#include "preload/replay/wait.h"
#include "util/scope.h"

typedef xcb_generic_event_t *event_source(xcb_connection_t *connection);

static bool is_input(const xcb_generic_event_t *event) {
	const xcb_ge_generic_event_t *generic = (const void *)event;
	uint8_t type = X_EVENT_TYPE(event);
	if (type == XCB_GE_GENERIC) {
		return generic->extension == x_input_opcode() && generic->event_type != XI_DeviceChanged &&
		       generic->event_type != XI_HierarchyChanged &&
		       generic->event_type != XI_PropertyEvent;
	}
	return type >= XCB_KEY_PRESS && type <= XCB_KEYMAP_NOTIFY;
}

static xcb_generic_event_t *next_demo_event(xcb_connection_t *connection) {
	HOLD_LOCK(&input_lock);
	return x_events_next(connection);
}

static bool is_for_program(xcb_connection_t *connection, const xcb_generic_event_t *event) {
	NO_CANCELLING();
	HOLD_LOCK(&input_lock);
	if (!is_input(event)) {
		return !x_events_take_bell(connection, event);
	}
	if (player_records()) {
		recording_take_event(event);
	}
	return false;
}

static xcb_generic_event_t *next_event(xcb_connection_t *connection, event_source *source) {
	if (replay_settings()->step_ns != 0) {
		connection_note(connection);
	}
	if (!player_has_input()) {
		return source(connection);
	}
	xcb_generic_event_t *event;
	while ((event = next_demo_event(connection)) == NULL && (event = source(connection)) != NULL &&
	       !is_for_program(connection, event)) {
		free(event);
	}
	return event;
}

static bool is_programs_own_loop(void) {
	return replay_settings()->step_ns != 0 && !is_in_gl_call(&self);
}

/* A loop that only asks for events waits for input, so the demo's time must move. */
EXPORT xcb_generic_event_t *xcb_poll_for_event(xcb_connection_t *connection) {
	xcb_generic_event_t *event = next_event(connection, NEXT(xcb_poll_for_event));
	if (event == NULL && is_programs_own_loop()) {
		pace_note_poll(player_goes_on());
	}
	return event;
}

EXPORT xcb_generic_event_t *xcb_poll_for_queued_event(xcb_connection_t *connection) {
	return next_event(connection, NEXT(xcb_poll_for_queued_event));
}

/* Returns once there may be an event, or no input will come from the demo. */
static void await_event(xcb_connection_t *connection) {
	struct pollfd file = {NEXT(xcb_get_file_descriptor)(connection), POLLIN, 0};
	for (WAIT(WAIT_INPUT, FOREVER); player_goes_on() && wait_again(&wait) &&
	                                wait.real_ns != FOREVER &&
	                                NEXT(poll)(&file, 1, (int)(wait.real_ns / NS_PER_MS)) == 0;) {
	}
}

EXPORT xcb_generic_event_t *xcb_wait_for_event(xcb_connection_t *connection) {
	while (is_programs_own_loop() && thread_is_pacer() && pace_has_begun() && player_goes_on() &&
	       !NEXT(xcb_connection_has_error)(connection)) {
		xcb_generic_event_t *event = next_event(connection, NEXT(xcb_poll_for_event));
		if (event != NULL) {
			return event;
		}
		await_event(connection);
	}
	return next_event(connection, NEXT(xcb_wait_for_event));
}

EXPORT void xcb_disconnect(xcb_connection_t *connection) {
	connection_forget(connection);
	NEXT(xcb_disconnect)(connection);
}
