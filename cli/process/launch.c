#include "cli/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "cli/base/disk.h"
#include "cli/files/install.h"
#include "cli/files/runs.h"
#include "cli/process/handover.h"
#include "protocol/loading.h"
#include "util/path.h"
#include "util/text.h"

#define PRELOAD_SEPARATORS " :$"
#define NOTES_ROOM 8192

/* The library asks for this too, but a program's own defaults hide that. */
static void allow_sanitizer(void) {
	struct buffer options = {0};
	const char *own = getenv("ASAN_OPTIONS");
	buffer_printf(&options, ASAN_ANY_ORDER "%s%s", own != NULL ? ":" : "", or_empty(own));
	setenv("ASAN_OPTIONS", buffer_text(&options), true);
	array_finish(&options);
}

static bool choose_preload(struct launch *launch) {
	struct install install;
	if (!install_find(&install)) {
		return false;
	}
	bool both = install.platforms[0] != '\0';
	const char *path = both ? install.platforms : install.library;
	/* LD_PRELOAD has no quoting, so an awkward path is reached through a link. */
	if (strpbrk(path, PRELOAD_SEPARATORS) != NULL) {
		buffer_printf(&launch->link, "%s/%s", launch->folder, both ? "platforms" : "libglprof.so");
		if (symlink(path, buffer_text(&launch->link)) != 0) {
			say("%s: %s", buffer_text(&launch->link), strerror(errno));
			return false;
		}
		path = buffer_text(&launch->link);
	}
	buffer_printf(&launch->preload, "%s%s", path, both ? "/$PLATFORM/libglprof.so" : "");
	/* Ours goes first, so that an overlay cannot take calls past it; but a sanitizer's runtime
	 * insists on being first itself. */
	const char *others = getenv("LD_PRELOAD");
	if (others != NULL && others[0] != '\0') {
		char *ours = strdup(buffer_text(&launch->preload));
		bool sanitizer = strstr(others, "san.so") != NULL || strstr(others, "libclang_rt.") != NULL;
		buffer_clear(&launch->preload);
		launch->preload.failed = ours == NULL;
		if (ours != NULL) {
			buffer_printf(&launch->preload, "%s:%s", sanitizer ? others : ours,
			              sanitizer ? ours : others);
		}
		free(ours);
	}
	allow_sanitizer();
	return !launch->preload.failed;
}

static bool make_folder(struct launch *launch) {
	const char *parent = getenv("TMPDIR");
	bool usable = parent != NULL && parent[0] == '/' &&
	              strpbrk(parent, PRELOAD_SEPARATORS) == NULL && access(parent, W_OK) == 0;
	snprintf(launch->folder, sizeof(launch->folder), "%s/glprof-XXXXXX", usable ? parent : "/tmp");
	if (mkdtemp(launch->folder) == NULL) {
		disk_say_failure(launch->folder, errno);
		launch->folder[0] = '\0';
		return false;
	}
	return true;
}

/* The deepest folder that exists and that all reports of the pattern lie under. */
static void add_shared_folder(struct buffer *out, const char *pattern) {
	for (bool whole = path_add_fixed_part(out, pattern); out->count > 0; whole = true) {
		const char *path = buffer_text(out);
		if (whole && path_is_folder(path)) {
			return;
		}
		out->count = (size_t)max64(path_name(path) - path - 1, 0);
	}
}

static bool open_notes(struct launch *launch, int place, const char *folder) {
	struct buffer *path = &launch->notes[place].path;
	buffer_printf(path, "%s/.glprof-XXXXXX", folder);
	buffer_text(path);
	launch->notes[place].fd = !path->failed ? mkostemp(path->items, O_CLOEXEC | O_APPEND) : -1;
	if (launch->notes[place].fd >= 0) {
		setenv(NOTES_VARIABLE(place), path->items, true);
		launch->notes[place].listener = handover_listen(path->items);
	}
	return launch->notes[place].fd >= 0;
}

/* A process must be able to say that a disk is full, be it this one. */
static bool reserve_notes(const struct launch *launch) {
	bool reserved = false;
	for (int place = NOTES_PLACES; place-- > 0;) {
		int fd = launch->notes[place].fd;
		reserved |= fd >= 0 &&
		            (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, NOTES_ROOM) == 0 || errno == EOPNOTSUPP);
	}
	if (!reserved) {
		disk_say_failure(launch->folder, errno);
	}
	return reserved;
}

bool launch_init(struct launch *launch, const char *output) {
	*launch = (struct launch){.notes = {{.fd = -1, .listener = -1}, {.fd = -1, .listener = -1}}};
	if (!make_folder(launch)) {
		return false;
	}
	if (!open_notes(launch, NOTES_TEMPORARY, launch->folder)) {
		disk_say_failure(launch->folder, errno);
		return false;
	}
	struct buffer folder = {0};
	add_shared_folder(&folder, output);
	if (path_is_stream(output) || !open_notes(launch, NOTES_BESIDE_REPORTS, buffer_text(&folder))) {
		unsetenv(NOTES_VARIABLE(NOTES_BESIDE_REPORTS));
	}
	array_finish(&folder);
	return reserve_notes(launch) && choose_preload(launch);
}

void launch_finish(struct launch *launch) {
	unlink(buffer_text(&launch->lookups));
	array_finish(&launch->lookups);
	for (int place = 0; place < NOTES_PLACES; place++) {
		handover_close(launch->notes[place].listener, buffer_text(&launch->notes[place].path));
		if (launch->notes[place].fd >= 0) {
			close(launch->notes[place].fd);
			unlink(buffer_text(&launch->notes[place].path));
		}
		array_finish(&launch->notes[place].path);
	}
	if (launch->folder[0] != '\0') {
		runs_remove_folder(launch->folder);
	}
	array_finish(&launch->stacks);
	array_finish(&launch->notes_so_far);
	array_finish(&launch->preload);
	array_finish(&launch->link);
}

const struct buffer *launch_read_notes(struct launch *launch) {
	struct buffer *notes = &launch->notes_so_far;
	struct buffer all = {0};
	for (int place = 0; place < NOTES_PLACES; place++) {
		notes_read(launch->notes[place].fd, &all);
	}
	buffer_clear(notes);
	BUFFER_EACH_STRING (note, &all) {
		if (note[0] != '\0' && !notes_have(notes, note[0], note + 1)) {
			buffer_add(notes, note, strlen(note) + 1);
		}
	}
	array_finish(&all);
	return notes;
}

void launch_add_notes(struct launch *launch, const struct buffer *notes) {
	for (int place = 0; place < NOTES_PLACES && notes->count > 0; place++) {
		(void)!write(launch->notes[place].fd, notes->items, notes->count);
	}
}

void launch_forget_notes(struct launch *launch) {
	for (int place = 0; place < NOTES_PLACES; place++) {
		if (launch->notes[place].fd >= 0 && ftruncate(launch->notes[place].fd, 0) != 0) {
			say("%s: %s", buffer_text(&launch->notes[place].path), strerror(errno));
		}
	}
	reserve_notes(launch);
}

bool report_is_being_written(const char *path) {
	int fd = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	if (fd >= 0) {
		close(fd);
	}
	return locked;
}

enum launch_progress launch_progress(struct launch *launch) {
	const struct buffer *notes = launch_read_notes(launch);
	enum launch_progress progress = LAUNCH_SILENT;
	BUFFER_EACH_STRING (note, notes) {
		if (note[0] == NOTE_REPORT && progress != LAUNCH_RECORDING) {
			progress = report_is_being_written(note + 1) ? LAUNCH_RECORDING : LAUNCH_RECORDED;
		}
	}
	return progress;
}

void launch_lift_vsync(void) {
	setenv("vblank_mode", "0", true);         /* Mesa */
	setenv("__GL_SYNC_TO_VBLANK", "0", true); /* NVIDIA */
}

const char *launch_collect_lookups(struct launch *launch) {
	struct buffer *notes =
	    &launch
	         ->notes[launch->notes[NOTES_BESIDE_REPORTS].fd >= 0 ? NOTES_BESIDE_REPORTS
	                                                             : NOTES_TEMPORARY]
	         .path;
	buffer_printf(&launch->lookups, "%s-lookups", buffer_text(notes));
	close(open(buffer_text(&launch->lookups), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
	setenv(LOOKUPS_VARIABLE, buffer_text(&launch->lookups), true);
	return buffer_text(&launch->lookups);
}
