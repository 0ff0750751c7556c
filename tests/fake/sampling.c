/* Sampling stacks disturbs nothing, and misses no thread. */

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/samples.h"
#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define CPU_RUN "glprof run --cpu --log warn -o r.gz -- "
#define ROUNDS 10000
#define BLOCK (96 << 10) /* more than a pipe holds */

static int pipe_ends[2], socket_ends[2];

static void *echo(void *unused) {
	static char block[BLOCK / 8];
	for (ssize_t size; (size = read(pipe_ends[0], block, sizeof(block))) > 0;) {
		EXPECT(send(socket_ends[0], block, (size_t)size, 0) == size);
	}
	return unused;
}

/* A signal or a tracer's stop would end each of these calls early. */
SCENARIO(wants_whole_results) {
	static char block[BLOCK];
	pthread_t other;
	EXPECT(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0);
	fake_context();
	EXPECT(pthread_create(&other, NULL, echo, NULL) == 0);
	for (int round = 0; round < ROUNDS; round++) {
		EXPECT(getrandom(block, BLOCK / 2, 0) == BLOCK / 2);
		EXPECT(write(pipe_ends[1], block, BLOCK) == BLOCK);
		EXPECT(recv(socket_ends[1], block, BLOCK, MSG_WAITALL) == BLOCK);
		fake_frames(round % 10 == 0, 1, 1);
	}
}

TEST(no_system_call_gives_a_short_result) {
	output_of(CPU_RUN "$SELF wants_whole_results");
	ASSERT_HAS(output_of("glprof export --format folded r.gz"), "getrandom");
}

TEST(on_an_old_kernel_only_user_mode_is_sampled) {
	output_of("(sleep 0.5; touch quit) & " CPU_RUN "setarch --uname-2.6 $SELF works_until_told");
	ASSERT_HAS(output_of("glprof export --format folded r.gz"), "do_short_job");
}

/* As a crash reporter does it. */
SCENARIO(is_traced) {
	pid_t game = getpid();
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	fake_context();
	for (int frame = 0, status; frame < 300; frame++) {
		fake_frames(1, 1, 1);
		pid_t reporter = fork();
		if (reporter == 0) {
			_exit(ptrace(PTRACE_ATTACH, game, 0, 0) != 0 || waitpid(game, NULL, 0) != game ||
			      ptrace(PTRACE_DETACH, game, 0, 0) != 0);
		}
		while (waitpid(reporter, &status, WNOHANG) == 0) {
		}
		EXPECT(status == 0);
	}
}

TEST(a_tracer_can_attach_at_any_time) {
	output_of(CPU_RUN "$SELF is_traced && zgrep -q '\"stacks\":' r.gz");
}

static _Atomic int64_t job_ns;

/* It lasts a tenth of a sampling period on any machine. The thread's start is no part of it. */
static __attribute__((noinline)) void *do_short_job(void *unused) {
	int64_t start_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
	int64_t spent_ns = 0;
	while (spent_ns < SAMPLE_PERIOD_NS / 10) {
		for (volatile int i = 0; i < 100000; i++) {
		}
		spent_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	}
	job_ns += spent_ns;
	return unused;
}

SCENARIO(has_short_threads) {
	fake_context();
	int frames = 0;
	for (; job_ns < 2 * NS_PER_S; frames++) {
		pthread_t jobs[10];
		for (size_t i = 0; i < LENGTH(jobs); i++) {
			EXPECT(pthread_create(&jobs[i], NULL, do_short_job, NULL) == 0);
		}
		for (size_t i = 0; i < LENGTH(jobs); i++) {
			pthread_join(jobs[i], NULL);
		}
		fake_frames(1, 1, 1);
	}
	fprintf(stderr, "%f", (double)job_ns / 1e6 / frames);
}

/* With some 300 samples, 30% is five deviations. */
TEST(short_lived_threads_get_their_time) {
	double truth = strtod(shell(CPU_RUN "$SELF has_short_threads").err, NULL);
	const char *found = output_of("glprof summary --json --frames all --by function r.gz | jq "
	                              "'.items[] | select(.name | test(\"do_short_job\")).totalMs'");
	ck_assert_double_eq_tol(strtod(found, NULL) / truth, 1, 0.3);
}

SCENARIO(works_until_told) {
	fake_context();
	while (access("quit", F_OK) != 0) {
		do_short_job(NULL);
		fake_frames(1, 1, 1);
	}
}

static void ignore(int number) {
	(void)number;
}

/* With variant 1 it takes a signal there, as Go does. */
SCENARIO(has_a_signal_stack) {
	static char stack[1 << 16], zeros[sizeof(stack)];
	sigaltstack(&(stack_t){stack, 0, sizeof(stack)}, NULL);
	sigaction(variant ? SIGURG : SIGSEGV,
	          &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_ONSTACK}, NULL);
	fake_context();
	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < NS_PER_S / 2) {
		fake_frames(1, 1, 1);
		do_short_job(NULL);
	}
	EXPECT((memcmp(stack, zeros, sizeof(stack)) != 0) == variant);
}

TEST_EACH(a_signal_stack_that_is_only_for_a_crash_is_not_touched, 2) {
	output_of(CPU_RUN "$SELF has_a_signal_stack %d && zgrep -q do_short_job r.gz", _i);
}

TEST(a_snapshot_has_stacks) {
	output_of(
	    "trap 'touch quit; wait' EXIT; " CPU_RUN
	    "bash -c 'echo $$ > pid; exec $SELF works_until_told' & "
	    "until [ -s r.gz ]; do sleep 0.1; done; sleep 1; glprof ctl $(cat pid) snapshot -o s.gz");
	ASSERT_HAS(output_of("glprof summary --by function s.gz"), "do_short_job");
}

TEST_EACH(damaged_stacks_get_a_warning, 3) {
	output_of("(sleep 0.5; touch quit) & " CPU_RUN "$SELF works_until_told");
	const char *changes[] = {".", "if .stacks then .stacks += .stacks else . end", "del(.stacks)"};
	ASSERT_PART(shell("zcat r.gz | jq -c '%s' | glprof summary -", changes[_i]).err,
	            "repeated or missing", _i > 0);
}
