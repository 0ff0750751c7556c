#ifndef CLI_FILES_KINDS_H
#define CLI_FILES_KINDS_H

/* The kinds of file that the command writes, and how each is recognised. */

#include <stdbool.h>

enum file_kind { KIND_REPORT, KIND_PAGE, KIND_EXPORT, KIND_FOLDED, KIND_CACHE, KIND_COUNT };

/* "a report" */
extern const char *const file_kind_names[KIND_COUNT];

bool file_has_kind(const char *path, enum file_kind kind);

#endif
