#include "preload/replay/devices.h"

#include <X11/keysym.h>

struct devices devices;

static bool is_down(xcb_keycode_t key) {
	return devices.keys[key / 8] >> key % 8 & 1;
}

uint16_t devices_state(void) {
	uint16_t state = devices.locks | (devices.buttons << FIRST_BUTTON_BIT & BUTTON_STATES);
	for (unsigned key = 1; key <= UINT8_MAX; key++) {
		state |= is_down(key) ? x_modifiers_of(key) : 0;
	}
	return state;
}

static void add_event(uint8_t type, uint8_t detail) {
	x_events_add((struct input_event){type, detail, devices_state(), devices.pointer});
}

bool devices_find_window(void) {
	if (!x_update_target()) {
		return false;
	}
	if (!devices.has_pointer) {
		devices.pointer = (struct point){x_target.size.x / 2, x_target.size.y / 2};
		devices.has_pointer = true;
	}
	if (devices.window != x_target.windows[0].id) {
		devices.window = x_target.windows[0].id;
		add_event(XCB_ENTER_NOTIFY, XCB_NOTIFY_DETAIL_NONLINEAR);
		add_event(XCB_MOTION_NOTIFY, XCB_MOTION_NORMAL);
		add_event(XCB_FOCUS_IN, XCB_NOTIFY_DETAIL_NONLINEAR);
	}
	return true;
}

static void set_key(xcb_keycode_t key, bool down) {
	if (is_down(key) == down) {
		return;
	}
	add_event(down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, key);
	devices.keys[key / 8] ^= 1U << key % 8;
	if (down && (x_symbol_of(key) == XK_Caps_Lock || x_symbol_of(key) == XK_Num_Lock)) {
		devices.locks ^= x_modifiers_of(key);
	}
}

/* Shift is held only for the moment in which it picks the symbol. */
static bool set_symbol(xcb_keysym_t symbol, bool down) {
	bool needs_shift = false;
	xcb_keycode_t key = x_key_of(symbol, &needs_shift);
	xcb_keycode_t shift = needs_shift && down && !(devices_state() & XCB_MOD_MASK_SHIFT)
	                          ? x_key_of(XK_Shift_L, &needs_shift)
	                          : 0;
	if (shift != 0) {
		set_key(shift, true);
	}
	if (key != 0) {
		set_key(key, down);
	}
	if (shift != 0) {
		set_key(shift, false);
	}
	return key != 0;
}

static void set_button(int button, bool down) {
	if ((devices.buttons >> button & 1) != down) {
		add_event(down ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE, (uint8_t)button);
		devices.buttons ^= 1U << button;
	}
}

void devices_warp(struct point place) {
	bool moves = place.x != devices.pointer.x || place.y != devices.pointer.y;
	devices.pointer = place;
	devices.has_pointer = true;
	if (moves) {
		add_event(XCB_MOTION_NOTIFY, XCB_MOTION_NORMAL);
	}
}

struct point devices_within_window(struct point place) {
	return (struct point){(int)max64(min64(place.x, x_target.size.x - 1), 0),
	                      (int)max64(min64(place.y, x_target.size.y - 1), 0)};
}

bool devices_apply(struct demo_line line) {
	struct point from = devices.pointer;
	switch (line.action) {
	case DEMO_DOWN:
	case DEMO_UP:
		return set_symbol((xcb_keysym_t)line.x, line.action == DEMO_DOWN);
	case DEMO_PRESS:
	case DEMO_RELEASE:
		set_button(line.x, line.action == DEMO_PRESS);
		return true;
	case DEMO_MOVE:
		x_events_add_raw_motion((struct point){line.x - from.x, line.y - from.y});
		devices_warp((struct point){line.x, line.y});
		return true;
	default:
		x_events_add_raw_motion((struct point){line.x, line.y});
		/* A program that goes by the pointer gets all of the motion, even past an edge. */
		from = devices_within_window(from);
		devices_warp((struct point){from.x + line.x, from.y + line.y});
		return true;
	}
}
