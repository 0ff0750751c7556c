#ifndef GL_ODDS_H
#define GL_ODDS_H

/* The part of the sampler that is asked at every change of item, and so has to be quick. */

#include "gl/items.h"

/* A new item is timed a few times for certain. A rare one may not get another turn. */
#define EXPLORATIONS 2
#define RARE_GAP 4 /* frames without it */

struct odds {
	uint64_t luck;  /* that the last run had */
	float limit;    /* times an item's importance: no run with more luck than that is a sample */
	float typical;  /* the importance of an item of which nothing is known */
	uint32_t frame; /* plus one */
	/* An item that was timed fewer times than so many is to be explored. */
	uint8_t wanted_of_any, wanted_of_rare;
};

/* Knuth's linear congruential generator, of which only the high bits are used. */
static inline uint64_t odds_next_luck(const struct odds *odds) {
	return odds->luck * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
}

/* From 0 to just below 1. */
static inline float luck_as_chance(uint64_t luck) {
	return (float)(int32_t)(luck >> 40) * 0x1p-24F;
}

static inline float odds_importance(const struct odds *odds, const struct item_history *item) {
	return item->timed > 0 ? item->importance : odds->typical;
}

static inline bool odds_want_to_explore(const struct odds *odds, const struct item_history *item) {
	uint8_t wanted =
	    odds->frame - item->last_frame >= RARE_GAP ? odds->wanted_of_rare : odds->wanted_of_any;
	return item->timed < wanted && item->explored < wanted;
}

/* Returns false, and changes nothing, if sampler_choose() might time the run alone. */
static inline bool odds_pass_over(struct odds *odds, const struct item_history *item) {
	uint64_t luck = odds_next_luck(odds);
	if (luck_as_chance(luck) < odds->limit * odds_importance(odds, item) ||
	    odds_want_to_explore(odds, item)) {
		return false;
	}
	odds->luck = luck;
	return true;
}

#endif
