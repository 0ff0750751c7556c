#ifndef CLI_FILES_OUTPUT_H
#define CLI_FILES_OUTPUT_H

#include <stdio.h>

#include "util/buffer.h"

/* Where a result goes. A file is replaced only when the new one is whole. These functions say
 * what goes wrong. */
struct output {
	FILE *file;
	const char *name;
	char *target, *temporary;
};

/* `path` NULL or "-" is stdout. It may not be one of the `inputs`, or a report in one. */
bool output_open(struct output *output, const char *path, char *const *inputs, int input_count);

/* Writes the buffer and empties it. Returns false on an error, which output_close() reports. */
bool output_drain(struct output *output, struct buffer *bytes);

/* Keeps the result if `keep` and it was written whole, and returns whether it did. */
bool output_close(struct output *output, bool keep);

#endif
