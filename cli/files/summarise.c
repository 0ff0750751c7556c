#include "cli/files/summarise.h"

#include "cli/files/sides.h"
#include "report/format/json/value.h"
#include "report/render/summary.h"
#include "util/path.h"

/* `spread` may be NULL. */
static bool print(const struct view *view, const struct spread *spread, bool as_json) {
	if (as_json) {
		json_t *json = summary_to_json(view);
		if (spread != NULL) {
			json_object_update_new(json, spread_to_json(spread, view));
		}
		return json_print(stdout, json);
	}
	if (spread != NULL) {
		spread_print(stdout, spread, view);
	}
	summary_print(stdout, view);
	return true;
}

static void borrow_samples(struct loaded_run *run, const struct spread *spread,
                           struct load_request request) {
	request.more_keys = 0;
	ARRAY_EACH (each, &spread->pool.runs) {
		SCOPED_BY(loaded_run_finish) struct loaded_run other = {0};
		if (each != spread->middle && load_report(&other, each->file, &request)) {
			loaded_run_borrow_samples(run, &other);
		}
	}
}

static bool summarise_file(const char *path, struct summary_request request,
                           const struct spread *spread) {
	SCOPED_BY(loaded_run_finish) struct loaded_run run;
	request.load.more_keys = request.chooses ? ALL_KEYS : 0;
	request.load.warned = spread != NULL;
	bool ok = load_report(&run, path, &request.load);
	if (ok && spread != NULL) {
		borrow_samples(&run, spread, request.load);
	}
	if (ok && request.chooses) {
		view_choose_key(&run.view);
	}
	return ok && print(&run.view, spread, request.json);
}

bool summarise(const char *path, struct summary_request request) {
	if (!path_is_folder(path)) {
		return summarise_file(path, request, NULL);
	}
	SCOPED_BY(run_list_finish) struct run_list runs = {0};
	bool ok = runs_load_folder(&runs, path, &request.load) && !runs_are_mixed(&runs);
	if (ok) {
		SCOPED_BY(spread_finish) struct spread spread;
		spread_init(&spread, &runs);
		ok = summarise_file(spread.middle->file, request, &spread);
	}
	return ok;
}

void summarise_parting(const struct path_list *reports) {
	SCOPED_BY(run_list_finish) struct run_list runs = {0};
	ARRAY_EACH (path, reports) {
		struct run run;
		if (path_is_file(*path) &&
		    run_load(&run, *path, &(struct load_request){.warned = true, .quiet = true}, NULL)) {
			array_add(&runs, run);
		}
	}
	if (runs.count > 0) {
		SCOPED_BY(spread_finish) struct spread spread;
		spread_init(&spread, &runs);
		parting_print(stdout, &spread.parting);
	}
}
