#ifndef REPORT_FORMAT_READ_SOURCE_H
#define REPORT_FORMAT_READ_SOURCE_H

#include <sys/types.h>

#include "report/format/gzip.h"
#include "util/common.h"

/* The text in a file: plain, or in gzip members, or in gzip inside gzip, in any mixture. */
struct source;

/* Called at the end of the file. Returns true to read on, after waiting for it to grow. */
typedef bool source_wait(void *data);

struct source_state {
	bool torn;         /* the file ends inside a gzip member */
	bool unclean;      /* a first member has no last one: see report/format/gzip.h */
	bool marked;       /* some member has said where a run begins or ends */
	bool broke;        /* a run before the last was cut off, or crashed */
	const char *error; /* why reading failed, or NULL */
	enum exit_reason exit_reason;
	enum silence silence;
	int64_t silent_ns;
};

/* Reads from `fd`, and leaves it open. `wait` may be NULL. */
struct source *source_create(int fd, source_wait *wait, void *data);
void source_destroy(struct source *source);

/* Returns the bytes read, 0 at the end, or -1 on an error. */
ssize_t source_read(struct source *source, char *bytes, size_t size);

struct source_state source_state(const struct source *source);

#endif
