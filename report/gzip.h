#ifndef REPORT_GZIP_H
#define REPORT_GZIP_H

/* What the writer and the reader agree on about a report's gzip members. */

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
enum last_word {
	WORD_NONE,
	WORD_SILENT = 's',
	WORD_EXIT = 'x',
	WORD_DURATION = 'd',
	WORD_HANDLER = 'h', /* a signal's handler called exit() */
	WORD_CRASH = 'c',   /* that of a fault did */
};

/* The word of each enum run_state. */
#define STATE_WORDS "-sxdhc"

#endif
