#include "report/compare/history.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/output.h"
#include "cli/files/runs.h"
#include "report/compare/diff.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/page/page.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/text.h"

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

static bool add_cached(struct digest_list *runs, json_t *cached) {
	struct digest digest;
	bool added = digest_from_json(&digest, cached) && array_append(runs, digest);
	if (!added) {
		digest_finish(&digest);
	}
	return added;
}

static void load_digests(struct digest_list *runs, const char *folder,
                         const struct path_list *paths) {
	struct buffer cache_path = {0};
	add_cache_path(&cache_path, folder);
	json_t *old_cache = json_load_file(buffer_text(&cache_path), 0, NULL);
	json_t *cache = json_object();
	struct buffer key = {0};
	for (size_t i = 0; i < paths->count; i++) {
		buffer_clear(&key);
		add_cache_key(&key, folder, paths->items[i]);
		if (!add_cached(runs, json_object_get(old_cache, buffer_text(&key))) &&
		    !runs_add_digest(runs, paths->items[i])) {
			say("skipping %s", paths->items[i]);
			continue;
		}
		struct digest *digest = &runs->items[runs->count - 1];
		json_object_set_new(cache, buffer_text(&key), digest_to_json(digest));
		if (or_empty(digest->started)[0] == '\0') {
			say("skipping %s, which does not say when it was recorded", paths->items[i]);
			digest_finish(digest);
			runs->count--;
		}
	}
	array_finish(&key);
	struct output output;
	if (!json_equal(cache, old_cache) &&
	    output_open(&output, buffer_text(&cache_path), KIND_CACHE, NULL, 0)) {
		output_close(&output, json_dumpf(cache, output.file, JSON_COMPACT) == 0);
	}
	json_decref(cache);
	json_decref(old_cache);
	array_finish(&cache_path);
}

static bool write_page(const struct history *history, const char *path,
                       const struct path_list *inputs) {
	struct output output;
	if (!output_open(&output, path, KIND_PAGE, inputs->items, (int)inputs->count)) {
		return false;
	}
	json_t *data = json_pack("{s[] so}", "runs", "history", history_to_json(history));
	return output_close(&output, page_print(output.file, data));
}

static bool present(const struct history *history, const struct request *request,
                    const struct path_list *inputs) {
	if (request->page != NULL && !write_page(history, request->page, inputs)) {
		return false;
	}
	if (request->page != NULL && strcmp(request->page, "-") == 0) {
		return true;
	}
	if (request->json) {
		json_print(stdout, history_to_json(history));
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
	struct digest_list runs = {0};
	struct history history = {0};
	bool ok = runs_list(&paths, argv[optind]);
	if (ok) {
		load_digests(&runs, argv[optind], &paths);
		ok = runs.count > 0 && history_init(&history, &runs, request.threshold);
		if (!ok) {
			say("%s: none of its reports can be used", argv[optind]);
		}
	}
	ok = ok && present(&history, &request, &paths);
	history_finish(&history);
	digest_list_finish(&runs);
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
