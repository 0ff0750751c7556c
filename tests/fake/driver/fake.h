#ifndef TESTS_FAKE_DRIVER_FAKE_H
#define TESTS_FAKE_DRIVER_FAKE_H

/* A GL and EGL driver with faults on demand. Its GPU spends one microsecond on each vertex
 * and each work group, and ten on a clear. A query that is misused ends the process. */

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <stdatomic.h>

#include "util/common.h"

#define FAKE_CLEAR_NS 10000

struct fake {
	/* Set these before the first context is used. */
	const char *version, *extensions, *missing; /* `missing` names an entry point */
	int counter_bits;
	double drift;          /* 0.01 makes the GPU's clock 1% fast */
	int64_t stamp_cost_ns; /* CPU time */
	/* These may change at any time. */
	unsigned delay_frames; /* before a result is available */
	int64_t swap_ns;       /* how long a swap sleeps */
	bool never, lost, disjoint;
	/* What happened. */
	atomic_uint draws, stamps, queries, polls, waits, calls_when_lost;
	atomic_uint youngest_poll; /* the fewest swaps between a stamp and a poll of it */
};

extern struct fake fake;

#define FAKE_GL(type, name) ((PFNGL##type##PROC)eglGetProcAddress(#name))
#define FAKE_DISPLAY ((EGLDisplay)1)
#define FAKE_SURFACE ((EGLSurface)2)

static inline void fake_use(EGLContext context) {
	eglMakeCurrent(FAKE_DISPLAY, FAKE_SURFACE, FAKE_SURFACE, context);
}

/* A new context, made current. */
static inline EGLContext fake_context(void) {
	EGLContext context = eglCreateContext(FAKE_DISPLAY, NULL, NULL, NULL);
	fake_use(context);
	return context;
}

static inline void fake_swap(void) {
	eglSwapBuffers(FAKE_DISPLAY, FAKE_SURFACE);
}

/* Clears, draws `draws` times, and swaps; `count` times over. */
static inline void fake_frames(int count, int draws, int vertices) {
	for (int frame = 0; frame < count; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		for (int i = 0; i < draws; i++) {
			glDrawArrays(GL_TRIANGLES, 0, vertices);
		}
		fake_swap();
	}
}

#endif
