#include <inttypes.h>
#include <unistd.h>

#include "cli/files/output.h"
#include "cli/files/sides.h"
#include "util/hash.h"
#include "util/message.h"
#include "util/text.h"

/* The cache lives with the reports, or if that is not allowed, with the user. */
static void add_cache_path(struct buffer *out, const char *folder) {
	const char *caches = getenv("XDG_CACHE_HOME");
	SCOPED char *real = realpath(folder, NULL);
	if (access(folder, W_OK) == 0 || real == NULL || (caches == NULL && getenv("HOME") == NULL)) {
		buffer_printf(out, "%s/.glprof-history", folder);
	} else {
		buffer_printf(out, "%s%s/glprof/history-%" PRIx64, caches != NULL ? caches : getenv("HOME"),
		              caches != NULL ? "" : "/.cache", (uint64_t)XXH3_64bits(real, strlen(real)));
	}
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

void run_cache_load(struct run_list *runs, const char *folder, const struct path_list *paths) {
	SCOPED struct buffer cache_path = {0};
	add_cache_path(&cache_path, folder);
	json_auto_t *old_cache = json_load_file(buffer_text(&cache_path), 0, NULL);
	json_auto_t *cache = json_object();
	SCOPED struct buffer key = {0};
	for (size_t i = 0; i < paths->count; i++) {
		buffer_clear(&key);
		add_cache_key(&key, folder, paths->items[i]);
		struct run run;
		bool usable = run_from_json(&run, json_object_get(old_cache, buffer_text(&key)));
		if (!usable) {
			run_finish(&run);
			usable = run_load(&run, paths->items[i], &(struct load_request){0}, NULL);
		}
		if (usable) {
			json_object_set_new(cache, buffer_text(&key), run_to_json(&run));
		}
		if (usable && or_empty(run.started)[0] != '\0') {
			array_add(runs, run);
		} else {
			say("skipping %s%s", paths->items[i],
			    usable ? ", which does not say when it was recorded" : "");
			run_finish(&run);
		}
	}
	struct output output;
	if (!json_equal(cache, old_cache) &&
	    output_open(&output, buffer_text(&cache_path), KIND_CACHE, NULL, 0)) {
		output_close(&output, json_dumpf(cache, output.file, JSON_COMPACT) == 0);
	}
}
