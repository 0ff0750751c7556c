#ifndef REPORT_ANALYZE_ENDING_H
#define REPORT_ANALYZE_ENDING_H

/* Decides how a run ended. docs/report-format.md gives the rules. */

#include "report/analyze/summary.h"
#include "report/format/read/reader.h"

enum ending_kind {
	ENDING_UNKNOWN,
	ENDING_EXIT,
	ENDING_DURATION,
	ENDING_USER,
	ENDING_KILLED,
	ENDING_HANG,
	ENDING_COUNT
};

/* Why no frame came in the last seconds. */
enum stillness { STILL_NOT, STILL_HIDDEN, STILL_IDLE, STILL_SLOW, STILL_HUNG, STILL_COUNT };

/* The first of each is NULL. */
extern const char *const ending_names[ENDING_COUNT], *const stillness_names[STILL_COUNT];

struct ending {
	enum ending_kind kind;
	enum stillness stillness;
	struct process_end process;
	double silent_seconds; /* NAN if the report does not say */
	bool is_cut;           /* its last frames may be missing */
};

struct ending ending_of(struct reader_status status, const struct summary *summary);

/* Whether a file joins several runs, and one of them did not end well. */
bool ending_spoils_joined_runs(const struct reader *reader);

static inline bool ending_is_failure(const struct ending *ending) {
	return ending->kind == ENDING_KILLED || ending->kind == ENDING_HANG;
}

/* Adds what the program did, such as "crashed with status 1"; nothing if that is of no interest. */
void ending_add_text(struct buffer *out, const struct ending *ending);

#endif
