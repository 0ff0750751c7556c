#ifndef TESTS_FAKE_DRIVER_FAKE_H
#define TESTS_FAKE_DRIVER_FAKE_H

/* A GL and EGL driver with faults on demand. Its GPU spends one microsecond on each vertex
 * and each work group, and ten on a clear or a barrier. A query that is misused ends the process.
 */

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <stdatomic.h>

#include "util/common.h"

#define FAKE_CLEAR_NS 10000

/* What a stamp inside a pass does. These need `batch_draws`. */
enum fake_tiler { TILER_NONE, TILER_LAST_TILE, TILER_END_OF_PASS, TILER_SPLITS };

struct fake {
	/* Set these before the first context is used. */
	const char *version, *extensions, *missing; /* `missing` names an entry point */
	const char *renderer, *vendor;
	int counter_bits;
	double drift;          /* 0.01 makes the GPU's clock 1% fast */
	int64_t stamp_cost_ns; /* CPU time */
	/* If not 0, the GPU sees commands only at a flush, a swap, or after so many draws. */
	unsigned batch_draws;
	enum fake_tiler tiler;
	bool compute_apart, late_barriers, poll_blocks, clock_waits;
	int64_t clock_error_ns; /* of GL_TIMESTAMP against the stamps */
	/* These may change at any time. */
	void (*on_draw)(void); /* like a debug callback */
	unsigned delay_frames; /* before a result is available */
	int64_t swap_ns;       /* how long a swap sleeps */
	bool never, lost, disjoint;
	/* What happened. */
	atomic_uint draws, stamps, queries, polls, waits, passes, calls_when_lost;
	atomic_uint youngest_poll; /* the fewest swaps between a stamp and a poll of it */
};

extern struct fake fake;

bool fake_is_constructed(void);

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
