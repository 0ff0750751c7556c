#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/input.h"
#include "cli/files/output.h"
#include "cli/files/runs.h"
#include "report/compare/diff.h"
#include "report/render/page.h"
#include "util/path.h"

#define TABLE_ROWS 1000
#define MAX_RUNS 50

struct request {
	const char *path; /* of the page; may be NULL */
	struct skip skip;
	bool skips;
};

static json_t *run_to_json(const char *path, struct skip skip, int runs) {
	struct input input;
	struct summary summary;
	struct symbols symbols = {0};
	struct page_run run = {0};
	summary_init(&summary, skip, ~0U);
	bool ok = input_open(&input, path, true) && input_summarise(&input, &summary);
	ok = ok && page_run_begin(&run,
	                          &(struct view){path_name(path), input.reader, &summary, &symbols,
	                                         KEY_CALL, (size_t)(TABLE_ROWS / runs)},
	                          runs);
	symbols_finish(&symbols);
	summary_finish(&summary);
	ok = ok && input_rewind(&input);
	for (const struct frame *frame; ok && (frame = input_next(&input)) != NULL;) {
		page_run_add(&run, frame);
	}
	ok = ok && input_check(&input);
	input_close(&input);
	json_t *result = page_run_end(&run);
	if (!ok) {
		json_decref(result);
	}
	return ok ? result : NULL;
}

/* Two arguments are compared as well, unless one can be read only once. */
static bool add_comparison(json_t *data, char **paths, const struct skip *skip) {
	if (!(path_is_file(paths[0]) || path_is_folder(paths[0])) ||
	    !(path_is_file(paths[1]) || path_is_folder(paths[1]))) {
		return true;
	}
	json_t *before = runs_load(paths[0], skip);
	json_t *after = before != NULL ? runs_load(paths[1], skip) : NULL;
	struct diff_options options = {.threshold = DEFAULT_THRESHOLD};
	json_t *diff = after != NULL ? diff_runs(before, after, &options) : NULL;
	json_decref(before);
	json_decref(after);
	return json_object_set_new(data, "diff", diff) == 0;
}

/* A folder is shown by its first run. */
static bool write_page(FILE *out, char **paths, int count, const struct request *request) {
	json_t *data = json_pack("{s[]}", "runs");
	bool ok = count != 2 || add_comparison(data, paths, request->skips ? &request->skip : NULL);
	for (int i = 0; ok && i < count; i++) {
		struct path_list files = {0};
		ok = runs_list(&files, paths[i]) &&
		     json_array_append_new(json_object_get(data, "runs"),
		                           run_to_json(files.items[0], request->skip, count)) == 0;
		path_list_finish(&files);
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
	case 's':
		request->skips = true;
		return option_skip(&request->skip);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"output", required_argument, NULL, 'o'}, {"skip", required_argument, NULL, 's'}, {0}};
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
		const char *first = strcmp(argv[optind], "-") != 0 ? path_name(argv[optind]) : "glprof";
		buffer_printf(&name, "%.*s.html", path_stem_length(first), first);
		path = buffer_text(&name);
	}
	struct output output;
	bool ok = output_open(&output, path, argv + optind, count) &&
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
    "[-o OUT] [--skip N] FILE...",
    "  -o, --output OUT  Write there (default: standard output, or on a terminal NAME.html)\n"
    "  --skip N          Leave out warm-up: frames, or with 2.5s seconds\n\n"
    "Two reports, or two folders of repeated runs, are also compared side by side.\n",
    run,
};
