#include "cli/files/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "cli/base/disk.h"
#include "cli/base/memory.h"
#include "util/path.h"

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

bool runs_find(struct path_list *paths, const char *path) {
	return path_is_folder(path) ? add_folder(paths, path) : add_path(paths, path);
}

bool runs_list(struct path_list *paths, const char *path) {
	size_t before = paths->count;
	bool ok = runs_find(paths, path);
	if (!ok || paths->count == before) {
		say("%s: %s", path, ok ? "holds no reports (*.jsonl.gz)" : "out of memory");
	}
	return ok && paths->count > before;
}

char *runs_find_largest(const char *folder) {
	struct path_list paths = {0};
	const char *largest = NULL;
	off_t most = 0;
	if (path_is_folder(folder)) {
		runs_find(&paths, folder);
	}
	for (size_t i = 0; i < paths.count; i++) {
		struct stat status;
		if (stat(paths.items[i], &status) == 0 && status.st_size > most) {
			most = status.st_size;
			largest = paths.items[i];
		}
	}
	char *path = largest != NULL ? strdup(largest) : NULL;
	path_list_finish(&paths);
	return path;
}

bool runs_make_temporary(struct buffer *folder, const char *path) {
	buffer_printf(folder, "%.*s.glprof-XXXXXX",
	              path_is_stream(path) ? 0 : (int)(path_name(path) - path), path);
	char *made = path_make_parents(buffer_text(folder)) ? mkdtemp(folder->items) : NULL;
	char *real = made != NULL ? realpath(made, NULL) : NULL;
	bool usable = real != NULL && strchr(real, '%') == NULL;
	if (real == NULL) {
		disk_say_failure(path, errno);
	} else if (!usable) {
		say("cannot record beside %s: its folder has a %% in its name", path);
		rmdir(real);
	}
	buffer_clear(folder);
	buffer_printf(folder, "%s/", usable ? real : "");
	free(real);
	return usable;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
	(void)status, (void)kind, (void)place;
	return remove(path);
}

void runs_remove_folder(const char *folder) {
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void path_list_finish(struct path_list *paths) {
	for (size_t i = 0; i < paths->count; i++) {
		free(paths->items[i]);
	}
	array_finish(paths);
}

bool runs_survey(struct input *input, struct survey *survey) {
	bool fits = true;
	for (const struct frame *frame; fits && (frame = input_next(input)) != NULL;) {
		fits = survey_add(survey, frame);
	}
	if (!fits) {
		memory_say_short(input->name);
	}
	survey->timed_out = reader_status(input->reader).exit_reason == REASON_DURATION;
	return fits && input_check(input) && input_rewind(input);
}

bool runs_add_digest_of(struct digest_list *runs, struct input *input, const char *path,
                        struct skip skip, unsigned ranked_keys) {
	struct summary whole;
	struct summary play = {0};
	struct symbols symbols = {0};
	struct phases phases = {0};
	summary_init(&whole, skip, ranked_keys);
	bool ok = input_summarise(input, &whole) &&
	          (!skip.seeks_play || input_summarise_play(input, &whole, &phases, &play));
	struct view view = {path, input->reader, phases.count > 0 ? &play : &whole,
	                    .symbols = &symbols};
	struct digest digest = {0};
	if (ok && !(digest_init(&digest, &view) && array_append(runs, digest))) {
		memory_say_short(path);
		digest_finish(&digest);
		ok = false;
	}
	symbols_finish(&symbols);
	summary_finish(&play);
	summary_finish(&whole);
	array_finish(&phases);
	return ok;
}

bool runs_add_digest(struct digest_list *runs, const char *path) {
	struct input input;
	struct survey survey = {0};
	bool ok = input_open(&input, path, true) && runs_survey(&input, &survey) &&
	          runs_add_digest_of(runs, &input, path, stretch_of_run(&survey), 0);
	survey_finish(&survey);
	input_close(&input);
	return ok;
}
