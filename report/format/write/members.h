#ifndef REPORT_FORMAT_WRITE_MEMBERS_H
#define REPORT_FORMAT_WRITE_MEMBERS_H

#include "report/format/gzip.h"
#include "util/buffer.h"

/* Adds a gzip member that holds the text. `extra` is its extra field (see report/format/gzip.h), or
 * NULL. A `fast` one comes out half as large again, in a fraction of the time. */
void member_add(struct buffer *out, const char *text, size_t size, const char *extra, bool fast);

struct state_field {
	char text[EXTRA_STATE_SIZE + 1];
};

/* The extra field of an empty member that says how the run stands. */
struct state_field state_field(enum exit_reason reason, int64_t silent_ns);

#endif
