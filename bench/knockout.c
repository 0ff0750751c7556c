/* Preloaded into an SDL title instead of glprof, finds what its drawing costs in other ways. It
 * prints a line of JSON after "knockout" for each frame.
 *
 * KNOCKOUT_BY=texture or program: every frame leaves out the draws of a random half of those whose
 *   names are listed in KNOCKOUT_NAMES, and is timed by the wall clock between two glFinish calls.
 * KNOCKOUT_HOLD=N: N clears keep the GPU busy until the whole frame is queued behind them, so the
 *   two stamps around the frame hold no idle time. With KNOCKOUT_BY=item, a stamp wherever the
 *   item changes gives the time of each. A name is then a texture's, or 2048 plus a program's. */

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define MAX_NAMES 4096
#define MAX_RUNS 8192
#define EXPORT __attribute__((visibility("default")))

static struct {
	bool by_program, stamps_runs;
	long hold;
	bool listed[MAX_NAMES];
} settings;

static struct {
	int64_t began_ns;
	bool left_out[MAX_NAMES];
	unsigned draws[MAX_NAMES];
	double ms[MAX_NAMES];
	GLuint stamps[MAX_RUNS + 1], run_names[MAX_RUNS];
	int runs;
} frame;

static GLuint bound, bound_texture, bound_program;
static GLenum unit = GL_TEXTURE0;

static void *real(const char *name) {
	return ((void *(*)(const char *))dlsym(RTLD_NEXT, "SDL_GL_GetProcAddress"))(name);
}

#define REAL(function) \
	__extension__({ \
		static __typeof__(&(function)) found; \
		found != NULL ? found : (found = (__typeof__(found))real(#function)); \
	})

__attribute__((constructor)) static void read_settings(void) {
	const char *by = getenv("KNOCKOUT_BY");
	const char *hold = getenv("KNOCKOUT_HOLD");
	settings.by_program = by != NULL && strcmp(by, "program") == 0;
	settings.hold = hold != NULL ? strtol(hold, NULL, 10) : 0;
	settings.stamps_runs = by != NULL && strcmp(by, "item") == 0;
	for (char *at = getenv("KNOCKOUT_NAMES"); at != NULL && *at >= '0' && *at <= '9';
	     at += *at == ',') {
		settings.listed[strtoul(at, &at, 10) % MAX_NAMES] = true;
	}
}

static void note_binding(void) {
	bool is_program = settings.stamps_runs ? bound_program != 0 : settings.by_program;
	GLuint first = settings.stamps_runs && is_program ? MAX_NAMES / 2 : 0;
	bound = (first + (is_program ? bound_program : bound_texture)) % MAX_NAMES;
}

static void active_texture(GLenum which) {
	unit = which;
	REAL(glActiveTexture)(which);
}

static void use_program(GLuint name) {
	bound_program = name;
	note_binding();
	REAL(glUseProgram)(name);
}

EXPORT void glBindTexture(GLenum target, GLuint texture) {
	bound_texture = unit == GL_TEXTURE0 ? texture : bound_texture;
	note_binding();
	REAL(glBindTexture)(target, texture);
}

static void begin_run(GLuint name) {
	if (settings.stamps_runs && frame.runs > 0 && frame.runs < MAX_RUNS &&
	    frame.run_names[frame.runs - 1] != name) {
		frame.run_names[frame.runs] = name;
		REAL(glQueryCounter)(frame.stamps[frame.runs++], GL_TIMESTAMP);
	}
}

EXPORT void glClear(GLbitfield mask) {
	begin_run(MAX_NAMES - 1);
	REAL(glClear)(mask);
}

static bool count_draw(void) {
	begin_run(bound);
	frame.draws[bound]++;
	return !frame.left_out[bound];
}

EXPORT void glDrawArrays(GLenum mode, GLint first, GLsizei count) {
	if (count_draw()) {
		REAL(glDrawArrays)(mode, first, count);
	}
}

EXPORT void glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices) {
	if (count_draw()) {
		REAL(glDrawElements)(mode, count, type, indices);
	}
}

/* Vertices outside a block draw nothing. */
EXPORT void glBegin(GLenum mode) {
	if (count_draw()) {
		REAL(glBegin)(mode);
	}
}

EXPORT void glEnd(void) {
	if (!frame.left_out[bound]) {
		REAL(glEnd)();
	}
}

EXPORT void *SDL_GL_GetProcAddress(const char *name) {
	static const struct {
		const char *name;
		void *function;
	} wrappers[] = {
	    {"glActiveTexture", active_texture},
	    {"glActiveTextureARB", active_texture},
	    {"glUseProgram", use_program},
	    {"glUseProgramObjectARB", use_program},
	    {"glBindTexture", glBindTexture},
	    {"glDrawArrays", glDrawArrays},
	    {"glDrawElements", glDrawElements},
	    {"glClear", glClear},
	    {"glBegin", glBegin},
	    {"glEnd", glEnd},
	};
	for (size_t i = 0; i < LENGTH(wrappers); i++) {
		if (strcmp(name, wrappers[i].name) == 0) {
			return wrappers[i].function;
		}
	}
	return real(name);
}

static double end_frame(void) {
	if (settings.hold == 0) {
		REAL(glFinish)();
		return to_ms(clock_now() - frame.began_ns);
	}
	static GLuint64 times[MAX_RUNS + 1];
	REAL(glQueryCounter)(frame.stamps[frame.runs], GL_TIMESTAMP);
	for (int i = 0; i <= frame.runs; i++) {
		REAL(glGetQueryObjectui64v)(frame.stamps[i], GL_QUERY_RESULT, &times[i]);
	}
	for (int i = 0; i < frame.runs; i++) {
		frame.ms[frame.run_names[i]] += to_ms((int64_t)(times[i + 1] - times[i]));
	}
	return to_ms((int64_t)(times[frame.runs] - times[0]));
}

static void print_frame(double ms) {
	printf("\nknockout {\"ms\": %f, \"names\": [", ms);
	const char *separator = "";
	for (int name = 0; name < MAX_NAMES; name++) {
		if (settings.listed[name] || (settings.stamps_runs && frame.draws[name] > 0)) {
			printf("%s[%d, %u, %d, %f]", separator, name, frame.draws[name], !frame.left_out[name],
			       frame.ms[name]);
			separator = ", ";
		}
	}
	puts("]}");
}

static void begin_frame(void) {
	static unsigned seed = 1;
	for (int name = 0; name < MAX_NAMES; name++) {
		frame.draws[name] = 0;
		frame.ms[name] = 0;
		frame.left_out[name] = settings.listed[name] && rand_r(&seed) > RAND_MAX / 2;
	}
	REAL(glFinish)();
	if (settings.hold > 0) {
		if (frame.began_ns == 0) {
			REAL(glGenQueries)(LENGTH(frame.stamps), frame.stamps);
		}
		for (long i = 0; i < settings.hold; i++) {
			/* A driver may skip a clear that changes nothing. */
			REAL(glClearColor)((float)(i % 251) / 251, 0.5F, 0.25F, 1);
			REAL(glClear)(GL_COLOR_BUFFER_BIT);
		}
		REAL(glQueryCounter)(frame.stamps[0], GL_TIMESTAMP);
		REAL(glFlush)();
		frame.runs = 1;
		frame.run_names[0] = MAX_NAMES - 1;
	}
	frame.began_ns = clock_now();
}

EXPORT void SDL_GL_SwapWindow(void *window) {
	print_frame(frame.began_ns != 0 ? end_frame() : 0);
	((void (*)(void *))dlsym(RTLD_NEXT, __func__))(window);
	begin_frame();
}
