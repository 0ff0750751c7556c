#ifndef REPORT_WHY_SUBJECTS_H
#define REPORT_WHY_SUBJECTS_H

/* The items and passes that `glprof why` leaves out: which calls belong together, and what they are
 * called. They point into the view of the frames that were watched. */

#include "report/analyze/view.h"
#include "report/why/savings.h"

enum grouping { GROUP_AS_FITS, GROUP_BY_PROGRAM, GROUP_BY_TEXTURE, GROUP_BY_SITE, GROUP_BY_PASS };

struct subject {
	const char *name, *title;
	const char *keys[KEY_COUNT]; /* of its busiest calls, with the target where they show best */
	bool shows_name;             /* since the title does not lead to it */
	unsigned mask;               /* a bit for each key that all its calls share */
	struct selector selector;
	/* For a frame. Fragments are NAN if they were not counted; and so is what follows from them. */
	double gpu_ms, calls, vertices, fragments, screens;

	struct saving saving;
	bool significant;
	double score;                  /* by which they are sorted */
	const char *picture, *texture; /* PNG files as data URLs, or NULL; set by its user */
};

struct subject_list {
	struct subject items[MOST_SELECTORS];
	size_t count;
};

/* The costliest, by the watched frames alone. A screen has `window_pixels`. */
void subjects_list(struct subject_list *list, const struct view *view, enum grouping grouping,
                   double window_pixels, double frames_a_swap);

/* Gives them their savings, and puts the largest first. */
void subjects_fit(struct subject_list *list, const struct round_list *rounds, double frame_ms);

/* After that: whether the first is clearly costlier than the second. */
bool subjects_have_leader(const struct subject_list *list);

/* Whether nearly all draws of each are also made in the other. */
bool passes_draw_alike(const struct view *view, const char *a, const char *b);

static inline double subject_ns_a_fragment(const struct subject *subject) {
	return subject->significant && subject->fragments > 0
	           ? 1e6 * subject->saving.ms / subject->fragments
	           : __builtin_nan("");
}

#endif
