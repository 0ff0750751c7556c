#ifndef CLI_TOP_TOP_H
#define CLI_TOP_TOP_H

#include <stdbool.h>

/* Follows a process or a report, or with NULL the only process, until the user quits. */
bool top_show(const char *subject);

#endif
