#include "gl/legacy.h"

static void set_block(struct legacy_state *state, enum block block) {
	(void)fast_path_leave_block(state->fast_path);
	state->block = block;
	if (block != BLOCK_OUTSIDE) {
		fast_path_close(state->fast_path);
	}
}

enum call_route legacy_route_call(struct legacy_state *state, enum call_style style) {
	state->list_in_block |= style == CALL_BEGIN && state->list != LIST_NONE;
	if (state->list == LIST_COMPILE || legacy_block(state) == BLOCK_INSIDE) {
		return ROUTE_NOWHERE;
	}
	if (state->block == BLOCK_UNKNOWN && style == CALL_LIST) {
		return ROUTE_OPEN_EVENT;
	}
	state->block = BLOCK_OUTSIDE;
	return state->list == LIST_EXECUTE ? ROUTE_LIST : ROUTE_NORMAL;
}

void legacy_block_begin(struct legacy_state *state) {
	set_block(state, BLOCK_INSIDE);
}

void legacy_call_returned(struct legacy_state *state, enum call_style style) {
	if (style == CALL_LIST && state->list != LIST_COMPILE &&
	    atomic_load_explicit(state->half_blocks, memory_order_relaxed)) {
		set_block(state, BLOCK_UNKNOWN);
	}
}

bool legacy_block_end(struct legacy_state *state) {
	if (state->list != LIST_NONE && !state->list_in_block) {
		atomic_store(state->half_blocks, true);
	}
	state->list_in_block = false;
	if (state->list == LIST_COMPILE) {
		return false;
	}
	set_block(state, BLOCK_OUTSIDE);
	return true;
}

void legacy_note_outside_call(struct legacy_state *state) {
	if (state->block == BLOCK_UNKNOWN) {
		state->block = BLOCK_OUTSIDE;
	}
}

void legacy_cancel_block(struct legacy_state *state) {
	set_block(state, BLOCK_OUTSIDE);
}

bool legacy_list_begin(struct legacy_state *state, bool executes) {
	if (!legacy_can_stamp(state)) {
		return false;
	}
	if (executes) {
		fast_path_close(state->fast_path);
	}
	fast_path_note_compiling(state->fast_path, !executes);
	state->list = executes ? LIST_EXECUTE : LIST_COMPILE;
	state->list_in_block = false;
	return true;
}

bool legacy_list_end(struct legacy_state *state) {
	if (state->list == LIST_NONE || legacy_block(state) == BLOCK_INSIDE) {
		return false;
	}
	if (state->list_in_block) {
		atomic_store(state->half_blocks, true);
	}
	fast_path_note_compiling(state->fast_path, false);
	state->list = LIST_NONE;
	return true;
}
