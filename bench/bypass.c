#include "bench/bypass.h"

#include <dlfcn.h>
#include <epoxy/egl.h>

#include "util/common.h"

#define ENTRY(library, name) \
	{ library, #name, (void **)&epoxy_##name, NULL }

/* Each is looked up as the scene's own pointer was: in a library, or else through EGL. */
static struct entry {
	const char *library, *name;
	void **pointer, *other;
} entries[] = {
    ENTRY("libGL.so.1", glClear),
    ENTRY("libGL.so.1", glDrawArrays),
    ENTRY("libGL.so.1", glBindTexture),
    ENTRY("libGL.so.1", glFlush),
    ENTRY("libGL.so.1", glFinish),
    ENTRY("libEGL.so.1", eglSwapBuffers),
    ENTRY(NULL, glBegin),
    ENTRY(NULL, glEnd),
    ENTRY(NULL, glDispatchCompute),
    ENTRY(NULL, glMemoryBarrier),
    ENTRY(NULL, glUseProgram),
    ENTRY(NULL, glQueryCounter),
    ENTRY(NULL, glGetQueryObjectui64v),
};

/* glprof hooks dlsym, but not dlvsym. */
static void *unhooked_symbol(const char *library, const char *name) {
	static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
	void *(*libc_dlsym)(void *, const char *) = NULL;
	for (size_t i = 0; i < LENGTH(versions) && libc_dlsym == NULL; i++) {
		libc_dlsym = dlvsym(RTLD_DEFAULT, "dlsym", versions[i]);
	}
	void *handle = dlopen(library, RTLD_LAZY);
	return libc_dlsym != NULL && handle != NULL ? libc_dlsym(handle, name) : NULL;
}

static void *look_up(const struct entry *entry) {
	void *found = entry->library != NULL ? unhooked_symbol(entry->library, entry->name) : NULL;
	void *(*get_proc_address)(const char *) = unhooked_symbol("libEGL.so.1", "eglGetProcAddress");
	return found != NULL || get_proc_address == NULL ? found : get_proc_address(entry->name);
}

void bypass_toggle(void) {
	for (struct entry *entry = entries; entry < entries + LENGTH(entries); entry++) {
		void *current = *entry->pointer;
		*entry->pointer = entry->other != NULL ? entry->other : look_up(entry);
		entry->other = current;
	}
}
