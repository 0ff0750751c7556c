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
	uint64_t frame_number; /* of those two */
	bool closed;           /* its user wants no pictures */
};

void picture_set_finish(struct picture_set *picture_set);

/* Says in the order what to picture. Returns false if nothing is wanted; with `only_first`, if each
 * subject has been tried. */
bool picture_set_order(struct picture_set *picture_set, const struct answer *answer,
                       bool only_first, struct trial_order *order);

/* Takes what that order has brought. */
void picture_set_add(struct picture_set *picture_set, uint8_t *bytes, size_t size, uint64_t frame);

/* Forgets the pictures that are not of play, and makes the answer point at the others. */
void picture_set_illustrate(struct picture_set *picture_set, struct answer *answer);

#endif
