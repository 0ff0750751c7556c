#include "cli/files/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/disk.h"
#include "util/message.h"
#include "util/path.h"
#include "util/scope.h"

/* A snapshot repeats frames of its report. */
static bool is_report_name(const char *name) {
	return strcmp(name, NIGHT_FILE) != 0 && fnmatch("*-snapshot-*", name, 0) != 0 &&
	       (fnmatch("*.gz", name, 0) == 0 || fnmatch("*.jsonl", name, 0) == 0 ||
	        fnmatch("*.json", name, 0) == 0);
}

static bool is_night(const char *folder) {
	SCOPED char *path = path_join(folder, NIGHT_FILE);
	return path_is_file(path);
}

void folder_walk(struct path_list *paths, struct path_list *nights, const char *folder) {
	if (nights != NULL && is_night(folder)) {
		array_add(nights, xstrdup(folder));
		return;
	}
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);
	if (count < 0) {
		say("%s: %s", folder, strerror(errno));
		return;
	}
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		SCOPED struct buffer path = {0};
		struct stat status;
		buffer_printf(&path, "%s%s%s", folder, path_name(folder)[0] != '\0' ? "/" : "", name);
		bool is_there = name[0] != '.' && lstat(buffer_text(&path), &status) == 0;
		if (is_there && S_ISDIR(status.st_mode)) {
			folder_walk(paths, nights, buffer_text(&path));
		} else if (is_there && is_report_name(name) && path_is_file(buffer_text(&path))) {
			array_add(paths, xstrdup(buffer_text(&path)));
		}
		free(entries[i]);
	}
	free(entries);
}

void folder_find_reports(struct path_list *paths, const char *path) {
	if (path_is_folder(path)) {
		folder_walk(paths, NULL, path);
	} else {
		array_add(paths, xstrdup(path));
	}
}

bool folder_list_reports(struct path_list *paths, const char *path) {
	size_t before = paths->count;
	folder_find_reports(paths, path);
	if (paths->count == before) {
		say("%s: holds no reports (*.jsonl.gz)", path);
	}
	return paths->count > before;
}

char *folder_largest_report(const char *folder) {
	SCOPED_BY(path_list_finish) struct path_list paths = {0};
	const char *largest = NULL;
	off_t most = 0;
	if (path_is_folder(folder)) {
		folder_find_reports(&paths, folder);
	}
	for (size_t i = 0; i < paths.count; i++) {
		struct stat status;
		if (stat(paths.items[i], &status) == 0 && status.st_size > most) {
			most = status.st_size;
			largest = paths.items[i];
		}
	}
	return largest != NULL ? xstrdup(largest) : NULL;
}

bool report_is_being_written(const char *path) {
	SCOPED_FD int fd = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

uint64_t folder_size(const char *folder) {
	uint64_t size = 0;
	FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	for (const FTSENT *entry; walk != NULL && (entry = fts_read(walk)) != NULL;) {
		size += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
	}
	if (walk != NULL) {
		fts_close(walk);
	}
	return size;
}

bool folder_make_temporary(struct buffer *folder, const char *path) {
	buffer_printf(folder, "%.*s.glprof-XXXXXX",
	              path_is_stream(path) ? 0 : (int)(path_name(path) - path), path);
	char *made = path_make_parents(buffer_text(folder)) ? mkdtemp(folder->items) : NULL;
	SCOPED char *real = made != NULL ? realpath(made, NULL) : NULL;
	bool usable = real != NULL && strchr(real, '%') == NULL;
	if (real == NULL) {
		disk_say_failure(path, errno);
	} else if (!usable) {
		say("cannot record beside %s: its folder has a %% in its name", path);
		rmdir(real);
	}
	buffer_clear(folder);
	buffer_printf(folder, "%s/", usable ? real : "");
	return usable;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
	(void)status, (void)kind, (void)place;
	return remove(path);
}

void folder_remove(const char *folder) {
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void path_list_finish(struct path_list *paths) {
	for (size_t i = 0; i < paths->count; i++) {
		free(paths->items[i]);
	}
	array_finish(paths);
}
