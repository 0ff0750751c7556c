#include "cli/commands/commands.h"
#include "cli/files/summarise.h"
#include "util/path.h"

/* One key, or two joined by a comma. A pass is a target. */
static bool option_keys(struct analysis_request *request) {
	enum { PASS = KEY_FUNCTION + 1 };
	const char *names[] = {[KEY_FUNCTION] = "function", [PASS] = "pass"};
	memcpy(names, key_names, sizeof(key_names));
	char *second = strchr(optarg, ',');
	if (second != NULL) {
		*second++ = '\0';
	}
	for (int i = 0; i < (second != NULL ? 2 : 1); i++) {
		int index;
		optarg = i == 0 ? optarg : second;
		if (!option_keyword("--by", names, LENGTH(names), &index)) {
			return false;
		}
		request->pair[i] = index == PASS ? KEY_TARGET : index;
		request->as_passes = index == PASS && second == NULL;
		if (index == KEY_FUNCTION && second != NULL) {
			say("--by function: it goes with no other key");
			return false;
		}
	}
	request->by = second != NULL ? KEY_PAIR : (int)request->pair[0];
	return true;
}

static bool option_top(size_t *top) {
	uint64_t count;
	bool valid = option_count("--top", &count);
	*top = count > 0 && count < SIZE_MAX ? (size_t)count : SIZE_MAX;
	return valid;
}

static bool read_option(void *data, int option) {
	struct summary_request *summary = data;
	struct analysis_request *request = &summary->analysis;
	switch (option) {
	case 'j':
		summary->json = true;
		return true;
	case 'b':
		return option_keys(request);
	case 's':
		return option_skip(&request->skip);
	case 'r':
		return option_frames(&request->skip);
	case 't':
		return option_top(&request->top);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"json", no_argument, NULL, 'j'},       {"by", required_argument, NULL, 'b'},
	    {"skip", required_argument, NULL, 's'}, {"frames", required_argument, NULL, 'r'},
	    {"top", required_argument, NULL, 't'},  {0},
	};
	struct summary_request request = {.analysis = {.by = KEY_CALL, .top = DEFAULT_TOP}};
	int option = read_options(command, argc, argv, "", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	if (argc - optind != 1) {
		return fail_usage(command, "summary takes one report, or one folder of repeated runs");
	}
	return path_is_folder(argv[optind]) ? summarise_folder(argv[optind], request)
	                                    : summarise_file(argv[optind], request);
}

const struct command summary_command = {
    "summary",
    "Say where the time went in a report",
    "[--json] [--by KEY] [--frames RANGE] [--skip N] [--top N] FILE|FOLDER",
    "  --by KEY        Rank by call (the default), program, label, group, target, site or "
    "location;\n"
    "                  by pass, in frame order; by function, after run --cpu; or by two keys,\n"
    "                  as target,program\n"
    "  --frames RANGE  " FRAMES_HELP
    "  --skip N        Leave out the frames before frame N, or with 2.5s the first seconds\n"
    "  --top N         List N items (default 10; 0 for all)\n"
    "  --json          Print JSON\n\n"
    "Without --frames, start-up, loading screens and menus are left out. A folder holds repeated\n"
    "runs, and its summary shows their spread.\n",
    run,
};
