#ifndef CLI_FILES_OUTPUT_H
#define CLI_FILES_OUTPUT_H

/* The one way in which the command writes a file. It never replaces an input or a file of another
 * kind. The old file stays whole until the new one is, and passes its mode on; an old report or
 * demo is then kept as NAME.old. A signal leaves nothing behind. These functions say what goes
 * wrong. */

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/buffer.h"

/* The kinds of file that the command writes, and how each is recognised. */
enum file_kind {
	KIND_REPORT,
	KIND_PAGE,
	KIND_EXPORT,
	KIND_FOLDED,
	KIND_DEMO,
	KIND_OWN, /* its name is glprof's own choice */
	KIND_COUNT
};

/* "a report" */
extern const char *const file_kind_names[KIND_COUNT];

bool file_has_kind(const char *path, enum file_kind kind);

struct output {
	const char *name; /* once it is closed, the one that the file got */
	enum file_kind kind;
	bool in_place; /* its user sets this for a report that the new one has all of */
	bool is_quiet; /* and this if it has another way to write */
	FILE *file;
	bool is_stream, existed;
	struct stat old; /* if it existed */
	char other_name[PATH_MAX];
};

/* Checks the place, and touches nothing. `path` NULL or "-" is stdout. `inputs` are files, folders
 * of reports, or any other words. */
bool output_plan(struct output *output, const char *path, enum file_kind kind, char *const *inputs,
                 int input_count);

/* Opens `file`. Only one output can be open at a time. */
bool output_begin(struct output *output);

static inline bool output_open(struct output *output, const char *path, enum file_kind kind,
                               char *const *inputs, int input_count) {
	return output_plan(output, path, kind, inputs, input_count) && output_begin(output);
}

/* Writes the buffer and empties it. Returns false on an error, which output_close() reports. */
bool output_drain(struct output *output, struct buffer *bytes);

/* Keeps the result if `keep` and it was written whole, and returns whether it did. */
bool output_close(struct output *output, bool keep);

/* Writes a whole file of KIND_OWN. */
bool output_write(const char *path, const void *bytes, size_t size);

/* For a process that must end at once: removes what it has begun. */
void output_discard(void);

#endif
