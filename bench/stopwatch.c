/* Preloaded into an SDL title, prints the time of each swap when the title exits. */

#include <dlfcn.h>
#include <stdio.h>

#include "util/clock.h"

#define MAX_FRAMES 100000

static int64_t swaps[MAX_FRAMES];
static size_t count;

__attribute__((visibility("default"))) void SDL_GL_SwapWindow(void *window) {
	static void (*swap)(void *);
	static __typeof__(&clock_gettime) read_clock;
	swap = swap != NULL ? swap : (void (*)(void *))dlsym(RTLD_NEXT, __func__);
	/* Past a fixed step's wrapper, which is preloaded first. */
	read_clock = read_clock ?: (__typeof__(read_clock))dlsym(RTLD_NEXT, "clock_gettime");
	swap(window);
	struct timespec now;
	if (count < MAX_FRAMES && read_clock(CLOCK_MONOTONIC, &now) == 0) {
		swaps[count++] = now.tv_sec * NS_PER_S + now.tv_nsec;
	}
}

__attribute__((destructor)) static void print_swaps(void) {
	for (size_t i = 0; i < count; i++) {
		printf("\nstopwatch %f", to_ms(swaps[i] - swaps[0]));
	}
}
