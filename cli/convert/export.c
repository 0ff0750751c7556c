#include "cli/convert/export.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/files/content.h"
#include "cli/files/output.h"
#include "report/analyze/load.h"
#include "report/format/json/value.h"
#include "report/format/read/input.h"
#include "report/render/export.h"
#include "report/render/trace/files.h"
#include "util/message.h"

struct job {
	enum export_format format;
	struct frame_request frames;
	struct loaded_run run; /* if the request is exact, only its input is used */
	struct input *input;
	struct output output;
	struct range range; /* as far as it has been read */
	uint64_t exported;
	struct cpu_profile cpu; /* its tree has the stacks so far */
};

static bool is_one_frame(const struct range *range) {
	return range->from.kind == RANGE_FRAME && range->to.kind == RANGE_FRAME &&
	       range->to.value == range->from.value + 1;
}

static const struct frame *next_in_range(struct job *job) {
	for (const struct frame *frame; (frame = input_next(job->input)) != NULL;) {
		stack_tree_add(&job->cpu.tree, frame);
		range_pass_marks(&job->range, frame->marks);
		if (frame->experiment == NULL &&
		    (job->frames.is_exact ? range_has(&job->range, frame->number, frame->start_ns)
		                          : frame_set_has(&job->run.selection.frames, frame->number))) {
			job->exported++;
			return frame;
		}
	}
	return NULL;
}

static bool check_found(struct job *job) {
	if (!input_check(job->input)) {
		return false;
	}
	if (job->exported == 0 && is_one_frame(&job->range)) {
		say("%s: has no frame %" PRIu64, job->input->name, job->range.from.value);
	} else if (job->exported == 0) {
		say("%s: has no frame in that range", job->input->name);
	}
	return job->exported > 0;
}

struct candidate {
	int64_t gpu_ns;
	uint64_t position;
	bool whole;
};

static int whole_and_quick_first(const void *a, const void *b) {
	const struct candidate *left = a;
	const struct candidate *right = b;
	return ORDER(right->whole, left->whole) ?: ORDER(left->gpu_ns, right->gpu_ns) ?: ORDER(left->position, right->position);
}

/* Finds the frame with the median GPU time, among those that have one and are not cut by exit. */
static bool find_median(struct job *job, uint64_t *position) {
	SCOPED ARRAY(struct candidate) frames = {0};
	size_t whole = 0;
	for (const struct frame *frame; (frame = next_in_range(job)) != NULL;) {
		bool is_whole = frame->timing != TIMING_NONE && frame->boundary != BOUNDARY_EXIT;
		array_add(&frames,
		          ((struct candidate){frame_totals(frame).total_ns, job->exported, is_whole}));
		whole += is_whole;
	}
	bool found = check_found(job) && frames.count > 0;
	if (found) {
		array_sort(&frames, whole_and_quick_first);
		*position = frames.items[((whole > 0 ? whole : frames.count) - 1) / 2].position;
	}
	job->exported = 0;
	job->range = job->frames.range;
	return found && input_rewind(job->input);
}

static bool export_json(struct job *job) {
	uint64_t position = 1;
	if (!is_one_frame(&job->range) && !find_median(job, &position)) {
		return false;
	}
	const struct frame *frame;
	while ((frame = next_in_range(job)) != NULL && job->exported < position) {
	}
	return check_found(job) && frame != NULL &&
	       json_print(job->output.file, frame_to_json(frame, reader_run(job->input->reader)));
}

static bool export_csv(struct job *job) {
	SCOPED struct buffer rows = {0};
	bool ok = true;
	csv_add_header(&rows);
	for (const struct frame *frame; ok && (frame = next_in_range(job)) != NULL;) {
		csv_add_frame(&rows, frame);
		ok = output_drain(&job->output, &rows);
	}
	return ok && check_found(job);
}

static bool export_trace(struct job *job, const struct trace_sink *sink) {
	if (sink == &perfetto_sink && isatty(fileno(job->output.file))) {
		say("a Perfetto trace is binary; name a file with -o");
		return false;
	}
	SCOPED_BY(trace_file_finish) struct trace_file file = {0};
	SCOPED_BY(timeline_finish) struct timeline timeline = {.sink = sink, .data = &file};
	timeline.reader = job->input->reader;
	timeline.stacks = &job->cpu.tree;
	bool ok = true;
	for (const struct frame *frame; ok && (frame = next_in_range(job)) != NULL;) {
		timeline_add(&timeline, frame);
		ok = output_drain(&job->output, &file.bytes);
	}
	ok = ok && check_found(job);
	if (ok && sink == &chrome_sink) {
		fputs(file.started ? CHROME_ENDING : "{\"traceEvents\":[" CHROME_ENDING, job->output.file);
	}
	return ok;
}

static bool export_folded(struct job *job) {
	SCOPED struct buffer lines = {0};
	for (const struct frame *frame; (frame = next_in_range(job)) != NULL;) {
		cpu_profile_add(&job->cpu, frame);
	}
	bool ok = check_found(job);
	if (ok && job->cpu.frames == 0) {
		say("%s: has no stacks; record it with glprof run --cpu", job->input->name);
	}
	folded_add(&lines, &job->cpu);
	return ok && job->cpu.frames > 0 && output_drain(&job->output, &lines);
}

static bool export_all(struct job *job) {
	switch (job->format) {
	case FORMAT_JSON:
		return export_json(job);
	case FORMAT_CSV:
		return export_csv(job);
	case FORMAT_FOLDED:
		return export_folded(job);
	case FORMAT_PERFETTO:
		return export_trace(job, &perfetto_sink);
	default:
		return export_trace(job, &chrome_sink);
	}
}

bool export_report(char *input, const char *output, enum export_format format,
                   struct frame_request frames) {
	struct job job = {format, frames, .input = &job.run.input, .range = frames.range};
	if (format == FORMAT_SHAREABLE) {
		return output_plan(&job.output, output, KIND_REPORT, &input, 1) &&
		       content_copy_without(input, &job.output);
	}
	/* Only a first reading can tell that a mark is missing. */
	bool ok = frames.is_exact && frames.range.from.kind != RANGE_MARK &&
	                  frames.range.to.kind != RANGE_MARK
	              ? input_open(job.input, input, format == FORMAT_JSON && !is_one_frame(&job.range))
	              : load_report(&job.run, input, &(struct load_request){.frames = frames}) &&
	                    input_rewind(job.input);
	ok = ok &&
	     output_open(&job.output, output, format == FORMAT_FOLDED ? KIND_FOLDED : KIND_EXPORT,
	                 &input, 1) &&
	     output_close(&job.output, export_all(&job));
	if (ok && format == FORMAT_JSON && reader_has_content(job.input->reader)) {
		content_say("report", CONTENT_EXPORT);
	}
	cpu_profile_finish(&job.cpu);
	loaded_run_finish(&job.run);
	return ok;
}
