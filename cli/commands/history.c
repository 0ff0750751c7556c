#include "cli/commands/commands.h"
#include "cli/files/output.h"
#include "cli/files/sides.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/page/page.h"
#include "util/path.h"
#include "util/text.h"

static const char *page;
static bool as_json;
static double threshold = DEFAULT_THRESHOLD;

static bool present(const struct history *history, const struct path_list *inputs) {
	struct output output;
	if (page != NULL &&
	    !(output_open(&output, page, KIND_PAGE, inputs->items, (int)inputs->count) &&
	      output_close(&output, page_print(output.file, json_pack("{s[] so}", "runs", "history",
	                                                              history_to_json(history)))))) {
		return false;
	}
	if (text_is_same(page, "-")) {
		return true;
	}
	if (as_json) {
		json_print(stdout, history_to_json(history));
	} else {
		history_print(stdout, history);
	}
	return true;
}

static int run(int count, char **operands) {
	if (count != 1) {
		return fail_usage("history takes one folder of reports");
	}
	if (!path_is_folder(operands[0])) {
		return fail("%s: is not a folder", operands[0]);
	}
	SCOPED_BY(path_list_finish) struct path_list paths = {0};
	SCOPED_BY(run_list_finish) struct run_list runs = {0};
	if (!folder_list_reports(&paths, operands[0])) {
		return EXIT_UNUSABLE;
	}
	run_cache_load(&runs, operands[0], &paths);
	SCOPED_BY(history_finish) struct history history;
	history_init(&history, &runs, threshold);
	return runs.count == 0             ? fail("%s: none of its reports can be used", operands[0])
	       : present(&history, &paths) ? EXIT_OK
	                                   : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"output", "PAGE", option_text, &page, "Also write an HTML page", 'o'},
    {"json", NULL, option_flag, &as_json, "Print JSON"},
    {"threshold", "PCT", option_percent, &threshold,
     "The smallest step or creep to report (default 5)"},
    {0},
};

const struct command history_command = {"history", "Show trends, steps and creep over many nights",
                                        "FOLDER", options, .run = run};
