#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fake/driver/fake.h"
#include "util/clock.h"

#define GL_GPU_DISJOINT_EXT 0x8FBB
#define MAX_CONTEXTS 2048
#define CLOCK_OFFSET 987654321987
#define TILES 16
#define POLLS_TO_CATCH_UP 20

struct query {
	uint64_t value;
	unsigned frame;
	bool stamped, done, queued; /* while queued, the value is the work queued before it */
};

struct context {
	bool alive, current;
	struct query *queries;
	unsigned query_count, query_capacity, frame, polls;
	int64_t busy_until, queued_ns;
	unsigned queued_draws;
};

struct fake fake = {.version = "3.3 Fake",
                    .extensions = "",
                    .missing = "",
                    .renderer = "Fake GPU",
                    .vendor = "Fake",
                    .counter_bits = 64,
                    .youngest_poll = 1000000};

static struct context contexts[MAX_CONTEXTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread struct context *current;
static atomic_bool shut_down;

static bool constructed;

/* Like libglvnd, it looks things up while the libraries that need it are not set up yet. */
__attribute__((constructor)) static void construct(void) {
	constructed = dlsym(dlopen(NULL, RTLD_LAZY), "pthread_create") != NULL;
}

bool fake_is_constructed(void) {
	return constructed;
}

static void require(bool condition, const char *fault) {
	if (!condition) {
		fprintf(stderr, "fake driver: %s\n", fault);
		_Exit(98);
	}
}

/* Like real drivers, this one tidies up in a handler of its own. */
static void shut_down_at_exit(void) {
	shut_down = true;
}

__attribute__((destructor)) static void unload(void) {
#ifdef __SANITIZE_ADDRESS__
	for (size_t i = 0; i < MAX_CONTEXTS; i++) {
		free(contexts[i].queries);
	}
#endif
}

/* Returns false on a lost context, where calls do nothing. */
static bool enter(void) {
	require(current != NULL && !shut_down,
	        "a query call with no context, or after the driver's end");
	errno = ENOTTY;
	fake.calls_when_lost += fake.lost;
	return !fake.lost;
}

static uint64_t gpu_clock(int64_t cpu_ns) {
	uint64_t value = (uint64_t)((double)cpu_ns * fake.drift) + (uint64_t)cpu_ns + CLOCK_OFFSET;
	return fake.counter_bits < 64 ? value & ((UINT64_C(1) << fake.counter_bits) - 1) : value;
}

static struct query *find(GLuint name) {
	require(name >= 1 && name <= current->query_count, "a query of another context");
	return &current->queries[name - 1];
}

static bool is_available(struct query *query) {
	require(query->stamped, "a query that was never stamped");
	query->done |= !fake.never && (current->frame - query->frame >= fake.delay_frames ||
	                               current->polls >= POLLS_TO_CATCH_UP);
	return query->done;
}

/* The GPU starts on a frame when its first command comes. */
static int64_t work(int64_t ns) {
	if (current == NULL) {
		return 0;
	}
	if (fake.batch_draws > 0) {
		return current->queued_ns += ns;
	}
	if (current->busy_until <= 0) {
		current->busy_until = max64(-current->busy_until, clock_now());
	}
	return current->busy_until += ns;
}

static int64_t stamp_time(const struct query *query, int64_t start) {
	int64_t before = (int64_t)query->value;
	int64_t end = start + current->queued_ns;
	return fake.tiler == TILER_LAST_TILE     ? end - (current->queued_ns - before) / TILES
	       : fake.tiler != TILER_END_OF_PASS ? start + before
	       : before > 0                      ? end
	                                         : clock_now();
}

static void submit(void) {
	if (current == NULL || fake.batch_draws == 0) {
		return;
	}
	int64_t start = max64(llabs(current->busy_until), clock_now());
	for (unsigned i = 0; i < current->query_count; i++) {
		struct query *query = &current->queries[i];
		query->value = query->queued ? gpu_clock(stamp_time(query, start)) : query->value;
		query->queued = false;
	}
	fake.passes += current->queued_ns > 0;
	current->busy_until = start + current->queued_ns;
	current->queued_ns = 0;
	current->queued_draws = 0;
}

void glGenQueries(GLsizei count, GLuint *names) {
	for (int i = 0; enter() && i < count; i++) {
		if (current->query_count == current->query_capacity) {
			current->query_capacity = current->query_capacity * 2 + 64;
			current->queries =
			    realloc(current->queries, current->query_capacity * sizeof(struct query));
			require(current->queries != NULL, "out of memory");
		}
		current->queries[current->query_count] = (struct query){0};
		names[i] = ++current->query_count;
		fake.queries++;
	}
}

void glDeleteQueries(GLsizei count, const GLuint *names) {
	for (int i = 0; enter() && i < count; i++) {
		find(names[i])->stamped = false;
	}
}

void glQueryCounter(GLuint name, GLenum target) {
	if (enter()) {
		require(target == GL_TIMESTAMP, "a bad query target");
		if (fake.tiler == TILER_SPLITS) {
			submit();
		}
		bool queued = fake.batch_draws > 0;
		*find(name) = (struct query){queued ? (uint64_t)work(0) : gpu_clock(work(0)),
		                             current->frame, .stamped = true, .queued = queued};
		fake.stamps++;
	}
	for (int64_t start = fake.stamp_cost_ns > 0 ? clock_now() : 0;
	     start != 0 && clock_now() - start < fake.stamp_cost_ns;) {
	}
}

void glGetQueryObjectuiv(GLuint name, GLenum wanted, GLuint *value) {
	require(wanted == GL_QUERY_RESULT_AVAILABLE, "a timestamp read as 32 bits");
	*value = !enter() || is_available(find(name));
	fake.waits += fake.poll_blocks && !*value;
	if (!fake.lost) {
		fake.youngest_poll =
		    (unsigned)min64(fake.youngest_poll, current->frame - find(name)->frame);
	}
	current->polls++;
	fake.polls++;
}

void glGetQueryObjectui64v(GLuint name, GLenum wanted, GLuint64 *value) {
	if (enter() && wanted == GL_QUERY_RESULT) {
		fake.waits += !is_available(find(name));
		*value = find(name)->value;
	}
}

void glGetQueryiv(GLenum target, GLenum wanted, GLint *value) {
	*value = enter() && target == GL_TIMESTAMP && wanted == GL_QUERY_COUNTER_BITS
	             ? fake.counter_bits
	             : 0;
}

void glGetInteger64v(GLenum name, GLint64 *value) {
	if (enter() && name == GL_TIMESTAMP) {
		*value = (GLint64)gpu_clock(clock_now() + fake.clock_error_ns);
		fake.waits += fake.clock_waits;
	}
}

void glGetIntegerv(GLenum name, GLint *value) {
	if (!enter()) {
		return;
	}
	if (name == GL_VIEWPORT) {
		memcpy(value, (GLint[]){0, 0, 640, 480}, 4 * sizeof(GLint));
	} else if (name == GL_GPU_DISJOINT_EXT) {
		*value = fake.disjoint;
		fake.disjoint = false;
	} else {
		*value = name == GL_NUM_EXTENSIONS;
	}
}

const GLubyte *glGetString(GLenum name) {
	return (const GLubyte *)(name == GL_VERSION      ? fake.version
	                         : name == GL_EXTENSIONS ? fake.extensions
	                         : name == GL_VENDOR     ? fake.vendor
	                                                 : fake.renderer);
}

const GLubyte *glGetStringi(GLenum name, GLuint index) {
	return index == 0 ? glGetString(name) : NULL;
}

GLenum glGetError(void) {
	require(false, "glGetError takes the program's error away");
	return 0;
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count) {
	(void)mode, (void)first;
	fake.draws++;
	if (fake.on_draw != NULL) {
		fake.on_draw();
	}
	work(count * NS_PER_US + (fake.late_barriers ? FAKE_CLEAR_NS : 0));
	if (current != NULL && ++current->queued_draws == fake.batch_draws) {
		submit();
	}
}

void glDispatchCompute(GLuint x, GLuint y, GLuint z) {
	work(fake.compute_apart ? 0 : (int64_t)x * y * z * NS_PER_US);
}

static void memory_barrier(GLbitfield bits) {
	work(bits == 0 || fake.late_barriers ? 0 : FAKE_CLEAR_NS);
}

static void bind_framebuffer(void) {
	if (fake.tiler != TILER_NONE) {
		submit();
	}
}

static GLuint create_object(void) {
	static atomic_uint last;
	return ++last;
}

/* A fence is the number of its frame, plus one. */
GLsync glFenceSync(GLenum condition, GLbitfield flags) {
	(void)condition, (void)flags;
	return (GLsync)(uintptr_t)(current->frame + 1);
}

GLenum glClientWaitSync(GLsync fence, GLbitfield flags, GLuint64 patience) {
	(void)flags;
	require(patience == 0, "a wait for a fence");
	struct query query = {.frame = (unsigned)(uintptr_t)fence - 1, .stamped = true};
	bool passed = is_available(&query);
	current->polls++;
	return passed ? GL_ALREADY_SIGNALED : GL_TIMEOUT_EXPIRED;
}

void glClear(GLbitfield mask) {
	work(mask != 0 ? FAKE_CLEAR_NS : 0);
}

void glFlush(void) {
	submit();
}

void glFinish(void) {
	submit();
	pthread_testcancel();
	fake.waits++;
}

/* Stands for every entry point whose effect does not matter, under any signature. */
static intptr_t accept_anything(void) {
	return 1;
}

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext shared,
                            const EGLint *attributes) {
	(void)display, (void)config, (void)shared, (void)attributes;
	static bool used;
	pthread_mutex_lock(&lock);
	if (!used) {
		used = atexit(shut_down_at_exit) == 0;
	}
	struct context *context = contexts;
	while (context->alive || context->current) {
		context++;
	}
	free(context->queries);
	*context = (struct context){.alive = true};
	pthread_mutex_unlock(&lock);
	return context;
}

EGLBoolean eglDestroyContext(EGLDisplay display, EGLContext context) {
	(void)display;
	pthread_mutex_lock(&lock);
	((struct context *)context)->alive = false;
	pthread_mutex_unlock(&lock);
	return true;
}

EGLBoolean eglMakeCurrent(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext handle) {
	(void)display, (void)draw, (void)read;
	struct context *context = handle;
	pthread_mutex_lock(&lock);
	bool allowed = context == NULL || context == current || (context->alive && !context->current);
	if (allowed && current != NULL) {
		current->current = false;
	}
	if (allowed && (current = context) != NULL) {
		current->current = true;
	}
	pthread_mutex_unlock(&lock);
	return allowed;
}

EGLBoolean eglTerminate(EGLDisplay display) {
	return display == FAKE_DISPLAY;
}

EGLBoolean eglReleaseThread(void) {
	return eglMakeCurrent(NULL, NULL, NULL, NULL);
}

EGLContext eglGetCurrentContext(void) {
	return current;
}

EGLDisplay eglGetCurrentDisplay(void) {
	return FAKE_DISPLAY;
}

EGLDisplay eglGetDisplay(EGLNativeDisplayType connection) {
	(void)connection;
	return FAKE_DISPLAY;
}

/* With some drivers, the connection takes the driver with it. */
int XCloseDisplay(void *connection) {
	shut_down = connection != NULL;
	return 0;
}

EGLBoolean eglSwapBuffers(EGLDisplay display, EGLSurface surface) {
	(void)display, (void)surface;
	submit();
	if (current != NULL) {
		current->frame++;
		current->polls = 0;
		current->busy_until = -llabs(current->busy_until);
	}
	if (fake.swap_ns > 0) {
		clock_sleep(fake.swap_ns);
	}
	return true;
}

#define ENTRY_FOR(name, function) \
	{ #name, (__eglMustCastToProperFunctionPointerType)(function) }
#define ENTRY(name) ENTRY_FOR(name, name)

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name) {
	static const struct {
		const char *name;
		__eglMustCastToProperFunctionPointerType function;
	} entries[] = {
	    ENTRY(glGenQueries),
	    ENTRY(glDeleteQueries),
	    ENTRY(glQueryCounter),
	    ENTRY(glGetQueryObjectuiv),
	    ENTRY(glGetQueryObjectui64v),
	    ENTRY(glGetQueryiv),
	    ENTRY(glGetInteger64v),
	    ENTRY(glGetIntegerv),
	    ENTRY(glGetString),
	    ENTRY(glGetStringi),
	    ENTRY(glGetError),
	    ENTRY(glDrawArrays),
	    ENTRY(glClear),
	    ENTRY(glFlush),
	    ENTRY(glFinish),
	    ENTRY(glFenceSync),
	    ENTRY(glClientWaitSync),
	    ENTRY_FOR(glMemoryBarrier, memory_barrier),
	    ENTRY_FOR(glBindFramebuffer, bind_framebuffer),
	    ENTRY_FOR(glCreateShader, create_object),
	    ENTRY_FOR(glCreateProgram, create_object),
	    ENTRY(eglMakeCurrent),
	    ENTRY(eglReleaseThread),
	};
	if (strcmp(name, fake.missing) == 0) {
		return NULL;
	}
	for (size_t i = 0; i < LENGTH(entries); i++) {
		size_t length = strlen(entries[i].name);
		if (strncmp(name, entries[i].name, length) == 0 &&
		    (name[length] == '\0' || strcmp(name + length, "EXT") == 0)) {
			return entries[i].function;
		}
	}
	return (__eglMustCastToProperFunctionPointerType)accept_anything;
}
