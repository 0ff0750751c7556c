#include "cli/commands/commands.h"
#include "cli/files/summarise.h"

#define KEYS "call|program|label|group|target|site|location|function|pass"

static struct summary_request request = {.load.by = KEY_CALL};
static uint64_t top = UINT64_MAX; /* until it is given */
static bool as_json;

/* One key, or two joined by a comma. A pass is a target. */
static const char *option_keys(const struct option_row *row, char *text) {
	enum { FUNCTION = KEY_LOCATION + 1, PASS };
	struct load_request *load = row->target;
	SCOPED char *names = xstrdup(text);
	bool is_pair = strchr(text, ',') != NULL;
	const char *expected = NULL;
	char *rest = names;
	for (int i = 0, index = 0; i <= is_pair && expected == NULL; i++) {
		expected = option_keyword(&(struct option_row){.value = KEYS, .target = &index},
		                          i == 0 ? strsep(&rest, ",") : rest);
		expected = is_pair && index == FUNCTION ? "function alone, as it goes with no other key"
		                                        : expected;
		load->pair[i] = index == PASS ? KEY_TARGET : index == FUNCTION ? KEY_FUNCTION : index;
		load->as_passes = index == PASS && !is_pair;
	}
	load->by = is_pair ? KEY_PAIR : (int)load->pair[0];
	request.layout.has_own_key = true;
	return expected;
}

static int run(int count, char **operands) {
	if (count != 1) {
		return fail_usage("summary takes one report, or one folder of repeated runs");
	}
	request.format = as_json ? SUMMARY_JSON : request.format;
	if (top == UINT64_MAX) {
		bool is_short = request.format != SUMMARY_JSON && !request.layout.is_full &&
		                !request.layout.has_own_key;
		top = is_short ? SHORT_TOP : DEFAULT_TOP;
	}
	request.load.top = top > 0 && top < SIZE_MAX ? (size_t)top : SIZE_MAX;
	return summarise(operands[0], request) ? EXIT_OK : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"full", NULL, option_flag, &request.layout.is_full,
     "Also print categories, percentiles, stalls, hitches, memory and the method"},
    {"format", SUMMARY_FORMATS, option_keyword, &request.format,
     "Markdown is a bug report, with the machine and the command that repeats the run"},
    {"json", NULL, option_flag, &as_json, "The same as --format json"},
    {"by", "KEY", option_keys, &request.load,
     "Rank by program, call (the default of JSON), label, group, target, site or location; by\n"
     "      pass, in frame order; by function, after run --cpu; or by two keys, as target,program"},
    FRAMES_OPTION(&request.load.frames),
    SKIP_OPTION(&request.load.frames),
    {"top", "N", option_count, &top,
     "List N items (default 10, or 5 in the short text; 0 for all)"},
    {0},
};

const struct command summary_command = {
    "summary",
    "Say how fast a run was, what limited it, and what to do",
    "FILE|FOLDER",
    options,
    "Without --frames, only play counts. A folder holds repeated runs, and its summary shows "
    "their\nspread.\n",
    .run = run,
};
