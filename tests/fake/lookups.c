/* Every way to a GL function is timed once, and every other lookup is as it was. */

#include <dlfcn.h>
#include <pthread.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

/* Between a sanitizer's runtime, if there is one, and glprof. */
#define OVERLAY_FIRST \
	"LD_PRELOAD=\"${PRELOAD%${PRELOAD##*:}}${SELF%/*}/liboverlay.so:${PRELOAD##*:}\""

SCENARIO(every_way) {
	void *(*get)(const char *) = dlsym(dlopen(DRIVER_PATH, RTLD_LAZY), "eglGetProcAddress");
	void *ways[] = {
	    glDrawArrays,
	    dlsym(RTLD_DEFAULT, "glDrawArrays"),
	    dlsym(RTLD_NEXT, "glDrawArrays"),
	    dlsym(dlopen(NULL, RTLD_LAZY), "glDrawArrays"),
	    dlsym(dlopen(DRIVER_PATH, RTLD_LAZY), "glDrawArrays"),
	    eglGetProcAddress("glDrawArrays"),
	    get("glDrawArrays"),
	    get("glDrawArraysEXT"),
	};
	EXPECT(dlerror() == NULL);
	fake_context();
	for (size_t i = 0; i < LENGTH(ways); i++) {
		((__typeof__(glDrawArrays) *)ways[i])(GL_TRIANGLES, 0, 5);
	}
	fake_swap();
	EXPECT(fake.draws == LENGTH(ways));
}

TEST(each_way_in_is_timed_once) {
	struct recording run = record("every_way", 0, "GLPROF_DETAIL=call");
	ck_assert_int_eq(run.events, 8);
	ck_assert_int_eq(frame_totals(run.frames[0]).total_ns, 40000);
	ck_assert_str_eq(run.frames[0]->events[7].keys[KEY_CALL], "glDrawArraysEXT()");
}

/* As some loaders and overlays do, to get past anyone's dlsym. */
SCENARIO(finds_the_real_dlsym) {
	void *(*look_up)(void *, const char *) = variant
	                                             ? dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlsym")
	                                             : dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
	void *driver = dlopen(DRIVER_PATH, RTLD_LAZY);
	__typeof__(glDrawArrays) *draw = look_up(driver, "glDrawArrays");
	__typeof__(eglSwapBuffers) *swap = look_up(driver, "eglSwapBuffers");
	fake_context();
	for (int frame = 0; frame < 10; frame++) {
		draw(GL_TRIANGLES, 0, 1);
		swap(FAKE_DISPLAY, FAKE_SURFACE);
	}
}

TEST_EACH(a_lookup_with_the_real_dlsym_is_seen, 2) {
	struct recording run = record("finds_the_real_dlsym", _i, "");
	ck_assert(run.count == 10 && run.calls[CATEGORY_RENDER] == 10);
}

SCENARIO(probes) {
	void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY),
	                   dlopen(DRIVER_PATH, RTLD_LAZY)};
	for (size_t i = 0; i < LENGTH(handles); i++) {
		EXPECT(dlsym(handles[i], "glDrawElements") == NULL && dlerror() != NULL &&
		       dlerror() == NULL);
		EXPECT(dlsym(handles[i], "no_such_thing") == NULL && dlerror() != NULL);
		EXPECT(dlsym(handles[i], "glClear") != NULL && dlerror() == NULL);
	}
	fake.missing = "glDrawElements";
	EXPECT(eglGetProcAddress("glDrawElements") == NULL);
}

TEST(a_lookup_that_fails_without_glprof_fails_with_it) {
	output_of("$SELF probes");
	ck_assert_int_eq(record("probes", 0, "").count, 0);
}

/* With glprof first or second; the overlay's own lookups depend on where it stands. */
TEST_EACH(another_preload_works_before_and_after, 2) {
	struct recording run =
	    record("plain", 0, _i ? "LD_PRELOAD=\"$PRELOAD:${SELF%/*}/liboverlay.so\"" : OVERLAY_FIRST);
	ASSERT_HAS(run.outcome.out, "overlay saw 100 draws and 50 swaps");
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 100);
	ck_assert_int_eq(run.calls[CATEGORY_OTHER], 50);
}

SCENARIO(through_overlay_and_back) {
	__typeof__(glDrawArrays) *draw = dlsym(dlopen(getenv("OVERLAY"), RTLD_LAZY), "glDrawArrays");
	fake_context();
	for (int i = 0; i < 100; i++) {
		draw(GL_TRIANGLES, 0, 1);
	}
	fake_swap();
}

/* A tracer gives the program its own library in place of the driver's. */
TEST(a_call_that_passes_glprof_twice_counts_once) {
	struct recording run =
	    record("through_overlay_and_back", 0,
	           "GLPROF_DETAIL=frame OVERLAY=${SELF%/*}/liboverlay.so " OVERLAY_FIRST);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 100);
}

/* The host links no GL, and finds its plugins through its RUNPATH alone. */
static struct recording record_host(const char *scenario) {
	setenv("SELF", output_of("echo ${SELF%%/*}/plugin_host"), true);
	output_of("$SELF %s", scenario);
	return record(scenario, 0, "");
}

TEST(plugins_keep_their_own_providers) {
	struct recording run = record_host("two_providers");
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 10 + 20 + 10);
	ck_assert_int_eq(run.untimed, 0);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_EACH(a_plugin_that_prefers_its_own_libraries_is_seen, 4) {
	setenv("SELF", output_of("echo ${SELF%%/*}/plugin_host"), true);
	struct recording run = record("binds_deeply", _i, "");
	ck_assert_int_eq(run.count, 11);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 11);
}
#endif

TEST(a_plugin_is_bound_straight_to_the_thunks_of_its_provider) {
	ck_assert_str_eq(record_host("plugin_binding").outcome.out, "1");
}

static void *open_and_close(void *stop) {
	while (!*(atomic_bool *)stop) {
		void *plugin = dlopen(LIBRARY_DIR "/libplugin_b.so", RTLD_NOW);
		EXPECT(plugin != NULL && dlsym(plugin, "plugin_render") != NULL && dlclose(plugin) == 0);
	}
	return NULL;
}

SCENARIO(loads_while_swapping) {
	pthread_t other;
	atomic_bool stop = false;
	fake_context();
	fake_frames(10, 1, 1);
	EXPECT(pthread_create(&other, NULL, open_and_close, &stop) == 0);
	for (int64_t start = clock_now(); clock_now() - start < NS_PER_S;) {
		EXPECT(dlsym(dlopen(NULL, RTLD_LAZY), "no_such_thing") == NULL);
		fake_frames(1, 1, 1);
		EXPECT(dlerror() != NULL);
	}
	stop = true;
	pthread_join(other, NULL);
}

TEST(plugins_may_come_and_go_on_another_thread_and_a_swap_leaves_dlerror) {
	ck_assert_int_gt(record("loads_while_swapping", 0, "ASAN_OPTIONS=detect_odr_violation=0").count,
	                 10);
}

TEST(gl_that_is_closed_and_loaded_again_is_found_again) {
	ck_assert_int_eq(record_host("reloads").count, 20 * 3);
}

TEST(no_call_is_made_into_a_driver_that_is_gone) {
	struct recording run = record_host("unloads_untidily");
	ck_assert_int_eq(run.count, 10);
	ck_assert_int_eq(run.untimed, 0);
}

TEST(a_variable_named_like_a_gl_function_keeps_working) {
	ck_assert_int_eq(record_host("variable").calls[CATEGORY_RENDER], 1);
}
