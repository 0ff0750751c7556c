#include "cli/files/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "cli/files/runs.h"
#include "util/path.h"

static bool is_in_folder(const struct stat *file, const char *folder) {
	struct path_list reports = {0};
	bool found = false;
	runs_find(&reports, folder);
	for (size_t i = 0; i < reports.count && !found; i++) {
		found = path_leads_to(reports.items[i], file);
	}
	path_list_finish(&reports);
	return found;
}

static bool is_an_input(const struct stat *file, char *const *inputs, int count) {
	for (int i = 0; i < count; i++) {
		struct stat input;
		int status =
		    strcmp(inputs[i], "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(inputs[i], &input);
		if (status == 0 && input.st_dev == file->st_dev && input.st_ino == file->st_ino) {
			return true;
		}
		if (status == 0 && S_ISDIR(input.st_mode) && is_in_folder(file, inputs[i])) {
			return true;
		}
	}
	return false;
}

bool output_open(struct output *output, const char *path, char *const *inputs, int input_count) {
	if (path == NULL || strcmp(path, "-") == 0) {
		*output = (struct output){.file = stdout, .name = "standard output"};
		return true;
	}
	*output = (struct output){.name = path};
	struct stat status;
	bool exists = stat(path, &status) == 0;
	if (exists && S_ISREG(status.st_mode) && is_an_input(&status, inputs, input_count)) {
		say("%s: is also the input, and would be overwritten", path);
		return false;
	}
	if (exists && !S_ISREG(status.st_mode)) {
		output->file = fopen(path, "we");
	} else if (path_make_parents(path) &&
	           (output->target = exists ? realpath(path, NULL) : strdup(path)) != NULL &&
	           asprintf(&output->temporary, "%s.%d.part", output->target, getpid()) >= 0) {
		output->file = fopen(output->temporary, "wxe");
	}
	if (output->file == NULL) {
		say("%s: %s", path, strerror(errno));
		free(output->target);
		free(output->temporary);
	}
	return output->file != NULL;
}

bool output_drain(struct output *output, struct buffer *bytes) {
	if (bytes->failed) {
		say("%s: out of memory", output->name);
		return false;
	}
	bool written = bytes->count == 0 || fwrite(bytes->items, bytes->count, 1, output->file) == 1;
	buffer_clear(bytes);
	return written;
}

bool output_close(struct output *output, bool keep) {
	bool written = fflush(output->file) == 0 && !ferror(output->file);
	written &= output->file == stdout || fclose(output->file) == 0;
	if (written && keep && output->temporary != NULL) {
		written = rename(output->temporary, output->target) == 0;
	}
	if (!written) {
		say("%s: %s", output->name, strerror(errno));
		clearerr(stdout);
	}
	if (output->temporary != NULL && !(written && keep)) {
		unlink(output->temporary);
	}
	free(output->target);
	free(output->temporary);
	return written && keep;
}
