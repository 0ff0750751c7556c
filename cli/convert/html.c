#include "cli/convert/html.h"

#include <unistd.h>

#include "cli/files/content.h"
#include "cli/files/sides.h"
#include "report/format/read/reader.h"
#include "report/render/comparison.h"
#include "report/render/page/page.h"
#include "util/message.h"
#include "util/path.h"

#define TABLE_ROWS 1000

static json_t *file_to_json(const char *path, struct load_request request, int runs) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded;
	request.more_keys = ALL_RANKINGS;
	request.top = (size_t)(TABLE_ROWS / runs);
	request.finds_peaks = true;
	if (!load_report(&loaded, path, &request)) {
		return NULL;
	}
	loaded.view.file = runs == 1 ? path_name(path) : path;
	return page_run_to_json(&loaded, runs);
}

static json_t *middle_run_to_json(const char *folder, struct load_request request, int runs) {
	SCOPED_BY(run_list_finish) struct run_list list = {0};
	if (!runs_load_folder(&list, folder, &request)) {
		return NULL;
	}
	SCOPED_BY(spread_finish) struct spread spread;
	spread_init(&spread, &list);
	if (list.count > 1) {
		say("the page shows %s, the middle run of its folder", spread.middle->file);
	}
	request.warned = true;
	return file_to_json(spread.middle->file, request, runs);
}

/* Two arguments are compared as well, unless one can be read only once. */
static bool add_comparison(json_t *data, char **paths, struct frame_request frames) {
	if (!(path_is_file(paths[0]) || path_is_folder(paths[0])) ||
	    !(path_is_file(paths[1]) || path_is_folder(paths[1]))) {
		return true;
	}
	SCOPED_BY(sides_finish) struct sides sides = {0};
	bool ok = sides_load(&sides, paths, frames, SHARE_IF_UNEVEN);
	if (ok) {
		SCOPED_BY(diff_finish) struct diff diff;
		diff_init(&diff, &sides.base, &sides.new,
		          &(struct diff_options){.threshold = DEFAULT_THRESHOLD});
		json_object_set_new(data, "diff", diff_to_json(&diff));
	}
	return ok;
}

static void treat_content(json_t *runs, bool removes) {
	bool found = false;
	for (size_t i = 0; i < json_array_size(runs); i++) {
		json_t *run = json_array_get(runs, i);
		if (removes) {
			json_object_clear(json_object_get(run, "sources"));
			why_remove_pictures(json_object_get(run, "why"));
		}
		found |= json_object_size(json_object_get(run, "sources")) > 0 || run_has_pictures(run);
	}
	if (found) {
		content_say("page", CONTENT_OPTION);
	}
}

static bool write_page(FILE *out, char **paths, int count, const struct page_request *request) {
	json_auto_t *data = json_pack("{s[]}", "runs");
	struct load_request load = {.frames = request->frames};
	bool ok = count != 2 || add_comparison(data, paths, request->frames);
	for (int i = 0; ok && i < count; i++) {
		json_t *run = path_is_folder(paths[i]) ? middle_run_to_json(paths[i], load, count)
		                                       : file_to_json(paths[i], load, count);
		ok = json_array_append_new(json_object_get(data, "runs"), run) == 0;
	}
	if (ok) {
		treat_content(json_object_get(data, "runs"), request->no_content);
	}
	return ok && page_print(out, json_incref(data));
}

/* A folder may be spelt "runs/" or ".". */
static void name_page(struct buffer *name, const char *input) {
	SCOPED char *folder = path_is_folder(input) ? realpath(input, NULL) : NULL;
	const char *stem = path_name(folder != NULL ? folder : input);
	stem = stem[0] == '\0' || strcmp(input, "-") == 0 ? "glprof" : stem;
	buffer_printf(name, "%.*s.html", path_stem_length(stem), stem);
}

bool html_write(char **inputs, int count, const struct page_request *request) {
	SCOPED struct buffer name = {0};
	const char *path = request->path;
	if (path == NULL && isatty(STDOUT_FILENO)) {
		name_page(&name, inputs[0]);
		path = buffer_text(&name);
	}
	struct output output;
	bool ok = output_open(&output, path, KIND_PAGE, inputs, count) &&
	          output_close(&output, write_page(output.file, inputs, count, request));
	if (ok && name.count > 0) {
		say("wrote %s", path);
	}
	return ok;
}
