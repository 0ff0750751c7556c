#include "report/render/summary.h"
#include "cli/commands/commands.h"
#include "cli/files/input.h"
#include "report/json/value.h"

int summarise_file(const char *path, struct summary_request request) {
	struct input input;
	struct summary summary;
	struct symbols symbols = {0};
	summary_init(&summary, request.skip, 1U << request.by);
	bool ok = input_open(&input, path, false) && input_summarise(&input, &summary);
	struct view view = {path, input.reader, &summary, &symbols, request.by, request.top};
	if (ok && request.json) {
		ok = json_print(stdout, summary_to_json(&view));
	} else if (ok) {
		summary_print(stdout, &view, wants_colour(stdout));
	}
	symbols_finish(&symbols);
	summary_finish(&summary);
	input_close(&input);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

static bool option_key(enum key *key) {
	int index;
	bool known = option_keyword("--by", key_names, KEY_COUNT, &index);
	*key = index;
	return known;
}

static bool option_top(size_t *top) {
	uint64_t count;
	bool valid = option_count("--top", &count);
	*top = count > 0 && count < SIZE_MAX ? (size_t)count : SIZE_MAX;
	return valid;
}

static bool read_option(void *data, int option) {
	struct summary_request *request = data;
	switch (option) {
	case 'j':
		request->json = true;
		return true;
	case 'b':
		return option_key(&request->by);
	case 's':
		return option_skip(&request->skip);
	case 't':
		return option_top(&request->top);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"json", no_argument, NULL, 'j'},
	    {"by", required_argument, NULL, 'b'},
	    {"skip", required_argument, NULL, 's'},
	    {"top", required_argument, NULL, 't'},
	    {0},
	};
	struct summary_request request = {.by = KEY_CALL, .top = DEFAULT_TOP};
	int option = read_options(command, argc, argv, "", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	if (argc - optind != 1) {
		return fail_usage(command, "summary takes one report");
	}
	return summarise_file(argv[optind], request);
}

const struct command summary_command = {
    "summary",
    "Say where the time went in a report",
    "[--json] [--by KEY] [--skip N] [--top N] FILE",
    "  --by KEY    Rank by call (the default), program, label, group, target, site or location\n"
    "  --skip N    Leave out warm-up: the frames before frame N, or with 2.5s the first seconds\n"
    "  --top N     List N items (default 10; 0 for all)\n"
    "  --json      Print JSON\n",
    run,
};
