#ifndef CLI_FILES_REWRITE_H
#define CLI_FILES_REWRITE_H

/* Copies a report, with changes. */

#include <jansson.h>

#include "cli/files/output.h"
#include "report/format/frame.h"
#include "report/format/write/encoder.h"

struct editor {
	/* Gets a copy of the run key. Returns false to leave the report as it is. */
	bool (*edit_run)(void *data, json_t *run);
	/* Adds that frame to the encoder, and whatever goes with it. At the end, `frame` is NULL. */
	void (*add_frame)(void *data, struct encoder *encoder, struct frame *frame);
	void *data;
};

/* NULL if there is no run key. */
struct encoder *encoder_for_run(const json_t *run, FILE *file);

/* `to` is planned, and not begun. Both say what goes wrong. */
bool report_copy(const char *from, struct output *to, struct editor editor);
bool report_rewrite(const char *path, struct editor editor);

/* Adds to the last line of a report what only a process's parent knows. In a line, and not in a
 * gzip header, that survives unpacking. */
void report_add_end(const char *path, struct process_end end);

/* Adds those members to the run key of a finished report, and takes that reference. */
void report_add_to_run(const char *path, json_t *members);

#define SNAPSHOT_SECONDS 10

/* Copies the last seconds of a report to the file `name`, and prints that name. If it is empty, it
 * becomes one beside the report. `stacks` is its spool's prefix, or "". Says what goes wrong. */
bool snapshot_write(const char *report, const char *stacks, struct buffer *name, double seconds);

#endif
