#ifndef REPORT_WRITE_MEMBERS_H
#define REPORT_WRITE_MEMBERS_H

#include "util/buffer.h"

/* Adds gzip members that hold `size` bytes of whole lines, and each of which ends with a line. The
 * first has `mark` (see report/marks.h), unless that is NULL. In a `hurry` they come out half as
 * large again, in a fraction of the time: threads that last for this call share the work. */
void members_add(struct buffer *out, const char *text, size_t size, const char *mark, bool hurry);

#endif
