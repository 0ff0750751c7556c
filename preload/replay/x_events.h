#ifndef PRELOAD_REPLAY_X_EVENTS_H
#define PRELOAD_REPLAY_X_EVENTS_H

/* Makes the events that the X server would make for the program's window, and hands them to the
 * program as it reads its own. Call with `input_lock` held.
 *
 * They wait here until a bell from the server arrives (see x_server.h). That wakes a program that
 * sleeps, and gives them a sequence number that Xlib accepts. */

#include "preload/replay/x_server.h"

#define BUTTON_STATES 0x1f00 /* of a state: buttons 1 to 5 */
#define FIRST_BUTTON_BIT 7   /* where a button 0 would be */

struct input_event {
	uint8_t type; /* a core type: a key, a button, motion, entering or focus */
	uint8_t detail;
	uint16_t state; /* the modifiers and buttons before it */
	struct point place;
};

void x_events_add(struct input_event event);
void x_events_add_raw_motion(struct point by);
void x_events_send(void);

/* The program has asked for these events of the X Input extension, or through a grab. */
void x_events_select(xcb_window_t window, int device, uint32_t mask);
void x_events_add_grab_mask(uint32_t mask);
bool x_events_want_raw_motion(void);

/* Returns whether that is a bell, which lets the events before it go to that connection. */
bool x_events_take_bell(xcb_connection_t *connection, const xcb_generic_event_t *event);

/* The caller frees it. NULL if there is none. */
xcb_generic_event_t *x_events_next(xcb_connection_t *connection);

#endif
