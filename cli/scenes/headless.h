#ifndef CLI_SCENES_HEADLESS_H
#define CLI_SCENES_HEADLESS_H

/* An OpenGL context with a pbuffer and no window, on a GPU where there is one. */

#include <epoxy/egl.h>
#include <stdbool.h>

struct headless {
	EGLDisplay display;
	EGLConfig config;
	EGLSurface surface;
	EGLContext context;
};

/* `api` is EGL_OPENGL_API or EGL_OPENGL_ES_API; `attributes` are the context's, or NULL.
 * Makes the context current. Returns NULL, or what went wrong. */
const char *headless_open(struct headless *headless, int size, EGLenum api,
                          const EGLint *attributes);
void headless_close(struct headless *headless);

#endif
