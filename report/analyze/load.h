#ifndef REPORT_ANALYZE_LOAD_H
#define REPORT_ANALYZE_LOAD_H

/* Reads a report, selects its frames and analyses them. Every command gets its figures this way. */

#include "report/analyze/view.h"
#include "report/format/read/input.h"

#define MOST_LISTED_HITCHES 1000 /* unless more are asked for */

struct load_request {
	struct frame_request frames;
	const struct frame_set *shared; /* see select_frames() */
	const char *name;               /* for messages, if that is not the path */
	enum key by, pair[2];
	unsigned more_keys; /* a bit for each that is ranked too */
	size_t top;
	const struct frame *trials; /* lines of `glprof why` that the report does not have yet */
	size_t trial_count;
	bool as_passes;
	bool finds_peaks;  /* for the page, which then reads the input again */
	bool keeps_series; /* for run_load() */
	bool warned;       /* its warnings have been given */
	bool quiet;        /* it may have no frames yet */
};

/* It points into itself. */
struct loaded_run {
	struct input input;
	struct summary whole, play;
	struct selection selection;
	struct symbols symbols;
	struct view view;
};

/* Where only some frames count, the report is read a second time for those. Says what goes wrong.
 * loaded_run_finish() follows either way. */
bool load_report(struct loaded_run *run, const char *path, const struct load_request *request);
void loaded_run_finish(struct loaded_run *run);

/* Improves the rankings with the samples of another run that made the same calls. */
void loaded_run_borrow_samples(struct loaded_run *run, const struct loaded_run *other);

/* For a summary to which its user has added the frames of that reader. */
void load_analyse(struct summary *summary, const struct reader *reader);

#endif
