#ifndef REPORT_WHY_ANSWER_H
#define REPORT_WHY_ANSWER_H

/* Everything that `glprof why` has found. It points into the summary of the frames that were
 * watched. */

#include "report/analyze/summary.h"
#include "report/why/limit.h"

#define WHY_KEYS (1U << KEY_PROGRAM | 1U << KEY_TARGET | 1U << KEY_FUNCTION)

/* An item or a pass. */
struct subject {
	const struct rank_item *item;
	struct saving saving;
	bool significant; /* beyond its own noise and the control's */
	/* For a frame. Fragments are NAN if they were not counted; and so is what follows from them. */
	double calls, vertices, fragments, screens, ns_a_fragment;
	const char *target;            /* that an item is best seen in, or NULL */
	const char *picture, *texture; /* PNG files as data URLs, or NULL; set by its user */
};

struct subject_list {
	struct subject items[MOST_FACTORS]; /* the largest saving first */
	size_t count;
};

struct answer {
	const struct summary *watched;
	struct diagnosis diagnosis;
	struct subject_list items, passes;
	unsigned facts;
	size_t trials;
	const char *window, *main_target; /* NULL if there is none */
	const char *frame_picture, *overdraw_picture;
};

void answer_init(struct answer *answer, const struct summary *watched,
                 const struct round_list rounds[ROUND_KINDS], unsigned facts);

/* Whether more trials would change little. */
bool answer_is_settled(const struct answer *answer);

#endif
