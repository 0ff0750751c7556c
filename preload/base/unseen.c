#include <stdatomic.h>

#include "preload/base/process.h"

static atomic_uint caveats;

void unseen_note(enum caveat caveat) {
	caveats |= caveat;
}

unsigned unseen_caveats(void) {
	return atomic_load_explicit(&caveats, memory_order_relaxed);
}
