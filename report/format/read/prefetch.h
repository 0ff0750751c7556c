#ifndef REPORT_FORMAT_READ_PREFETCH_H
#define REPORT_FORMAT_READ_PREFETCH_H

#include "report/format/read/source.h"

/* Reads a source ahead of its user, on a thread: inflating takes longer than scanning does. */
struct prefetch;

/* The source is the thread's until prefetch_destroy(), and must never wait for more input.
 * Returns NULL if there is no memory or no thread. */
struct prefetch *prefetch_create(struct source *source);
void prefetch_destroy(struct prefetch *prefetch);

/* Like source_read() and source_state(). The state is that of the text handed out so far. */
ssize_t prefetch_read(struct prefetch *prefetch, char *bytes, size_t size);
struct source_state prefetch_state(const struct prefetch *prefetch);

#endif
