#include "cli/files/rewrite.h"

#include "report/format/read/input.h"
#include "util/message.h"

struct encoder *encoder_for_run(const json_t *run, FILE *file) {
	SCOPED char *text = json_dumps(run, JSON_COMPACT | JSON_REAL_PRECISION(15));
	return text != NULL ? memory_checked(encoder_create(text, encoder_file_sink, file)) : NULL;
}

static bool copy_frames(struct input *input, const struct frame *frame, struct encoder *encoder,
                        struct editor editor) {
	for (; frame != NULL; frame = input_next(input)) {
		struct frame copy = *frame;
		reader_announce(input->reader, &copy);
		editor.add_frame(editor.data, encoder, &copy);
	}
	editor.add_frame(editor.data, encoder, NULL);
	struct reader_status status = reader_status(input->reader);
	if (status.exit_reason != REASON_NONE) {
		encoder_add_state(encoder, status.exit_reason, status.silence, status.silent_ns);
	}
	(status.unclean || status.torn ? encoder_flush_in_mid_run : encoder_end)(encoder);
	if (status.joins_runs) {
		say("%s: joins several runs; give each a file of its own", input->name);
	}
	return !status.joins_runs && input_check(input);
}

bool report_copy(const char *from, struct output *to, struct editor editor) {
	struct input input;
	bool ok = input_open(&input, from, false);
	input.warned = true;
	const struct frame *first = ok ? input_next(&input) : NULL;
	json_auto_t *run = first != NULL ? json_deep_copy(reader_run(input.reader)) : NULL;
	if (ok && run == NULL && input_check(&input)) {
		say("%s: has no run key, so it is no report of glprof's", input.name);
	}
	ok = run != NULL;
	if (run != NULL && editor.edit_run(editor.data, run)) {
		ok = output_begin(to);
		struct encoder *encoder = ok ? encoder_for_run(run, to->file) : NULL;
		ok = ok && output_close(to, encoder != NULL && copy_frames(&input, first, encoder, editor));
		encoder_destroy(encoder);
	}
	input_close(&input);
	return ok;
}

bool report_rewrite(const char *path, struct editor editor) {
	struct output output;
	bool planned = output_plan(&output, path, KIND_REPORT, NULL, 0);
	output.in_place = true;
	return planned && report_copy(path, &output, editor);
}
