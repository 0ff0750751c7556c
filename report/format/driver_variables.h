#ifndef REPORT_FORMAT_DRIVER_VARIABLES_H
#define REPORT_FORMAT_DRIVER_VARIABLES_H

/* The environment variables that are known to be a driver's settings. No others are stored or
 * shown: a prefix such as LP_ or MESA_ may as well begin the name of a secret. */

#include "util/common.h"

bool is_driver_variable(const char *name, size_t length);

#endif
