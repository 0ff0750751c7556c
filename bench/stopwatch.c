/* Preloaded into an SDL title, prints the time of each swap when the title exits. */

#include <dlfcn.h>
#include <stdio.h>

#include "util/clock.h"

#define MAX_FRAMES 100000

static int64_t swaps[MAX_FRAMES];
static size_t count;

__attribute__((visibility("default"))) void SDL_GL_SwapWindow(void *window) {
	static void (*swap)(void *);
	swap = swap != NULL ? swap : (void (*)(void *))dlsym(RTLD_NEXT, __func__);
	swap(window);
	if (count < MAX_FRAMES) {
		swaps[count++] = clock_now();
	}
}

__attribute__((destructor)) static void print_swaps(void) {
	for (size_t i = 0; i < count; i++) {
		printf("\nstopwatch %f", to_ms(swaps[i] - swaps[0]));
	}
}
