#include "cli/base/disk.h"

#include <errno.h>
#include <libgen.h>
#include <mntent.h>

#include "util/message.h"
#include "util/path.h"

static bool failed;

/* Of the path, or else of the nearest folder above it that exists. */
static char *resolve_nearest(const char *path) {
	SCOPED char *copy = xstrdup(path);
	char *real = NULL;
	for (char *at = copy; at != NULL && (real = realpath(at, NULL)) == NULL && strlen(at) > 1;) {
		at = dirname(at);
	}
	return real != NULL ? real : realpath(".", NULL);
}

/* Of two mounts on one folder, the later one hides the other. */
static void add_disk(struct buffer *out, const char *path) {
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	size_t longest = 0;
	for (const struct mntent *mount; mounts != NULL && (mount = getmntent(mounts)) != NULL;) {
		size_t length = strlen(mount->mnt_dir);
		if (length >= longest && strncmp(path, mount->mnt_dir, length) == 0 &&
		    (length == 1 || path[length] == '/' || path[length] == '\0')) {
			longest = length;
			buffer_clear(out);
			buffer_printf(out, " (the disk is %s, mounted at %s)", mount->mnt_fsname,
			              mount->mnt_dir);
		}
	}
	if (mounts != NULL) {
		endmntent(mounts);
	}
}

void disk_say_failure(const char *path, int cause) {
	SCOPED struct buffer disk = {0};
	bool is_stdout = strcmp(path, STANDARD_OUTPUT) == 0;
	const char *file = is_stdout ? "/proc/self/fd/1" : path;
	bool of_disk = (cause == ENOSPC || cause == EDQUOT || cause == EROFS) &&
	               (is_stdout ? path_is_file(file) : !path_is_stream(file));
	SCOPED char *real = of_disk ? resolve_nearest(file) : NULL;
	if (real != NULL) {
		add_disk(&disk, real);
	}
	say("cannot write %s: %s%s", path, strerror(cause), buffer_text(&disk));
	failed |= of_disk;
}

bool disk_has_failed(void) {
	return failed;
}
