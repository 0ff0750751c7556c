#include "cli/files/summarise.h"

#include <unistd.h>

#include "cli/base/shell.h"
#include "cli/files/bug_report.h"
#include "cli/files/middle_run.h"
#include "cli/files/sides.h"
#include "report/finding/finding.h"
#include "report/format/json/value.h"
#include "util/path.h"

static bool print(struct view *view, struct summary_request request) {
	if (request.format == SUMMARY_JSON) {
		json_t *json = summary_to_json(view);
		if (request.layout.spread != NULL) {
			json_object_update_new(json, spread_to_json(request.layout.spread, view));
		}
		return json_print(stdout, json);
	}
	struct sheet sheet = {stdout, request.format == SUMMARY_MARKDOWN};
	if (!request.layout.has_own_key) {
		view_choose_key(view);
	}
	summary_print(sheet, view, request.layout);
	if (sheet.is_markdown) {
		bug_report_print_setup(sheet, view);
	}
	return true;
}

static bool summarise_runs(const struct run_list *runs, struct summary_request request) {
	SCOPED_BY(spread_finish) struct spread spread;
	SCOPED_BY(loaded_run_finish) struct loaded_run run;
	spread_init(&spread, runs);
	request.layout.spread = &spread;
	return middle_run_load(&run, &spread, request.load) && print(&run.view, request);
}

bool summarise(const char *path, struct summary_request request) {
	SCOPED_BY(run_list_finish) struct run_list runs = {0};
	request.load.more_keys |= FINDING_KEYS;
	if (!path_is_folder(path)) {
		SCOPED_BY(loaded_run_finish) struct loaded_run run;
		return load_report(&run, path, &request.load) && print(&run.view, request);
	}
	/* A bug report is published, and the folder's path may hold a user's name. */
	path = request.format == SUMMARY_MARKDOWN && chdir(path) == 0 ? "." : path;
	if (!runs_load_folder(&runs, path, &request.load) || runs_are_mixed(&runs)) {
		return false;
	}
	return summarise_runs(&runs, request);
}

bool summarise_briefly(const char *path) {
	return summarise(path, (struct summary_request){.load.top = SHORT_TOP});
}

void summarise_point_to_more(const char *path) {
	SCOPED struct buffer command = {0};
	buffer_add_text(&command, "glprof summary --full");
	shell_add_word(&command, path);
	print_line(stdout, STYLE_FAINT, "All figures: %s", buffer_text(&command));
	buffer_clear(&command);
	buffer_add_text(&command, "glprof html");
	shell_add_word(&command, path);
	print_line(stdout, STYLE_FAINT, "As a page:   %s", buffer_text(&command));
}

void summarise_series(const struct path_list *reports) {
	struct summary_request request = {
	    .load = {.more_keys = FINDING_KEYS, .top = SHORT_TOP, .warned = true, .quiet = true}};
	SCOPED_BY(run_list_finish) struct run_list runs = {0};
	ARRAY_EACH (path, reports) {
		struct run run;
		if (path_is_file(*path) && run_load(&run, *path, &request.load, NULL)) {
			array_add(&runs, run);
		}
	}
	if (runs.count > 0) {
		putchar('\n');
		summarise_runs(&runs, request);
	}
}
