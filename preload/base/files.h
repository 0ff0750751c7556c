#ifndef PRELOAD_BASE_FILES_H
#define PRELOAD_BASE_FILES_H

/* Writing files on a thread of the program, which must not notice. */

#include "util/common.h"

/* Stores all of the bytes, or says why not in errno. A closed pipe or a limit on file size raises
 * no signal. */
bool file_write(int fd, const void *bytes, size_t size);

/* The same for a file that is opened with O_WRONLY and `flags`, and closed again. */
bool file_save(const char *path, int flags, const void *bytes, size_t size);

/* Reads the first numbers of a file; those that it lacks are 0. */
void file_read_numbers(const char *path, uint64_t *numbers, size_t count);

#endif
