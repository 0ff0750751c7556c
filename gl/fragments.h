#ifndef GL_FRAGMENTS_H
#define GL_FRAGMENTS_H

/* Counts the fragments of each run of one item, with a GL_SAMPLES_PASSED query around it. Owns
 * those queries. Only one such query can be open, so it stands aside for the program's own. Unless
 * noted, call only where a stamp is allowed. */

#include "gl/query_ring.h"

/* All zero counts nothing. It must not move once it is started. */
struct fragment_counter {
	struct gl_api gl;
	struct query_ring ring;
	bool is_possible, open;
	bool enabled; /* its user sets this */
	bool yielded; /* the program has a query of its own open */
};

/* Returns NULL, or why this context cannot count. */
const char *fragments_init(struct fragment_counter *counter, const struct gl_api *gl);
void fragments_finish(struct fragment_counter *counter);

/* Ends the open query, and opens another. Returns false if there is none; else sets its number. */
bool fragments_begin(struct fragment_counter *counter, uint64_t *query);
void fragments_pause(struct fragment_counter *counter);

/* How many of what the queries count make one fragment of the bound target. */
uint32_t fragments_samples(const struct fragment_counter *counter);

/* Around a query of the program's. Neither calls GL. */
void fragments_note_query(struct fragment_counter *counter, unsigned target, bool begins);

/* The number after the last query that has ended. Calls no GL. */
static inline uint64_t fragments_ended(const struct fragment_counter *counter) {
	return counter->ring.issued - counter->open;
}

/* See query_ring.h. */
bool fragments_poll(struct fragment_counter *counter, uint64_t end);

#endif
