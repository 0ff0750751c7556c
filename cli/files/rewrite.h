#ifndef CLI_FILES_REWRITE_H
#define CLI_FILES_REWRITE_H

/* Copies a report, with changes. */

#include <jansson.h>

#include "report/write/encoder.h"

struct editor {
	/* Gets a copy of the run key. Returns false to leave the report as it is. */
	bool (*edit_run)(void *data, json_t *run);
	/* Adds that frame to the encoder, and whatever goes with it. At the end, `frame` is NULL. */
	void (*add_frame)(void *data, struct encoder *encoder, struct frame *frame);
	void *data;
};

/* The two paths may be the same. Says what goes wrong. */
bool report_rewrite(const char *from, const char *to, struct editor editor);

#endif
