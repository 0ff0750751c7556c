#include "cli/files/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "cli/cli.h"
#include "cli/files/input.h"
#include "util/path.h"

#define WARM_UP_NS (2 * NS_PER_S)
#define WARM_UP_SHARE 5

static bool add_path(struct path_list *paths, const char *path) {
	return array_reserve(paths, paths->count + 1) &&
	       (paths->items[paths->count] = strdup(path)) != NULL && ++paths->count;
}

/* A snapshot repeats frames of its report. */
static bool is_report_name(const char *name) {
	return fnmatch("*-snapshot-*", name, 0) != 0 &&
	       (fnmatch("*.gz", name, 0) == 0 || fnmatch("*.jsonl", name, 0) == 0 ||
	        fnmatch("*.json", name, 0) == 0);
}

static bool add_folder(struct path_list *paths, const char *folder) {
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);
	if (count < 0) {
		say("%s: %s", folder, strerror(errno));
		return true;
	}
	bool ok = true;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		struct buffer path = {0};
		struct stat status;
		buffer_printf(&path, "%s%s%s", folder, path_name(folder)[0] != '\0' ? "/" : "", name);
		if (ok && name[0] != '.' && lstat(buffer_text(&path), &status) == 0) {
			ok = S_ISDIR(status.st_mode)
			         ? add_folder(paths, buffer_text(&path))
			         : !is_report_name(name) || !path_is_file(buffer_text(&path)) ||
			               add_path(paths, buffer_text(&path));
		}
		array_finish(&path);
		free(entries[i]);
	}
	free(entries);
	return ok;
}

bool runs_list(struct path_list *paths, const char *path) {
	bool ok = path_is_folder(path) ? add_folder(paths, path) : add_path(paths, path);
	if (!ok || paths->count == 0) {
		say("%s: %s", path, ok ? "holds no reports (*.jsonl.gz)" : "out of memory");
	}
	return ok && paths->count > 0;
}

void path_list_finish(struct path_list *paths) {
	for (size_t i = 0; i < paths->count; i++) {
		free(paths->items[i]);
	}
	array_finish(paths);
}

static bool find_warm_up(struct input *input, struct skip *skip) {
	ARRAY(uint64_t) early = {0}; /* the numbers of the frames up to the first after the warm-up */
	uint64_t count = 0;
	int64_t end_ns = 0;
	bool over = false;
	for (const struct frame *frame; (frame = input_next(input)) != NULL; count++) {
		end_ns = count == 0 ? frame->start_ns + WARM_UP_NS : end_ns;
		if (!over && array_push(&early) != NULL) {
			early.items[early.count - 1] = frame->number;
		}
		over |= frame->start_ns >= end_ns || frame->foreign;
	}
	size_t skipped =
	    (size_t)min64(max64((int64_t)early.count - 1, 0), (int64_t)(count / WARM_UP_SHARE));
	*skip = (struct skip){.frames = early.items != NULL && skipped > 0 ? early.items[skipped] : 0};
	array_finish(&early);
	return input_check(input) && input_rewind(input);
}

json_t *runs_digest(const char *path, const struct skip *skip, unsigned ranked_keys) {
	struct input input;
	struct summary summary;
	struct symbols symbols = {0};
	struct skip warm_up = skip != NULL ? *skip : (struct skip){0};
	bool ok =
	    input_open(&input, path, skip == NULL) && (skip != NULL || find_warm_up(&input, &warm_up));
	summary_init(&summary, warm_up, ranked_keys);
	ok = ok && input_summarise(&input, &summary);
	json_t *digest =
	    ok ? digest_of(&(struct view){
	             .file = path, .reader = input.reader, .summary = &summary, .symbols = &symbols})
	       : NULL;
	symbols_finish(&symbols);
	summary_finish(&summary);
	input_close(&input);
	return digest;
}

json_t *runs_load(const char *path, const struct skip *skip) {
	struct path_list paths = {0};
	json_t *digests = json_array();
	bool ok = runs_list(&paths, path);
	for (size_t i = 0; ok && i < paths.count; i++) {
		ok = json_array_append_new(digests, runs_digest(paths.items[i], skip, DIGEST_KEYS)) == 0;
	}
	path_list_finish(&paths);
	if (!ok) {
		json_decref(digests);
	}
	return ok ? digests : NULL;
}
