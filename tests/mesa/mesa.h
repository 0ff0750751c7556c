#ifndef TESTS_MESA_MESA_H
#define TESTS_MESA_MESA_H

#include "cli/scenes/headless.h"
#include "cli/scenes/load.h"
#include "tests/support/test.h"

static struct headless headless;

static void APIENTRY on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                      GLsizei length, const GLchar *message, const void *count) {
	(void)source, (void)id, (void)severity, (void)length;
	if (type == GL_DEBUG_TYPE_ERROR) {
		fprintf(stderr, "GL: %s\n", message);
		++*(int *)count;
	}
}

static int debug_errors;

/* A compatibility context that counts GL errors in `debug_errors`. */
static inline void open_gl(int size) {
	EXPECT(headless_open(&headless, size, EGL_OPENGL_API,
	                     (EGLint[]){EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE, EGL_NONE}) == NULL);
	glDebugMessageCallback(on_debug_message, &debug_errors);
	glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
}

static inline void swap(void) {
	eglSwapBuffers(headless.display, headless.surface);
}

/* The frame's events as "glClear glDrawArrays*3". */
static inline const char *events_of(const struct frame *frame) {
	static char text[1024];
	size_t length = 0;
	text[0] = '\0';
	for (size_t i = 0; i < frame->event_count && length < sizeof(text) - 80; i++) {
		const struct event *event = &frame->events[i];
		length += (size_t)sprintf(text + length, "%s%.*s", i > 0 ? " " : "",
		                          (int)strlen(event->keys[KEY_CALL]) - 2, event->keys[KEY_CALL]);
		length += event->calls > 1 ? (size_t)sprintf(text + length, "*%u", event->calls) : 0;
	}
	return text;
}

#endif
