#ifndef REPORT_ANALYZE_NAMES_H
#define REPORT_ANALYZE_NAMES_H

/* What things are called, in every kind of output. Names hold text from the program. */

#include "report/analyze/view.h"

extern const char *const caveat_texts[CAVEAT_COUNT], *const basis_names[BASIS_COUNT];

/* The calls that have no program. */
#define REST_TITLE "clears, copies and barriers"

static inline bool item_is_rest(const struct summary *summary, enum key key,
                                const struct rank_item *item) {
	return key == KEY_PROGRAM && item->kind == ITEM_NONE && !summary->foreign;
}

/* All but the first may be NULL. */
struct item_name {
	const char *name, *label, *aside;
	struct symbol symbol;
};

struct item_name item_name_of(const struct view *view, const struct rank_item *item);
void item_add_name(struct buffer *out, struct item_name name);

/* The decimals that the times in such a frame are worth. */
static inline int digits_for(double frame_ms) {
	return frame_ms >= 10 ? 1 : frame_ms >= 1 ? 2 : 3;
}

static inline const char *plural(uint64_t count) {
	return count == 1 ? "" : "s";
}

#endif
