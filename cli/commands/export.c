#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/content.h"
#include "cli/files/input.h"
#include "cli/files/output.h"
#include "report/format/json/value.h"
#include "report/render/csv.h"
#include "report/render/folded.h"
#include "report/render/json/frame.h"
#include "report/render/trace/files.h"

enum format {
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_PERFETTO,
	FORMAT_CHROME,
	FORMAT_FOLDED,
	FORMAT_SHAREABLE,
	FORMAT_COUNT
};
static const char *const format_names[FORMAT_COUNT] = {"json",   "csv",    "perfetto",
                                                       "chrome", "folded", "shareable"};

struct job {
	int format;
	const char *path; /* of the output; may be NULL */
	struct input input;
	struct output output;
	struct frame_range range;
	uint64_t exported;
	struct cpu_profile cpu; /* its tree has the stacks so far */
};

static const struct frame *next_in_range(struct job *job) {
	const struct frame *frame;
	do {
		frame = input_next(&job->input);
	} while (frame != NULL && stack_tree_add(&job->cpu.tree, frame) &&
	         (frame->experiment != NULL || !frame_range_has(job->range, frame->number)));
	job->exported += frame != NULL;
	return frame;
}

static bool check_found(struct job *job) {
	if (!input_check(&job->input)) {
		return false;
	}
	if (job->exported == 0 && job->range.first == job->range.last) {
		say("%s: has no frame %" PRIu64, job->input.name, job->range.first);
	} else if (job->exported == 0) {
		say("%s: has no frame in that range", job->input.name);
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
	if (left->whole != right->whole) {
		return right->whole - left->whole;
	}
	return left->gpu_ns != right->gpu_ns ? (left->gpu_ns > right->gpu_ns ? 1 : -1)
	                                     : (left->position > right->position ? 1 : -1);
}

/* Finds the frame with the median GPU time, among those that have one and are not cut by exit. */
static bool find_median(struct job *job, uint64_t *position) {
	ARRAY(struct candidate) frames = {0};
	size_t whole = 0;
	bool fits = true;
	for (const struct frame *frame; fits && (frame = next_in_range(job)) != NULL;) {
		struct candidate *candidate = array_push(&frames);
		if ((fits = candidate != NULL)) {
			*candidate = (struct candidate){frame_totals(frame).total_ns, job->exported,
			                                frame->timing != TIMING_NONE &&
			                                    frame->boundary != BOUNDARY_EXIT};
			whole += candidate->whole;
		}
	}
	bool found = check_found(job) && fits && frames.count > 0;
	if (found) {
		qsort(frames.items, frames.count, sizeof(*frames.items), whole_and_quick_first);
		*position = frames.items[((whole > 0 ? whole : frames.count) - 1) / 2].position;
	}
	array_finish(&frames);
	job->exported = 0;
	return found && input_rewind(&job->input);
}

static bool export_json(struct job *job) {
	uint64_t position = 1;
	if (job->range.first != job->range.last && !find_median(job, &position)) {
		return false;
	}
	const struct frame *frame;
	while ((frame = next_in_range(job)) != NULL && job->exported < position) {
	}
	return check_found(job) && frame != NULL &&
	       json_print(job->output.file, frame_to_json(frame, reader_run(job->input.reader)));
}

static bool export_csv(struct job *job) {
	struct buffer rows = {0};
	bool ok = true;
	csv_add_header(&rows);
	for (const struct frame *frame; ok && (frame = next_in_range(job)) != NULL;) {
		csv_add_frame(&rows, frame);
		ok = output_drain(&job->output, &rows);
	}
	array_finish(&rows);
	return ok && check_found(job);
}

static bool export_trace(struct job *job, const struct trace_sink *sink) {
	if (sink == &perfetto_sink && isatty(fileno(job->output.file))) {
		say("a Perfetto trace is binary; name a file with -o");
		return false;
	}
	struct trace_file file = {0};
	struct timeline timeline = {
	    .sink = sink, .data = &file, .reader = job->input.reader, .stacks = &job->cpu.tree};
	bool ok = true;
	for (const struct frame *frame; ok && (frame = next_in_range(job)) != NULL;) {
		timeline_add(&timeline, frame);
		file.bytes.failed |= timeline.failed;
		ok = output_drain(&job->output, &file.bytes);
	}
	ok = ok && check_found(job);
	if (ok && sink == &chrome_sink) {
		fputs(file.started ? CHROME_ENDING : "{\"traceEvents\":[" CHROME_ENDING, job->output.file);
	}
	timeline_finish(&timeline);
	trace_file_finish(&file);
	return ok;
}

static bool export_folded(struct job *job) {
	struct buffer lines = {0};
	bool ok = true;
	for (const struct frame *frame; ok && (frame = next_in_range(job)) != NULL;) {
		ok = cpu_profile_add(&job->cpu, frame);
	}
	ok = ok && check_found(job);
	if (ok && job->cpu.frames == 0) {
		say("%s: has no stacks; record it with glprof run --cpu", job->input.name);
	}
	ok = ok && job->cpu.frames > 0 && folded_add(&lines, &job->cpu) &&
	     output_drain(&job->output, &lines);
	array_finish(&lines);
	return ok;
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

static int export_shareable(const struct command *command, struct job *job, char **input) {
	if (job->range.first != 0 || job->range.last != UINT64_MAX ||
	    (job->path == NULL && isatty(STDOUT_FILENO))) {
		return fail_usage(command,
		                  "a shareable report has all frames, and needs a file: name one with -o");
	}
	return output_plan(&job->output, job->path, KIND_REPORT, input, 1) &&
	               content_copy_without(*input, &job->output)
	           ? EXIT_OK
	           : EXIT_UNUSABLE;
}

static bool option_frame(struct frame_range *range) {
	bool valid = option_count("--frame", &range->first);
	range->last = range->first;
	return valid;
}

static bool read_option(void *data, int option) {
	struct job *job = data;
	switch (option) {
	case 'o':
		job->path = optarg;
		return true;
	case 'f':
		return option_keyword("--format", format_names, FORMAT_COUNT, &job->format);
	case 'n':
		return option_frame(&job->range);
	case 'r':
		return option_range(&job->range);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"format", required_argument, NULL, 'f'},
	    {"frame", required_argument, NULL, 'n'},
	    {"frames", required_argument, NULL, 'r'},
	    {"output", required_argument, NULL, 'o'},
	    {0},
	};
	struct job job = {.format = FORMAT_COUNT, .range = ALL_FRAMES};
	int option = read_options(command, argc, argv, "o:", options, read_option, &job);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	if (job.format == FORMAT_COUNT || argc - optind != 1) {
		return fail_usage(command, "export takes a --format and one report");
	}
	if (job.format == FORMAT_SHAREABLE) {
		return export_shareable(command, &job, argv + optind);
	}
	bool twice = job.format == FORMAT_JSON && job.range.first != job.range.last;
	bool ok =
	    input_open(&job.input, argv[optind], twice) &&
	    output_open(&job.output, job.path, job.format == FORMAT_FOLDED ? KIND_FOLDED : KIND_EXPORT,
	                argv + optind, 1);
	if (ok) {
		ok = output_close(&job.output, export_all(&job));
	}
	if (ok && job.format == FORMAT_JSON && reader_has_content(job.input.reader)) {
		content_say("report", CONTENT_EXPORT);
	}
	cpu_profile_finish(&job.cpu);
	input_close(&job.input);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

const struct command export_command = {
    "export",
    "Convert a report for other tools",
    "--format FORMAT [--frame N | --frames RANGE] [-o OUT] FILE",
    "  --format json       One indented timing document: frame N, else the median frame\n"
    "  --format csv        A row for each event\n"
    "  --format perfetto   A trace for ui.perfetto.dev\n"
    "  --format chrome     The same as Chrome's trace JSON\n"
    "  --format folded     The stacks of run --cpu, for flame graph tools, in microseconds\n"
    "  --format shareable  The report without shader sources, pictures, or values of arguments\n"
    "  --frame N           Only that frame\n"
    "  --frames RANGE      " FRAMES_HELP
    "  -o, --output OUT    Write there, not to standard output\n",
    run,
};
