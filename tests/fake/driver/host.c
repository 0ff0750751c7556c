/* Scenarios of a program that links no GL. */

#include <dlfcn.h>
#include <sys/mman.h>

#include "tests/support/test.h"

/* A sanitizer's dlopen loses the caller's RUNPATH, with or without glprof. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define LIBRARY(name) LIBRARY_DIR "/" name
#else
#define LIBRARY(name) name
#endif

static void *load(const char *name) {
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	EXPECT(library != NULL);
	return library;
}

static unsigned render(void *plugin, int frames) {
	return ((unsigned (*)(int))dlsym(plugin, "plugin_render"))(frames);
}

static intptr_t call(void *driver, const char *name, intptr_t last) {
	return ((intptr_t(*)(intptr_t, intptr_t, intptr_t, intptr_t))dlsym(driver, name))(1, 0, 0,
	                                                                                  last);
}

static void *open_with_context(void) {
	void *driver = load(LIBRARY("libfake_a.so"));
	call(driver, "eglMakeCurrent", call(driver, "eglCreateContext", 0));
	return driver;
}

SCENARIO(two_providers) {
	void *first = load(LIBRARY("libplugin_a.so"));
	void *second = load(LIBRARY("libplugin_b.so"));
	EXPECT(dlsym(RTLD_DEFAULT, "glDrawArrays") == NULL);
	EXPECT(render(first, 10) == 10 && render(second, 20) == 20 && render(first, 10) == 20);
}

/* A sanitizer refuses RTLD_DEEPBIND. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
SCENARIO(binds_deeply) {
	void *plugin = dlopen("libplugin_a.so", (variant % 2 ? RTLD_NOW : RTLD_LAZY) | RTLD_DEEPBIND |
	                                            (variant / 2 ? RTLD_GLOBAL : RTLD_LOCAL));
	EXPECT(plugin != NULL && render(plugin, 10) == 10);
	((void (*)(void))dlsym(plugin, "plugin_render_by_lookup"))();
}
#endif

/* Prints whether the plug-in's calls go to the thunk of its provider, which has the fast path. */
SCENARIO(plugin_binding) {
	void *plugin = load(LIBRARY("libplugin_a.so"));
	void *(*bound)(void) = dlsym(plugin, "plugin_binding");
	printf("%d", bound() == dlsym(plugin, "glClear"));
}

SCENARIO(reloads) {
	for (int i = 0; i < 20; i++) {
		void *plugin = load(LIBRARY("libplugin_a.so"));
		char *clear = dlsym(plugin, "plugin_render");
		EXPECT(render(plugin, 2) == 2);
		void *driver = open_with_context();
		call(driver, "eglSwapBuffers", 0);
		EXPECT(dlclose(plugin) == 0 && dlclose(driver) == 0);
		EXPECT(dlopen(LIBRARY("libfake_a.so"), RTLD_LAZY | RTLD_NOLOAD) == NULL);
		/* Takes the old place, so that the next load lands elsewhere. */
		EXPECT(mmap(clear - (uintptr_t)clear % 4096, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		            -1, 0) != MAP_FAILED);
	}
}

SCENARIO(unloads_untidily) {
	void *driver = open_with_context();
	for (int i = 0; i < 10; i++) {
		call(driver, "glClear", 0);
		call(driver, "eglSwapBuffers", 0);
	}
	dlclose(driver);
}

SCENARIO(variable) {
	void *loader = load(LIBRARY("libloader.so"));
	EXPECT(((int (*)(void *))dlsym(loader, "loader_draw"))(open_with_context()));
}
