#include "preload/replay/recording.h"

#include <X11/extensions/XI2proto.h>
#include <stdio.h>

#include "preload/replay/clock.h"

#define MOUSE_LOOK_NS NS_PER_S /* after the program has moved the pointer */

struct change {
	uint8_t type, detail; /* as in a core event */
	xcb_timestamp_t time;
	struct point place; /* on the screen */
};

static struct {
	ARRAY(struct change) changes;
	bool is_down[2][UINT8_MAX + 1]; /* keys and buttons, after those changes */
	bool lacks_focus;

	bool knows_pointer;
	struct point pointer, moved; /* where it was last seen; how far it has gone since a line */
	double raw[2];
	int64_t looks_until_ns;

	int32_t wait_ms; /* for the next line */
} user;

static bool is_button(uint8_t type) {
	return type == XCB_BUTTON_PRESS || type == XCB_BUTTON_RELEASE;
}

static bool is_press(uint8_t type) {
	return type == XCB_KEY_PRESS || type == XCB_BUTTON_PRESS;
}

/* A key that repeats is pressed again, perhaps after a release with the same time. */
static void take_change(struct change change) {
	bool *is_down = &user.is_down[is_button(change.type)][change.detail];
	if (*is_down == is_press(change.type)) {
		return;
	}
	*is_down = is_press(change.type);
	struct change last =
	    user.changes.count > 0 ? user.changes.items[user.changes.count - 1] : (struct change){0};
	if (change.type == XCB_KEY_PRESS && last.type == XCB_KEY_RELEASE &&
	    last.detail == change.detail && last.time == change.time) {
		user.changes.count--;
	} else {
		(void)array_append(&user.changes, change);
	}
}

static void take_focus(const xcb_focus_in_event_t *event) {
	if (event->mode == XCB_NOTIFY_MODE_GRAB || event->mode == XCB_NOTIFY_MODE_UNGRAB ||
	    event->detail == XCB_NOTIFY_DETAIL_INFERIOR || event->detail == XCB_NOTIFY_DETAIL_POINTER) {
		return;
	}
	user.lacks_focus = X_EVENT_TYPE(event) == XCB_FOCUS_OUT;
	for (unsigned key = 0; key <= UINT8_MAX && user.lacks_focus; key++) {
		take_change((struct change){XCB_KEY_RELEASE, (uint8_t)key, .time = 0});
	}
}

static void take_raw_motion(const xXIRawEvent *head, const char *rest) {
	const FP3232 *value = (const void *)(rest + 4 * head->valuators_len);
	for (int axis = 0; axis < 2 && head->valuators_len > 0; axis++) {
		if (rest[0] >> axis & 1) {
			user.raw[axis] += value->integral + value->frac / 0x1p32;
			value++;
		}
	}
}

static void take_extension_event(const xcb_generic_event_t *event) {
	const xXIDeviceEvent *head = (const void *)event; /* only its first 32 bytes are in place */
	const char *rest = (const char *)(event + 1);
	const FP1616 *place = (const void *)rest;
	if (head->evtype == XI_RawMotion) {
		take_raw_motion((const void *)event, rest);
	} else if (head->evtype >= XI_KeyPress && head->evtype <= XI_ButtonRelease) {
		take_change((struct change){(uint8_t)head->evtype,
		                            (uint8_t)head->detail,
		                            head->time,
		                            {place[0] >> 16, place[1] >> 16}});
	}
}

void recording_take_event(const xcb_generic_event_t *event) {
	const xcb_key_press_event_t *core = (const void *)event;
	uint8_t type = X_EVENT_TYPE(event);
	if (type >= XCB_KEY_PRESS && type <= XCB_BUTTON_RELEASE) {
		take_change((struct change){type, core->detail, core->time, {core->root_x, core->root_y}});
	} else if (type == XCB_FOCUS_IN || type == XCB_FOCUS_OUT) {
		take_focus((const void *)event);
	} else if (type == XCB_GE_GENERIC) {
		take_extension_event(event);
	}
	/* The server sends a repeat's two events one by one, and the program may run in between. */
	if (type == XCB_KEY_RELEASE) {
		x_wait_for_server();
	}
}

/* The pointer. Asking for it serves a program that selects no motion too. */

static void follow_pointer(void) {
	struct point now = x_real_pointer();
	if (user.knows_pointer && !user.lacks_focus) {
		user.moved.x += now.x - user.pointer.x;
		user.moved.y += now.y - user.pointer.y;
	}
	user.pointer = now;
	user.knows_pointer = true;
}

void recording_warp(struct point place) {
	user.looks_until_ns = fixed_now() + MOUSE_LOOK_NS;
	if (x_target.count > 0 && !user.lacks_focus) {
		follow_pointer();
		x_warp_real_pointer(user.pointer = place);
	}
}

/* At an edge of the window that holds it, only the device knows that the hand moves on. */
static int motion_along(int moved, double raw, int place, int size) {
	bool is_stuck = (place <= 0 && raw < moved) || (place >= size - 1 && raw > moved);
	return is_stuck && devices.is_grabbed ? (int)raw : moved;
}

static bool is_warped(void) {
	return fixed_now() < user.looks_until_ns;
}

static bool is_in_mouse_look(void) {
	return is_warped() || (devices.is_grabbed && x_events_want_raw_motion());
}

/* Lines. */

static void add_line(struct demo_script *script, enum demo_action action, int32_t x, int32_t y) {
	if (script->count + 2 >= DEMO_MAX_LINES) {
		script->outcome = DEMO_FULL;
		return;
	}
	if (user.wait_ms != AT_SWAP) {
		script->lines[script->count] =
		    (struct demo_line){script->frames, DEMO_WAIT, user.wait_ms, 0};
		script->count++;
		user.wait_ms = AT_SWAP;
	}
	script->lines[script->count] = (struct demo_line){script->frames, action, x, y};
	script->count++;
}

/* `last` is where the lines so far leave the pointer. */
static void add_move(struct demo_script *script, struct point *last, struct point to) {
	bool is_inside = to.x >= 0 && to.y >= 0 && to.x < x_target.size.x && to.y < x_target.size.y;
	if ((to.x != last->x || to.y != last->y) && (is_inside || devices.buttons != 0)) {
		add_line(script, DEMO_MOVE, to.x, to.y);
		*last = to;
	}
}

static void add_mark(struct demo_script *script) {
	uint32_t index = script->mark_count;
	if (index < DEMO_MAX_MARKS) {
		snprintf(script->marks[index], MARK_SIZE, index == 0 ? PLAY_MARK : "mark%u", index + 1);
		add_line(script, DEMO_MARK, (int32_t)index, 0);
		script->mark_count++;
	}
}

static void add_change(struct demo_script *script, struct point *last, struct change change) {
	struct point origin = x_target.windows[0].origin;
	xcb_keysym_t symbol = is_button(change.type) ? XCB_NO_SYMBOL : x_symbol_of(change.detail);
	if (is_button(change.type) && change.detail <= DEMO_MAX_BUTTON) {
		if (!is_in_mouse_look()) {
			add_move(script, last,
			         (struct point){change.place.x - origin.x, change.place.y - origin.y});
		}
		add_line(script, is_press(change.type) ? DEMO_PRESS : DEMO_RELEASE, change.detail, 0);
	} else if (symbol == script->mark_key && is_press(change.type)) {
		add_mark(script);
	} else if (symbol != script->mark_key && symbol != XCB_NO_SYMBOL) {
		add_line(script, is_press(change.type) ? DEMO_DOWN : DEMO_UP, (int32_t)symbol, 0);
	}
}

/* A program that asks for a key's state once a frame would miss a press that ends in the same
 * frame. So the changes from such a release on are put off. */
static size_t changes_for_now(void) {
	for (size_t end = 0; end < user.changes.count; end++) {
		struct change release = user.changes.items[end];
		for (size_t i = 0; i < end && release.type == XCB_KEY_RELEASE; i++) {
			if (user.changes.items[i].type == XCB_KEY_PRESS &&
			    user.changes.items[i].detail == release.detail) {
				return end;
			}
		}
	}
	return user.changes.count;
}

void recording_write(struct demo_script *script, int32_t wait_ms) {
	struct point last = devices.pointer;
	size_t count = changes_for_now();
	user.wait_ms = wait_ms;
	script->screen_width = (uint32_t)x_target.screen_size.x;
	script->screen_height = (uint32_t)x_target.screen_size.y;
	follow_pointer();
	for (size_t i = 0; i < count; i++) {
		add_change(script, &last, user.changes.items[i]);
	}
	if (count > 0) {
		user.changes.count -= count;
		memmove(user.changes.items, user.changes.items + count,
		        user.changes.count * sizeof(struct change));
	}
	struct point by = {motion_along(user.moved.x, user.raw[0], user.pointer.x, x_target.size.x),
	                   motion_along(user.moved.y, user.raw[1], user.pointer.y, x_target.size.y)};
	/* A grab may hold a pointer that the user still sees, and so must not be left behind. */
	struct point from = devices_within_window(last);
	bool is_in_place =
	    from.x + user.moved.x == user.pointer.x && from.y + user.moved.y == user.pointer.y;
	if ((by.x != 0 || by.y != 0) && is_in_mouse_look() && (is_in_place || is_warped())) {
		add_line(script, DEMO_LOOK, by.x, by.y);
	} else if (by.x != 0 || by.y != 0) {
		add_move(script, &last, user.pointer);
	}
	user.moved = (struct point){0};
	user.raw[0] = user.raw[1] = 0;
}
