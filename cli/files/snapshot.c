#include "cli/files/snapshot.h"

#include <inttypes.h>

#include "cli/base/cli.h"
#include "cli/files/content.h"
#include "cli/files/input.h"
#include "cli/files/output.h"
#include "report/render/table.h"
#include "report/write/encoder.h"
#include "util/path.h"

struct span {
	uint64_t frames, last_number;
	int64_t end_ns;
};

static bool measure(struct input *input, struct span *span) {
	for (const struct frame *frame; (frame = input_next(input)) != NULL; span->frames++) {
		span->end_ns = max64(span->end_ns, frame->start_ns + frame->frame_ns);
		span->last_number = frame->number;
	}
	input->warned = true; /* the run is known to be going on */
	return input_check(input) && input_rewind(input);
}

static bool copy_from(struct input *input, const struct span *span, int64_t start_ns, FILE *file) {
	struct encoder *encoder = NULL;
	const struct frame *frame;
	for (uint64_t i = 0; i < span->frames && (frame = input_next(input)) != NULL; i++) {
		if (frame->start_ns + frame->frame_ns < start_ns) {
			continue;
		}
		if (encoder == NULL) {
			char *run = json_dumps(reader_run(input->reader), JSON_COMPACT);
			encoder = run != NULL ? encoder_create(run, encoder_file_sink, file) : NULL;
			free(run);
		}
		if (encoder == NULL) {
			break;
		}
		struct frame copy = *frame;
		reader_announce(input->reader, &copy);
		encoder_add(encoder, &copy);
	}
	if (encoder == NULL) {
		say("%s: its frames cannot be copied", input->name);
		return false;
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	return input_check(input);
}

bool snapshot_write(const char *report, struct buffer *name, double seconds) {
	struct input input;
	struct output output;
	struct span span = {0};
	bool ok = input_open(&input, report, true) && measure(&input, &span);
	if (name->count == 0) {
		buffer_printf(name, "%.*s-snapshot-%" PRIu64 ".jsonl.gz", path_stem_length(report), report,
		              span.last_number);
	}
	const char *path = buffer_text(name);
	ok = ok && output_open(&output, path, KIND_REPORT, (char *[]){(char *)report}, 1);
	ok =
	    ok && output_close(&output, copy_from(&input, &span, span.end_ns - (int64_t)(seconds * 1e9),
	                                          output.file));
	if (ok && strcmp(path, "-") != 0) {
		print_line(stdout, NULL, "%s", output.name);
	}
	if (ok && reader_has_content(input.reader)) {
		content_say("snapshot", CONTENT_EXPORT);
	}
	input_close(&input);
	return ok;
}
