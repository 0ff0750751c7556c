#ifndef REPORT_FORMAT_READ_INPUT_H
#define REPORT_FORMAT_READ_INPUT_H

/* A report named on the command line, or "-". These functions say what goes wrong. */

#include "report/format/read/reader.h"
#include "util/array.h"

struct input {
	const char *name;
	int fd;
	struct reader *reader;
	ARRAY(struct reader *) earlier;
	int pipe_fd, copy_error; /* where `fd` is a copy of a pipe */
	off_t copied;
	source_wait *wait;
	void *wait_data;
	bool warned; /* of a cut or unclean end */
	bool quiet;  /* input_check() says nothing */
	uint64_t size, frames;
	int64_t progress_ns; /* when progress is next shown; 0 if never */
	bool progress_shown;
};

/* With `twice`, a pipe is copied to a temporary file, so that input_rewind() works. The input must
 * then stay where it is. */
bool input_open(struct input *input, const char *path, bool twice);
/* `wait` is asked at each end of the file whether to read on. */
bool input_open_following(struct input *input, const char *path, source_wait *wait, void *data);

void input_close(struct input *input);

/* Ends the life of all strings read so far. */
bool input_rewind(struct input *input);

/* The same after the last frame, but the reader and its strings live on until input_close(). */
bool input_read_again(struct input *input);

/* Shows progress on a terminal when reading takes long. */
const struct frame *input_next(struct input *input);

/* After the last frame that is wanted. Returns false if the input was unusable. */
bool input_check(struct input *input);

#endif
