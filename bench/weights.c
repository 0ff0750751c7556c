/* Frames whose CPU time lies in three functions that weigh 1, 3 and 6: weights FRAMES */

#include <stdio.h>
#include <stdlib.h>

#include "cli/scenes/headless.h"
#include "util/clock.h"

#define OWN __attribute__((noinline))

/* It reads the clock seldom, since a system call draws the samples of the moments before it. */
static inline __attribute__((always_inline)) void spin(int64_t ms) {
	int64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + ms * NS_PER_MS;
	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < end) {
		for (volatile int i = 0; i < 200000; i++) {
		}
	}
}

static OWN void light(void) {
	spin(1);
}

static OWN void middling(void) {
	spin(3);
}

static OWN void heavy(void) {
	spin(6);
}

int main(int argc, char **argv) {
	struct headless headless;
	if (argc != 2 || headless_open(&headless, 1, EGL_OPENGL_API, NULL) != NULL) {
		fputs("usage: weights FRAMES; it needs OpenGL\n", stderr);
		return 2;
	}
	for (long frames = strtol(argv[1], NULL, 10); frames > 0; frames--) {
		light();
		middling();
		heavy();
		eglSwapBuffers(headless.display, headless.surface);
	}
	headless_close(&headless);
	return 0;
}
