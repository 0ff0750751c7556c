#ifndef UTIL_PATH_H
#define UTIL_PATH_H

#include <limits.h>
#include <sys/stat.h>

#include "util/buffer.h"

/* What follows the last slash. */
const char *path_name(const char *path);

/* The length of `path` without the ending of a report's name: ".json" and all that follows it, or
 * else a last ".gz". Other dots are part of the name, as in "build-1.2". */
int path_stem_length(const char *path);

/* "folder/name", which the caller frees. For the command. */
char *path_join(const char *folder, const char *name);

bool path_is_folder(const char *path);
bool path_is_file(const char *path);

/* Whether it is a name of that very file. */
bool path_leads_to(const char *path, const struct stat *file);

/* A pipe, a device or an inherited descriptor, which is opened as it is. */
bool path_is_stream(const char *path);

/* Finds a program as execvp() does. Returns `name`, or `room`. Allocates nothing. */
const char *path_of_program(const char *name, char room[PATH_MAX]);

/* Creates the folders that lead to `path`. On failure, errno says why. */
bool path_make_parents(const char *path);

/* Adds a path as a pattern like GLPROF_OUTPUT that means just that path. */
void path_add_as_pattern(struct buffer *out, const char *path);

/* Adds what a pattern like GLPROF_OUTPUT has before its first placeholder, and returns whether that
 * is all of it. */
bool path_add_fixed_part(struct buffer *out, const char *pattern);

#endif
