#include <libgen.h>

#include "cli/commands/commands.h"
#include "cli/convert/html.h"
#include "cli/files/past.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/nights.h"
#include "util/path.h"

static const char *page;
static bool as_json;
static double threshold = DEFAULT_THRESHOLD;

/* Its links begin at the folder, so they lead somewhere only from a page that lies there. */
static bool write_page(const struct past *past, json_t *json) {
	struct stat folder;
	SCOPED char *own = xstrdup(page);
	bool has_links = stat(past->folder, &folder) == 0 && path_leads_to(dirname(own), &folder);
	return html_write_data(page, json_pack("{sO sb}", "history", json, "hasLinks", has_links),
	                       past->reports.items, (int)past->reports.count);
}

static bool present(const struct past *past) {
	json_auto_t *json = page != NULL || as_json ? past_to_json(past) : NULL;
	if (page != NULL && !write_page(past, json)) {
		return false;
	}
	if (as_json && !text_is_same(page, "-")) {
		json_print(stdout, json_incref(json));
	} else if (!text_is_same(page, "-")) {
		history_print(stdout, &past->history);
		nights_print_failures(stdout, past->nights);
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
	SCOPED_BY(past_finish) struct past past;
	past_init(&past, operands[0], threshold);
	if (past.runs.count + json_array_size(past.nights) == 0) {
		return fail(past.reports.count > 0 ? "%s: none of its reports can be used"
		                                   : "%s: holds no reports (*.jsonl.gz)",
		            operands[0]);
	}
	return present(&past) ? EXIT_OK : EXIT_UNUSABLE;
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
