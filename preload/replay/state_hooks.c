/* What a program asks the X server about its input, or does to it, through Xlib or xcb. During a
 * demo it deals with the demo's devices, and a replay leaves the user's own alone. */

#include <X11/Xlib.h>

#include "preload/replay/player.h"
#include "preload/replay/recording.h"
#include "util/scope.h"

#define WITH_DEVICES() \
	INSIDE_REPLAY(); \
	NO_CANCELLING(); \
	HOLD_LOCK(&input_lock)

static bool replays(void) {
	return player_has_input() && !player_records();
}

struct pointer_state {
	struct point on_screen, in_window;
	unsigned state;
};

static bool is_known_origin(struct point place) {
	bool is_known = x_target.count == 0;
	for (size_t i = 0; i < x_target.count; i++) {
		is_known |=
		    x_target.windows[i].origin.x == place.x && x_target.windows[i].origin.y == place.y;
	}
	return is_known;
}

/* The real answer shows where the window that was asked about lies. */
static struct pointer_state pointer_like(struct point on_screen, struct point in_window) {
	WITH_DEVICES();
	struct point asked = {on_screen.x - in_window.x, on_screen.y - in_window.y};
	if (!is_known_origin(asked)) {
		x_update_target(); /* it may have been moved */
	}
	struct point target = x_target.count > 0 ? x_target.windows[0].origin : asked;
	struct point at = {target.x + devices.pointer.x, target.y + devices.pointer.y};
	return (struct pointer_state){at, {at.x - asked.x, at.y - asked.y}, devices_state()};
}

static void copy_keys(void *keys) {
	WITH_DEVICES();
	memcpy(keys, devices.keys, KEYMAP_BYTES);
}

static xcb_window_t focus_in_place_of(xcb_window_t real) {
	WITH_DEVICES();
	return x_target.count > 0 ? x_target.windows[x_target.count - 1].id : real;
}

static void warp(xcb_window_t window, struct point to) {
	WITH_DEVICES();
	to = window != XCB_NONE ? x_translate(window, to)
	                        : (struct point){devices.pointer.x + to.x, devices.pointer.y + to.y};
	if (player_records()) {
		recording_warp(to);
	}
	devices_warp(to);
	x_events_send();
}

static void note_grab(bool holds_pointer, uint32_t mask) {
	WITH_DEVICES();
	devices.is_grabbed = holds_pointer;
	x_events_add_grab_mask(mask);
}

static void note_keyboard_grab(void) {
	WITH_DEVICES();
	x_events_add_grab_mask(XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_KEY_RELEASE);
}

static void note_selection(xcb_window_t window, int device, const void *mask, size_t size) {
	WITH_DEVICES();
	uint32_t bits = 0;
	memcpy(&bits, size > 0 ? mask : &bits, (size_t)min64((int64_t)size, sizeof(bits)));
	x_events_select(window, device, bits);
}

/* Xlib. */

/* Programs give one variable for all the results that they do not want. */
EXPORT Bool XQueryPointer(Display *display, Window window, Window *root, Window *child, int *root_x,
                          int *root_y, int *x, int *y, unsigned *state) {
	struct pointer_state pointer = {0};
	if (!player_has_input()) {
		return NEXT(XQueryPointer)(display, window, root, child, root_x, root_y, x, y, state);
	}
	Bool found = NEXT(XQueryPointer)(display, window, root, &(Window){None}, &pointer.on_screen.x,
	                                 &pointer.on_screen.y, &pointer.in_window.x,
	                                 &pointer.in_window.y, &pointer.state);
	pointer = pointer_like(pointer.on_screen, pointer.in_window);
	*child = None;
	*root_x = pointer.on_screen.x;
	*root_y = pointer.on_screen.y;
	*x = pointer.in_window.x;
	*y = pointer.in_window.y;
	*state = pointer.state;
	return found;
}

EXPORT int XQueryKeymap(Display *display, char keys[KEYMAP_BYTES]) {
	int status = NEXT(XQueryKeymap)(display, keys);
	if (player_has_input()) {
		copy_keys(keys);
	}
	return status;
}

EXPORT int XGetInputFocus(Display *display, Window *focus, int *revert) {
	int status = NEXT(XGetInputFocus)(display, focus, revert);
	*focus = player_has_input() ? focus_in_place_of((xcb_window_t)*focus) : *focus;
	return status;
}

EXPORT int XWarpPointer(Display *display, Window from, Window to, int from_x, int from_y,
                        unsigned width, unsigned height, int x, int y) {
	if (!player_has_input()) {
		return NEXT(XWarpPointer)(display, from, to, from_x, from_y, width, height, x, y);
	}
	warp((xcb_window_t)to, (struct point){x, y});
	return True;
}

EXPORT int XGrabPointer(Display *display, Window window, Bool owner_events, unsigned mask,
                        int pointer_mode, int keyboard_mode, Window fence, Cursor cursor,
                        Time time) {
	if (player_has_input()) {
		note_grab(fence != None, mask);
		time = CurrentTime; /* the demo's times mean nothing to the server */
	}
	int status = replays() ? GrabSuccess
	                       : NEXT(XGrabPointer)(display, window, owner_events, mask, pointer_mode,
	                                            keyboard_mode, fence, cursor, time);
	return player_has_input() ? GrabSuccess : status;
}

EXPORT int XUngrabPointer(Display *display, Time time) {
	if (player_has_input()) {
		note_grab(false, 0);
	}
	return NEXT(XUngrabPointer)(display, player_has_input() ? CurrentTime : time);
}

EXPORT int XGrabKeyboard(Display *display, Window window, Bool owner_events, int pointer_mode,
                         int keyboard_mode, Time time) {
	if (!player_has_input()) {
		return NEXT(XGrabKeyboard)(display, window, owner_events, pointer_mode, keyboard_mode,
		                           time);
	}
	note_keyboard_grab();
	if (player_records()) {
		NEXT(XGrabKeyboard)
		(display, window, owner_events, pointer_mode, keyboard_mode, CurrentTime);
	}
	return GrabSuccess;
}

/* From libXi's header, which nothing else here needs. */
struct xlib_selection {
	int device, size;
	unsigned char *mask;
};
int XISelectEvents(Display *display, Window window, struct xlib_selection *selections, int count);

EXPORT int XISelectEvents(Display *display, Window window, struct xlib_selection *selections,
                          int count) {
	for (int i = 0; i < count && player_has_input(); i++) {
		note_selection((xcb_window_t)window, selections[i].device, selections[i].mask,
		               (size_t)selections[i].size);
	}
	return NEXT(XISelectEvents)(display, window, selections, count);
}

/* xcb. A request that is left out gives way to a harmless one, so that its cookie works. */

#define REPLY_WRAPPER(request, change) \
	EXPORT xcb_##request##_reply_t *xcb_##request##_reply(xcb_connection_t *connection, \
	                                                      xcb_##request##_cookie_t cookie, \
	                                                      xcb_generic_error_t **error) { \
		xcb_##request##_reply_t *reply = NEXT(xcb_##request##_reply)(connection, cookie, error); \
		if (reply != NULL && player_has_input() && is_programs_call(CALLER)) { \
			change; \
		} \
		return reply; \
	}

static void change_pointer_reply(xcb_query_pointer_reply_t *reply) {
	struct pointer_state pointer = pointer_like((struct point){reply->root_x, reply->root_y},
	                                            (struct point){reply->win_x, reply->win_y});
	reply->child = XCB_NONE;
	reply->root_x = (int16_t)pointer.on_screen.x;
	reply->root_y = (int16_t)pointer.on_screen.y;
	reply->win_x = (int16_t)pointer.in_window.x;
	reply->win_y = (int16_t)pointer.in_window.y;
	reply->mask = (uint16_t)pointer.state;
}

REPLY_WRAPPER(query_pointer, change_pointer_reply(reply))
REPLY_WRAPPER(query_keymap, copy_keys(reply->keys))
REPLY_WRAPPER(get_input_focus, reply->focus = focus_in_place_of(reply->focus))
REPLY_WRAPPER(grab_pointer, reply->status = XCB_GRAB_STATUS_SUCCESS)
REPLY_WRAPPER(grab_keyboard, reply->status = XCB_GRAB_STATUS_SUCCESS)

EXPORT xcb_void_cookie_t xcb_warp_pointer(xcb_connection_t *connection, xcb_window_t from,
                                          xcb_window_t to, int16_t from_x, int16_t from_y,
                                          uint16_t width, uint16_t height, int16_t x, int16_t y) {
	if (!player_has_input()) {
		return NEXT(xcb_warp_pointer)(connection, from, to, from_x, from_y, width, height, x, y);
	}
	warp(to, (struct point){x, y});
	return NEXT(xcb_no_operation)(connection);
}

EXPORT xcb_grab_pointer_cookie_t xcb_grab_pointer(xcb_connection_t *connection,
                                                  uint8_t owner_events, xcb_window_t window,
                                                  uint16_t mask, uint8_t pointer_mode,
                                                  uint8_t keyboard_mode, xcb_window_t fence,
                                                  xcb_cursor_t cursor, xcb_timestamp_t time) {
	if (player_has_input()) {
		note_grab(fence != XCB_NONE, mask);
		time = XCB_CURRENT_TIME;
	}
	return replays() ? (xcb_grab_pointer_cookie_t){NEXT(xcb_get_input_focus)(connection).sequence}
	                 : NEXT(xcb_grab_pointer)(connection, owner_events, window, mask, pointer_mode,
	                                          keyboard_mode, fence, cursor, time);
}

EXPORT xcb_void_cookie_t xcb_ungrab_pointer(xcb_connection_t *connection, xcb_timestamp_t time) {
	if (player_has_input()) {
		note_grab(false, 0);
	}
	return NEXT(xcb_ungrab_pointer)(connection, player_has_input() ? XCB_CURRENT_TIME : time);
}

EXPORT xcb_grab_keyboard_cookie_t xcb_grab_keyboard(xcb_connection_t *connection,
                                                    uint8_t owner_events, xcb_window_t window,
                                                    xcb_timestamp_t time, uint8_t pointer_mode,
                                                    uint8_t keyboard_mode) {
	if (player_has_input()) {
		note_keyboard_grab();
		time = XCB_CURRENT_TIME;
	}
	return replays() ? (xcb_grab_keyboard_cookie_t){NEXT(xcb_get_input_focus)(connection).sequence}
	                 : NEXT(xcb_grab_keyboard)(connection, owner_events, window, time, pointer_mode,
	                                           keyboard_mode);
}

/* Each mask follows its header. */
struct xcb_selection {
	uint16_t device, words;
};
xcb_void_cookie_t xcb_input_xi_select_events(xcb_connection_t *connection, xcb_window_t window,
                                             uint16_t count, const struct xcb_selection *first);
__typeof__(xcb_input_xi_select_events) xcb_input_xi_select_events_checked;

#define SELECTION_WRAPPER(name) \
	EXPORT xcb_void_cookie_t name(xcb_connection_t *connection, xcb_window_t window, \
	                              uint16_t count, const struct xcb_selection *first) { \
		const struct xcb_selection *each = first; \
		for (int i = 0; i < count && player_has_input(); i++, each += 1 + each->words) { \
			note_selection(window, each->device, each + 1, sizeof(uint32_t) * each->words); \
		} \
		return NEXT(name)(connection, window, count, first); \
	}
SELECTION_WRAPPER(xcb_input_xi_select_events)
SELECTION_WRAPPER(xcb_input_xi_select_events_checked)
