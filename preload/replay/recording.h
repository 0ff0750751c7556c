#ifndef PRELOAD_REPLAY_RECORDING_H
#define PRELOAD_REPLAY_RECORDING_H

/* Turns the user's real input into a demo's lines. The program gets only what those lines give it,
 * so that a replay gives it the same. Call with `input_lock` held. */

#include "preload/replay/devices.h"

#define AT_SWAP (-1)

/* A real event, which the program will not see. */
void recording_take_event(const xcb_generic_event_t *event);

/* Moves the real pointer for the program. */
void recording_warp(struct point place);

/* Adds what has come since the last call. `wait_ms` is the time since the swap, or AT_SWAP. */
void recording_write(struct demo_script *script, int32_t wait_ms);

#endif
