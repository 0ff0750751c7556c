#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/convert/export.h"

static int format = -1;
static const char *output;
static struct frame_request frames = {.is_exact = true};
static uint64_t frame = NO_FRAME;

static int run(int count, char **operands) {
	if (format < 0 || count != 1) {
		return fail_usage("export takes a --format and one report");
	}
	frames = frame != NO_FRAME
	             ? (struct frame_request){range_of_frames(frame, frame), .is_exact = true}
	             : frames;
	if (format == FORMAT_SHAREABLE && (!frames.is_exact || !range_is_all(&frames.range) ||
	                                   (output == NULL && isatty(STDOUT_FILENO)))) {
		return fail_usage("a shareable report has all frames, and needs a file: name one with -o");
	}
	return export_report(operands[0], output, format, frames) ? EXIT_OK : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"format", EXPORT_FORMATS, option_keyword, &format, "What to write; see below"},
    {"frame", "N", option_count, &frame, "Only that frame"},
    FRAMES_OPTION(&frames),
    {"output", "OUT", option_text, &output, "Write there, not to standard output", 'o'},
    {0},
};

const struct command export_command = {
    "export",
    "Convert a report for other tools",
    "--format FORMAT FILE",
    options,
    "  json       One indented timing document: frame N, else the median frame\n"
    "  csv        A row for each event\n"
    "  perfetto   A trace for ui.perfetto.dev\n"
    "  chrome     The same as Chrome's trace JSON\n"
    "  folded     The stacks of run --cpu, for flame graph tools, in microseconds\n"
    "  shareable  The report without shader sources, pictures, or values of arguments\n",
    .run = run,
};
