/* A renderer that a program opens with RTLD_LOCAL. It links a copy of the driver of its own. */

#include <dlfcn.h>
#include <stdlib.h>

#include "tests/fake/driver/fake.h"

__attribute__((constructor)) static void construct(void) {
	if (!fake_is_constructed()) {
		abort();
	}
}

/* Returns the number of draws that its driver has seen, or 0 if it cannot look GL up. */
unsigned plugin_render(int frames) {
	EGLContext context = fake_context();
	fake_frames(frames, 1, 100);
	eglDestroyContext(FAKE_DISPLAY, context);
	fake_use(NULL);
	return dlsym(RTLD_DEFAULT, "glDrawArrays") != NULL ? fake.draws : 0;
}

void plugin_render_by_lookup(void) {
	__typeof__(glDrawArrays) *draw = dlsym(dlopen(DRIVER_PATH, RTLD_LAZY), "glDrawArrays");
	fake_context();
	draw(GL_TRIANGLES, 0, 1);
	fake_swap();
}

void *plugin_binding(void) {
	return glClear;
}
