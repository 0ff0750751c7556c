#ifndef REPORT_ANALYZE_FINDING_H
#define REPORT_ANALYZE_FINDING_H

/* What a run shows, in words. The terminal, the JSON, the page and `top` all take their sentences
 * from here. They hold text from the program. */

#include "report/analyze/view.h"

#define HEAP_CURE "MALLOC_TRIM_THRESHOLD_=1000000000 MALLOC_TOP_PAD_=67108864"

struct finding {
	struct buffer frames;  /* which frames count, and why */
	struct buffer verdict; /* may be empty, like the next two */
	struct buffer lead;    /* the name of `culprit` is to follow it */
	struct buffer ending;
	struct buffer warnings; /* sentences, each ended by a NUL */
	const struct rank_item *culprit;
};

void finding_init(struct finding *finding, const struct view *view);
void finding_finish(struct finding *finding);

/* The parts that any choice of frames has. The second returns the culprit, or NULL. */
void finding_add_verdict(struct buffer *out, const struct summary *summary);
const struct rank_item *finding_add_lead(struct buffer *out, const struct view *view);

extern const char *const caveat_texts[CAVEAT_COUNT], *const basis_names[BASIS_COUNT];

/* All but the first may be NULL. */
struct item_name {
	const char *name, *label, *aside;
	struct symbol symbol;
};

struct item_name item_name_of(const struct view *view, const struct rank_item *item);
void item_add_name(struct buffer *out, struct item_name name);

static inline const char *plural(uint64_t count) {
	return count == 1 ? "" : "s";
}

#endif
