#ifndef PRELOAD_LINK_HOOK_TABLE_H
#define PRELOAD_LINK_HOOK_TABLE_H

/* What is known of each hooked function. */

#include "gl/api.h"
#include "gl/call.h"
#include "hook_ids.h"

enum hook_role { HOOK_ROLE_WORK, HOOK_ROLE_STATE, HOOK_ROLE_WINDOW };

/* Names are arrays where they can be: a pointer costs every process a relocation at start. */
struct hook_row {
	char symbol[52];
	struct entry_point entry;
	uint8_t role;
	bool swaps;
};

/* Generated from hooks.list, sorted by symbol. */
extern const struct hook_row hook_table[HOOK_COUNT];

#endif
