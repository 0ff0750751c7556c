
#include <inttypes.h>

#include "cli/files/content.h"
#include "cli/files/rewrite.h"
#include "cli/files/spool.h"
#include "report/format/read/input.h"
#include "report/render/table.h"
#include "util/message.h"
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

static bool copy_from(struct input *input, const struct span *span, int64_t start_ns,
                      const char *stacks, FILE *file) {
	struct encoder *encoder = NULL;
	struct spool_reader spool = {0};
	SCOPED ARRAY(struct stack_node) nodes = {0}; /* of the lines that were left out, too */
	const struct frame *frame;
	for (uint64_t i = 0; i < span->frames && (frame = input_next(input)) != NULL; i++) {
		struct frame copy = *frame;
		if (i == 0) {
			spool_open(&spool, stacks, reader_run(input->reader));
		}
		spool_fill(&spool, &copy);
		for (size_t j = 0; j < copy.stack_count; j++) {
			array_add(&nodes, copy.stacks[j]);
		}
		if (frame->start_ns + frame->frame_ns < start_ns) {
			continue;
		}
		if (encoder == NULL &&
		    (encoder = encoder_for_run(reader_run(input->reader), file)) == NULL) {
			break;
		}
		reader_announce(input->reader, &copy);
		copy.stacks = nodes.items;
		copy.stack_count = nodes.count;
		encoder_add(encoder, &copy);
		nodes.count = 0;
	}
	spool_close(&spool);
	if (encoder == NULL) {
		say("%s: its frames cannot be copied", input->name);
		return false;
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	return input_check(input);
}

bool snapshot_write(const char *report, const char *stacks, struct buffer *name, double seconds) {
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
	                                          stacks, output.file));
	if (ok && strcmp(path, "-") != 0) {
		print_line(stdout, NULL, "%s", output.name);
	}
	if (ok && reader_has_content(input.reader)) {
		content_say("snapshot", CONTENT_EXPORT);
	}
	input_close(&input);
	return ok;
}
