#ifndef REPORT_FORMAT_GZIP_H
#define REPORT_FORMAT_GZIP_H

/* What the writer and the reader agree on about a report's gzip members. */

#include "report/format/frame.h"

#define GZIP_WINDOW (15 + 16)
#define EMPTY_MEMBER_SIZE 48 /* at most */

/* The extra fields of a report's first member and of its empty last one:
 * the subfield id "GP", a length of 1, and a letter. */
#define EXTRA_SIZE 5
#define EXTRA_FIRST "GP\x01\x00\x42"
#define EXTRA_LAST "GP\x01\x00\x45"

/* An empty member with the subfield "GS" says how the run stands: a letter, and 9 digits with the
 * milliseconds since its last frame. */
#define EXTRA_STATE "GS\x0a\x00"
#define EXTRA_STATE_START 4
#define EXTRA_STATE_SIZE 14
enum exit_reason {
	REASON_NONE,
	REASON_SILENT = 's',
	REASON_IDLE = 'i',   /* silent, and waiting for input */
	REASON_HIDDEN = 'n', /* silent, and no window is shown */
	REASON_EXIT = 'x',
	REASON_DURATION = 'd',
	REASON_HANDLER = 'h', /* a signal's handler called exit() */
	REASON_CRASH = 'c',   /* it exited with a failure, or from the handler of a fault */
};

/* The letters of each enum run_state, and of each enum silence. */
#define SILENCE_LETTERS "sin"
#define STATE_LETTERS "-sxdhc"

static inline enum run_state state_of_reason(enum exit_reason reason) {
	static const char letters[] = STATE_LETTERS;
	const char *known = memchr(letters, (int)reason, STATE_COUNT);
	return known != NULL ? (enum run_state)(known - letters) : STATE_RUNNING;
}

#endif
