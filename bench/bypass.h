#ifndef BENCH_BYPASS_H
#define BENCH_BYPASS_H

/* Exchanges libepoxy's pointers for those that it would hold with nothing preloaded, or back.
 * Covers the hooked functions that the scenes call in a frame. */
void bypass_toggle(void);

#endif
