#ifndef REPORT_ANALYZE_ENDING_H
#define REPORT_ANALYZE_ENDING_H

/* How a run ended. docs/report-format.md gives the rules. */

#include "report/analyze/summary.h"
#include "report/format/read/reader.h"

enum ending {
	ENDING_UNKNOWN,
	ENDING_EXIT,
	ENDING_DURATION,
	ENDING_KILLED,
	ENDING_HANG,
	ENDING_COUNT
};

/* The first is NULL. */
extern const char *const ending_names[ENDING_COUNT];

enum ending ending_of(struct reader_status status, const struct summary *summary);

/* Whether a run is left out of `count` runs, of which `alike` ended as it did. A program that is
 * always ended by a signal is not broken by that. */
static inline bool ending_is_broken(enum ending ending, size_t alike, size_t count) {
	return (ending == ENDING_KILLED || ending == ENDING_HANG) && 2 * alike <= count;
}

#endif
