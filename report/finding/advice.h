#ifndef REPORT_FINDING_ADVICE_H
#define REPORT_FINDING_ADVICE_H

/* Where the time goes and what to do about it, as far as timings and stacks can tell. */

#include "report/analyze/view.h"

#define HEAP_CHANGE "no heap trimming"
#define HEAP_CURE "MALLOC_TRIM_THRESHOLD_=1000000000 MALLOC_TOP_PAD_=67108864"

/* All zero is empty. */
struct advice {
	struct buffer sentences;   /* each ended by a NUL */
	json_t *item;              /* that they name as the costliest, or NULL */
	const struct hitch *hitch; /* that they describe, or NULL */
};

void advice_from_timings(struct advice *advice, const struct view *view);

/* Each of these adds one sentence with its NUL, or nothing. The first goes by the view's key, and
 * returns the item that it names. */
const struct rank_item *advice_add_lead(struct buffer *out, const struct view *view);
void advice_add_cpu_time(struct buffer *out, const struct summary *summary, bool of_driver);
void advice_add_page_faults(struct buffer *out, const struct summary *summary);
void advice_add_thread(struct buffer *out, const struct summary *summary);

#endif
