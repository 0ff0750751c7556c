#ifndef PRELOAD_REPLAY_REQUESTS_H
#define PRELOAD_REPLAY_REQUESTS_H

/* What a program asks the X server about its input, or does to it. During a demo it deals with the
 * demo's devices, and a replay leaves the user's own alone. Safe from any thread. */

#include "preload/replay/devices.h"
#include "preload/replay/player.h"

/* Whether a grab must not reach the server. */
bool requests_are_left_out(void);

struct pointer_state {
	struct point on_screen, in_window;
	unsigned state;
};

/* Takes the real answer, which shows where the window that was asked about lies. */
struct pointer_state request_pointer(struct point on_screen, struct point in_window);
void request_keys(void *keys);
xcb_window_t request_focus(xcb_window_t real);

/* Without a window, `to` is relative. */
void request_warp(xcb_window_t window, struct point to);
void request_grab(bool holds_pointer, uint32_t mask);
void request_keyboard_grab(void);
void request_selection(xcb_window_t window, int device, const void *mask, size_t size);

#endif
