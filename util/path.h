#ifndef UTIL_PATH_H
#define UTIL_PATH_H

#include "util/common.h"

/* What follows the last slash. */
const char *path_name(const char *path);

bool path_is_folder(const char *path);
bool path_is_file(const char *path);

/* Creates the folders that lead to `path`. On failure, errno says why. */
bool path_make_parents(const char *path);

#endif
