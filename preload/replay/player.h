#ifndef PRELOAD_REPLAY_PLAYER_H
#define PRELOAD_REPLAY_PLAYER_H

/* Carries out a demo's lines when they are due. While a demo is recorded, it has them written
 * first. All but the first two are for the pacer. */

#include "preload/replay/callers.h"

/* Whether the program gets a demo's input in place of the real one. */
static inline bool player_has_input(void) {
	return replay_settings()->input != INPUT_REAL;
}

static inline bool player_records(void) {
	return replay_settings()->input == INPUT_RECORDED;
}

/* Gets the demo, if there is to be one. */
void player_attach(void);

/* Those of the processes before this one too. */
uint64_t player_swaps(void);

/* Whether input may still come; whether a mark for the start of play will; whether the next swap
 * ends the demo. */
bool player_goes_on(void);
bool player_awaits_play(void);
bool player_is_in_last_frame(void);

/* Returns whether the demo is over. player_end() then follows. */
bool player_swap(bool was_late);
void player_end(void);

/* At the last swap. */
bool player_has_sent_input(void);

/* So much time without a swap or a line costs nothing. Then the program is idle: it has nothing to
 * do, or waits for something real, and must not race through its time. */
#define FREE_WAIT_NS (10 * NS_PER_S)
bool player_is_idle(int64_t since_swap_ns);

/* The program waits, `since_swap_ns` into its frame. */
void player_wait(int64_t since_swap_ns, bool is_for_input);

#endif
