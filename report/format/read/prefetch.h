#ifndef REPORT_FORMAT_READ_PREFETCH_H
#define REPORT_FORMAT_READ_PREFETCH_H

#include "report/format/read/source.h"

/* Reads a source ahead of its user, on a thread: inflating takes longer than scanning does. */
struct prefetch;

#define PREFETCH_STEP ((size_t)256 << 10)

/* The source is the thread's until prefetch_stop(), and must never wait for more input. Returns
 * NULL if there is no thread; the caller frees the result. */
struct prefetch *prefetch_create(struct source *source);
void prefetch_stop(struct prefetch *prefetch);

/* Like source_read() of a step, up to its end; and source_state() of the text handed out so far. */
ssize_t prefetch_read(struct prefetch *prefetch, char *bytes);
struct source_state prefetch_state(const struct prefetch *prefetch);

#endif
