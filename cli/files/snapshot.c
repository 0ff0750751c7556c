#include "cli/files/snapshot.h"

#include <inttypes.h>

#include "cli/cli.h"
#include "cli/files/input.h"
#include "cli/files/output.h"
#include "report/render/table.h"
#include "report/write/encoder.h"
#include "util/path.h"

struct extent {
	uint64_t frames, last_number;
	int64_t end_ns;
};

static bool measure(struct input *input, struct extent *extent) {
	for (const struct frame *frame; (frame = input_next(input)) != NULL; extent->frames++) {
		extent->end_ns = max64(extent->end_ns, frame->start_ns + frame->frame_ns);
		extent->last_number = frame->number;
	}
	input->warned = true; /* the run is known to be going on */
	return input_check(input) && input_rewind(input);
}

static bool copy_from(struct input *input, const struct extent *extent, int64_t start_ns,
                      FILE *file) {
	struct encoder *encoder = NULL;
	const struct frame *frame;
	for (uint64_t i = 0; i < extent->frames && (frame = input_next(input)) != NULL; i++) {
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
		copy.modules = reader_modules(input->reader, &copy.module_count);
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

bool snapshot_write(const char *report, const char *path, double seconds) {
	struct input input;
	struct output output;
	struct extent extent = {0};
	struct buffer name = {0};
	bool ok = input_open(&input, report, true) && measure(&input, &extent);
	buffer_printf(&name, "%.*s-snapshot-%" PRIu64 ".jsonl.gz", path_stem_length(report), report,
	              extent.last_number);
	path = path != NULL ? path : buffer_text(&name);
	ok = ok && output_open(&output, path, (char *[]){(char *)report}, 1);
	ok = ok &&
	     output_close(&output, copy_from(&input, &extent, extent.end_ns - (int64_t)(seconds * 1e9),
	                                     output.file));
	if (ok && strcmp(path, "-") != 0) {
		print_line(stdout, NULL, "%s", path);
	}
	array_finish(&name);
	input_close(&input);
	return ok;
}
