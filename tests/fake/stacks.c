/* The thread's time, and glprof run --cpu. */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define OWN __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")
#define CPU_RUN "glprof run --cpu --log warn -o r.gz -- "

/* It reads the clock seldom, since a system call draws the samples of the moments before it. */
static inline __attribute__((always_inline)) void spin(int64_t ns) {
	for (int64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + ns;
	     clock_read(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (volatile int i = 0; i < 250000; i++) {
		}
	}
}

static OWN void light(void) {
	spin(NS_PER_MS);
}

static OWN void middling(void) {
	spin(3 * NS_PER_MS);
}

static OWN void heavy(int64_t ms) {
	spin(ms * NS_PER_MS);
}

static OWN void update(int64_t ms) {
	light();
	middling();
	heavy(ms);
	NO_TAIL_CALL();
}

SCENARIO(weighs) {
	fake_context();
	for (int frame = 0; frame < (variant > 0 ? 80 : 600); frame++) {
		update(6 + variant);
		fake_frames(1, 1, 1);
	}
}

/* With some 750 samples, 9 points are five deviations; a busy machine makes that fewer. */
TEST_EACH(functions_get_their_shares_stripped_or_not, 2) {
	output_of("cp $SELF game && %s game && " CPU_RUN "./game weighs", _i ? "strip" : "true");
	ck_assert_str_eq(output_of("glprof summary --json --by function r.gz | jq -c '[[.items[] | "
	                           "select(.module == \"game\")][:3] | (map(.meanMs) | add) as $all | "
	                           "map(.meanMs / $all) | (.[0] - 0.6, .[1] - 0.3, .[2] - 0.1) | fabs "
	                           "< 0.09], .cpu.owners[0].kind, .cpu.notUnwoundShare < 0.05'"),
	                 "[true,true,true]\n\"program\"\ntrue");
	output_of("glprof summary --json --by function --top 0 r.gz | jq -e 'all(.items[]; .highMs > "
	          ".meanMs)'");
	output_of("rm game");
	ASSERT_HAS(output_of("glprof summary --by function --top 1 r.gz"), _i ? "game+0x" : "heavy");
	ASSERT_PART(output_of("glprof export --format folded r.gz"), ";scenario_weighs;update", !_i);
	ASSERT_HAS(output_of("glprof export --format chrome r.gz | grep -m1 Stacks || true"),
	           "Stacks of thread");
}

/* The client makes its cache as soon as it is asked for a file. */
TEST(debug_files_are_never_downloaded_and_the_program_keeps_the_setting) {
	test_needs("/sbin/ldconfig -p | grep libdebuginfod", "libdebuginfod1");
	const char *seen = output_of("cp $SELF game && strip game && export "
	                             "DEBUGINFOD_URLS=file://$PWD DEBUGINFOD_CACHE_PATH=$PWD/cache "
	                             "&& glprof run --cpu --repeat 2 -o runs/ -- sh -c 'echo "
	                             "$DEBUGINFOD_URLS; exec ./game weighs 1' "
	                             "&& glprof summary --by site runs");
	ck_assert_int_eq(occurrences(seen, "file://"), 2);
	ck_assert_int_ne(access("cache", F_OK), 0);
}

TEST(diff_names_the_function_that_has_grown) {
	output_of("glprof run --cpu --repeat 2 -o a/ -- $SELF weighs 1 && glprof run --cpu --repeat 2 "
	          "-o b/ -- $SELF weighs 20");
	ASSERT_HAS(shell("glprof diff --format json a b | jq -r '.culprits.function[0].name'").out,
	           "heavy");
}

static OWN void collect_garbage(void) {
	spin(150 * NS_PER_MS);
}

static OWN void load_level(void) {
	clock_sleep(150 * NS_PER_MS);
	NO_TAIL_CALL();
}

/* Its time is spread over the functions of a library. */
static OWN void check_saves(void) {
	static uint8_t data[1 << 18];
	void *zlib = dlopen("libz.so.1", RTLD_NOW);
	for (int turn = 0; turn < 50; turn++) {
		unsigned long (*sum)(unsigned long, const uint8_t *, unsigned) =
		    dlsym(zlib, turn % 2 ? "crc32" : "adler32");
		for (int64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + 5 * NS_PER_MS;
		     clock_read(CLOCK_THREAD_CPUTIME_ID) < end;) {
			data[0] = (uint8_t)sum(1, data, sizeof(data));
		}
	}
}

SCENARIO(stutters) {
	fake_context();
	for (int frame = 0; frame < 150; frame++) {
		light();
		if (frame == 60) {
			check_saves();
		} else if (frame == 90) {
			collect_garbage();
		} else if (frame == 120) {
			load_level();
		}
		middling();
		fake_frames(1, 1, 1);
	}
}

/* A busy machine adds a part of its own, so that one is set aside. */
#define HITCH \
	"glprof summary --json --top 0 r.gz | jq -r '.hitches[] | select(.frame == %d) | " \
	"[.parts[].cause | select(. != \"preempted\")][0] + \": \" + .explanation'"

TEST_EACH(work_and_sleep_are_different_causes_and_stacks_name_them, 2) {
	output_of("glprof run %s -o r.gz -- $SELF stutters", _i ? "--cpu" : "");
	const char *work = output_of(HITCH, 90);
	const char *sleep = output_of(HITCH, 120);
	ASSERT_HAS(work, "cpu: ");
	ASSERT_HAS(sleep, "sleep: ");
	ASSERT_HAS(work, _i ? " ms in collect_garbage (" : "ms running");
	ASSERT_HAS(sleep, _i ? " ms in load_level (" : "ms asleep or blocked");
	ck_assert(!_i || strstr(work, "called from scenario_stutters") != NULL);
	ck_assert(!_i || strstr(output_of(HITCH, 60), "libz.so") != NULL);
	const struct frame *frame = read_recording("r.gz").frames[120];
	ck_assert_double_eq_tol(
	    (double)(frame->usage.running_ns + frame->usage.asleep_ns + frame->usage.waiting_ns),
	    (double)frame->frame_ns, 10);
}

static void *hog(void *unused) {
	spin(60 * NS_PER_MS);
	return unused;
}

SCENARIO(is_crowded) {
	cpu_set_t one;
	pthread_t hogs[8];
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	EXPECT(sched_setaffinity(0, sizeof(one), &one) == 0);
	fake_context();
	for (int frame = 0; frame < 30; frame++) {
		for (size_t i = 0; frame == 15 && i < LENGTH(hogs); i++) {
			EXPECT(pthread_create(&hogs[i], NULL, hog, NULL) == 0 && pthread_detach(hogs[i]) == 0);
		}
		heavy(20);
		fake_frames(1, 1, 1);
	}
}

TEST(a_busy_neighbour_is_called_preempted) {
	record("is_crowded", 0, "");
	ck_assert_str_eq(output_of("glprof summary --json report.jsonl.gz | jq -r '.hitches[0].cause'"),
	                 "preempted");
}

/* x86 code that counts down, with no unwind table. */
static OWN void run_generated_code(void) {
	static void (*code)(void);
	if (code == NULL) {
		void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		code = (void (*)(void))memcpy(page, "\x50\xb9\x00\x00\x40\x00\xff\xc9\x75\xfc\x58\xc3", 12);
	}
#if defined(__x86_64__) || defined(__i386__)
	code();
	NO_TAIL_CALL();
#endif
}

SCENARIO(calls_gl) {
	fake_context();
	for (int frame = 0; frame < 150; frame++) {
		glDrawArrays(GL_TRIANGLES, 0, 3);
		run_generated_code();
		fake_swap();
	}
}

TEST(generated_code_is_shown_under_its_caller) {
	output_of(CPU_RUN "$SELF calls_gl");
	ASSERT_HAS(output_of("glprof export --format folded r.gz"),
	           ";scenario_calls_gl;run_generated_code;(generated code) ");
}

static atomic_int signals;

static void count_signal(int number) {
	(void)number;
	signals++;
}

/* What sampling is known to disturb: a wait that cannot restart, signals, and a child's status. */
SCENARIO(is_touchy) {
	struct epoll_event event;
	int status;
	fake_context();
	signal(SIGUSR1, count_signal);
	for (int frame = 0; frame < 300; frame++) {
		for (int i = 0; i < 300; i++) {
			raise(SIGUSR1);
		}
		fake_frames(1, 1, 1);
	}
	/* Each wait begins just as a sample may stop the thread. */
	int nothing = epoll_create1(0);
	for (int i = 0; i < 20000; i++) {
		EXPECT(epoll_pwait2(nothing, &event, 1, &(struct timespec){.tv_nsec = 1}, NULL) == 0);
	}
	EXPECT(signals == 90000 && epoll_wait(nothing, &event, 1, 300) == 0);
	fake_frames(1, 1, 1);
	if (fork() == 0) {
		heavy(50);
		_exit(5);
	}
	EXPECT(wait(&status) > 0 && WEXITSTATUS(status) == 5);
	exit(7);
}

TEST(sampling_leaves_waits_signals_and_statuses_alone) {
	ck_assert_int_eq(shell(CPU_RUN "$SELF is_touchy").status, 7);
	ck_assert_int_eq(shell(CPU_RUN "bash -c '$SELF is_touchy; exit $(($? + 1))'").status, 8);
	ASSERT_HAS(output_of("glprof export --format folded r.gz | grep ';epoll_wait;'"), ";(asleep) ");
}

static void *execute(void *unused) {
	/* Many words make it take long enough to be sampled. */
	static char *words[100000] = {"sh", "-c", "sleep 0.1; exit 7"};
	for (size_t i = 3; i + 1 < LENGTH(words); i++) {
		words[i] = "word";
	}
	execv("/bin/sh", words);
	return unused;
}

static void *keep_busy(void *unused) {
	spin(60 * NS_PER_S);
	return unused;
}

SCENARIO(executes) {
	pthread_t thread;
	fake_context();
	for (int frame = 0; frame < 30; frame++) {
		heavy(5);
		fake_frames(1, 1, 1);
	}
	for (int i = 0; i < 4; i++) {
		EXPECT(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
	}
	heavy(10);
	EXPECT(pthread_create(&thread, NULL, variant ? execute : keep_busy, NULL) == 0);
	(variant ? keep_busy : execute)(NULL);
}

TEST_EACH(an_exec_by_any_thread_goes_through, 2) {
	output_of("for try in 1 2 3 4; do timeout -s KILL 20 " CPU_RUN
	          "$SELF executes %d; [ $? = 7 ] || exit; done",
	          _i);
}

static OWN void wait_for(int64_t ms) {
	static struct timespec length;
	length = clock_timespec(ms * NS_PER_MS);
	nanosleep(&length, NULL);
	NO_TAIL_CALL();
}

static OWN void wait_for_physics(void) {
	wait_for(10);
	NO_TAIL_CALL();
}

static OWN void wait_for_audio(void) {
	wait_for(200);
	NO_TAIL_CALL();
}

SCENARIO(waits_twice) {
	fake_context();
	for (int frame = 0; frame < 60; frame++) {
		wait_for_physics();
		if (frame == 45) {
			wait_for_audio();
		}
		fake_frames(1, 1, 1);
	}
}

TEST(two_sleeps_in_one_place_keep_their_callers) {
	output_of(CPU_RUN "$SELF waits_twice");
	ASSERT_HAS(output_of(HITCH, 45), "called from wait_for_audio");
}

static OWN void load(int fd) {
	static char data[16 << 20];
	EXPECT(read(fd, data, sizeof(data)) > 0);
}

static OWN void *do_job(void *unused) {
	spin(10 * NS_PER_MS);
	return unused;
}

static void *render(void *unused) {
	int zeros = open("/dev/zero", O_RDONLY);
	fake_context();
	for (int frame = 0; frame < 80; frame++) {
		pthread_t job;
		EXPECT(pthread_create(&job, NULL, do_job, NULL) == 0 && pthread_join(job, NULL) == 0);
		load(frame == 20 ? fileno(popen("sleep 0.2; echo", "r")) : zeros); // NOLINT(cert-env33-c)
		for (int64_t end = clock_now() + 10 * NS_PER_MS; clock_now() < end;) {
			load(zeros);
		}
		fake_frames(1, 1, 1);
	}
	exit(0);
	return unused;
}

/* Its file and its first thread go, its other threads live for a frame, and a read blocks once. */
SCENARIO(is_elusive) {
	pthread_t thread;
	EXPECT(unlink("game") == 0 && pthread_create(&thread, NULL, render, NULL) == 0);
	clock_sleep(500 * NS_PER_MS);
	pthread_exit(NULL);
}

TEST(no_cpu_time_is_lost_or_taken_for_sleep) {
	output_of("cp $SELF game && " CPU_RUN "./game is_elusive");
	ck_assert_str_eq(
	    output_of(
	        "glprof summary --json --by function --top 0 --frames 40-79 r.gz | jq -r '.items[] | "
	        "select(.totalMs > 3) | .name' | grep -E '^(do_job|load)' | sort | xargs"),
	    "do_job (game) load (game)");
}

TEST(killing_glprof_never_leaves_the_program_stopped) {
	output_of("for try in 1 2 3; do rm -f done; " CPU_RUN
	          "bash -c '$SELF weighs 1 && touch done' & sleep 0.$((try + 2)); kill -9 $!; "
	          "for wait in $(seq 200); do [ -e done ] && break; sleep 0.1; done; [ -e done ] || "
	          "exit; done");
}
