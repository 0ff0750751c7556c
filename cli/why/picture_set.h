#ifndef CLI_WHY_PICTURE_SET_H
#define CLI_WHY_PICTURE_SET_H

/* Decides which pictures to take, and keeps the best of each subject. */

#include "protocol/trials.h"
#include "report/why/answer.h"

/* All zero is empty. */
struct picture_set {
	ARRAY(struct shot) shots;
	size_t pending; /* the shot that was last ordered */
	char *frame, *overdraw;
	bool closed; /* its user wants no pictures */
};

void picture_set_finish(struct picture_set *picture_set);

/* Returns false if no picture is wanted; with `only_first`, if each subject has been tried. */
bool picture_set_order(struct picture_set *picture_set, const struct answer *answer,
                       bool only_first, struct trial_order *order);

/* Takes what that order has brought. */
void picture_set_add(struct picture_set *picture_set, uint8_t *bytes, size_t size);

/* Makes the answer point at its pictures. */
void picture_set_illustrate(const struct picture_set *picture_set, struct answer *answer);

#endif
