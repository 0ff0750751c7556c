/* glprof.h: optional help for glprof from a program that has source. MIT licence.
 *
 * Header-only, for C99 and C++11, with nothing to link. Without libglprof.so preloaded, every
 * call does nothing. Zones, frame marks and names apply to the thread's current GL context. */

#ifndef GLPROF_H
#define GLPROF_H

#include <dlfcn.h>
#include <stddef.h>

/* Weak, so that systems that keep these in libdl need no -ldl. */
#pragma weak dlsym
#pragma weak dlerror

#ifdef __cplusplus
extern "C" {
#endif

/* What the library exports, as glprof_api_2. Later versions only append, and add a name. */
struct glprof_api {
	void (*zone_begin)(const char *name, const char *file, int line);
	void (*zone_end)(void);
	int (*capture_start)(const char *path);
	void (*capture_stop)(void);
	int (*capturing)(void);
	void (*frame_mark)(void);
	void (*name_context)(const char *name);
	void (*mark)(const char *name);
};

static inline const struct glprof_api *glprof_find_api(void) {
	static const void *found;
	const void *api = __atomic_load_n(&found, __ATOMIC_RELAXED);
	if (api == NULL) {
		void *(*volatile lookup)(void *, const char *) = dlsym;
		api = lookup != NULL ? lookup(NULL /* RTLD_DEFAULT */, "glprof_api_2") : NULL;
		if (api == NULL && lookup != NULL) {
			dlerror();
		}
		api = api != NULL ? api : &found;
		__atomic_store_n(&found, api, __ATOMIC_RELAXED);
	}
	return api != &found ? (const struct glprof_api *)api : NULL;
}

/* Returns 1 if libglprof.so is loaded. */
static inline int glprof_present(void) {
	return glprof_find_api() != NULL;
}

/* Zones nest, and appear in the report as groups. The strings are copied; `file` may be NULL. */
static inline void glprof_zone_begin(const char *name, const char *file, int line) {
	if (glprof_present()) {
		glprof_find_api()->zone_begin(name, file, line);
	}
}

static inline void glprof_zone_end(void) {
	if (glprof_present()) {
		glprof_find_api()->zone_end();
	}
}

/* Records from this call on, into `path` (a pattern like GLPROF_OUTPUT) or, if that is NULL, into
 * the run's own report. Replaces a capture that is running. Other contexts follow with their next
 * frame. Returns 1 if the capture started; a file that cannot be written is reported on stderr. */
static inline int glprof_capture_start(const char *path) {
	return glprof_present() && glprof_find_api()->capture_start(path);
}

/* Records up to this call. The file is complete a few frames later, or at exit. */
static inline void glprof_capture_stop(void) {
	if (glprof_present()) {
		glprof_find_api()->capture_stop();
	}
}

static inline int glprof_capturing(void) {
	return glprof_present() && glprof_find_api()->capturing();
}

/* Ends a frame, in a program that does not swap. */
static inline void glprof_frame_mark(void) {
	if (glprof_present()) {
		glprof_find_api()->frame_mark();
	}
}

/* Names the frame that is being made, for ranges such as --frames boss-. Every command counts from
 * the mark "play". A name is a letter, and then letters, digits, '_' or '.'. */
static inline void glprof_mark(const char *name) {
	if (glprof_present()) {
		glprof_find_api()->mark(name);
	}
}

static inline void glprof_name_context(const char *name) {
	if (glprof_present()) {
		glprof_find_api()->name_context(name);
	}
}

static inline void glprof_zone_leave_scope(const int *zone) {
	(void)zone;
	glprof_zone_end();
}

#ifdef __cplusplus
}
#endif

#define GLPROF_ZONE_BEGIN(name) glprof_zone_begin(name, __FILE__, __LINE__)
#define GLPROF_ZONE_END() glprof_zone_end()

#define GLPROF_JOIN_TOKENS(a, b) a##b
#define GLPROF_JOIN(a, b) GLPROF_JOIN_TOKENS(a, b)

/* A zone that lasts to the end of the enclosing block. */
#define GLPROF_ZONE(name) \
	__attribute__((cleanup(glprof_zone_leave_scope), unused)) const int GLPROF_JOIN( \
	    glprof_zone_, __COUNTER__) = (GLPROF_ZONE_BEGIN(name), 0)

#endif
