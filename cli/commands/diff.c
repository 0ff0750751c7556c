#include "report/compare/diff.h"

#include "cli/commands/commands.h"
#include "cli/files/runs.h"
#include "report/compare/caveats.h"
#include "report/json/value.h"
#include "report/render/comparison.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_JUNIT, FORMAT_COUNT };
static const char *const format_names[FORMAT_COUNT] = {"text", "json", "markdown", "junit"};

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

static int compare(const json_t *base, const json_t *new, const struct request *request) {
	struct buffer conflict = {0};
	bool refused = !request->force && caveats_add_conflict(&conflict, base, new);
	if (refused) {
		say("%s; --force compares them anyway", buffer_text(&conflict));
	}
	array_finish(&conflict);
	json_t *diff = refused ? NULL : diff_runs(base, new, &request->options);
	if (diff == NULL) {
		return refused ? EXIT_UNUSABLE : fail("out of memory");
	}
	if (request->format == FORMAT_JSON) {
		json_print(stdout, json_incref(diff));
	} else if (request->format == FORMAT_JUNIT) {
		diff_print_junit(stdout, diff, request->strict);
	} else if (request->format == FORMAT_MARKDOWN) {
		diff_print_markdown(stdout, diff);
	} else {
		diff_print_text(stdout, diff, wants_colour(stdout));
	}
	const char *verdict = text_at(diff, "verdict");
	bool fails = strcmp(verdict, "regression") == 0 ||
	             (request->strict && strcmp(verdict, "too noisy to tell") == 0);
	json_decref(diff);
	return fails ? EXIT_FINDING : EXIT_OK;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 't':
		return option_threshold(&request->options.threshold);
	case 'f':
		return option_keyword("--format", format_names, FORMAT_COUNT, &request->format);
	case 's':
		request->skips = true;
		return option_skip(&request->skip);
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
	    {"strict", no_argument, NULL, 'S'},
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
	json_t *base = runs_load(argv[optind], skip);
	json_t *new = base != NULL ? runs_load(argv[optind + 1], skip) : NULL;
	int status = new != NULL ? compare(base, new, &request) : EXIT_UNUSABLE;
	json_decref(base);
	json_decref(new);
	return status;
}

const struct command diff_command = {
    "diff",
    "Say whether, and where, new runs are slower",
    "[OPTION...] BASE NEW",
    "  --threshold PCT   The smallest change that counts (default 5)\n"
    "  --format FORMAT   text, json, markdown or junit\n"
    "  --max FIGURE=MS   Fail if NEW exceeds this: compute, render, barrier, other, gpu, median, "
    "p99\n"
    "  --skip N          The warm-up, in frames or as 2.5s (default: 2 s, at most a fifth of a "
    "run)\n"
    "  --strict          Fail too if the runs are too noisy to tell\n"
    "  --force           Compare runs from another GPU, or with another timing or detail\n\n"
    "Each side is a report or a folder of repeated runs. Exits with 1 for a regression.\n",
    run,
};
