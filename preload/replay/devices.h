#ifndef PRELOAD_REPLAY_DEVICES_H
#define PRELOAD_REPLAY_DEVICES_H

/* The keyboard and the pointer that a program sees during a demo, in place of the real ones. Call
 * with `input_lock` held. */

#include "preload/replay/x_events.h"
#include "protocol/demo.h"

#define KEYMAP_BYTES 32

struct devices {
	uint8_t keys[KEYMAP_BYTES]; /* a bit for each that is down */
	uint16_t locks, buttons;    /* the second has bit 1 for button 1 */
	struct point pointer;       /* in the target */
	bool has_pointer;           /* it has been put somewhere */
	bool is_grabbed;
	xcb_window_t window; /* that was last given the focus */
};

extern struct devices devices;

/* Looks for the target again, and gives a new one the focus. Returns whether there is one. */
bool devices_find_window(void);

/* Carries out a line of input. Returns false if the keyboard has no such key. */
bool devices_apply(struct demo_line line);

/* The program has moved the pointer itself. */
void devices_warp(struct point place);

struct point devices_within_window(struct point place);

/* The modifiers and buttons, as an event has them. */
uint16_t devices_state(void);

#endif
