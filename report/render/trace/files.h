#ifndef REPORT_RENDER_TRACE_FILES_H
#define REPORT_RENDER_TRACE_FILES_H

/* The sinks that make trace files. Their data is a struct trace_file, which starts all zero.
 * The caller takes what has gathered in `bytes` as often as it likes. */

#include "report/render/trace/timeline.h"
#include "util/intern.h"

struct trace_file {
	struct buffer bytes;
	bool started;
	struct intern_table event_names, argument_names; /* Perfetto's */
};

extern const struct trace_sink perfetto_sink, chrome_sink;

/* What a Chrome trace ends with. */
#define CHROME_ENDING "\n]}\n"

static inline void trace_file_finish(struct trace_file *file) {
	array_finish(&file->bytes);
	intern_table_finish(&file->event_names);
	intern_table_finish(&file->argument_names);
}

#endif
