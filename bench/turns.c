/* Preloaded ahead of any profiler, lets several copies of a program take turns on the same frames.
 *
 * After every TURNS_FRAMES frames it finishes the drawing, writes its process id, the nanoseconds
 * and the page faults of that turn to the pipe TURNS_PIPE, and stops all threads of the process.
 * Whoever reads the pipe lets it go on. With no pipe, the program ends after its first turn.
 * With TURNS_STEP, games that go by the clock get one that moves in steps. */

#include <dlfcn.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

#define EXPORT __attribute__((visibility("default")))
#define STEP_US 16000

#define NEXT(name) \
	__extension__({ \
		static void *found; \
		found != NULL ? found : (found = dlsym(RTLD_NEXT, name)); \
	})

static long page_faults(void) {
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt;
}

/* A program that uses none of the swaps below calls this itself. */
EXPORT void turns_end_frame(void (*finish)(void)) {
	static long frames_left, faults;
	static int64_t began_ns;
	if (--frames_left > 0) {
		return;
	}
	const char *pipe = getenv("TURNS_PIPE");
	frames_left = strtol(or_empty(getenv("TURNS_FRAMES")), NULL, 10);
	if (pipe == NULL && began_ns != 0) {
		exit(0);
	}
	if (pipe == NULL) {
		began_ns = clock_now();
		return;
	}
	finish();
	int64_t took_ns = clock_now() - began_ns;
	int fd = open(pipe, O_WRONLY);
	if (dprintf(fd, "%d %lld %ld\n", getpid(), (long long)took_ns, page_faults() - faults) < 0) {
		_exit(1);
	}
	close(fd);
	kill(getpid(), SIGSTOP);
	faults = page_faults();
	began_ns = clock_now();
}

static void *finish_from(void *get_proc_address) {
	static void *finish;
	return finish =
	           finish != NULL ? finish : ((void *(*)(const char *))get_proc_address)("glFinish");
}

EXPORT void SDL_GL_SwapWindow(void *window) {
	((void (*)(void *))NEXT("SDL_GL_SwapWindow"))(window);
	turns_end_frame(finish_from(NEXT("SDL_GL_GetProcAddress")));
}

/* SDL finds its own in the GL library, and so does not come here. */
EXPORT void glXSwapBuffers(void *display, unsigned long drawable) {
	((void (*)(void *, unsigned long))NEXT("glXSwapBuffers"))(display, drawable);
	turns_end_frame(finish_from(NEXT("glXGetProcAddressARB")));
}

/* Neverball asks twice a frame. */
EXPORT uint32_t SDL_GetTicks(void) {
	static uint32_t ms;
	return getenv("TURNS_STEP") != NULL ? ms += STEP_US / 2000
	                                    : ((uint32_t(*)(void))NEXT("SDL_GetTicks"))();
}

/* sf::Clock::getElapsedTime() and the seed, for Extreme Tux Racer. */
EXPORT int64_t elapsed_us(void) __asm__("_ZNK2sf5Clock14getElapsedTimeEv");
int64_t elapsed_us(void) {
	return STEP_US;
}

EXPORT void srand(unsigned seed) {
	srandom(getenv("TURNS_STEP") != NULL ? 1 : seed);
}

/* It looks for its home here. */
EXPORT struct passwd *getpwuid(uid_t user) {
	struct passwd *entry = ((struct passwd * (*)(uid_t)) NEXT("getpwuid"))(user);
	if (entry != NULL && getenv("HOME") != NULL) {
		entry->pw_dir = getenv("HOME");
	}
	return entry;
}
