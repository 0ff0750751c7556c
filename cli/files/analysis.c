#include "cli/files/analysis.h"

#include "cli/base/cli.h"
#include "cli/files/runs.h"

bool analysis_init(struct analysis *analysis, const char *path,
                   const struct analysis_request *request) {
	struct input *input = &analysis->input;
	struct summary *whole = &analysis->whole;
	struct skip skip = request->skip;
	*analysis = (struct analysis){0};
	bool seeks_play = !skip.has_range && skip.frames == 0 && skip.ns == 0;
	if (!input_open(input, path, seeks_play || request->finds_peaks)) {
		return false;
	}
	input->warned = request->warned;
	summary_init(whole, skip, 1U << request->by | request->more_keys);
	memcpy(whole->pair, request->pair, sizeof(whole->pair));
	whole->finds_peaks = request->finds_peaks;
	if (!input_summarise(input, whole)) {
		return false;
	}
	analysis->view = (struct view){path,
	                               input->reader,
	                               whole,
	                               &analysis->symbols,
	                               request->by,
	                               request->top,
	                               .as_passes = request->as_passes};
	bool ok = !seeks_play || input_summarise_play(input, whole, &analysis->phases, &analysis->play);
	if (analysis->phases.count > 0) {
		analysis->view.summary = &analysis->play;
		analysis->view.whole = whole;
	}
	return ok;
}

void analysis_finish(struct analysis *analysis) {
	symbols_finish(&analysis->symbols);
	summary_finish(&analysis->play);
	summary_finish(&analysis->whole);
	array_finish(&analysis->phases);
	input_close(&analysis->input);
}

bool analysis_list_runs(struct run_list *runs, const char *folder,
                        const struct analysis_request *request) {
	struct path_list paths = {0};
	bool ok = runs_list(&paths, folder);
	for (size_t i = 0; ok && i < paths.count; i++) {
		struct analysis analysis;
		if (analysis_init(&analysis, paths.items[i], request)) {
			ok = run_list_add(runs, &analysis.view);
		} else {
			say("warning: %s is left out", paths.items[i]);
		}
		analysis_finish(&analysis);
	}
	path_list_finish(&paths);
	run_list_close(runs);
	return ok && runs->count > 0;
}
