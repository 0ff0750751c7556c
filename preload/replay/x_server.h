#ifndef PRELOAD_REPLAY_X_SERVER_H
#define PRELOAD_REPLAY_X_SERVER_H

/* The library's own connection to the X server, and what it knows of the program's window. Xlib may
 * be locked wherever input is due, so the program's connection cannot be used. Call with
 * `input_lock` held. */

#include <pthread.h>
#include <xcb/xcb.h>

#include "preload/replay/callers.h"

#define MOST_NESTED_WINDOWS 8

#define X_EVENT_TYPE(event) ((event)->response_type & 0x7f) /* even if a client has sent it */

extern pthread_mutex_t input_lock;

struct point {
	int x, y;
};

struct x_window {
	xcb_window_t id;
	uint32_t event_mask;
	struct point origin; /* on the screen */
};

/* The window that GL draws into, and then those of the program's that hold it. */
struct x_target {
	struct x_window windows[MOST_NESTED_WINDOWS];
	size_t count; /* 0 if there is none */
	xcb_window_t root;
	struct point size, screen_size;
};

extern struct x_target x_target;

void x_add_window(uint32_t window);

/* Whether a window has been added since x_update_target(). */
bool x_has_new_window(void);

/* Returns whether there is a target. */
bool x_update_target(void);

/* Whether that client made the target. */
bool x_owns_target(uint32_t resource_base);

/* The opcode of the X Input extension, or 0. */
uint8_t x_input_opcode(void);

/* The key that has this symbol, alone or with Shift; or 0. */
xcb_keycode_t x_key_of(xcb_keysym_t symbol, bool *needs_shift);
xcb_keysym_t x_symbol_of(xcb_keycode_t key);
uint16_t x_modifiers_of(xcb_keycode_t key);

/* These take and give places in the target. */
struct point x_translate(xcb_window_t window, struct point place);
struct point x_real_pointer(void);
void x_warp_real_pointer(struct point place);

/* Returns when the server has done, and sent to its clients, what it was busy with. */
void x_wait_for_server(void);

/* Has the server send the target's client an event that means nothing to it, and that no other
 * client gets. It has arrived when this returns. */
void x_ring_bell(uint32_t number);
bool x_is_bell(const xcb_generic_event_t *event, uint32_t *number);

#endif
