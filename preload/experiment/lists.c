#include "preload/experiment/lists.h"

atomic_uint list_effects;

/* A push without its pop keeps our state for later; a pop without its push undoes ours. */
static const unsigned effects_if_uneven[BRACKET_COUNT] = {
    [BRACKET_ATTRIBUTES] = LISTS_SET_RASTER | LISTS_SET_TARGET,
    [BRACKET_OBSERVER] = LISTS_LEAVE_OBSERVER,
};

unsigned list_bracket(struct context *context, enum bracket bracket, int step) {
	context->list_brackets[bracket] += step;
	return (bracket == BRACKET_OBSERVER && step != 0 ? LISTS_OBSERVE : 0) |
	       (context->list_brackets[bracket] < 0 ? effects_if_uneven[bracket] : 0);
}

void list_close_brackets(struct context *context) {
	for (int bracket = 0; bracket < BRACKET_COUNT; bracket++) {
		if (context->list_brackets[bracket] != 0) {
			list_effects |= effects_if_uneven[bracket];
			context->list_brackets[bracket] = 0;
		}
	}
}
