#ifndef REPORT_ANALYZE_TITLES_H
#define REPORT_ANALYZE_TITLES_H

/* What a person would call an item. docs/analysis.md gives the rules. */

#include <jansson.h>

#include "report/analyze/item_totals.h"
#include "util/array.h"
#include "util/intern.h"

/* All zero is empty. It points at the reader's strings. */
struct titles {
	ARRAY(struct description) descriptions;
	json_t *positions;   /* of the descriptions, by name */
	json_t *word_counts; /* the number of shaders that have each */
	size_t shaders;
	json_t
	    *namesakes; /* by the words of a title: the positions of its shaders; NULL until needed */
	struct intern_table strings;
};

void titles_add(struct titles *titles, const struct description *description);
void titles_finish(struct titles *titles);

/* NULL if the report has none. */
const struct description *titles_find(const struct titles *titles, const char *name);

/* What a program or a target is, by its key. */
struct description titles_describe(const struct titles *titles, const char *name, enum key key);

/* Both return `name` if they know no better. `label` may be NULL. */
const char *title_of_program(struct titles *titles, const char *name, const char *label);
const char *title_of_target(struct titles *titles, const char *name,
                            const struct item_totals *totals);

bool target_is_shadow_map(const struct titles *titles, const char *name,
                          const struct item_totals *totals);

#endif
