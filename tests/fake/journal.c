/* Under glprof run, every finished frame is stored, however the program ends. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

enum { RAW_EXIT, QUICK_EXIT, FAULT, KILL, RAW_EXEC, EXEC_AT, ENDING_COUNT };

SCENARIO(ends_abruptly) {
	char *words[] = {"true", NULL};
	fake_context();
	for (int frame = 0; frame < 20; frame++) {
		fake_frames(1, 2, frame + 1);
	}
	switch (variant) {
	case RAW_EXIT:
		syscall(SYS_exit_group, 0);
		break;
	case QUICK_EXIT:
		_exit(0);
	case RAW_EXEC:
		syscall(SYS_execve, "/bin/true", words, environ);
		break;
	case EXEC_AT:
		execveat(AT_FDCWD, "/bin/true", words, environ, 0);
		break;
	default:
		signal(SIGSEGV, SIG_DFL);
		raise(variant == FAULT ? SIGSEGV : SIGKILL);
	}
}

TEST_EACH(the_last_frames_are_there_and_say_if_they_lack_times, ENDING_COUNT) {
	bool crashes = _i == FAULT || _i == KILL;
	ck_assert_int_eq(
	    shell("glprof run --detail call -o r.gz -- $SELF ends_abruptly %d", _i).status != 0,
	    crashes);
	struct recording run = read_recording("r.gz");
	ck_assert(run.count == 20 && run.lost == 0 && run.untimed <= 4 && !run.torn);
	for (size_t i = 0; i < run.count; i++) {
		const struct frame *frame = run.frames[i];
		ck_assert_int_eq(frame->events[2].work.vertices, i + 1);
		ck_assert_int_eq(frame->events[2].duration_ns,
		                 frame->timing != TIMING_NONE ? 1000 * (i + 1) : 0);
	}
	ck_assert_str_eq(output_of("for read in cat zcat; do $read r.gz | glprof summary --json - | jq "
	                           "-r .ending; done | xargs"),
	                 crashes ? "killed killed" : "exit exit");
}

static void exit_from_handler(int number) {
	(void)number;
	exit(1); // NOLINT: old games do this
}

static void fault(void) {
	raise(SIGSEGV);
}

SCENARIO(exits_in_a_crash_of_the_driver) {
	signal(SIGSEGV, exit_from_handler);
	fake_context();
	fake_frames(20, 1, 1);
	fake.on_draw = fault;
	fake_frames(1, 1, 1);
}

TEST(an_exit_from_within_a_call_loses_no_frame) {
	ASSERT_HAS(shell("glprof run -o r.gz -- $SELF exits_in_a_crash_of_the_driver").out,
	           "The program crashed");
	ck_assert_int_eq(read_recording("r.gz").count, 20);
}

TEST(a_limit_on_file_size_loses_neither_frames_nor_stacks) {
	output_of(
	    "ulimit -f 1000; glprof run --cpu -o r.gz -- $SELF ends_abruptly 2>&1 && ! ls .glprof-*");
	ck_assert_int_eq(read_recording("r.gz").count, 20);
	ASSERT_HAS(output_of("ulimit -f 1000; glprof run --cpu -- $SELF weighs 1"),
	           "CPU time of all threads");
}

/* mlockall() fills whatever can be written. */
TEST(little_of_the_journal_can_be_written_at_first) {
	output_of(
	    "trap 'touch quit; wait' EXIT; glprof run -o r.gz -- bash -c 'echo $$ > pid; exec $SELF "
	    "until_told' & until [ -s r.gz ]; do sleep 0.05; done; IFS='- ' read -r from to rest < "
	    "<(grep 'rw-s.*memfd:glprof' /proc/$(cat pid)/maps) && ((0x$to - 0x$from < 4000000))");
}

TEST(a_bare_preload_stores_its_report_at_any_exec) {
	ck_assert_int_eq(record("ends_abruptly", EXEC_AT, "").count, 20);
}

static void *kill_after(void *ns) {
	clock_sleep(*(int64_t *)ns);
	raise(SIGKILL);
	return NULL;
}

/* It counts its frames in a file. Its pauses vary, and so does how far the writer lags. */
SCENARIO(is_killed) {
	unsigned seed = (unsigned)variant;
	int fd = open("finished", O_RDWR | O_CREAT | O_TRUNC, 0600);
	EXPECT(ftruncate(fd, sizeof(int)) == 0);
	atomic_int *finished = mmap(NULL, sizeof(int), PROT_WRITE, MAP_SHARED, fd, 0);
	int64_t life_ns = rand_r(&seed) % (variant % 10 == 0 ? 1200 * NS_PER_MS : 40 * NS_PER_MS);
	pthread_t killer;
	fake_context();
	for (;;) {
		fake_frames(1, 1 + rand_r(&seed) % 20, 1);
		EXPECT(++*finished > 1 || pthread_create(&killer, NULL, kill_after, &life_ns) == 0);
		clock_sleep(rand_r(&seed) % (1 + variant % 4 * 300 * NS_PER_US));
	}
}

TEST_EACH(a_kill_at_any_moment_loses_no_frame, 100) {
	ck_assert_int_eq(shell("glprof run -o r.gz -- $SELF is_killed %d", _i).status, 128 + SIGKILL);
	size_t finished = strtoul(output_of("od -An -td4 finished"), NULL, 10);
	struct recording run = read_recording("r.gz");
	ck_assert(!run.torn && run.lost == 0);
	ck_assert_uint_ge(run.count, finished);
	ck_assert_uint_le(run.count, finished + 1);
	for (size_t i = 0; i < run.count; i++) {
		ck_assert_uint_eq(run.frames[i]->number, i);
	}
}
