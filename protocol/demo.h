#ifndef PROTOCOL_DEMO_H
#define PROTOCOL_DEMO_H

/* A demo, in memory that the command shares with the program's processes. The command fills it for
 * a replay, and reads it after a recording. A process that follows another goes on where that one
 * stopped. The structs are the same in both word sizes. */

#include <stdatomic.h>

#include "report/format/range.h"

#define DEMO_MAX_LINES 1000000
#define DEMO_MAX_MARKS 1000
#define DEMO_MAX_BUTTON 15

enum demo_action {
	DEMO_DOWN, /* `x` is a keysym */
	DEMO_UP,
	DEMO_PRESS, /* `x` is a button */
	DEMO_RELEASE,
	DEMO_MOVE, /* to a pixel of the window */
	DEMO_LOOK, /* by so many pixels */
	DEMO_WAIT, /* the rest of this frame's lines are due `x` ms after its swap */
	DEMO_MARK, /* `x` is an index into `marks` */
	DEMO_END,
	DEMO_ACTION_COUNT
};

static inline bool demo_action_is_input(uint32_t action) {
	return action < DEMO_WAIT;
}

struct demo_line {
	uint32_t frame, action;
	int32_t x, y;
};

/* Why a process has sent MESSAGE_DEMO_OVER. */
enum demo_outcome {
	DEMO_GOES_ON,
	DEMO_ENDED,
	DEMO_NO_WINDOW,
	DEMO_NO_READER, /* the program does not take its events from the system's libxcb */
	DEMO_NO_KEY,    /* the keyboard lacks that of the next line */
	DEMO_FULL,
};

struct demo_script {
	_Atomic uint32_t frames; /* swaps so far */
	_Atomic uint32_t count;
	_Atomic uint32_t next; /* the first line that has not taken effect */
	_Atomic uint32_t outcome;
	uint32_t mark_count;
	uint32_t
	    patience_s; /* for which an idle program must ask for events, before a line comes early */

	/* For a recording. */
	uint32_t mark_key;
	uint32_t late_frames; /* that took longer than a step */
	uint32_t screen_width, screen_height;

	char marks[DEMO_MAX_MARKS][MARK_SIZE];
	struct demo_line lines[DEMO_MAX_LINES];
};

#endif
