#ifndef REPORT_FORMAT_READ_READER_H
#define REPORT_FORMAT_READ_READER_H

#include <jansson.h>

#include "report/format/frame.h"
#include "report/format/read/source.h"

/* Streams the frames of a report, or of any sequence of timing documents. */
struct reader;

struct reader_status {
	const char *error; /* the cause of a failure, with its line; NULL if there was none */
	bool torn;         /* the file ends in the middle of something */
	bool unclean;      /* the run did not end cleanly */
	bool joins_runs;
	bool joins_cut_run;           /* one before the last was cut off, or crashed */
	bool stacks_damaged;          /* nodes of the stacks are repeated or missing */
	enum exit_reason exit_reason; /* see report/format/gzip.h */
	enum silence silence;
	int64_t silent_ns;
	struct process_end end;
	uint64_t frames;
};

/* Reads from `fd`, and leaves it open. `wait` may be NULL. */
struct reader *reader_create(int fd, source_wait *wait, void *data);
void reader_destroy(struct reader *reader);

/* Returns NULL at the end or on an error. The frame and its arrays last until the next call.
 * Its strings last as long as the reader; those of events and stalls are interned. */
const struct frame *reader_next(struct reader *reader);

struct reader_status reader_status(const struct reader *reader);

/* For a file that joins several runs: those before the last whose ends are known. */
const struct reader_status *reader_earlier_runs(const struct reader *reader, size_t *count);

/* The first run key so far, or NULL. The reader owns it. */
json_t *reader_run(const struct reader *reader);

/* The modules so far, in the order in which they were announced. */
const struct module *reader_modules(const struct reader *reader, size_t *count);

/* Gives a copy of a frame all modules and descriptions so far, as an encoder wants them. */
void reader_announce(const struct reader *reader, struct frame *frame);

/* Whether the lines so far hold shader sources or pictures. */
bool reader_has_content(const struct reader *reader);

/* A setting of the run, or "" if the report does not say. */
const char *reader_setting(const struct reader *reader, const char *name);

/* The pictures of `glprof why` in a run key. They are not for everyone's eyes. */
bool run_has_pictures(json_t *run);
void why_remove_pictures(json_t *why);

/* The answer of `glprof why`, or NULL. */
const json_t *reader_why(const struct reader *reader);

#endif
