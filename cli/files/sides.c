#include "cli/files/sides.h"

#include <stdio.h>
#include <unistd.h>

#include "util/message.h"
#include "util/path.h"

struct source_file {
	const char *path;
	int fd; /* of a pipe's copy, or -1 */
	struct run run;
};

static bool narrow(struct source_file *file, struct load_request request) {
	char copy[32];
	snprintf(copy, sizeof(copy), "/proc/self/fd/%d", file->fd);
	request.name = file->path;
	request.warned = true;
	run_finish(&file->run);
	return run_load(&file->run, file->fd >= 0 ? copy : file->path, &request, NULL);
}

bool sides_add(struct sides *sides, const struct path_list paths[2], struct frame_request frames,
               enum sharing sharing) {
	size_t base_count = paths[0].count;
	size_t count = base_count + paths[1].count;
	struct load_request request = {frames, .by = KEY_PROGRAM, .more_keys = COMPARED_KEYS};
	SCOPED struct source_file *files = xcalloc(count, sizeof(*files));
	SCOPED const struct selection **selections = xcalloc(count, sizeof(struct selection *));
	SCOPED struct frame_set shared = {0};
	bool ok = true;
	for (size_t i = 0; i < count; i++) {
		struct source_file *file = &files[i];
		file->path = i < base_count ? paths[0].items[i] : paths[1].items[i - base_count];
		file->fd = -1;
		ok = ok && run_load(&file->run, file->path, &request,
		                    path_is_file(file->path) ? NULL : &file->fd);
		selections[i] = &file->run.selection;
	}
	if (ok) {
		select_shared_frames(&shared, selections, base_count, count, sharing);
	}
	request.shared = &shared;
	for (size_t i = 0; i < count; i++) {
		struct run_list *side = i < base_count ? &sides->base : &sides->new;
		ok = ok && (!selection_is_narrowed(selections[i], &shared) || narrow(&files[i], request));
		array_add(side, files[i].run);
		if (files[i].fd >= 0) {
			close(files[i].fd);
		}
	}
	return ok;
}

bool sides_load(struct sides *sides, char *const paths[2], struct frame_request frames,
                enum sharing sharing) {
	struct path_list lists[2] = {0};
	bool ok = folder_list_reports(&lists[0], paths[0]) &&
	          folder_list_reports(&lists[1], paths[1]) && sides_add(sides, lists, frames, sharing);
	path_list_finish(&lists[0]);
	path_list_finish(&lists[1]);
	return ok;
}

void sides_finish(struct sides *sides) {
	run_list_finish(&sides->base);
	run_list_finish(&sides->new);
}

bool runs_load_folder(struct run_list *runs, const char *folder,
                      const struct load_request *request) {
	SCOPED_BY(path_list_finish) struct path_list paths = {0};
	SCOPED struct buffer conflict = {0};
	folder_list_reports(&paths, folder);
	for (size_t i = 0; i < paths.count; i++) {
		struct run run;
		if (run_load(&run, paths.items[i], request, NULL)) {
			array_add(runs, run);
		} else {
			say("warning: %s is left out", paths.items[i]);
		}
	}
	bool mixed = run_lists_differ(runs, runs, TAG_TRAITS, &conflict);
	if (mixed) {
		say("%s; give each a folder of its own", buffer_text(&conflict));
	}
	return runs->count > 0 && !mixed;
}
