#include "util/path.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

const char *path_name(const char *path) {
	const char *slash = strrchr(path, '/');
	return slash != NULL ? slash + 1 : path;
}

int path_stem_length(const char *path) {
	const char *name = path_name(path);
	const char *ending = strstr(name, ".json");
	const char *last_dot = strrchr(name, '.');
	if (ending == NULL && last_dot != NULL && strcmp(last_dot, ".gz") == 0) {
		ending = last_dot;
	}
	return (int)(ending != NULL ? (size_t)(ending - path) : strlen(path));
}

bool path_is_folder(const char *path) {
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path) {
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_leads_to(const char *path, const struct stat *file) {
	struct stat status;
	return stat(path, &status) == 0 && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

bool path_is_stream(const char *path) {
	struct stat status;
	bool inherited = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
	                 strncmp(path, "/proc/", 6) == 0;
	return inherited ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

const char *path_of_program(const char *name, char room[PATH_MAX]) {
	const char *folders = strchr(name, '/') == NULL ? getenv("PATH") : NULL;
	while (folders != NULL && *folders != '\0') {
		size_t length = strcspn(folders, ":");
		snprintf(room, PATH_MAX, "%.*s/%s", (int)length, folders, name);
		if (access(room, X_OK) == 0) {
			return room;
		}
		folders += length + (folders[length] == ':');
	}
	return name;
}

bool path_make_parents(const char *path) {
	char parent[PATH_MAX];
	if (snprintf(parent, sizeof(parent), "%s", path) >= (int)sizeof(parent)) {
		errno = ENAMETOOLONG;
		return false;
	}
	for (char *at = parent; *at != '\0'; at++) {
		if (*at != '/' || at == parent) {
			continue;
		}
		*at = '\0';
		if (!path_is_folder(parent) && mkdir(parent, 0777) != 0 && errno != EEXIST) {
			return false;
		}
		*at = '/';
	}
	return true;
}

bool path_add_fixed_part(struct buffer *out, const char *pattern) {
	for (; *pattern != '\0' && (pattern[0] != '%' || pattern[1] == '%'); pattern++) {
		pattern += pattern[0] == '%';
		buffer_add(out, pattern, 1);
	}
	return *pattern == '\0';
}

void path_add_as_pattern(struct buffer *out, const char *path) {
	for (; *path != '\0'; path++) {
		buffer_add(out, *path == '%' ? "%%" : path, *path == '%' ? 2 : 1);
	}
}

char *path_join(const char *folder, const char *name) {
	struct buffer path = {0};
	buffer_printf(&path, "%s%s%s", folder, path_name(folder)[0] != '\0' ? "/" : "", name);
	return path.items;
}
