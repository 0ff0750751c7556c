#include "cli/scenes/headless.h"

#include <dlfcn.h>
#include <stdlib.h>

#define MAX_DEVICES 8

static bool open_on(struct headless *headless, EGLDisplay display, int size, EGLenum api,
                    const EGLint *attributes) {
	const EGLint requests[] = {EGL_SURFACE_TYPE,
	                           EGL_PBUFFER_BIT,
	                           EGL_RENDERABLE_TYPE,
	                           api == EGL_OPENGL_API ? EGL_OPENGL_BIT : EGL_OPENGL_ES2_BIT,
	                           EGL_RED_SIZE,
	                           8,
	                           EGL_ALPHA_SIZE,
	                           8,
	                           EGL_NONE};
	EGLint count = 0;
	*headless = (struct headless){.display = display};
	if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL)) {
		return false;
	}
	if (eglBindAPI(api) && eglChooseConfig(display, requests, &headless->config, 1, &count) &&
	    count == 1) {
		headless->surface = eglCreatePbufferSurface(
		    display, headless->config, (EGLint[]){EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE});
		headless->context = eglCreateContext(display, headless->config, EGL_NO_CONTEXT, attributes);
	}
	if (headless->surface != EGL_NO_SURFACE && headless->context != EGL_NO_CONTEXT &&
	    eglMakeCurrent(display, headless->surface, headless->surface, headless->context)) {
		return true;
	}
	eglTerminate(display);
	return false;
}

const char *headless_open(struct headless *headless, int size, EGLenum api,
                          const EGLint *attributes) {
	/* libepoxy would abort. */
	if (dlopen("libEGL.so.1", RTLD_LAZY) == NULL) {
		return "libEGL.so.1 is not installed";
	}
	EGLDeviceEXT devices[MAX_DEVICES];
	EGLint count = 0;
	if (getenv("EGL_PLATFORM") == NULL &&
	    epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
		eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
	}
	for (int i = 0; i < count; i++) {
		if (open_on(headless, eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL),
		            size, api, attributes)) {
			return NULL;
		}
	}
	return open_on(headless, eglGetDisplay(EGL_DEFAULT_DISPLAY), size, api, attributes)
	           ? NULL
	           : "no EGL device gives such a context";
}

void headless_close(struct headless *headless) {
	eglMakeCurrent(headless->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	eglDestroyContext(headless->display, headless->context);
	eglDestroySurface(headless->display, headless->surface);
	eglTerminate(headless->display);
}
