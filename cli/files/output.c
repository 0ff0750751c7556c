#include "cli/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/files/folder.h"
#include "report/format/write/claim.h"
#include "util/message.h"
#include "util/path.h"
#include "util/scope.h"

/* Of the output that is open. */
static char temporary[PATH_MAX];
static struct sigaction earlier_actions[NSIG];

static bool is_an_input(const struct stat *file, char *const *inputs, int count) {
	SCOPED_BY(path_list_finish) struct path_list reports = {0};
	bool found = false;
	for (int i = 0; i < count; i++) {
		folder_find_reports(&reports, strcmp(inputs[i], "-") == 0 ? "/dev/stdin" : inputs[i]);
	}
	ARRAY_EACH (report, &reports) {
		found = found || path_leads_to(*report, file);
	}
	return found;
}

bool output_plan(struct output *output, const char *path, enum file_kind kind, char *const *inputs,
                 int input_count) {
	if (path == NULL || strcmp(path, "-") == 0) {
		*output = (struct output){STANDARD_OUTPUT, kind, .file = stdout, .is_stream = true};
		return true;
	}
	*output = (struct output){path, kind, .is_stream = path_is_stream(path)};
	output->existed = stat(path, &output->old) == 0;
	if (output->existed && S_ISDIR(output->old.st_mode)) {
		say("%s: is a folder; name a file", path);
		return false;
	}
	if (!output->existed || !S_ISREG(output->old.st_mode)) {
		return true;
	}
	if (is_an_input(&output->old, inputs, input_count)) {
		say("%s: is also the input, and would be overwritten", path);
		return false;
	}
	if (!output->is_stream && output->old.st_size > 0 && !file_has_kind(path, kind)) {
		say("%s: exists, and is not %s; remove it, or name another file", path,
		    file_kind_names[kind]);
		return false;
	}
	if (!output->is_stream && access(path, W_OK) != 0) {
		disk_say_failure(path, errno);
		return false;
	}
	return true;
}

void output_discard(void) {
	unlink(temporary);
}

static void on_signal(int number) {
	output_discard();
	sigaction(number, &earlier_actions[number], NULL);
	raise(number);
}

static void watch_signals(bool watches) {
	sigset_t signals = signals_that_end();
	sigaddset(&signals, SIGPIPE);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction *earlier = &earlier_actions[number];
		if (sigismember(&signals, number) != 1) {
			continue;
		}
		if (!watches) {
			sigaction(number, earlier, NULL);
		} else if (sigaction(number, NULL, earlier) == 0 && earlier->sa_handler != SIG_IGN) {
			sigaction(number, &(struct sigaction){.sa_handler = on_signal}, NULL);
		}
	}
}

/* A link is followed, and stays. The caller frees the result. */
static char *target_of(const char *path) {
	char *real = realpath(path, NULL);
	return real != NULL ? real : xstrdup(path);
}

static FILE *create_temporary(const struct output *output) {
	SCOPED char *target = path_make_parents(output->name) ? target_of(output->name) : NULL;
	if (target == NULL) {
		return NULL;
	}
	snprintf(temporary, sizeof(temporary), "%.*s.glprof-XXXXXX", (int)(path_name(target) - target),
	         target);
	int fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0) {
		return NULL;
	}
	mode_t mask = umask(0);
	umask(mask);
	/* Only root can keep the owner, but a member can keep the group. */
	if (output->existed && fchown(fd, output->old.st_uid, output->old.st_gid) != 0) {
		(void)!fchown(fd, (uid_t)-1, output->old.st_gid);
	}
	fchmod(fd, output->existed ? output->old.st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "w");
}

bool output_begin(struct output *output) {
	if (!output->is_stream) {
		watch_signals(true);
		output->file = create_temporary(output);
	} else if (output->file == NULL) {
		output->file = fopen(output->name, "ae");
	}
	if (output->file == NULL && !output->is_quiet) {
		disk_say_failure(output->name, errno);
	}
	if (output->file == NULL && !output->is_stream) {
		watch_signals(false);
	}
	return output->file != NULL;
}

bool output_drain(struct output *output, struct buffer *bytes) {
	bool written = bytes->count == 0 || fwrite(bytes->items, bytes->count, 1, output->file) == 1;
	buffer_clear(bytes);
	return written;
}

/* Another command has written it while ours ran. */
static bool is_newcomer(const void *data, const char *path) {
	const struct output *output = data;
	return !output->existed || !path_leads_to(path, &output->old);
}

static bool replace(const char *path) {
	SCOPED char *target = target_of(path);
	return rename(temporary, target) == 0;
}

/* A report cannot be made again. */
static bool store_report(struct output *output) {
	SCOPED struct buffer path = {0};
	buffer_add_text(&path, output->name);
	struct claim claim = {&path, getpid(), is_newcomer, output, false};
	SCOPED_FD int fd = claim_file(&claim);
	bool stored = fd >= 0 && replace(buffer_text(&path));
	if (stored && strcmp(buffer_text(&path), output->name) != 0) {
		say("%s is taken, so the report is %s", output->name, buffer_text(&path));
		snprintf(output->other_name, sizeof(output->other_name), "%s", buffer_text(&path));
		output->name = output->other_name;
	} else if (claim.replaced_old) {
		say(REPLACED_OLD_FORMAT, output->name);
	}
	return stored;
}

/* A demo is somebody's play, and cannot be made again. */
static bool store_demo(const struct output *output) {
	SCOPED struct buffer old = {0};
	SCOPED char *target = target_of(output->name);
	buffer_printf(&old, "%s.old", target);
	bool is_free = access(buffer_text(&old), F_OK) != 0 || file_has_kind(old.items, KIND_DEMO);
	if (is_free && path_is_file(target) && rename(target, old.items) == 0) {
		say("the earlier demo is now %s", old.items);
	}
	return replace(target);
}

bool output_close(struct output *output, bool keep) {
	bool stores = keep && !output->is_stream;
	bool written = fflush(output->file) == 0 && !ferror(output->file) &&
	               (!stores || fsync(fileno(output->file)) == 0);
	written &= output->file == stdout || fclose(output->file) == 0;
	if (written && stores) {
		written = output->kind == KIND_REPORT && !output->in_place ? store_report(output)
		          : output->kind == KIND_DEMO                      ? store_demo(output)
		                                                           : replace(output->name);
	}
	if (!written && !output->is_quiet) {
		disk_say_failure(output->name, errno);
		clearerr(stdout);
	}
	if (!output->is_stream) {
		unlink(temporary);
		watch_signals(false);
	}
	return written && keep;
}

bool output_write(const char *path, const void *bytes, size_t size) {
	struct output output;
	return output_open(&output, path, KIND_OWN, NULL, 0) &&
	       output_close(&output, size == 0 || fwrite(bytes, size, 1, output.file) == 1);
}
