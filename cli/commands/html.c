#include <unistd.h>

#include "cli/base/memory.h"
#include "cli/commands/commands.h"
#include "cli/files/analysis.h"
#include "cli/files/content.h"
#include "cli/files/sides.h"
#include "report/format/read/shareable.h"
#include "report/render/comparison.h"
#include "report/render/page/page.h"
#include "report/render/page/run.h"
#include "util/path.h"

#define TABLE_ROWS 1000
#define MAX_RUNS 50

struct request {
	const char *path; /* of the page; may be NULL */
	struct skip skip;
	bool skips, no_content;
};

struct rereading {
	struct input *input;
	int passes;
	bool failed; /* and that has been said */
};

/* The view points at the strings of the reader before the first pass, and of no later one. */
static bool read_again(void *data) {
	struct rereading *rereading = data;
	struct input *input = rereading->input;
	rereading->failed =
	    !input_check(input) || !(rereading->passes++ == 0 ? input_read_again : input_rewind)(input);
	return !rereading->failed;
}

static const struct frame *next_line(void *rereading) {
	return input_next(((struct rereading *)rereading)->input);
}

static json_t *run_to_json(const char *path, struct skip skip, int runs, bool warned) {
	struct analysis analysis;
	struct analysis_request request = {skip, .more_keys = ALL_RANKINGS,
	                                   .top = (size_t)(TABLE_ROWS / runs), .finds_peaks = true,
	                                   .warned = warned};
	json_t *run = NULL;
	if (analysis_init(&analysis, path, &request)) {
		analysis.view.file = runs == 1 ? path_name(path) : path;
		struct rereading rereading = {.input = &analysis.input};
		run = page_run_to_json(&analysis.view, runs, read_again, next_line, &rereading);
		if (run == NULL && !rereading.failed) {
			memory_say_short(path);
		}
	}
	if (run != NULL && !input_check(&analysis.input)) {
		json_decref(run);
		run = NULL;
	}
	analysis_finish(&analysis);
	return run;
}

static json_t *middle_run_to_json(const char *folder, struct skip skip, int runs) {
	struct run_list list = {0};
	json_t *run = NULL;
	if (analysis_list_runs(&list, folder, &(struct analysis_request){.skip = skip})) {
		const char *path = run_list_middle(&list)->path;
		if (list.count > 1) {
			say("the page shows %s, the middle run of its folder", path);
		}
		run = run_to_json(path, skip, runs, true);
	}
	run_list_finish(&list);
	return run;
}

/* Two arguments are compared as well, unless one can be read only once. */
static bool add_comparison(json_t *data, char **paths, const struct skip *skip) {
	if (!(path_is_file(paths[0]) || path_is_folder(paths[0])) ||
	    !(path_is_file(paths[1]) || path_is_folder(paths[1]))) {
		return true;
	}
	struct sides sides;
	struct diff diff = {0};
	struct diff_options options = {.threshold = DEFAULT_THRESHOLD};
	bool ok = sides_load(&sides, paths, skip, false);
	if (ok && !(diff_init(&diff, &sides.base, &sides.new, &options) &&
	            json_object_set_new(data, "diff", diff_to_json(&diff)) == 0)) {
		memory_say_short(paths[1]);
		ok = false;
	}
	diff_finish(&diff);
	sides_finish(&sides);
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

static bool write_page(FILE *out, char **paths, int count, const struct request *request) {
	json_t *data = json_pack("{s[]}", "runs");
	bool ok = count != 2 || add_comparison(data, paths, request->skips ? &request->skip : NULL);
	for (int i = 0; ok && i < count; i++) {
		json_t *run = path_is_folder(paths[i]) ? middle_run_to_json(paths[i], request->skip, count)
		                                       : run_to_json(paths[i], request->skip, count, false);
		ok = json_array_append_new(json_object_get(data, "runs"), run) == 0;
	}
	if (ok) {
		treat_content(json_object_get(data, "runs"), request->no_content);
	}
	ok = ok && page_print(out, json_incref(data));
	json_decref(data);
	return ok;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 'o':
		request->path = optarg;
		return true;
	case 'n':
		request->no_content = true;
		return true;
	case 's':
		request->skips = true;
		return option_skip(&request->skip);
	case 'r':
		request->skips = true;
		return option_frames(&request->skip);
	default:
		return false;
	}
}

/* A folder may be spelt "runs/" or ".". */
static void name_page(struct buffer *name, const char *input) {
	char *folder = path_is_folder(input) ? realpath(input, NULL) : NULL;
	const char *stem = path_name(folder != NULL ? folder : input);
	stem = stem[0] == '\0' || strcmp(input, "-") == 0 ? "glprof" : stem;
	buffer_printf(name, "%.*s.html", path_stem_length(stem), stem);
	free(folder);
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {{"output", required_argument, NULL, 'o'},
	                                        {"frames", required_argument, NULL, 'r'},
	                                        {"skip", required_argument, NULL, 's'},
	                                        {"no-content", no_argument, NULL, 'n'},
	                                        {0}};
	struct request request = {0};
	int option = read_options(command, argc, argv, "o:", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	int count = argc - optind;
	if (count < 1 || count > MAX_RUNS) {
		return fail_usage(command, "html takes from 1 to %d reports", MAX_RUNS);
	}
	struct buffer name = {0};
	const char *path = request.path;
	if (path == NULL && isatty(STDOUT_FILENO)) {
		name_page(&name, argv[optind]);
		path = buffer_text(&name);
	}
	struct output output;
	bool ok = output_open(&output, path, KIND_PAGE, argv + optind, count) &&
	          output_close(&output, write_page(output.file, argv + optind, count, &request));
	if (ok && name.count > 0) {
		say("wrote %s", path);
	}
	array_finish(&name);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

const struct command html_command = {
    "html",
    "Make one self-contained page of reports",
    "[-o OUT] [--frames RANGE] [--skip N] [--no-content] FILE|FOLDER...",
    "  -o, --output OUT  Write there (default: standard output, or on a terminal NAME.html)\n"
    "  --frames RANGE    " FRAMES_HELP
    "  --skip N          Leave out warm-up: frames, or with 2.5s seconds\n"
    "  --no-content      " CONTENT_HELP "\n"
    "Two reports, or two folders of repeated runs, are also compared side by side.\n",
    run,
};
