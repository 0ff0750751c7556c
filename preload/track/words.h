#ifndef PRELOAD_TRACK_WORDS_H
#define PRELOAD_TRACK_WORDS_H

/* Picks from a shader's source the names by which a person can tell it from others. */

#include "util/buffer.h"

/* Adds them, each with a space after it and a letter before it: d for a define that is a switch, c
 * for another, s for a sampler, u for another uniform. `words` must begin with a space. No name is
 * added twice. */
void words_add(struct buffer *words, const char *source);

void words_merge(struct buffer *words, const char *others);

/* Adds those of one letter, without it, joined by spaces. */
void words_select(struct buffer *out, const char *words, char letter);

#endif
