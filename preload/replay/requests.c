#include "preload/replay/requests.h"

#include "preload/replay/recording.h"
#include "util/scope.h"

#define WITH_DEVICES() \
	INSIDE_REPLAY(); \
	NO_CANCELLING(); \
	HOLD_LOCK(&input_lock)

bool requests_are_left_out(void) {
	return player_has_input() && !player_records();
}

static bool is_known_origin(struct point place) {
	bool is_known = x_target.count == 0;
	for (size_t i = 0; i < x_target.count; i++) {
		is_known |=
		    x_target.windows[i].origin.x == place.x && x_target.windows[i].origin.y == place.y;
	}
	return is_known;
}

struct pointer_state request_pointer(struct point on_screen, struct point in_window) {
	WITH_DEVICES();
	struct point asked = {on_screen.x - in_window.x, on_screen.y - in_window.y};
	if (!is_known_origin(asked)) {
		x_update_target(); /* it may have been moved */
	}
	struct point target = x_target.count > 0 ? x_target.windows[0].origin : asked;
	struct point at = {target.x + devices.pointer.x, target.y + devices.pointer.y};
	return (struct pointer_state){at, {at.x - asked.x, at.y - asked.y}, devices_state()};
}

void request_keys(void *keys) {
	WITH_DEVICES();
	memcpy(keys, devices.keys, KEYMAP_BYTES);
}

xcb_window_t request_focus(xcb_window_t real) {
	WITH_DEVICES();
	return x_target.count > 0 ? x_target.windows[x_target.count - 1].id : real;
}

void request_warp(xcb_window_t window, struct point to) {
	WITH_DEVICES();
	to = window != XCB_NONE ? x_translate(window, to)
	                        : (struct point){devices.pointer.x + to.x, devices.pointer.y + to.y};
	if (player_records()) {
		recording_warp(to);
	}
	devices_warp(to);
	x_events_send();
}

void request_grab(bool holds_pointer, uint32_t mask) {
	WITH_DEVICES();
	devices.is_grabbed = holds_pointer;
	x_events_add_grab_mask(mask);
}

void request_keyboard_grab(void) {
	WITH_DEVICES();
	x_events_add_grab_mask(XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_KEY_RELEASE);
}

void request_selection(xcb_window_t window, int device, const void *mask, size_t size) {
	WITH_DEVICES();
	uint32_t bits = 0;
	memcpy(&bits, size > 0 ? mask : &bits, (size_t)min64((int64_t)size, sizeof(bits)));
	x_events_select(window, device, bits);
}
