/* How a run ended, and what a gate makes of that. */

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

enum { EXITS, RUNS_ON, CRASHES, HANGS, QUITS_EARLY };

static void quit(int number) {
	(void)number;
	_exit(0);
}

/* It has a helper, and takes SIGINT for a request to quit, as many games do. */
SCENARIO(title) {
	if (variant == CRASHES && fork() == 0) {
		clock_sleep(20 * NS_PER_S);
		_exit(0);
	}
	signal(SIGINT, quit);
	fake.missing = "glBeginQuery"; /* so no fragments are counted */
	fake_context();
	for (int frame = 0; variant == RUNS_ON || frame < (variant == QUITS_EARLY ? 3 : 60); frame++) {
		fake_frames(1, 2, 100);
		clock_sleep((variant == CRASHES ? 12 : 2) * NS_PER_MS);
	}
	if (variant == CRASHES) {
		raise(SIGKILL);
	}
	if (variant == HANGS) {
		clock_sleep(600 * NS_PER_S);
	}
}

static const struct {
	int seconds, status;
	const char *ending, *breakage;
} cases[] = {
    [EXITS] = {30, 0, "exit", NULL},
    [RUNS_ON] = {1, 0, "duration", NULL},
    [CRASHES] = {2, 128 + SIGKILL, "killed", "new.gz crashed or was killed"},
    [HANGS] = {3, 0, "hang", "new.gz hung, with no frame for the last"},
    [QUITS_EARLY] = {30, 0, "exit", "new.gz has only 3 frames"},
};

TEST_EACH(a_broken_run_fails_the_gate_in_every_format, LENGTH(cases)) {
	output_of("glprof run -o base.gz -- $SELF title");
	struct outcome run =
	    shell("glprof run --duration %d -o new.gz -- $SELF title %d", cases[_i].seconds, _i);
	ck_assert_int_eq(run.status, cases[_i].status);
	ck_assert_str_eq(output_of("glprof summary --json new.gz | jq -r .ending"), cases[_i].ending);
	ASSERT_PART(run.out, "The program hung", _i == HANGS);
	ck_assert(_i != HANGS || read_recording("new.gz").count == 60);
	static const char *const formats[] = {"text", "json", "markdown", "junit"};
	for (size_t i = 0; i < LENGTH(formats); i++) {
		struct outcome diff =
		    shell("glprof diff --threshold 1000 --format %s base.gz new.gz", formats[i]);
		ck_assert_int_eq(diff.status, cases[_i].breakage != NULL);
		ASSERT_PART(diff.out, "broken", diff.status);
		ASSERT_HAS(diff.out, cases[_i].breakage != NULL ? cases[_i].breakage : "");
	}
	ck_assert_int_eq(shell("glprof diff new.gz new.gz").status, 0);
}

static void exit_from_handler(int number) {
	(void)number;
	exit(0); // NOLINT: old games do this
}

static void fail_from_handler(int number) {
	(void)number;
	exit(1); // NOLINT: crash reporters do this
}

static void reset_and_exit(int number) {
	signal(number, SIG_DFL);
	exit_from_handler(number);
}

enum twist { PLAIN, OTHER_THREAD, FULL_MASK, NO_SIGNAL, GL_CLOSED, BLOCKS_SIGILL, NO_MASK };

static const struct {
	void (*handler)(int number);
	int signal, silent_seconds;
	const char *launcher, *ending;
	enum twist twist;
} last_steps[] = {
    {quit, SIGTERM, 0, "", "exit", PLAIN},
    {quit, SIGTERM, 3, "", "exit", PLAIN},
    {_exit, SIGTERM, 0, "", "killed", PLAIN},
    {quit, SIGTERM, 0, "bash -c '\"$@\" & ' -", "exit", PLAIN},
    {_exit, SIGTERM, 0, "bash -c '\"$@\"; true' -", "killed", PLAIN},
    {exit_from_handler, SIGTERM, 0, "", "exit", PLAIN},
    {exit_from_handler, SIGTERM, 3, "", "hang", PLAIN},
    {exit_from_handler, SIGSEGV, 0, "", "killed", PLAIN},
    {reset_and_exit, SIGSEGV, 0, "", "killed", PLAIN},
    {exit_from_handler, SIGSEGV, 0, "", "killed", OTHER_THREAD},
    {exit_from_handler, SIGTERM, 2, "", "hang", FULL_MASK},
    {exit_from_handler, SIGTERM, 2, "", "exit", NO_SIGNAL},
    {exit_from_handler, SIGTERM, 2, "", "exit", GL_CLOSED},
    {exit_from_handler, SIGTERM, 2, "", "hang", BLOCKS_SIGILL},
    {SIG_DFL, SIGCHLD, 0, "", "exit", BLOCKS_SIGILL},
    {fail_from_handler, SIGSEGV, 0, "", "killed", NO_MASK},
    {fail_from_handler, SIGSEGV, 0, "bash -c '\"$@\"; true' -", "killed", FULL_MASK},
    {fail_from_handler, SIGTERM, 0, "", "exit", PLAIN},
    {fail_from_handler, SIGSEGV, 3, "", "killed", NO_MASK},
};

static void *raise_signal(void *number) {
	raise(*(int *)number);
	return NULL;
}

SCENARIO(ends_in_handler) {
	enum twist twist = last_steps[variant].twist;
	int number = last_steps[variant].signal;
	fake_context();
	for (int frame = 0; frame < 60; frame++) {
		fake_frames(1, 2, 100);
		clock_sleep(15 * NS_PER_MS);
	}
	if (twist == GL_CLOSED) {
		fake_use(EGL_NO_CONTEXT);
		eglTerminate(FAKE_DISPLAY);
	}
	clock_sleep(last_steps[variant].silent_seconds * NS_PER_S);
	struct sigaction action = {.sa_handler = last_steps[variant].handler,
	                           .sa_flags = twist == NO_MASK ? SA_NODEFER : 0};
	sigset_t all;
	sigfillset(&all);
	if (twist == FULL_MASK) {
		action.sa_mask = all;
	}
	sigaction(number, &action, NULL);
	if (twist == BLOCKS_SIGILL) {
		sigset_t one;
		sigemptyset(&one);
		sigaddset(&one, SIGILL);
		sigprocmask(SIG_BLOCK, &one, NULL);
	}
	pthread_t other;
	if (twist == NO_SIGNAL) {
		sigprocmask(SIG_BLOCK, &all, NULL);
	} else if (twist == OTHER_THREAD) {
		pthread_create(&other, NULL, raise_signal, &number);
		pthread_join(other, NULL);
	} else {
		raise(number);
	}
}

TEST_EACH(quitting_crashing_and_hanging_differ_however_the_program_leaves, LENGTH(last_steps)) {
	struct outcome run =
	    shell("glprof run -o r.gz -- %s $SELF ends_in_handler %d", last_steps[_i].launcher, _i);
	ASSERT_PART(run.out, "The program crashed", strcmp(last_steps[_i].ending, "killed") == 0);
	ck_assert_str_eq(output_of("gzip -t r.gz && glprof summary --json r.gz | jq -r .ending"),
	                 last_steps[_i].ending);
}

TEST(the_wait_status_is_recorded_even_where_a_launcher_hides_it) {
	shell("glprof run -o a.gz -- bash -c '$SELF ends_in_handler 2; true'; "
	      "glprof run -o b.gz -- sh -c '$SELF title %d; true'",
	      CRASHES);
	ck_assert_str_eq(output_of("for r in a b; do zcat $r.gz | tail -n 1 | jq -c '[.endedBy, "
	                           ".exitCode, .exitSignal]'; done"),
	                 "[\"program\",15,null]\n[\"program\",null,9]");
}

TEST(one_crash_in_the_base_does_not_excuse_a_side_that_always_crashes) {
	shell("mkdir base new; glprof run -o base/ -- $SELF title; for side in base new new; do "
	      "glprof run -o $side/ -- $SELF ends_in_handler 7; done");
	struct outcome diff = shell("glprof diff base new");
	ck_assert_int_eq(diff.status, 1);
	ASSERT_HAS(diff.out, ": broken\n");
}

/* The first dies of the signal; the second answers it, and the third does so when it has hung. */
TEST_EACH(ctrl_c_is_an_end_by_the_user, 3) {
	static const char *const programs[] = {"until_told", "title 1", "title 3"};
	struct outcome run = shell("set -m; glprof run -o r.gz -- $SELF %s & until [ -s r.gz ]; do "
	                           "sleep 0.05; done; sleep %d; kill -INT -- -$!; wait $!",
	                           programs[_i], _i == 2 ? 3 : 0);
	ASSERT_HAS(run.out, _i == 2 ? "The program hung" : "The program was ended by the user.");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -r .endedBy"), "user");
}

TEST(a_failure_long_after_a_signal_is_the_programs_own) {
	shell(
	    "glprof run -o r.gz -- sh -c \"trap '' HUP; $SELF ends_in_handler %zu\" & until [ -s r.gz "
	    "]; do sleep 0.05; done; kill -HUP $!; wait $!",
	    LENGTH(last_steps) - 1);
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.ending, .endedBy]'"),
	                 "[\"killed\",\"program\"]");
}

TEST(an_interrupt_by_a_watchdog_is_not_the_users) {
	shell("glprof run -o r.gz -- bash -c 'set -m; $SELF until_told & until [ -s r.gz ]; do sleep "
	      "0.05; done; kill -INT $!; wait'");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.ending, .exitSignal]'"),
	                 "[\"killed\",2]");
}

enum { WAITS_FOR_INPUT, DRAWS_SLOWLY };

SCENARIO(still) {
	fake_context();
	fake_frames(variant == WAITS_FOR_INPUT ? 30 : 1, 1, 1);
	if (variant == WAITS_FOR_INPUT) {
		poll(NULL, 0, -1);
	}
	clock_sleep(2 * NS_PER_S);
	fake_frames(1, 1, 1);
	clock_sleep(10 * NS_PER_S);
}

TEST_EACH(an_idle_or_a_slow_program_has_not_hung, 2) {
	ASSERT_HAS(output_of("glprof run --duration %d -o r.gz -- $SELF still %d", _i ? 6 : 3, _i),
	           _i == DRAWS_SLOWLY ? "The program was slow to draw" : "The program was idle");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -r .ending"), "duration");
}

TEST(a_hang_shows_even_if_another_tool_kills_the_program) {
	output_of(
	    "LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz $SELF title %d & p=$!; trap 'kill -9 $p' EXIT; "
	    "for try in $(seq 100); do glprof summary --json r.gz | jq -e '.ending == \"hang\"' && "
	    "exit; sleep 0.2; done; exit 1",
	    HANGS);
}

TEST(a_series_that_lacks_runs_fails) {
	struct outcome outcome =
	    shell("glprof run --repeat 5 -o a/ -- bash -c '! mkdir once || $SELF title'");
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "run 2 of 5 recorded nothing");
	outcome = shell("set -m; glprof run --repeat 5 -o b/ -- $SELF title %d & until ls b/*.gz; do "
	                "sleep 0.1; done; kill -INT $!; wait $!",
	                RUNS_ON);
	ck_assert_int_eq(outcome.status, 128 + SIGINT);
	ASSERT_HAS(outcome.err, "interrupted in run 1 of 5");
}

TEST(only_the_drivers_variables_are_recorded_and_diff_shows_them) {
	output_of("TOKEN=secret glprof run -o a.gz -- $SELF title; mesa_glthread=true glprof run -o "
	          "b.gz -- $SELF title");
	ck_assert_int_eq(shell("zgrep -q secret a.gz").status, 1);
	ck_assert_str_eq(output_of("glprof summary --json a.gz | jq -r .run.kernel"),
	                 output_of("uname -r"));
	ASSERT_HAS(shell("glprof diff a.gz b.gz").out, "Changed: mesa_glthread from unset to true\n");
}

/* For the tests of ab. */
SCENARIO(leaves_quietly) {
	fake.missing = "glBeginQuery";
	fake_context();
	for (int frame = 0; frame < 300; frame++) {
		fake_frames(1, 2, 100);
		clock_sleep(4 * NS_PER_MS);
	}
	_exit(0);
}

/* For the tests of the nightly script. */
SCENARIO(sized) {
	fake.missing = "glBeginQuery";
	fake_context();
	fake_frames(50, 1, variant);
}

/* A capped game, whose draw takes `variant` microseconds. */
SCENARIO(paced) {
	fake.missing = "glBeginQuery";
	fake_context();
	for (int frame = 0; frame < 40; frame++) {
		fake_frames(1, 1, variant);
		clock_sleep(4 * NS_PER_MS);
	}
}

/* Its frames take `variant` milliseconds. */
SCENARIO(endless) {
	fake.missing = "glBeginQuery";
	for (fake_context();; clock_sleep(variant * NS_PER_MS)) {
		fake_frames(1, 1, 100);
	}
}
