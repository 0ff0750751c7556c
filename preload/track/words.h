#ifndef PRELOAD_TRACK_WORDS_H
#define PRELOAD_TRACK_WORDS_H

/* Picks from a shader's source the names by which a person can tell it from others, and finds
 * its switches. */

#include "util/buffer.h"

/* Adds them, each with a space after it and a letter before it: d for a define that is a switch, c
 * for another, s for a sampler, u for another uniform, v for "NAME=3" where a define is a whole
 * number. `words` must begin with a space. No name is added twice. */
void words_add(struct buffer *words, const char *source);

void words_merge(struct buffer *words, const char *others);

/* Adds those of one letter, without it, joined by spaces. */
void words_select(struct buffer *out, const char *words, char letter);

/* Turns off each switch whose name has that word, in any case. Returns whether there was one. */
bool source_switch_off(char *source, const char *word);

#endif
