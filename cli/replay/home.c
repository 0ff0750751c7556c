#include "cli/replay/home.h"

#include <fcntl.h>
#include <fts.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/sendfile.h>

#include "cli/process/environment.h"
#include "protocol/replay.h"
#include "util/message.h"
#include "util/path.h"
#include "util/scope.h"

#define LARGEST_TRANSFER (1 << 30)

struct copy {
	const char *from, *to; /* real paths */
};

/* Programs go by the ages of their files. */
static bool copy_times(const char *to, const struct stat *status) {
	return utimensat(AT_FDCWD, to, (struct timespec[]){status->st_atim, status->st_mtim}, 0) == 0;
}

static bool copy_file(const char *from, const char *to, const struct stat *status) {
	mode_t mode = (status->st_mode & ACCESSPERMS) | S_IWUSR;
	SCOPED_FD int in = open(from, O_RDONLY | O_CLOEXEC);
	SCOPED_FD int out = in >= 0 ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1;
	ssize_t sent = out >= 0 ? 1 : -1;
	while (sent > 0) {
		sent = sendfile(out, in, NULL, LARGEST_TRANSFER);
	}
	return sent == 0 && copy_times(to, status);
}

static bool is_within(const char *path, const char *folder) {
	size_t length = strlen(folder);
	return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* A link into the original would let the program change that. One to a file that is still to be
 * made goes by its folder. */
static bool copy_link(const struct copy *copy, const char *from, const char *to) {
	static bool has_warned;
	char text[PATH_MAX] = "";
	SCOPED struct buffer target = {0};
	if (readlink(from, text, sizeof(text) - 1) < 0) {
		return false;
	}
	buffer_printf(&target, "%.*s%s", text[0] == '/' ? 0 : (int)(path_name(from) - from), from,
	              text);
	SCOPED char *whole = realpath(buffer_text(&target), NULL);
	SCOPED struct buffer parent = {0};
	buffer_add(&parent, target.items, (size_t)(path_name(target.items) - target.items));
	SCOPED char *folder = whole == NULL ? realpath(buffer_text(&parent), NULL) : NULL;
	if (whole != NULL || folder != NULL) {
		buffer_clear(&target);
		buffer_printf(&target, "%s%s%s", whole ?: folder, whole != NULL ? "" : "/",
		              whole != NULL ? "" : path_name(text));
	}
	SCOPED struct buffer moved = {0};
	bool is_inside = is_within(buffer_text(&target), copy->from);
	struct stat status;
	if (!is_inside && stat(target.items, &status) == 0 && S_ISREG(status.st_mode)) {
		return copy_file(target.items, to, &status);
	}
	if (!is_inside && path_is_folder(target.items) && !has_warned) {
		say("warning: %s leads to a folder outside --home, which is not copied; a run can change "
		    "it",
		    from);
		has_warned = true;
	}
	buffer_printf(&moved, "%s%s", is_inside ? copy->to : "",
	              target.items + (is_inside ? strlen(copy->from) : 0));
	return symlink(buffer_text(&moved), to) == 0;
}

/* The copy is the program's to change, even if the original is kept read-only. Sockets and pipes
 * are left out. */
static bool copy_entry(const struct copy *copy, const FTSENT *entry) {
	SCOPED struct buffer path = {0};
	const struct stat *status = entry->fts_statp;
	buffer_printf(&path, "%s%s", copy->to, entry->fts_path + strlen(copy->from));
	const char *to = buffer_text(&path);
	switch (entry->fts_info) {
	case FTS_D:
		return mkdir(to, (status->st_mode & ACCESSPERMS) | S_IRWXU) == 0;
	case FTS_SL:
	case FTS_SLNONE:
		return copy_link(copy, entry->fts_path, to);
	case FTS_F:
		return copy_file(entry->fts_path, to, status);
	case FTS_DP:
		return copy_times(to, status);
	default:
		errno = entry->fts_errno;
		return entry->fts_info == FTS_DEFAULT;
	}
}

/* A folder lists its files in the order of their making, or by a hash. */
static int by_name(const FTSENT **a, const FTSENT **b) {
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool copy_tree(const struct copy *copy) {
	FTS *tree = memory_checked(
	    fts_open((char *[]){(char *)copy->from, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name));
	bool ok = true;
	for (const FTSENT *entry; ok && (entry = fts_read(tree)) != NULL;) {
		if (!(ok = copy_entry(copy, entry))) {
			say("--home: cannot copy %s to %s: %s", entry->fts_path, copy->to, strerror(errno));
		}
	}
	fts_close(tree);
	return ok;
}

/* Leaves a variable that is set as it is. */
static void keep_place(struct buffer *environment, const char *variable, const char *folder,
                       const char *name) {
	SCOPED struct buffer path = {0};
	buffer_printf(&path, "%s%s", folder, name);
	if (getenv(variable) == NULL && folder[0] == '/') {
		environment_set(environment, variable, buffer_text(&path));
	}
}

static void set_variables(struct buffer *environment, const struct copy *copy) {
	const char *home = copy->to;
	static const char *const under_home[] = {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
	                                         "XDG_CACHE_HOME"};
	const struct passwd *user = getpwuid(getuid());
	const char *own = getenv("HOME") ?: user != NULL ? user->pw_dir : "";
	SCOPED struct buffer cache = {0};
	bool has_cache = or_empty(getenv("XDG_CACHE_HOME"))[0] == '/';
	buffer_printf(&cache, "%s%s", has_cache ? getenv("XDG_CACHE_HOME") : own,
	              has_cache ? "" : "/.cache");
	SCOPED char *real = realpath(buffer_text(&cache), NULL) ?: realpath(own, NULL);
	if (real != NULL && is_within(real, copy->from)) {
		buffer_clear(&cache);
		buffer_printf(&cache, "%s/.cache", home);
	}
	/* The drivers need the folder itself to be there. */
	mkdir(buffer_text(&cache), S_IRWXU);
	keep_place(environment, "MESA_SHADER_CACHE_DIR", cache.items, "");
	keep_place(environment, "__GL_SHADER_DISK_CACHE_PATH", cache.items, "");
	keep_place(environment, CACHE_VARIABLE, cache.items, "");
	keep_place(environment, "XAUTHORITY", own, "/.Xauthority");
	for (size_t i = 0; i < LENGTH(under_home); i++) {
		environment_set(environment, under_home[i], NULL);
	}
	environment_set(environment, "HOME", home);
	environment_set(environment, HOME_VARIABLE, home);
}

bool home_copy(const char *original, const char *folder, struct buffer *environment) {
	SCOPED char *from = realpath(original, NULL);
	SCOPED char *parent = from != NULL ? realpath(folder, NULL) : NULL;
	if (parent == NULL) {
		say("--home %s: %s", original, strerror(errno));
		return false;
	}
	if (is_within(parent, from) || strcmp(from, "/") == 0) {
		say("--home %s: holds the temporary folder, where its copy would go; set TMPDIR to another",
		    original);
		return false;
	}
	SCOPED struct buffer to = {0};
	buffer_printf(&to, "%s/home", parent);
	struct copy copy = {from, buffer_text(&to)};
	bool copied = copy_tree(&copy);
	set_variables(environment, &copy);
	return copied;
}
