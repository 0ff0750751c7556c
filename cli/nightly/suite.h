#ifndef CLI_NIGHTLY_SUITE_H
#define CLI_NIGHTLY_SUITE_H

/* Reads a suite: a section for each title, whose keys are options. */

#include "cli/base/command.h"

struct suite_line {
	const struct option_row *row;
	char *value;
};

struct suite_title {
	char *name;
	const char *command;
	unsigned line;
	ARRAY(struct suite_line) lines;
};

NAMED_ARRAY(suite, struct suite_title);

/* `rows` are the keys that a title may have; one is "command". Each value is tried on its row. Says
 * what is wrong. suite_finish() follows either way. */
bool suite_read(struct suite *suite, const char *path, const struct option_row *rows);
void suite_finish(struct suite *suite);

/* Gives the title's values to their rows. */
void suite_apply(const struct suite_title *title);

#endif
