/* The wrappers of libxcb's requests; see requests.h. One that is left out gives way to a harmless
 * one, so that its cookie works. */

#include "preload/replay/requests.h"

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
	struct pointer_state pointer = request_pointer((struct point){reply->root_x, reply->root_y},
	                                               (struct point){reply->win_x, reply->win_y});
	reply->child = XCB_NONE;
	reply->root_x = (int16_t)pointer.on_screen.x;
	reply->root_y = (int16_t)pointer.on_screen.y;
	reply->win_x = (int16_t)pointer.in_window.x;
	reply->win_y = (int16_t)pointer.in_window.y;
	reply->mask = (uint16_t)pointer.state;
}

REPLY_WRAPPER(query_pointer, change_pointer_reply(reply))
REPLY_WRAPPER(query_keymap, request_keys(reply->keys))
REPLY_WRAPPER(get_input_focus, reply->focus = request_focus(reply->focus))
REPLY_WRAPPER(grab_pointer, reply->status = XCB_GRAB_STATUS_SUCCESS)
REPLY_WRAPPER(grab_keyboard, reply->status = XCB_GRAB_STATUS_SUCCESS)

#define WARP_WRAPPER(name, substitute) \
	EXPORT xcb_void_cookie_t name(xcb_connection_t *connection, xcb_window_t from, \
	                              xcb_window_t to, int16_t from_x, int16_t from_y, uint16_t width, \
	                              uint16_t height, int16_t x, int16_t y) { \
		if (!player_has_input()) { \
			return NEXT(name)(connection, from, to, from_x, from_y, width, height, x, y); \
		} \
		request_warp(to, (struct point){x, y}); \
		return NEXT(substitute)(connection); \
	}
WARP_WRAPPER(xcb_warp_pointer, xcb_no_operation)
WARP_WRAPPER(xcb_warp_pointer_checked, xcb_no_operation_checked)

EXPORT xcb_grab_pointer_cookie_t xcb_grab_pointer(xcb_connection_t *connection,
                                                  uint8_t owner_events, xcb_window_t window,
                                                  uint16_t mask, uint8_t pointer_mode,
                                                  uint8_t keyboard_mode, xcb_window_t fence,
                                                  xcb_cursor_t cursor, xcb_timestamp_t time) {
	if (player_has_input()) {
		request_grab(fence != XCB_NONE, mask);
		time = XCB_CURRENT_TIME;
	}
	return requests_are_left_out()
	           ? (xcb_grab_pointer_cookie_t){NEXT(xcb_get_input_focus)(connection).sequence}
	           : NEXT(xcb_grab_pointer)(connection, owner_events, window, mask, pointer_mode,
	                                    keyboard_mode, fence, cursor, time);
}

EXPORT xcb_void_cookie_t xcb_ungrab_pointer(xcb_connection_t *connection, xcb_timestamp_t time) {
	if (player_has_input()) {
		request_grab(false, 0);
	}
	return NEXT(xcb_ungrab_pointer)(connection, player_has_input() ? XCB_CURRENT_TIME : time);
}

EXPORT xcb_grab_keyboard_cookie_t xcb_grab_keyboard(xcb_connection_t *connection,
                                                    uint8_t owner_events, xcb_window_t window,
                                                    xcb_timestamp_t time, uint8_t pointer_mode,
                                                    uint8_t keyboard_mode) {
	if (player_has_input()) {
		request_keyboard_grab();
		time = XCB_CURRENT_TIME;
	}
	return requests_are_left_out()
	           ? (xcb_grab_keyboard_cookie_t){NEXT(xcb_get_input_focus)(connection).sequence}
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
			request_selection(window, each->device, each + 1, sizeof(uint32_t) * each->words); \
		} \
		return NEXT(name)(connection, window, count, first); \
	}
SELECTION_WRAPPER(xcb_input_xi_select_events)
SELECTION_WRAPPER(xcb_input_xi_select_events_checked)
