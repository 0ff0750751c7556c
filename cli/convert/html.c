#include "cli/convert/html.h"

#include <unistd.h>

#include "cli/files/content.h"
#include "cli/files/middle_run.h"
#include "cli/files/sides.h"
#include "report/format/json/value.h"
#include "report/format/read/reader.h"
#include "report/render/comparison.h"
#include "report/render/page/page.h"
#include "util/message.h"
#include "util/path.h"

#define TABLE_ROWS 500

static struct load_request for_page(struct load_request request, int runs) {
	request.more_keys = ALL_RANKINGS;
	request.top = (size_t)(TABLE_ROWS / runs);
	request.finds_peaks = true;
	return request;
}

/* `which` says what the run is among others, or is NULL. */
static bool add_loaded(json_t *data, struct loaded_run *loaded, int runs, const char *which) {
	loaded->view.file = runs == 1 ? path_name(loaded->view.file) : loaded->view.file;
	json_t *run = page_run_to_json(loaded, runs);
	json_object_set_new(run, "which", json_text(which));
	return json_array_append_new(json_object_get(data, "runs"), run) == 0;
}

static bool add_run(json_t *data, const char *path, struct load_request request, int runs) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded;
	request = for_page(request, runs);
	return load_report(&loaded, path, &request) && add_loaded(data, &loaded, runs, NULL);
}

static bool add_from_spread(json_t *data, const struct spread *spread, struct load_request request,
                            int runs, const char *place) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded;
	SCOPED struct buffer which = {0};
	if (spread->runs->count > 1) {
		buffer_printf(&which, "This is %s, %s of %zu runs.", path_name(spread->middle->file), place,
		              spread->pool.runs.count);
	}
	return middle_run_load(&loaded, spread, for_page(request, runs)) &&
	       add_loaded(data, &loaded, runs, which.items);
}

static bool add_middle_run(json_t *data, const struct run_list *list, struct load_request request,
                           int runs) {
	SCOPED_BY(spread_finish) struct spread spread;
	spread_init(&spread, list);
	if (list->count > 1 && !request.warned) {
		say("the page shows %s, the middle run of its folder", spread.middle->file);
	}
	return add_from_spread(data, &spread, request, runs, "the middle one");
}

/* A folder that is given alone gets a tab for each of its titles. */
static bool add_folder(json_t *data, const char *folder, struct load_request request, int runs) {
	SCOPED_BY(run_list_finish) struct run_list list = {0};
	SCOPED ARRAY(struct run_list) titles = {0};
	bool ok = runs_load_folder(&list, folder, &request) && (runs == 1 || !runs_are_mixed(&list));
	ARRAY_EACH (run, &list) {
		size_t i = 0;
		while (i < titles.count && runs == 1 &&
		       runs_differ(titles.items[i].items, run, TAG_TRAITS | 1U << TRAIT_PROGRAM, NULL)) {
			i++;
		}
		if (i == titles.count) {
			array_add(&titles, (struct run_list){0});
		}
		array_add(&titles.items[i], *run);
	}
	if (titles.count > MOST_PAGE_RUNS) {
		say("%s: has more titles than the %d that a page can show", folder, MOST_PAGE_RUNS);
		ok = false;
	}
	ARRAY_EACH (title, &titles) {
		ok = ok && add_middle_run(data, title, request, runs * (int)titles.count);
		array_finish(title);
	}
	return ok;
}

/* Runs that were played in pairs met the machine at different speeds, so only a pair compares. */
static bool add_diff(json_t *data, const struct diff *diff, struct load_request request) {
	SCOPED_BY(spread_finish) struct spread base;
	SCOPED_BY(spread_finish) struct spread new;
	const char *place = "the middle one";
	spread_init(&base, diff->base);
	spread_init(&new, diff->new);
	ARRAY_EACH (run, &base.pool.runs) {
		if (diff->method.paired && text_is_same(run->role.pair, new.middle->role.pair)) {
			base.middle = run;
			place = "which was played beside the new side's middle one";
		}
	}
	return json_object_set_new(data, "diff", diff_to_json(diff)) == 0 &&
	       add_from_spread(data, &base, request, 2, place) &&
	       add_from_spread(data, &new, request, 2, "the middle one");
}

static bool add_comparison(json_t *data, char **paths, const struct page_request *request) {
	SCOPED_BY(sides_finish) struct sides sides = {0};
	if (!sides_load(&sides, (const char *const *)paths, request->frames, SHARE_IF_UNEVEN) ||
	    runs_are_mixed(&sides.base) || runs_are_mixed(&sides.new)) {
		return false;
	}
	SCOPED_BY(diff_finish) struct diff diff;
	diff_init(&diff, &sides,
	          &(struct diff_options){sides_threshold(&sides), .no_content = request->no_content});
	return add_diff(data, &diff, (struct load_request){.frames = request->frames});
}

/* Returns whether the page has any. */
static bool treat_content(json_t *data, bool removes) {
	json_t *runs = json_object_get(data, "runs");
	json_t *diff = json_object_get(data, "diff");
	bool found =
	    json_is_string(json_object_get(json_object_get(diff, "different"), "basePicture")) ||
	    json_is_string(json_object_get(json_object_get(diff, "culprit"), "source"));
	for (size_t i = 0; i < json_array_size(runs); i++) {
		json_t *run = json_array_get(runs, i);
		if (removes) {
			json_object_clear(json_object_get(run, "sources"));
			json_array_clear(json_object_get(run, "pictures"));
			why_remove_pictures(json_object_get(run, "why"));
		}
		found |= json_object_size(json_object_get(run, "sources")) > 0 || run_has_pictures(run) ||
		         json_array_size(json_object_get(run, "pictures")) > 0;
	}
	return found;
}

static bool can_be_read_again(const char *path) {
	return path_is_file(path) || path_is_folder(path);
}

/* Two arguments are compared as well, unless one can be read only once. */
static bool write_page(FILE *out, char **paths, int count, const struct page_request *request) {
	json_auto_t *data = json_pack("{s[]}", "runs");
	struct load_request load = {.frames = request->frames};
	bool compares = count == 2 && can_be_read_again(paths[0]) && can_be_read_again(paths[1]);
	bool ok = !compares || add_comparison(data, paths, request);
	for (int i = 0; ok && !compares && i < count; i++) {
		ok = (path_is_folder(paths[i]) ? add_folder : add_run)(data, paths[i], load, count);
	}
	if (ok && treat_content(data, request->no_content)) {
		content_say("page", CONTENT_OPTION);
	}
	return ok && page_print(out, json_incref(data));
}

bool html_write_data(const char *path, json_t *data, char *const *inputs, int count) {
	json_auto_t *own = data;
	struct output output;
	json_object_update_missing_new(data, json_pack("{s[]}", "runs"));
	return output_open(&output, path, KIND_PAGE, inputs, count) &&
	       output_close(&output, page_print(output.file, json_incref(own)));
}

bool html_write_night(const char *path, const struct diff *diff, const struct run_list *runs,
                      json_t *links, bool no_content) {
	json_auto_t *data = json_pack("{s[] so}", "runs", "links", links);
	struct load_request request = {.warned = true};
	bool ok = diff != NULL ? add_diff(data, diff, request) : add_middle_run(data, runs, request, 1);
	for (size_t i = 0; i < json_array_size(json_object_get(data, "runs")); i++) {
		json_t *summary =
		    json_object_get(json_array_get(json_object_get(data, "runs"), i), "summary");
		json_object_set_new(
		    summary, "file",
		    json_string(path_name(text_at(summary, "file")))); /* a store can be moved */
	}
	treat_content(data, no_content);
	return ok && html_write_data(path, json_incref(data), NULL, 0);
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
