#include "cli/files/summarise.h"

#include "cli/base/cli.h"
#include "report/format/json/value.h"
#include "report/render/spread.h"
#include "report/render/summary.h"

/* `spread` may be NULL. */
static bool print(const struct view *view, const struct spread *spread, bool as_json) {
	if (as_json) {
		json_t *json = summary_to_json(view);
		if (spread != NULL) {
			json_object_update_new(json, spread_to_json(spread));
		}
		return json_print(stdout, json);
	}
	if (spread != NULL) {
		spread_print(stdout, spread, wants_colour(stdout));
	}
	summary_print(stdout, view, wants_colour(stdout));
	return true;
}

int summarise_file(const char *path, struct summary_request request) {
	struct analysis analysis;
	request.analysis.more_keys = request.chooses ? ALL_KEYS : 0;
	bool ok = analysis_init(&analysis, path, &request.analysis);
	if (ok && request.chooses) {
		view_choose_key(&analysis.view);
	}
	ok = ok && print(&analysis.view, NULL, request.json);
	analysis_finish(&analysis);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

static bool print_middle_run(const struct run_list *runs, const struct summary_request *request) {
	const struct run_figures *middle = run_list_middle(runs);
	struct analysis analysis;
	struct spread spread;
	bool ok = analysis_init(&analysis, middle->path, &request->analysis) &&
	          spread_init(&spread, runs, middle, &analysis.view) &&
	          print(&analysis.view, &spread, request->json);
	analysis_finish(&analysis);
	return ok;
}

int summarise_folder(const char *path, struct summary_request request) {
	struct run_list runs = {0};
	bool ok = analysis_list_runs(&runs, path, &request.analysis);
	request.analysis.warned = true;
	ok = ok && print_middle_run(&runs, &request);
	run_list_finish(&runs);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}
