/* Another preload. It passes draws on through RTLD_NEXT, as tracers do. It draws at each swap and
 * then goes straight to the driver, as overlays do. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fake/driver/fake.h"

static unsigned draws, swaps;

void glDrawArrays(GLenum mode, GLint first, GLsizei count) {
	draws++;
	((__typeof__(glDrawArrays) *)dlsym(RTLD_NEXT, "glDrawArrays"))(mode, first, count);
}

EGLBoolean eglSwapBuffers(EGLDisplay display, EGLSurface surface) {
	swaps++;
	glClear(GL_COLOR_BUFFER_BIT);
	void *driver = dlopen(DRIVER_PATH, RTLD_LAZY);
	return ((__typeof__(eglSwapBuffers) *)dlsym(driver, "eglSwapBuffers"))(display, surface);
}

__attribute__((destructor)) static void report(void) {
	printf("overlay saw %u draws and %u swaps\n", draws, swaps);
}
