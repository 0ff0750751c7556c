#ifndef REPORT_WHY_CHANGES_H
#define REPORT_WHY_CHANGES_H

/* What a player or a porter could do about a slow program, and what each would save. */

#include "report/why/limit.h"
#include "report/why/subjects.h"

#define MOST_CHANGES 8
#define MOST_CHANGED_PASSES 8

struct remedy {
	uint64_t id;
	const char *name;
	const char *advice; /* a sentence without its full stop */
	enum arm arm;
	struct selector passes[MOST_CHANGED_PASSES]; /* that it leaves out */
	size_t pass_count;

	size_t rounds, idle_rounds; /* in which it had something to act on; and nothing */
	struct saving saving;
	bool significant;
	bool came_about; /* by itself, through the other experiments */
};

struct remedy_list {
	struct remedy items[MOST_CHANGES]; /* the largest real saving first */
	size_t count;
};

struct remedy_sources {
	const struct view *view;
	const struct diagnosis *diagnosis;
	const struct subject_list *passes;
	const char *window, *main_target; /* no one can do without these */
	bool may_pad_heap;                /* which cannot be undone exactly */
};

/* Lists those that are worth a trial, and prices them by the `rounds` of play. */
void changes_init(struct remedy_list *list, const struct remedy_sources *sources,
                  const struct round_list *rounds, struct reference reference);

#endif
