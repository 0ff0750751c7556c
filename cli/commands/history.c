#include "report/compare/history.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/output.h"
#include "cli/files/runs.h"
#include "report/compare/diff.h"
#include "report/json/value.h"
#include "report/render/comparison.h"
#include "report/render/page.h"
#include "util/hash.h"
#include "util/path.h"

struct request {
	const char *page; /* may be NULL */
	bool json;
	double threshold;
};

/* The cache lives with the reports, or if that is not allowed, with the user. */
static void add_cache_path(struct buffer *out, const char *folder) {
	const char *caches = getenv("XDG_CACHE_HOME");
	char *real = realpath(folder, NULL);
	if (access(folder, W_OK) == 0 || real == NULL || (caches == NULL && getenv("HOME") == NULL)) {
		buffer_printf(out, "%s/.glprof-history", folder);
	} else {
		buffer_printf(out, "%s%s/glprof/history-%" PRIx64, caches != NULL ? caches : getenv("HOME"),
		              caches != NULL ? "" : "/.cache", (uint64_t)XXH3_64bits(real, strlen(real)));
	}
	free(real);
}

/* Another version of glprof, or a file that has changed in any way, misses the cache. */
static void add_cache_key(struct buffer *out, const char *folder, const char *path) {
	struct stat status = {0};
	stat(path, &status);
	const char *inner = path + strlen(folder) + (path[strlen(folder)] == '/');
	buffer_printf(out, "%s %" PRIx64 " %lld %lld.%ld", GLPROF_VERSION,
	              (uint64_t)XXH3_64bits(inner, strlen(inner)), (long long)status.st_size,
	              (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static json_t *load_digests(const char *folder, const struct path_list *paths) {
	struct buffer cache_path = {0};
	add_cache_path(&cache_path, folder);
	json_t *old_cache = json_load_file(buffer_text(&cache_path), 0, NULL);
	json_t *cache = json_object();
	json_t *digests = json_array();
	for (size_t i = 0; i < paths->count; i++) {
		struct buffer key = {0};
		add_cache_key(&key, folder, paths->items[i]);
		json_t *digest = json_incref(json_object_get(old_cache, buffer_text(&key)));
		digest = digest != NULL ? digest : runs_digest(paths->items[i], NULL, 0);
		if (text_at(digest, "started")[0] != '\0') {
			json_array_append(digests, digest);
		} else {
			say("skipping %s%s", paths->items[i],
			    digest != NULL ? ", which does not say when it was recorded" : "");
		}
		json_object_set_new(cache, buffer_text(&key), digest);
		array_finish(&key);
	}
	struct output output;
	if (!json_equal(cache, old_cache) && output_open(&output, buffer_text(&cache_path), NULL, 0)) {
		output_close(&output, json_dumpf(cache, output.file, JSON_COMPACT) == 0);
	}
	json_decref(cache);
	json_decref(old_cache);
	array_finish(&cache_path);
	return digests;
}

static bool write_page(json_t *history, const char *path, const struct path_list *inputs) {
	struct output output;
	if (!output_open(&output, path, inputs->items, (int)inputs->count)) {
		return false;
	}
	json_t *data = json_pack("{s[] sO}", "runs", "history", history);
	return output_close(&output, page_print(output.file, data));
}

static bool present(json_t *history, const struct request *request,
                    const struct path_list *inputs) {
	if (request->page != NULL && !write_page(history, request->page, inputs)) {
		return false;
	}
	if (request->page != NULL && strcmp(request->page, "-") == 0) {
		return true;
	}
	if (request->json) {
		json_print(stdout, json_incref(history));
	} else {
		history_print(stdout, history, wants_colour(stdout));
	}
	return true;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 'o':
		request->page = optarg;
		return true;
	case 'j':
		request->json = true;
		return true;
	case 't':
		return option_threshold(&request->threshold);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {{"output", required_argument, NULL, 'o'},
	                                        {"json", no_argument, NULL, 'j'},
	                                        {"threshold", required_argument, NULL, 't'},
	                                        {0}};
	struct request request = {.threshold = DEFAULT_THRESHOLD};
	int option = read_options(command, argc, argv, "o:", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	if (argc - optind != 1) {
		return fail_usage(command, "history takes one folder of reports");
	}
	if (!path_is_folder(argv[optind])) {
		return fail("%s: is not a folder", argv[optind]);
	}
	struct path_list paths = {0};
	json_t *digests = runs_list(&paths, argv[optind]) ? load_digests(argv[optind], &paths) : NULL;
	json_t *history = json_array_size(digests) > 0 ? history_of(digests, request.threshold) : NULL;
	if (digests != NULL && history == NULL) {
		say("%s: none of its reports can be used", argv[optind]);
	}
	bool ok = history != NULL && present(history, &request, &paths);
	json_decref(history);
	json_decref(digests);
	path_list_finish(&paths);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

const struct command history_command = {
    "history",
    "Show trends, steps and creep over many nights",
    "[-o PAGE] [--json] [--threshold PCT] FOLDER",
    "  -o, --output PAGE  Also write an HTML page\n"
    "  --json             Print JSON\n"
    "  --threshold PCT    The smallest step or creep to report (default 5)\n",
    run,
};
