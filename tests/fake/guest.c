/* What a program may do to its own process, and must still be able to. */

#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define NO_LEAK_CHECK "ASAN_OPTIONS=detect_leaks=0"

static jmp_buf escape;

static void jump_out(void) {
	fake.on_draw = NULL;
	longjmp(escape, 1);
}

static void *own_escape[5];

static void jump_out_unaided(void) {
	fake.on_draw = NULL;
	__builtin_longjmp(own_escape, 1);
}

static __attribute__((noinline)) void render_deeper(int frames) {
	volatile char locals[4096] = "";
	fake_frames(frames, 1, 1 + locals[0]);
	locals[1] = 0;
}

SCENARIO(jumps_out_and_goes_deeper) {
	fake_context();
	fake_frames(10, 1, 1);
	if (setjmp(escape) == 0 && __builtin_setjmp(own_escape) == 0) {
		fake.on_draw = variant ? jump_out_unaided : jump_out;
		glDrawArrays(GL_TRIANGLES, 0, 1);
	}
	render_deeper(100);
}

TEST(frames_after_a_jump_out_of_a_call_are_recorded) {
	struct recording run = record("jumps_out_and_goes_deeper", 0, "");
	ck_assert_int_eq(run.count, 110);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 111);
}

static void jump_within(void) {
	jmp_buf near;
	if (setjmp(near) == 0) {
		longjmp(near, 1);
	}
}

SCENARIO(jumps_within_calls) {
	fake_context();
	fake.on_draw = jump_within;
	fake_frames(20, 1, 1);
}

TEST(a_jump_within_a_call_costs_nothing) {
	struct recording run = record("jumps_within_calls", 0, "GLPROF_DETAIL=call");
	ck_assert(run.count == 20 && run.untimed == 0);
}

/* No library knows of such a jump. */
TEST(a_jump_of_the_programs_own_making_costs_a_few_frames_and_that_is_said) {
	struct recording run = record("jumps_out_and_goes_deeper", 1, "");
	ck_assert_int_eq(run.count, 107);
	ASSERT_HAS(run.outcome.err, "jumped out of a GL call");
	ASSERT_LACKS(output_of("glprof summary --full report.jsonl.gz"), "Nothing was dropped");
	output_of("glprof summary --json report.jsonl.gz | jq -e '.complete == false'");
}

SCENARIO(draws_with_no_context) {
	glDrawArrays(GL_TRIANGLES, 0, 1);
	fake_context();
	fake_frames(10, 1, 1);
}

TEST(calls_that_could_not_be_recorded_are_named) {
	record("draws_with_no_context", 0, "");
	const char *text = output_of("glprof summary --full report.jsonl.gz");
	ASSERT_HAS(text, "drew with no EGL or GLX context");
	ASSERT_LACKS(text, "Nothing was dropped");
}

static void *render_while_cancelled(void *frames) {
	fake_context();
	pthread_cancel(pthread_self());
	fake_frames(30, 3, 1);
	eglReleaseThread();
	*(int *)frames = 30;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &(int){0});
	return NULL;
}

/* The driver's glFinish, which only glprof calls here, is a cancellation point. So is the write of
 * a warning. */
SCENARIO(cancelled) {
	pthread_t other;
	int frames = 0;
	EXPECT(pthread_create(&other, NULL, render_while_cancelled, &frames) == 0 &&
	       pthread_join(other, NULL) == 0 && frames == 30);
}

TEST(glprof_adds_no_cancellation_point) {
	ck_assert_int_eq(record("cancelled", 0, "GLPROF_TIMING=sync GLPROF_LOG=debug").count, 30);
}

static int thread_count(void) {
	DIR *folder = opendir("/proc/self/task");
	int count = -2;
	while (folder != NULL && readdir(folder) != NULL) {
		count++;
	}
	EXPECT(folder != NULL && closedir(folder) == 0);
	return count;
}

static atomic_int frames_made;
static pthread_mutex_t rendering = PTHREAD_MUTEX_INITIALIZER;

static void *render_for_ever(void *unused) {
	fake_context();
	for (;; frames_made++) {
		pthread_mutex_lock(&rendering);
		fake_frames(1, 1, 1);
		pthread_mutex_unlock(&rendering);
		clock_sleep(100 * NS_PER_US);
	}
	return unused;
}

static void end_at_once(void) {
	_exit(0);
}

static void take_long(void) {
	for (int before = frames_made; frames_made < before + 500;) {
		clock_sleep(NS_PER_MS);
	}
	clock_sleep(500 * NS_PER_MS);
	pthread_mutex_lock(&rendering); /* no driver survives a frame during its own end */
}

/* The handler stands for the driver's, or for a slow one of the program's. */
SCENARIO(exits_while_rendering) {
	pthread_t other;
	EXPECT(pthread_create(&other, NULL, render_for_ever, NULL) == 0);
	while (frames_made < 50) {
		clock_sleep(NS_PER_MS);
	}
	if (variant == 2) {
		execlp("true", "true", NULL);
	}
	atexit(variant ? take_long : end_at_once);
}

TEST_EACH(the_report_is_stored_before_the_driver_ends_under_a_rendering_thread, 3) {
	struct recording run = record("exits_while_rendering", _i, NO_LEAK_CHECK);
	ck_assert_int_ge(run.count, _i == 1 ? 550 : 50);
	ck_assert_int_eq(run.unclean, _i < 2);
}

SCENARIO(is_done_with_gl) {
	for (int round = 0; round < 3; round++) {
		EGLContext context = fake_context();
		fake_frames(10, 1, 1);
		EXPECT(thread_count() == 2);
		fake_use(round == 0 ? NULL : context);
		eglTerminate(FAKE_DISPLAY);
		fake_use(NULL);
		EXPECT(thread_count() == 1);
		// NOLINTNEXTLINE(cert-env33-c)
		EXPECT(system("! flock -n report.jsonl.gz true") == 0);
	}
	if (variant == 1) {
		fake_context();
		clock_sleep(300 * NS_PER_MS);
	}
	_exit(0);
}

TEST_EACH(no_thread_outlives_gl_and_the_report_is_held_and_whole_until_gl_is_back, 2) {
	struct recording run = record("is_done_with_gl", _i, "");
	ck_assert_int_eq(run.count, 30);
	ck_assert_int_eq(run.unclean, _i);
}

static void kill_on(const unsigned *numbers, size_t count) {
	for (size_t i = 0; i < count; i++) {
		struct sock_filter code[] = {
		    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, numbers[i], 0, 1),
		    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		};
		EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
		       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		             &(struct sock_fprog){LENGTH(code), code}) == 0);
	}
}

SCENARIO(filters_system_calls) {
	static const unsigned numbers[] = {SYS_accept4, SYS_socket, SYS_bind, 436 /* close_range */};
	kill_on(numbers, variant == 0 ? 1 : LENGTH(numbers));
	fake_context();
	fake_frames(10, 1, 1);
	clock_sleep(200 * NS_PER_MS);
}

TEST_EACH(a_seccomp_filter_does_not_kill, 2) {
	ck_assert_int_eq(record("filters_system_calls", _i,
	                        _i ? "GLPROF_SYSCALLS=basic " NO_LEAK_CHECK : NO_LEAK_CHECK)
	                     .count,
	                 10);
}

SCENARIO(may_not_write) {
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){0});
	fake_context();
	FAKE_GL(CREATESHADERPROGRAMV, glCreateShaderProgramv)
	(GL_VERTEX_SHADER, 1, (const char *[]){"x"});
	fake_frames(10, 1, 1);
}

TEST(a_limit_on_file_size_does_not_kill) {
	record("may_not_write", 0, "GLPROF_SHADERS=shaders");
	output_of("ls shaders/*.vert");
}

TEST(of_two_copies_only_one_records) {
	output_of("cp ${PRELOAD##*:} copy.so");
	struct recording run = record(
	    "plain", 0,
	    "LD_PRELOAD=$PRELOAD:$PWD/copy.so GLPROF_OUTPUT=out/ ASAN_OPTIONS=detect_odr_violation=0");
	ASSERT_HAS(run.outcome.err, "only the first records");
	run = read_recording(output_of("ls out/*"));
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 100);
}

SCENARIO(execs) {
	char *words[] = {"sh", "-c", "exit $CODE", NULL};
	char *environment[] = {"CODE=5", NULL};
	fake_context();
	fake_frames(20, 1, 1);
	glClear(GL_COLOR_BUFFER_BIT);
	EXPECT(execl("/no/such/program", "none", NULL) == -1 && errno == ENOENT);
	fake_frames(20, 1, 1);
	setenv("CODE", "4", true);
	switch (variant) {
	case 0:
		execv("/bin/sh", words);
		break;
	case 1:
		execve("/bin/sh", words, environment);
		break;
	case 2:
		execvp("sh", words);
		break;
	case 3:
		execvpe("sh", words, environment);
		break;
	case 4:
		execlp("sh", "sh", "-c", "exit $CODE", NULL);
		break;
	default:
		execle("/bin/sh", "sh", "-c", "exit $CODE", NULL, environment);
	}
}

TEST_EACH(an_exec_loses_nothing_whether_it_works_or_fails, 6) {
	struct recording run = record_any("execs", _i, NO_LEAK_CHECK);
	ck_assert_int_eq(run.outcome.status, 4 + _i % 2);
	ck_assert_int_eq(run.count, 40);
	ck_assert(!run.unclean);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static void restart(int number) {
	execlp("true", "true", NULL); // NOLINT: glibc's is safe
	_exit(number);
}

/* A double free aborts with the heap's lock held. */
SCENARIO(crashes_and_restarts) {
	fake_context();
	fake_frames(20, 1, 1);
	sigaction(SIGABRT, &(struct sigaction){.sa_handler = restart, .sa_flags = SA_NODEFER}, NULL);
	void *volatile block = malloc(5000);
	void *volatile guard = malloc(5000);
	free(block);
	free(block); // NOLINT(clang-analyzer-unix.Malloc)
	free(guard);
}

TEST(a_crash_handler_can_still_exec) {
	ASSERT_HAS(record("crashes_and_restarts", 0, "MALLOC_ARENA_MAX=1").outcome.err, "double free");
}
#endif

#ifndef __SANITIZE_ADDRESS__ /* which has an allocator of its own */
SCENARIO(large_blocks) {
	fake_context();
	glClear(GL_COLOR_BUFFER_BIT);
	fake_swap();
	int mapped = (int)mallinfo2().hblks;
	void *volatile block = malloc(8 << 20);
	EXPECT((int)mallinfo2().hblks > mapped);
	free(block);
}

/* It would also stop trimming the heap, which makes some programs a quarter faster. */
TEST(glibc_goes_on_mapping_large_blocks) {
	ck_assert_int_eq(record("large_blocks", 0, "GLPROF_TIMING=sync").count, 1);
}
#endif
