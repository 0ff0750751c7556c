/* How a run ended, and what a gate makes of that. */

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
	ASSERT_PART(run.out, "the program hung", _i == HANGS);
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

static void reset_and_exit(int number) {
	signal(number, SIG_DFL);
	exit_from_handler(number);
}

enum twist { PLAIN, OTHER_THREAD, FULL_MASK, NO_SIGNAL, GL_CLOSED, BLOCKS_SIGILL };

static const struct {
	void (*handler)(int number);
	int signal, silent_seconds;
	const char *launcher, *ending;
	enum twist twist;
} last_steps[] = {
    {quit, SIGTERM, 0, "", "exit", PLAIN},
    {quit, SIGTERM, 3, "", "hang", PLAIN},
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
	struct sigaction action = {.sa_handler = last_steps[variant].handler};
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
	ASSERT_PART(run.out, "The program crashed", last_steps[_i].signal == SIGSEGV);
	ck_assert_str_eq(output_of("gzip -t r.gz && glprof summary --json r.gz | jq -r .ending"),
	                 last_steps[_i].ending);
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
