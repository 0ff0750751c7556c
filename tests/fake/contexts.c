/* Contexts and threads, and the frames that they end with. */

#include <pthread.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

int XCloseDisplay(void *connection);

enum ending {
	UNTIDY,
	DESTROYED_CURRENT,
	DESTROYED_RELEASED,
	DESTROYED_BESIDE_ANOTHER,
	ONLY_RELEASED,
	CONNECTION_CLOSED,
	THREAD_ENDS,
	MAIN_THREAD_ENDS,
	ENDINGS
};

static void *render_fifty(void *data) {
	EGLContext context = fake_context();
	fake_frames(50, 1, 7);
	return data == NULL ? context : data;
}

SCENARIO(ending) {
	int connection;
	pthread_t other;
	fake.delay_frames = 8;
	eglGetDisplay(&connection);
	if (variant == THREAD_ENDS) {
		EXPECT(pthread_create(&other, NULL, render_fifty, NULL) == 0 &&
		       pthread_join(other, NULL) == 0);
		return;
	}
	EGLContext context = render_fifty(NULL);
	if (variant == DESTROYED_RELEASED || variant == ONLY_RELEASED) {
		fake_use(NULL);
	}
	EGLContext expected =
	    variant == DESTROYED_BESIDE_ANOTHER ? fake_context() : eglGetCurrentContext();
	if (variant >= DESTROYED_CURRENT && variant <= DESTROYED_BESIDE_ANOTHER) {
		eglDestroyContext(FAKE_DISPLAY, context);
		EXPECT(eglGetCurrentContext() == expected);
	} else if (variant == CONNECTION_CLOSED) {
		XCloseDisplay(&connection);
	} else if (variant == MAIN_THREAD_ENDS) {
		pthread_exit(NULL);
	}
}

/* ThreadSanitizer keeps a thread of its own, so a process whose main thread ends never does. */
#ifdef __SANITIZE_THREAD__
#define ENDINGS MAIN_THREAD_ENDS
#endif

TEST_EACH(the_last_frames_are_collected_however_a_context_ends, ENDINGS) {
	struct recording run = record("ending", _i, "timeout -s KILL 20");
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.untimed, 0);
	ck_assert(!run.unclean);
}

SCENARIO(reborn) {
	EGLContext first = NULL;
	for (int i = 0; i < 5; i++) {
		EGLContext context = fake_context();
		EXPECT(first == NULL || context == first);
		first = context;
		fake_frames(3, 1, 7);
		eglDestroyContext(FAKE_DISPLAY, context);
		fake_frames(3, 1, 7); /* it lives for as long as it is current */
		fake_use(NULL);
	}
}

TEST(a_context_at_an_old_address_is_a_new_one) {
	struct recording run = record("reborn", 0, "");
	ck_assert_int_eq(run.count, 30);
	ck_assert_int_eq(run.untimed, 0);
	for (size_t i = 0; i < run.count; i++) {
		ck_assert_int_eq(run.frames[i]->context, i / 6 + 1);
	}
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* Each thread renders with a context of its own, and now and then with the common one. */
static void *take_turns(void *common) {
	EGLContext own = eglCreateContext(FAKE_DISPLAY, NULL, common, NULL);
	for (int i = 0; i < 50; i++) {
		fake_use(own);
		fake_frames(10, 3, 1);
		pthread_mutex_lock(&turn);
		fake_use(common);
		fake_frames(1, 3, 2);
		fake_use(NULL);
		pthread_mutex_unlock(&turn);
		clock_sleep(2 * NS_PER_MS);
	}
	eglDestroyContext(FAKE_DISPLAY, own);
	return NULL;
}

SCENARIO(threads) {
	fake.delay_frames = 2;
	EGLContext common = eglCreateContext(FAKE_DISPLAY, NULL, NULL, NULL);
	pthread_t threads[4];
	for (size_t i = 0; i < LENGTH(threads); i++) {
		EXPECT(pthread_create(&threads[i], NULL, take_turns, common) == 0);
	}
	for (size_t i = 0; i < LENGTH(threads); i++) {
		pthread_join(threads[i], NULL);
	}
	EXPECT(fake.waits == 0);
}

TEST(contexts_are_shared_and_move_between_threads) {
	struct recording run = record("threads", 0, "");
	ck_assert_int_eq(run.count, 2200);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 6600);
	ck_assert_int_eq(run.untimed, 0);
	int64_t last[6] = {-1, -1, -1, -1, -1, -1};
	for (size_t i = 0; i < run.count; i++) {
		EXPECT(run.frames[i]->context <= 5 &&
		       (int64_t)run.frames[i]->number > last[run.frames[i]->context]);
		last[run.frames[i]->context] = (int64_t)run.frames[i]->number;
	}
}

static atomic_int frames_made;

static void *render_forever(void *data) {
	fake_context();
	for (; frames_made < 50; frames_made++) {
		fake_frames(1, 1, 7);
	}
	clock_sleep(100 * NS_PER_S);
	return data;
}

SCENARIO(exit_beside_renderer) {
	pthread_t other;
	EXPECT(pthread_create(&other, NULL, render_forever, NULL) == 0 && pthread_detach(other) == 0);
	while (frames_made < 50) {
		clock_sleep(NS_PER_MS);
	}
}

TEST(frames_of_a_context_on_another_thread_survive_exit) {
	struct recording run = record("exit_beside_renderer", 0, "");
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.untimed, 4);
}

SCENARIO(no_flush_on_release) {
	fake.extensions = "GL_KHR_context_flush_control"; /* the fake's answer is always "none" */
	fake_context();
	glClear(GL_COLOR_BUFFER_BIT);
	fake_use(NULL);
	EXPECT(fake.polls == 0 && fake.waits <= (unsigned)variant);
}

/* sync timing waits once, before the clear. */
TEST_EACH(a_context_that_asks_for_no_flush_on_release_gets_none, 2) {
	ck_assert_int_eq(
	    record("no_flush_on_release", _i, _i ? "GLPROF_TIMING=sync" : "").calls[CATEGORY_OTHER], 1);
}

static atomic_bool may_go_on;

static void *release_and_come_back(void *data) {
	EGLContext context = render_fifty(NULL);
	fake_use(NULL);
	unsigned polls = fake.polls;
	for (frames_made = 50; !may_go_on; clock_sleep(NS_PER_MS)) {
	}
	EXPECT(fake.polls == polls);
	fake_use(context);
	return data;
}

static pthread_t renderer;

static void stop_renderer(void) {
	may_go_on = true;
	pthread_join(renderer, NULL);
}

SCENARIO(exit_between_frames) {
	fake.delay_frames = 8;
	EXPECT(pthread_create(&renderer, NULL, release_and_come_back, NULL) == 0);
	while (frames_made < 50) {
		clock_sleep(NS_PER_MS);
	}
	atexit(stop_renderer);
}

TEST(exit_does_not_take_a_context_from_a_live_thread) {
	struct recording run = record("exit_between_frames", 0, "");
	ck_assert_int_eq(run.count - run.untimed, 50);
}

static const char *const swaps[] = {"eglSwapBuffersWithDamageKHR",
                                    "eglSwapBuffersWithDamageEXT",
                                    "eglSwapBuffersRegionNOK",
                                    "eglPostSubBufferNV",
                                    "glXSwapBuffersMscOML",
                                    "glXCopySubBufferMESA",
                                    "glXSwapBuffers",
                                    "glFrameTerminatorGREMEDY"};

SCENARIO(other_swap) {
	fake_context();
	void (*swap)(long, long, long, long, long, long, long, long) =
	    (void *)eglGetProcAddress(swaps[variant]);
	for (int i = 0; i < 10; i++) {
		glDrawArrays(GL_TRIANGLES, 0, 3);
		swap(1, 2 + i % 2, 0, 0, 0, 0, 0, 0); /* to two windows in turn */
		if (strstr(swaps[variant], "Terminator") != NULL && i % 2 == 0) {
			fake_swap();
		}
	}
}

TEST_EACH(every_kind_of_swap_ends_a_frame, LENGTH(swaps)) {
	ck_assert_int_eq(record("other_swap", _i, "").count, 10);
}

SCENARIO(never_swaps) {
	fake_context();
	int64_t start = clock_now();
	for (int calls = 0; calls < 20 || (variant < 3 && clock_now() - start < 1600 * NS_PER_MS);
	     calls++) {
		glDispatchCompute(1, 1, 1);
		if (variant % 3 != 2) {
			glFlush();
		}
		if (variant % 3 == 0) {
			glFinish();
		}
		clock_sleep(5 * NS_PER_MS);
	}
}

TEST_EACH(a_context_that_never_swaps_is_cut_after_a_second, 3) {
	static const enum boundary expected[] = {BOUNDARY_FINISH, BOUNDARY_FLUSH, BOUNDARY_TIMER};
	struct recording run = record("never_swaps", _i, "GLPROF_DETAIL=frame");
	ck_assert_int_ge(run.count, 3);
	ck_assert_int_ge(run.frames[0]->frame_ns, NS_PER_S);
	for (size_t i = 0; i + 1 < run.count; i++) {
		ck_assert_int_eq(run.frames[i]->boundary, expected[_i]);
	}
}

TEST(the_boundary_is_a_setting) {
	ck_assert_int_eq(record("never_swaps", 3, "GLPROF_BOUNDARY=finish").count, 20);
	ck_assert_int_eq(record("never_swaps", 4, "GLPROF_BOUNDARY=' Flush'").count, 20);
	struct recording run = record("never_swaps", 3, "GLPROF_BOUNDARY=swap");
	ck_assert_int_eq(run.count, 1);
	ck_assert_int_eq(run.frames[0]->boundary, BOUNDARY_EXIT);
	ck_assert_int_eq(run.calls[CATEGORY_COMPUTE], 20);
}
