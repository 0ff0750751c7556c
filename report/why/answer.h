#ifndef REPORT_WHY_ANSWER_H
#define REPORT_WHY_ANSWER_H

/* Everything that `glprof why` has found. It points into the view of the frames that were watched.
 */

#include "report/finding/finding.h"
#include "report/why/changes.h"

#define WHY_KEYS (FINDING_KEYS | 1U << KEY_SITE)

struct question {
	enum grouping grouping; /* of the items */
	bool repeats;           /* the trials are of the very frames that were watched */
	bool is_attached;       /* the program runs on afterwards */
};

struct answer {
	const struct view *view;
	struct diagnosis diagnosis;
	struct subject_list items, passes; /* the largest saving first */
	struct remedy_list changes;
	const struct subject *alike[2]; /* two passes that make the same draws; or NULL */
	unsigned facts;
	size_t trials;
	double frames_a_swap;
	struct frame_span frames;         /* of the trials */
	const char *window, *main_target; /* NULL if there is none */
	bool may_be_menu;
	const char *frame_picture, *overdraw_picture;
};

/* Only the rounds that lie in the view's play count. */
void answer_init(struct answer *answer, const struct view *view, const struct round_list *rounds,
                 struct question question);

/* Whether more trials would change little. */
bool answer_is_settled(const struct answer *answer);

#endif
