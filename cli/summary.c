#include "report/render/summary.h"
#include "cli/commands.h"
#include "cli/input.h"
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

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"json", no_argument, NULL, 'j'},
	    {"by", required_argument, NULL, 'b'},
	    {"skip", required_argument, NULL, 's'},
	    {"top", required_argument, NULL, 't'},
	    {0},
	};
	struct summary_request request = {.by = KEY_CALL};
	uint64_t top = DEFAULT_TOP;
	int by = KEY_CALL;
	for (int option; (option = next_option(command, argc, argv, "", options)) != OPTION_END;) {
		request.json |= option == 'j';
		bool ok = option == 'j' ||
		          (option == 'b' && option_keyword("--by", key_names, KEY_COUNT, &by)) ||
		          (option == 's' && option_skip(&request.skip)) ||
		          (option == 't' && option_count("--top", &top));
		if (!ok) {
			return finish_options(command, option);
		}
	}
	if (argc - optind != 1) {
		return fail_usage(command, "summary takes one report");
	}
	request.by = by;
	request.top = top > 0 && top < SIZE_MAX ? (size_t)top : SIZE_MAX;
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
