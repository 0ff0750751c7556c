#include "report/format/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/message.h"

#define PROGRESS_DELAY_NS (500 * NS_PER_MS)
#define PROGRESS_STEP_NS (100 * NS_PER_MS)

/* The pipe is copied only as far as it is read, so input of a wrong kind is refused at once. */
static bool copy_more(void *data) {
	struct input *input = data;
	char block[1 << 16];
	ssize_t got = read(input->pipe_fd, block, sizeof(block));
	if (got < 0 || pwrite(input->fd, block, (size_t)got, input->copied) != got) {
		input->copy_error = errno != 0 ? errno : ENOSPC;
		return false;
	}
	input->copied += got;
	return got > 0;
}

static void read_through_copy(struct input *input) {
	FILE *copy = tmpfile();
	input->pipe_fd = input->fd;
	input->fd = copy != NULL ? dup(fileno(copy)) : -1;
	input->wait = copy_more;
	input->wait_data = input;
	if (copy != NULL) {
		fclose(copy);
	}
}

static void start_reading(struct input *input) {
	input->reader = reader_create(input->fd, input->wait, input->wait_data);
	input->frames = 0;
}

static bool open_file(struct input *input, const char *path, bool twice, source_wait *wait,
                      void *data) {
	bool piped = strcmp(path, "-") == 0;
	*input =
	    (struct input){.name = piped ? "standard input" : path, .wait = wait, .wait_data = data};
	input->fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status = {0};
	if (input->fd >= 0 && fstat(input->fd, &status) == 0 && S_ISDIR(status.st_mode)) {
		say("%s: is a folder; name one report in it", input->name);
		return false;
	}
	if (input->fd >= 0 && twice && lseek(input->fd, 0, SEEK_CUR) != 0) {
		read_through_copy(input);
	}
	if (input->fd < 0 || fstat(input->fd, &status) != 0) {
		say("%s: %s", input->name, strerror(errno));
		return false;
	}
	input->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
	input->progress_ns =
	    wait == NULL && isatty(STDERR_FILENO) ? clock_now() + PROGRESS_DELAY_NS : 0;
	start_reading(input);
	return true;
}

bool input_open(struct input *input, const char *path, bool twice) {
	return open_file(input, path, twice, NULL, NULL);
}

bool input_open_following(struct input *input, const char *path, source_wait *wait, void *data) {
	return open_file(input, path, false, wait, data);
}

static void clear_progress(struct input *input) {
	if (input->progress_shown) {
		say_progress(NULL);
	}
	input->progress_shown = false;
}

void input_close(struct input *input) {
	clear_progress(input);
	reader_destroy(input->reader);
	for (size_t i = 0; i < input->earlier.count; i++) {
		reader_destroy(input->earlier.items[i]);
	}
	array_finish(&input->earlier);
	if (input->wait == copy_more) {
		close(input->pipe_fd);
	}
	if (input->fd >= 0) {
		close(input->fd);
	}
}

bool input_rewind(struct input *input) {
	reader_destroy(input->reader);
	input->reader = NULL;
	if (lseek(input->fd, 0, SEEK_SET) != 0) {
		say("%s: %s", input->name, strerror(errno));
		return false;
	}
	start_reading(input);
	return true;
}

bool input_read_again(struct input *input) {
	array_add(&input->earlier, input->reader);
	input->reader = NULL;
	return input_rewind(input);
}

const struct frame *input_next(struct input *input) {
	if (input->progress_ns != 0 && clock_now() >= input->progress_ns) {
		int64_t percent = 100 * lseek(input->fd, 0, SEEK_CUR) / max64((int64_t)input->size, 1);
		say_progress(input->size > 0 ? "%" PRIu64 " frames read (%d%%)" : "%" PRIu64 " frames read",
		             input->frames, (int)min64(percent, 100));
		input->progress_ns = clock_now() + PROGRESS_STEP_NS;
		input->progress_shown = true;
	}
	input->frames++;
	return reader_next(input->reader);
}

bool input_check(struct input *input) {
	clear_progress(input);
	struct reader_status status = reader_status(input->reader);
	if (input->quiet) {
		return status.error == NULL && status.frames > 0;
	}
	if (input->copy_error != 0) {
		say("%s: cannot keep a copy to read twice: %s", input->name, strerror(input->copy_error));
		return false;
	}
	if (status.error != NULL) {
		say("%s: %s", input->name, status.error);
		return false;
	}
	if (status.frames == 0) {
		say("%s: line 1: %s", input->name,
		    status.torn ? "the file is cut short before the end of its first frame"
		                : "the file holds no frames");
		return false;
	}
	if (!input->warned && status.torn) {
		say("warning: %s is cut short; using its %" PRIu64 " whole frames", input->name,
		    status.frames);
	} else if (!input->warned && status.unclean && status.end.by != BY_USER &&
	           status.end.by != BY_LIMIT) {
		say("warning: %s: the run did not end cleanly, or is still going", input->name);
	}
	if (!input->warned && status.stacks_damaged) {
		say("warning: %s: nodes of its stacks are repeated or missing, so its CPU times are too "
		    "low",
		    input->name);
	}
	input->warned = true;
	return true;
}
