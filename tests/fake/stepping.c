/* --fixed-step: the clock, the waits and the seeds that a program gets. */

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"
#include "util/scope.h"

#define STEP_NS (20 * NS_PER_MS)
#define STEPPED "env -u DISPLAY WAYLAND_DISPLAY=none glprof run --log warn --fixed-step 50 "
#define RUN STEPPED "-o report.jsonl.gz -- $SELF "

/* No wrapper knows of this clock. Its unit is 10 ms. */
static int64_t real_ms(void) {
	char text[32] = "";
	SCOPED_FD int fd = open("/proc/uptime", O_RDONLY);
	EXPECT(read(fd, text, sizeof(text) - 1) > 0);
	return (int64_t)(strtod(text, NULL) * 1000);
}

static void begin(void) {
	fake_context();
	fake_frames(1, 1, 1);
}

static int64_t read_by(int way) {
	struct timespec now;
	struct timeval day;
	switch (way) {
	case 0:
		return clock_now();
	case 1:
		return clock_read(CLOCK_REALTIME);
	case 2:
		gettimeofday(&day, NULL);
		return day.tv_sec * NS_PER_S + day.tv_usec * NS_PER_US;
	case 3:
		return clock() * (NS_PER_S / CLOCKS_PER_SEC);
	case 4:
		timespec_get(&now, TIME_UTC);
		break;
	case 5:
		syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &now);
		break;
	default:
		((__typeof__(&clock_gettime))dlsym(dlopen("libc.so.6", RTLD_LAZY), "clock_gettime"))(
		    CLOCK_MONOTONIC_RAW, &now);
	}
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

SCENARIO(reads_clocks) {
	fake_context();
	fake.swap_ns = 2 * NS_PER_MS;
	for (int way = 0; way < 7; way++) {
		int64_t began = read_by(way);
		fake_frames(5, 1, 1);
		EXPECT(read_by(way) - began == 5 * STEP_NS);
	}
}

TEST(every_clock_moves_by_a_step_and_the_report_keeps_real_time) {
	output_of(RUN "reads_clocks 0");
	struct recording run = read_recording("report.jsonl.gz");
	ck_assert_int_eq(run.count, 35);
	for (size_t i = 0; i < run.count; i++) {
		ck_assert_int_eq(run.frames[i]->step.number, i);
		ck_assert_int_eq(run.frames[i]->step.clock_ns, i * STEP_NS);
		ck_assert_int_ge(run.frames[i]->swap_ns, 2 * NS_PER_MS); /* the driver's sleep is real */
		ck_assert_int_ne(run.frames[i]->frame_ns, STEP_NS);
	}
	ck_assert_int_eq(shell("glprof run -o r.gz -- $SELF reads_clocks 0").status, 99);
}

enum { WAYS_TO_WAIT = 13 };

/* A condition may wake for no reason. */
static int wait_out(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *end) {
	int result = 0;
	while (result == 0) {
		result = pthread_cond_timedwait(condition, mutex, end);
	}
	return result;
}

static void wait_by(int way, int64_t ns) {
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	struct timespec length = clock_timespec(ns);
	struct timespec uptime = clock_timespec(clock_now() + ns);
	struct timespec day = clock_timespec(clock_read(CLOCK_REALTIME) + ns);
	SCOPED_FD int poller = epoll_create1(0);
	int ms = (int)(ns / NS_PER_MS);
	sem_t semaphore;
	sem_init(&semaphore, 0, 0);
	HOLD_LOCK(&mutex);
	int results[] = {
	    way == 0 && nanosleep(&length, NULL) == 0,
	    way == 1 && usleep((useconds_t)(ns / NS_PER_US)) == 0,
	    way == 2 && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &uptime, NULL) == 0,
	    way == 3 && thrd_sleep(&length, NULL) == 0,
	    way == 4 && select(0, NULL, NULL, NULL, &(struct timeval){0, ms * 1000L}) == 0,
	    way == 5 && poll(&(struct pollfd){poller, POLLIN, 0}, 1, ms) == 0,
	    way == 6 && epoll_wait(poller, &(struct epoll_event){0}, 1, ms) == 0,
	    way == 7 && wait_out(&condition, &mutex, &day) == ETIMEDOUT,
	    way == 8 &&
	        pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &uptime) == ETIMEDOUT,
	    way == 9 && sem_timedwait(&semaphore, &day) == -1 && errno == ETIMEDOUT,
	    way == 10 && sem_clockwait(&semaphore, CLOCK_MONOTONIC, &uptime) == -1 &&
	        errno == ETIMEDOUT,
	    way == 11 && syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &length) == -1,
	    way == 12 && syscall(SYS_futex, &(int){0}, FUTEX_WAIT_BITSET_PRIVATE, 0, &uptime, NULL,
	                         FUTEX_BITSET_MATCH_ANY) == -1,
	};
	EXPECT(results[way]);
}

/* In real time, these would outlast the test. */
SCENARIO(limits_itself) {
	begin();
	for (int frame = 0; frame < 200 * WAYS_TO_WAIT; frame++) {
		int64_t began = clock_now();
		int64_t ns = frame % 2 == 0 ? 5 * NS_PER_MS : 100 * NS_PER_MS;
		wait_by(frame % WAYS_TO_WAIT, ns);
		EXPECT(clock_now() - began == ns);
		fake_frames(1, 1, 1);
		EXPECT(clock_now() - began == max64(ns, STEP_NS));
	}
}

TEST(waits_cost_nothing_and_count_towards_the_step) {
	output_of("timeout 60 " RUN "limits_itself 0");
}

/* Frames that read the clock so often take one step each, from first_frame on. */
static void expect_whole_steps(int readings, int first_frame) {
	for (int frame = 0; frame < 20; frame++) {
		int64_t began = clock_now();
		for (int i = 0; i < readings; i++) {
			clock_now();
		}
		fake_frames(1, 1, 1);
		EXPECT(frame < first_frame || clock_now() == began + STEP_NS);
	}
}

SCENARIO(spins) {
	begin();
	int64_t began = clock_now();
	while (clock_now() < began + 3 * NS_PER_S) {
	}
	long readings = 0;
	for (int frame = 0; frame < 100; frame++) {
		for (began = clock_now(); clock_now() < began + 40 * NS_PER_MS; readings += frame >= 10) {
		}
		fake_frames(1, 1, 1);
		EXPECT(clock_now() == began + 40 * NS_PER_MS);
	}
	EXPECT(readings < 90 * 200L);
	expect_whole_steps(110, 5);
	/* Many readings that wait for nothing are no reason to go faster. */
	expect_whole_steps(20000, 2);
}

TEST(a_program_that_spins_on_the_clock_goes_on) {
	output_of(RUN "spins 0");
}

static void *wait_in_every_way(void *unused) {
	for (int way = 0; way < WAYS_TO_WAIT; way++) {
		int64_t real = real_ms();
		for (int64_t end = clock_now() + 50 * NS_PER_MS; clock_now() < end;) {
			wait_by(way, 50 * NS_PER_MS);
		}
		EXPECT(real_ms() - real >= 39);
	}
	for (int64_t end = clock_now() + 50 * NS_PER_MS; clock_now() < end;) {
	}
	return unused;
}

SCENARIO(joins_a_waiter) {
	pthread_t id;
	begin();
	int64_t began = clock_now();
	pthread_create(&id, NULL, wait_in_every_way, NULL);
	pthread_join(id, NULL);
	EXPECT(clock_now() == began);
}

TEST(other_threads_really_wait_and_see_time_pass_while_the_clock_stands) {
	output_of(RUN "joins_a_waiter 0");
}

SCENARIO(uses_a_timer) {
	begin();
	SCOPED_FD int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	int64_t end = clock_now() + 50 * NS_PER_MS;
	int64_t real = real_ms();
	timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = clock_timespec(end)},
	                NULL);
	EXPECT(read(timer, &(uint64_t){0}, sizeof(uint64_t)) > 0);
	EXPECT(real_ms() - real >= 39 && clock_now() == end);
	fake_frames(1, 1, 1);
}

TEST(a_timer_of_the_kernels_rings_and_is_noted) {
	output_of(RUN "uses_a_timer 0");
	ck_assert_int_eq(read_recording("report.jsonl.gz").frames[1]->step.influences, INFLUENCE_TIMER);
}

static atomic_bool is_loaded;

static void *load(void *ms) {
	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < (intptr_t)ms * NS_PER_MS) {
	}
	is_loaded = true;
	return NULL;
}

/* The variant is the loader's time. */
SCENARIO(loads) {
	pthread_t id;
	begin();
	pthread_create(&id, NULL, load, (void *)(intptr_t)variant);
	int frames = 0;
	for (; !is_loaded && frames < 100; frames++) {
		fake_frames(1, 1, 1);
	}
	fake_frames(1, 1, 1);
	printf("%d", frames);
}

TEST(a_loading_thread_is_waited_for_outside_the_frame_time) {
	ck_assert_str_eq(output_of(RUN "loads 300"), "1");
	struct recording run = read_recording("report.jsonl.gz");
	struct frame *after = run.frames[2];
	ck_assert(after->step.held_ns > 0 && after->step.influences == INFLUENCE_THREADS);
	ck_assert_int_ge(after->start_ns - run.frames[1]->start_ns - run.frames[1]->frame_ns,
	                 after->step.held_ns);
}

TEST(a_thread_that_never_rests_is_given_up_on) {
	ck_assert_str_eq(output_of(RUN "loads 1000000"), "100");
}

static sem_t posted, done;

/* The argument is a job's CPU time. */
static void *do_jobs(void *ms) {
	while (sem_wait(&posted) == 0) {
		int64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + (intptr_t)ms * NS_PER_MS;
		while (clock_read(CLOCK_THREAD_CPUTIME_ID) < end) {
		}
		sem_post(&done);
	}
	return NULL;
}

static void start_jobs(int ms) {
	begin();
	sem_init(&posted, 0, 0);
	sem_init(&done, 0, 0);
	pthread_create(&(pthread_t){0}, NULL, do_jobs, (void *)(intptr_t)ms);
}

/* Every second frame waits for a job that the frame before has posted. */
SCENARIO(overlaps_jobs) {
	start_jobs(10);
	for (int i = 0; i < 60; i++) {
		sem_post(&posted);
		fake_frames(1, 1, 1);
		sem_wait(&done);
		fake_frames(1, 1, 1);
	}
}

TEST(work_that_frames_wait_for_stays_in_their_time) {
	output_of(RUN "overlaps_jobs 0");
	output_of("zcat report.jsonl.gz | jq -se '.[61:] | (map(.frameMs) | add) >= 300 and "
	          "all(.heldMs == null)'");
	output_of("glprof summary --json report.jsonl.gz | jq -e 'any(.phases[]; .kind == \"hold\")'");
}

SCENARIO(awaits_jobs) {
	start_jobs(1);
	for (int i = 0; i < 30; i++) {
		int64_t began = clock_now();
		struct timespec end = clock_timespec(began + 100 * NS_PER_MS);
		sem_post(&posted);
		EXPECT(sem_clockwait(&done, CLOCK_MONOTONIC, &end) == 0 && clock_now() == began);
		fake_frames(1, 1, 1);
	}
}

TEST(a_wait_for_a_thread_does_not_run_out_while_it_works) {
	output_of(RUN "awaits_jobs 0");
}

static void *doze(void *unused) {
	for (;;) {
		clock_sleep(5 * NS_PER_MS);
	}
	return unused;
}

/* Nobody waits for its threads. In real time, this would outlast the test. */
SCENARIO(limits_beside_threads) {
	start_jobs(1000);
	pthread_create(&(pthread_t){0}, NULL, doze, NULL);
	for (int i = 0; i < 600; i++) {
		if (i == 10) {
			sem_post(&posted);
		}
		wait_by(variant, 100 * NS_PER_MS);
		fake_frames(1, 1, 1);
	}
}

TEST_EACH(a_limiter_on_a_file_or_a_condition_waits_for_no_thread, 2) {
	output_of("timeout 40 " RUN "limits_beside_threads %d", _i == 0 ? 5 : 7);
	output_of("zcat report.jsonl.gz | jq -se '.[10:] | all(.frameMs < 900)'");
}

/* One loop sleeps until a job is done, and the other until the clock has passed the step. */
SCENARIO(sleeps_in_a_loop) {
	start_jobs(variant == 0 ? 3 : 1000);
	for (int i = 0; i < 20; i++) {
		int64_t began = clock_now();
		if (variant == 0 || i == 10) {
			sem_post(&posted);
		}
		while (variant == 0 ? sem_trywait(&done) != 0 : clock_now() < began + 30 * NS_PER_MS) {
			clock_sleep(NS_PER_MS);
		}
		fake_frames(1, 1, 1);
		EXPECT(variant == 1 || clock_now() <= began + STEP_NS + NS_PER_MS);
	}
}

TEST(only_a_loop_that_waits_for_a_thread_has_its_work_in_the_frame) {
	output_of(RUN "sleeps_in_a_loop 0");
	output_of(RUN "sleeps_in_a_loop 1");
	output_of("zcat report.jsonl.gz | jq -se 'all(.frameMs < 900)'");
}

static void *load_by_the_clock(void *unused) {
	for (int64_t end = clock_now() + 20 * NS_PER_MS; clock_now() < end;) {
		clock_sleep(5 * NS_PER_MS);
	}
	is_loaded = true;
	return unused;
}

SCENARIO(yields_to_a_waiter) {
	begin();
	pthread_create(&(pthread_t){0}, NULL, load_by_the_clock, NULL);
	while (!is_loaded) {
		sched_yield();
	}
}

TEST(a_program_that_spins_for_a_waiting_thread_goes_on) {
	output_of("timeout 30 " RUN "yields_to_a_waiter 0");
}

static void *render(void *unused) {
	fake_context();
	while (sem_wait(&posted) == 0) {
		fake_frames(1, 1, 1);
		sem_post(&done);
	}
	return unused;
}

/* In real time, this would outlast the test. */
SCENARIO(limits_a_render_thread) {
	sem_init(&posted, 0, 0);
	sem_init(&done, 0, 0);
	pthread_create(&(pthread_t){0}, NULL, render, NULL);
	for (int i = 0; i < 500; i++) {
		sem_post(&posted);
		sem_wait(&done);
		int64_t began = clock_now();
		clock_sleep(100 * NS_PER_MS);
		EXPECT(clock_now() == began + 100 * NS_PER_MS);
	}
}

TEST(the_main_threads_limiter_costs_nothing_where_another_thread_swaps) {
	output_of("timeout 40 " RUN "limits_a_render_thread 0");
	output_of("zcat report.jsonl.gz | jq -se '.[-1].clockMs - .[-101].clockMs == 10000'");
}

/* It is woken again and again, and uses no GL. */
SCENARIO(serves) {
	FILE *child = popen("while echo; do sleep 0.05; done", "r"); // NOLINT(cert-env33-c)
	EXPECT(child != NULL);
	for (int64_t end = clock_now() + NS_PER_S; clock_now() < end;) {
		EXPECT(poll(&(struct pollfd){fileno(child), POLLIN, 0}, 1, 60000) == 1 &&
		       read(fileno(child), &(char){0}, 1) == 1);
	}
	pclose(child);
}

TEST(time_passes_for_a_process_without_frames) {
	output_of("timeout 30 " RUN "serves 0");
}

static void print_bytes(const unsigned char *bytes, size_t size) {
	for (size_t i = size - 8; i < size; i++) {
		printf("%02x", bytes[i]);
	}
	putchar('\n');
}

SCENARIO(seeds) {
	static unsigned char bytes[100000];
	EXPECT(getrandom(bytes, 8, 0) == 8);
	print_bytes(bytes, 8);
	EXPECT(getentropy(bytes, 8) == 0);
	print_bytes(bytes, 8);
	EXPECT(syscall(SYS_getrandom, bytes, 8, 0) == 8);
	print_bytes(bytes, 8);
	SCOPED_FD int fd = open("/dev/urandom", O_RDONLY);
	EXPECT(read(fd, bytes, sizeof(bytes)) == sizeof(bytes));
	print_bytes(bytes, sizeof(bytes));
	FILE *file = fopen("/dev/random", "rb");
	EXPECT(file != NULL && fread(bytes, sizeof(bytes), 1, file) == 1);
	for (int i = 0; i < 100000; i++) {
		EXPECT(getc(file) != EOF);
	}
	fclose(file);
	print_bytes(bytes, sizeof(bytes));
	time_t now = time(NULL);
	printf("%ld\n", (long)(now ^ getpid()));
	srandom((unsigned)getpid());
	printf("%ld\n", random());
	EXPECT(getpid() > 0);
	srandom(1000);
	EXPECT(random() == 766020790);
	/* Anywhere else, the id is the true one. */
	char link[32] = "";
	EXPECT(time(NULL) > 0);
	volatile pid_t pid = getpid();
	EXPECT(readlink("/proc/self", link, sizeof(link) - 1) > 0 && strtol(link, NULL, 10) == pid);
	begin();
}

TEST(seeds_are_fixed_and_follow_the_demo) {
	output_of(RUN "seeds 0 > first && " RUN "seeds 0 | cmp - first");
	output_of("printf 'fps 50\\nseed 2\\n' > demo && " STEPPED
	          "--demo demo -o r.gz -- $SELF seeds 0 > other");
	ck_assert_str_eq(output_of("sort -u first other | wc -l"), "14");
}

SCENARIO(forks_a_sleeper) {
	begin();
	if (fork() == 0) {
		int64_t real = real_ms();
		usleep(50000);
		_exit(real_ms() - real < 39);
	}
	int status;
	EXPECT(wait(&status) > 0 && status == 0);
}

TEST(launchers_and_helpers_keep_real_time) {
	output_of("before=$(date +%%s); " STEPPED "-o r.gz -- sh -c 'date +%%s > now; "
	          "$SELF forks_a_sleeper 0 && $SELF reads_clocks 0' && test $(cat now) -ge $before");
}

TEST(a_plain_run_loads_no_wrapper_of_the_clock) {
	ASSERT_LACKS(output_of("glprof run --log quiet -- cat /proc/self/maps"), "libglprof-replay");
	ASSERT_HAS(shell(STEPPED "-- cat /proc/self/maps").out, "libglprof-replay");
}
