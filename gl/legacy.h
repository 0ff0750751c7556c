#ifndef GL_LEGACY_H
#define GL_LEGACY_H

/* Owns what is known of a context's glBegin blocks and display lists, and says from that when
 * glprof may call GL. Calls no GL itself. */

#include "gl/fast_path.h"

/* A display list may hold half a block, and after one of those there is no telling. */
enum block { BLOCK_OUTSIDE, BLOCK_INSIDE, BLOCK_UNKNOWN };
enum list_mode { LIST_NONE, LIST_COMPILE, LIST_EXECUTE };

/* All zero but for the two pointers is ready. */
struct legacy_state {
	struct fast_path *fast_path; /* knows of the blocks that never reach the recorder */
	/* Some list holds half a block. All contexts share this, as they may share lists. */
	atomic_bool *half_blocks;
	enum block block;
	enum list_mode list;
	bool list_in_block; /* the list being compiled has an open glBegin */
};

static inline enum block legacy_block(const struct legacy_state *state) {
	return fast_path_in_block(state->fast_path) ? BLOCK_INSIDE : state->block;
}

/* Inside a glBegin block a stamp is an error; inside glNewList it would be compiled. */
static inline bool legacy_can_stamp(const struct legacy_state *state) {
	return legacy_block(state) == BLOCK_OUTSIDE && state->list == LIST_NONE;
}

enum call_route {
	ROUTE_NOWHERE,    /* it is only compiled, or is part of a block: no call of its own */
	ROUTE_OPEN_EVENT, /* it may be inside a block, so no event can begin or end here */
	ROUTE_LIST,       /* it is compiled and executed */
	ROUTE_NORMAL,
};

/* Notes a call that is about to be made, and says how it can be recorded. */
enum call_route legacy_route_call(struct legacy_state *state, enum call_style style);

/* Once a glBegin that is executed has been recorded. */
void legacy_block_begin(struct legacy_state *state);

void legacy_call_returned(struct legacy_state *state, enum call_style style);

/* After glEnd. Returns false if it was only compiled. */
bool legacy_block_end(struct legacy_state *state);

/* At a call that no block may hold. It ends the doubt after a list with half a block. */
void legacy_note_outside_call(struct legacy_state *state);

/* Leaves a block whose glBegin must have failed. */
void legacy_cancel_block(struct legacy_state *state);

/* Before glNewList and after glEndList. Both return false where GL ignores the call. */
bool legacy_list_begin(struct legacy_state *state, bool executes);
bool legacy_list_end(struct legacy_state *state);

#endif
