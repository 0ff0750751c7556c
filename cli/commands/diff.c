#include "report/compare/diff.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/files/sides.h"
#include "report/render/comparison.h"

struct request {
	struct diff_options options;
	struct skip skip;
	int format;
	bool skips, strict, force;
};

static bool option_limit(struct diff_options *options) {
	char *value = strchr(optarg, '=');
	int metric = value != NULL
	                 ? name_index(metric_names, METRIC_COUNT, optarg, (size_t)(value - optarg))
	                 : -1;
	if (metric < 0) {
		say("--max %s: expected FIGURE=MS, such as p99=16.6; the figures are compute, render, "
		    "barrier, other, gpu, median and p99",
		    optarg);
		return false;
	}
	optarg = value + 1;
	bool ok = option_number("--max", "ms", &options->limits[metric]);
	options->limits[metric] = options->limits[metric] > 0 ? options->limits[metric] : 1e-9;
	return ok;
}

static int compare(const struct sides *sides, const struct request *request) {
	struct diff diff;
	int status;
	if (!diff_init(&diff, &sides->base, &sides->new, &request->options)) {
		status = fail("out of memory");
	} else if (diff.conflict.count > 0 && !request->force && diff.verdict != VERDICT_BROKEN) {
		status = fail("%s; --force compares them anyway", buffer_text(&diff.conflict));
	} else {
		if (sides->cut) {
			buffer_printf(&diff.notes,
			              "the runs differ in length, so only their first %" PRIu64
			              " frames are compared%c",
			              sides->common.end, '\0');
		}
		diff_print(stdout, &diff, request->format, request->strict, wants_colour(stdout));
		status = diff_fails(&diff, request->strict) ? EXIT_FINDING : EXIT_OK;
	}
	diff_finish(&diff);
	return status;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 't':
		return option_threshold(&request->options.threshold);
	case 'f':
		return option_keyword("--format", diff_format_names, DIFF_FORMAT_COUNT, &request->format);
	case 'g':
		return option_keyword("--gate", gate_names, GATE_COUNT, &request->options.gate);
	case 's':
		request->skips = true;
		return option_skip(&request->skip);
	case 'r':
		request->skips = true;
		return option_frames(&request->skip);
	case 'm':
		return option_limit(&request->options);
	case 'S':
		request->strict = true;
		return true;
	case 'F':
		request->force = true;
		return true;
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"threshold", required_argument, NULL, 't'},
	    {"format", required_argument, NULL, 'f'},
	    {"skip", required_argument, NULL, 's'},
	    {"max", required_argument, NULL, 'm'},
	    {"gate", required_argument, NULL, 'g'},
	    {"strict", no_argument, NULL, 'S'},
	    {"frames", required_argument, NULL, 'r'},
	    {"force", no_argument, NULL, 'F'},
	    {0},
	};
	struct request request = {.options.threshold = DEFAULT_THRESHOLD};
	int option = read_options(command, argc, argv, "", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	if (argc - optind != 2) {
		return fail_usage(command, "diff takes two reports, or two folders of them");
	}
	const struct skip *skip = request.skips ? &request.skip : NULL;
	struct sides sides;
	int status = sides_load(&sides, argv + optind, skip, request.options.gate == GATE_WORK)
	                 ? compare(&sides, &request)
	                 : EXIT_UNUSABLE;
	sides_finish(&sides);
	return status;
}

const struct command diff_command = {
    "diff",
    "Say whether, and where, new runs are slower",
    "[OPTION...] BASE NEW",
    "  --threshold PCT   The smallest change that counts (default 5)\n"
    "  --gate KIND       Judge by time (the default), or by work: counts alone, for a timedemo\n"
    "  --format FORMAT   text, json, markdown or junit\n"
    "  --max FIGURE=MS   Fail if NEW exceeds this: compute, render, barrier, other, gpu, median, "
    "p99\n"
    "  --skip N          The warm-up, in frames or as 2.5s (default: 2 s, at most a fifth of a "
    "run)\n"
    "  --frames RANGE    " FRAMES_HELP
    "  --strict          Fail too if the runs are too noisy to tell\n"
    "  --force           Compare runs of other titles or GPUs, or with another timing or detail\n\n"
    "Each side is a report or a folder of repeated runs. Exits with 1 for a regression, or if the\n"
    "new side crashed, hung or recorded next to nothing.\n",
    run,
};
