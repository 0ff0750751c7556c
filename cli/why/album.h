#ifndef CLI_WHY_ALBUM_H
#define CLI_WHY_ALBUM_H

/* Decides which pictures to take, and keeps the best of each subject. */

#include "preload/settings/trials.h"
#include "report/why/answer.h"

/* All zero is empty. */
struct album {
	ARRAY(struct shot) shots;
	size_t pending; /* the shot that was last ordered */
	char *frame, *overdraw;
	bool closed; /* its user wants no pictures */
};

void album_finish(struct album *album);

/* Returns false if no picture is wanted; with `only_first`, if every subject has been tried once.
 */
bool album_order(struct album *album, const struct answer *answer, bool only_first,
                 struct trial_order *order);

/* Takes what that order has brought. */
void album_add(struct album *album, uint8_t *bytes, size_t size);

/* Makes the answer point at its pictures. */
void album_illustrate(const struct album *album, struct answer *answer);

#endif
