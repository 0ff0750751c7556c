#ifndef REPORT_RENDER_PAGE_COLUMNS_H
#define REPORT_RENDER_PAGE_COLUMNS_H

/* A column is a list of whole numbers; or one number, if they are all the same. */

#include <jansson.h>

#include "util/array.h"

NAMED_ARRAY(column, int64_t);

/* Leaves the column empty, for the next use. */
json_t *column_take(struct column *column);

#endif
