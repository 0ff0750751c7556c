#ifndef REPORT_ANALYZE_VIEW_H
#define REPORT_ANALYZE_VIEW_H

#include "report/analyze/ending.h"
#include "report/analyze/symbols.h"
#include "report/format/read/reader.h"

/* An analysed summary, and what is needed to present it. */
struct view {
	const char *file;
	const struct reader *reader;
	const struct summary *summary;
	struct symbols *symbols;
	enum key by;
	size_t top;                        /* the most items and hitches to list */
	bool as_passes;                    /* targets are listed in frame order */
	const struct summary *whole;       /* with all phases, if `summary` is only of the play */
	const struct selection *selection; /* this and the next are only for a whole report */
	struct ending ending;
	bool awaits_stacks; /* they are being sampled, and come when the program ends */
	const json_t *why;  /* the answer of `glprof why`, or NULL */
};

static inline const struct summary *view_whole(const struct view *view) {
	return view->whole != NULL ? view->whole : view->summary;
}

static inline bool view_has_stacks(const struct view *view) {
	return view->awaits_stacks || view->summary->cpu.frames > 0;
}

/* "program", "pass" or "target,program". It may lie in `room`. */
#define KEY_NAME_SIZE 32
const char *view_key_name(const struct view *view, char room[KEY_NAME_SIZE]);

/* Which of the `top` costliest items is listed at that place. */
size_t view_listed(const struct view *view, enum key key, size_t place);

/* The ranking that tells most about this run. Those by program, target and call must have been
 * made. */
void view_choose_key(struct view *view);

/* The function behind an item of a ranking, where its calls have one site. */
struct symbol view_symbol(const struct view *view, enum key key, const struct rank_item *item);

/* The item that is clearly the costliest; or else how long a run could tell, if any. */
struct lead {
	const struct rank_item *item;
	double seconds;
};

struct lead view_lead(const struct view *view, enum key key);

/* Whether the report holds all that the program did. */
bool view_is_complete(const struct view *view);

/* False where a caveat rules out naming a culprit by that key. */
bool view_can_rank(const struct view *view, enum key key);

#endif
