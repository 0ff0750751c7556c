#ifndef CLI_TOP_BOARD_H
#define CLI_TOP_BOARD_H

/* Draws what glprof top shows. */

#include "cli/top/recent.h"

struct board {
	const char *heading;
	const char *state;   /* "recording", and the like */
	const char *message; /* about the last key, or why the figures are old; may be "" */
	bool has_controls;
	const struct recent *recent;
	const struct view *view; /* NULL while there are no frames */
	const json_t *finding;   /* of that view; or of the whole report, once that is complete */
};

void board_draw(const struct board *board);

#endif
