#include <unistd.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/runs.h"
#include "report/compare/diff.h"
#include "report/render/page.h"
#include "util/path.h"

#define TABLE_ROWS 1000
#define MAX_RUNS 50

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
	json_t *base = runs_load(paths[0], skip);
	json_t *new = base != NULL ? runs_load(paths[1], skip) : NULL;
	bool ok =
	    new !=
	    NULL &&json_object_set_new(
	        data, "diff",
	        diff_runs(base, new, &(struct diff_options){.threshold = DEFAULT_THRESHOLD / 100.0})) ==
	    0;
	json_decref(base);
	json_decref(new);
	return ok;
}

/* A folder is shown by its first run. */
static bool write_page(FILE *out, char **paths, int count, struct skip skip) {
	json_t *data = json_pack("{s[]}", "runs");
	bool ok =
	    count != 2 || add_comparison(data, paths, skip.frames > 0 || skip.ns > 0 ? &skip : NULL);
	for (int i = 0; ok && i < count; i++) {
		struct path_list files = {0};
		ok = runs_list(&files, paths[i]) &&
		     json_array_append_new(json_object_get(data, "runs"),
		                           run_to_json(files.items[0], skip, count)) == 0;
		path_list_finish(&files);
	}
	ok = ok && page_print(out, json_incref(data));
	json_decref(data);
	return ok;
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"output", required_argument, NULL, 'o'}, {"skip", required_argument, NULL, 's'}, {0}};
	const char *path = NULL;
	struct skip skip = {0};
	for (int option; (option = next_option(command, argc, argv, "o:", options)) != OPTION_END;) {
		path = option == 'o' ? optarg : path;
		if (option != 'o' && !(option == 's' && option_skip(&skip))) {
			return finish_options(command, option);
		}
	}
	int count = argc - optind;
	if (count < 1 || count > MAX_RUNS) {
		return fail_usage(command, "html takes from 1 to %d reports", MAX_RUNS);
	}
	struct buffer name = {0};
	if (path == NULL && isatty(STDOUT_FILENO)) {
		const char *first = strcmp(argv[optind], "-") != 0 ? path_name(argv[optind]) : "glprof";
		buffer_printf(&name, "%.*s.html", path_stem_length(first), first);
		path = buffer_text(&name);
	}
	struct output output;
	bool ok = output_open(&output, path, argv + optind, count) &&
	          output_close(&output, write_page(output.file, argv + optind, count, skip));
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
