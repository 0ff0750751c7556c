/* The report survives the process's life, and the process does not notice. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define LONGER_THAN_A_FLUSH (1000 * NS_PER_MS)

SCENARIO(plain) {
	fake_context();
	fake_frames(50, 2, 100);
}

TEST(it_says_where_it_records_and_sums_up) {
	struct recording run = record("plain", 0, "");
	ck_assert_int_eq(run.count, 50);
	ck_assert_str_eq(run.outcome.out, "");
	ASSERT_HAS(run.outcome.err, "glprof: recording to /");
	ASSERT_HAS(run.outcome.err, "render 0.2, barrier 0.0, other 0.01");
	ck_assert_str_eq(record("plain", 0, "GLPROF_LOG=quiet GLPROF_BAD=1").outcome.err, "");
}

TEST(bad_settings_get_one_warning_each) {
	struct recording run =
	    record("plain", 0, "GLPROF_DETAIL=fine GLPROF_DETALE=call GLPROF_LOG=warn");
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(occurrences(run.outcome.err, "\n"), 2);
	ASSERT_HAS(run.outcome.err, "GLPROF_DETAIL=fine: expected auto|call|pass|frame");
	ASSERT_HAS(run.outcome.err, "GLPROF_DETALE is not a setting");
}

static int entries_in(const char *path) {
	DIR *folder = opendir(path);
	int count = -2;
	while (folder != NULL && readdir(folder) != NULL) {
		count++;
	}
	EXPECT(folder != NULL && closedir(folder) == 0);
	return count;
}

SCENARIO(no_gl) {
	printf("%d threads, %d files\n", entries_in("/proc/self/task"), entries_in("/proc/self/fd"));
}

TEST(a_program_without_gl_is_left_alone) {
	struct recording run = record("no_gl", 0, "GLPROF_BAD=1");
	ck_assert_str_eq(run.outcome.out, shell("$SELF no_gl").out);
	ck_assert_str_eq(run.outcome.err, "");
	ck_assert_int_eq(entries_in("."), 0);
	ck_assert_int_eq(record("plain", 0, "GLPROF_PROCESS='game*'").count, 0);
	ck_assert_int_eq(record("plain", 0, "GLPROF_PROCESS='*fake*'").count, 50);
}

TEST(output_patterns_folders_and_old_files) {
	record("plain", 0, "GLPROF_OUTPUT='a b/%d/%h-%%.gz'");
	output_of("test -s \"a b/$(date -u +%%F)/$(uname -n)-%%.gz\"");
	record("plain", 0, "GLPROF_OUTPUT=new/");
	record("plain", 0, "GLPROF_OUTPUT=new");
	ck_assert_str_eq(output_of("ls new | grep -Ec '^glprof-.*-[0-9]{8}-[0-9]{6}-[0-9]+.jsonl.gz$'"),
	                 "2");
	write_file("kept.gz", "precious", 8);
	record("plain", 0, "GLPROF_OUTPUT=kept.gz");
	ck_assert_str_eq(output_of("cat kept.gz.old"), "precious");
	ck_assert_int_eq(read_recording("kept.gz").count, 50);
	record("plain", 0, "GLPROF_OUTPUT=kept.gz");
	ck_assert_str_eq(output_of("cat kept.gz.old; zcat kept.gz.old.2 | wc -l"), "precious50");
	output_of("rm kept.gz.old");
	record("plain", 0, "GLPROF_OUTPUT=kept.gz");
	ASSERT_HAS(record("plain", 0, "GLPROF_OUTPUT=kept.gz").outcome.err, "to keep them all");
}

static void exit_from_handler(int number) {
	exit(number); // NOLINT: old games do this
}

static const int death_statuses[] = {7, 128 + SIGTERM, 128 + SIGKILL, 128 + SIGABRT, SIGUSR1};

SCENARIO(dies) {
	fake_context();
	fake_frames(50, 1, 1);
	clock_sleep(LONGER_THAN_A_FLUSH);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	signal(SIGUSR1, exit_from_handler);
	if (variant == 0) {
		_exit(death_statuses[0]);
	}
	raise(death_statuses[variant] & 127);
}

TEST_EACH(a_sudden_end_loses_only_the_frames_in_flight, LENGTH(death_statuses)) {
	struct recording run = record_any("dies", _i, "");
	ck_assert_int_eq(run.outcome.status, death_statuses[_i]);
	output_of("gzip -t report.jsonl.gz");
	ck_assert_int_eq(run.count - run.untimed, 46);
	ck_assert_int_eq(run.unclean, _i < 4);
	ck_assert_int_eq(
	    occurrences(output_of("glprof summary --full report.jsonl.gz"), "Nothing was dropped"),
	    _i == 4);
}

static volatile sig_atomic_t handled;

static void note_signal(int number) {
	handled = number;
}

SCENARIO(signals) {
	struct sigaction before[32];
	struct sigaction after;
	for (int number = 1; number < 32; number++) {
		sigaction(number, NULL, &before[number]);
	}
	fake_context();
	errno = EDOM;
	fake_frames(20, 100, 1);
	EXPECT(errno == EDOM);
	for (int number = 1; number < 32; number++) {
		EXPECT(sigaction(number, NULL, &after) == 0 &&
		       after.sa_handler == before[number].sa_handler);
	}
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, SIGUSR1);
	signal(SIGUSR1, note_signal);
	sigprocmask(SIG_BLOCK, &one, NULL);
	kill(getpid(), SIGUSR1);
	clock_sleep(200 * NS_PER_MS);
	EXPECT(handled == 0 && sigtimedwait(&one, NULL, &(struct timespec){0}) == SIGUSR1);
}

TEST(signals_and_errno_stay_the_programs) {
	ck_assert_int_eq(record("signals", 0, "").count, 20);
}

SCENARIO(blocks_a_signal) {
	sigset_t one;
	static char stack[1 << 16];
	struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_ONSTACK};
	EXPECT(variant == 0 || (sigaltstack(&(stack_t){stack, 0, sizeof(stack)}, NULL) == 0 &&
	                        sigaction(SIGPIPE, &action, NULL) == 0));
	scenario_plain(0);
	EXPECT(sigemptyset(&one) == 0 && sigaddset(&one, SIGPIPE) == 0 &&
	       sigprocmask(SIG_BLOCK, &one, NULL) == 0);
}

TEST_EACH(a_blocked_signal_is_not_taken_for_a_handler, 2) {
	ck_assert_int_eq(record("blocks_a_signal", _i, "").untimed, 0);
}

static void *render_and_end(void *data) {
	scenario_plain(0);
	return data;
}

SCENARIO(outlives_its_renderer) {
	pthread_t other;
	EXPECT(pthread_create(&other, NULL, render_and_end, NULL) == 0 &&
	       pthread_join(other, NULL) == 0);
	clock_sleep(LONGER_THAN_A_FLUSH);
	int fd = open("report.jsonl.gz", O_RDONLY);
	EXPECT(fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0);
}

TEST(a_report_stays_held_when_its_render_thread_ends) {
	ck_assert_int_eq(record("outlives_its_renderer", 0, "").count, 50);
}

TEST(a_closed_pipe_on_stderr_does_not_kill) {
	output_of("exec 3> >(true); wait $!; LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz $SELF plain 2>&3");
	ck_assert_int_eq(read_recording("r.gz").count, 50);
}

/* ThreadSanitizer cannot follow a child that starts threads. */
#ifndef __SANITIZE_THREAD__
SCENARIO(forks) {
	fake_context();
	fake_frames(20, 1, 1);
	clock_sleep(LONGER_THAN_A_FLUSH);
	for (int i = 0; i < 20; i++) {
		fake_frames(1, 1, 1);
		pid_t child = fork();
		if (child == 0) {
			fake_frames(i == 0 ? 7 : 0, 1, 1);
			exit(0);
		}
		int status;
		EXPECT(waitpid(child, &status, 0) == child && status == 0);
	}
}

TEST(a_child_writes_only_its_own_frames_and_not_into_a_live_report) {
	struct recording run = record("forks", 0, "ASAN_OPTIONS=detect_leaks=0");
	ck_assert_int_eq(run.count, 40);
	ck_assert_int_eq(entries_in("."), 2);
	ck_assert_int_eq(read_recording(output_of("ls report-[0-9]*.jsonl.gz")).count, 7);
}

SCENARIO(closes_everything) {
	EXPECT(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
	fake_context();
	fake_frames(20, 1, 1);
	clock_sleep(LONGER_THAN_A_FLUSH);
	for (int fd = 2; fd < 1000; fd++) {
		close(fd);
	}
	for (int fd = 2; fd < 900; fd++) {
		EXPECT(open("own", O_WRONLY | O_CREAT | O_APPEND, 0666) >= 0);
	}
	fake_frames(20, 1, 1);
}

TEST(nothing_lands_in_the_programs_files) {
	ck_assert_int_eq(record("closes_everything", 0, "").count, 40);
	ck_assert_str_eq(output_of("ls elsewhere; cat elsewhere/own"), "own");
}
#endif

SCENARIO(comma) {
	EXPECT(setlocale(LC_ALL, "de_DE.UTF-8") != NULL &&
	       strcmp(localeconv()->decimal_point, ",") == 0);
	scenario_plain(0);
}

TEST(a_decimal_comma_locale_changes_nothing) {
	test_needs("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8", "locales");
	struct recording run =
	    record("comma", 0, "LOCPATH=$PWD GLPROF_BUDGET=0.5 ASAN_OPTIONS=detect_leaks=0");
	ck_assert_int_eq(frame_totals(run.frames[9]).total_ns, 210000);
	ASSERT_HAS(run.outcome.err, "render 0.2,");
}

TEST_EACH(a_full_disk_and_an_unwritable_path_get_one_message, 2) {
	write_file("file", "", 0);
	struct recording run =
	    record("plain", 0, _i ? "GLPROF_OUTPUT=/dev/full" : "GLPROF_OUTPUT=file/r.gz");
	ck_assert_int_eq(occurrences(run.outcome.err, "\n"), 1);
	ASSERT_HAS(run.outcome.err,
	           _i ? "cannot write /dev/full: No space left" : "file/r.gz: Not a directory");
}

/* A limit on file size cuts a write short, as a disk that fills up does. */
SCENARIO(disk_fills_and_clears) {
	struct rlimit limit;
	getrlimit(RLIMIT_FSIZE, &limit);
	fake_context();
	for (int part = 0; part < 3; part++) {
		setrlimit(RLIMIT_FSIZE,
		          &(struct rlimit){part == 1 ? 4096 : limit.rlim_cur, limit.rlim_max});
		fake_frames(part == 1 ? 1000 : 10, 1, 1);
		clock_sleep(LONGER_THAN_A_FLUSH);
	}
}

TEST(frames_lost_to_a_full_disk_are_counted) {
	struct recording run = record("disk_fills_and_clears", 0, "");
	ck_assert_int_gt(run.lost, 0);
	ck_assert_int_eq(run.count + run.lost, 1020);
	ck_assert(!run.torn && !run.unclean);
	ck_assert_int_eq(occurrences(run.outcome.err, "cannot write"), 1);
}

SCENARIO(disk_fills) {
	fake_context();
	fake_frames(10, 1, 1);
	clock_sleep(LONGER_THAN_A_FLUSH);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
	fake_frames(1000, 1, 1);
}

TEST(frames_lost_after_the_last_stored_one_are_counted_and_said) {
	struct recording run = record("disk_fills", 0, "GLPROF_LOG=warn");
	char expected[64];
	snprintf(expected, sizeof(expected), "%zu of 1010 frames were lost", 1010 - run.count);
	ASSERT_HAS(run.outcome.err, expected);
	output_of("glprof summary --json report.jsonl.gz | jq -e '.complete == false'");
}

/* In the variant, a file takes the folder's place. */
SCENARIO(folder_goes) {
	fake_context();
	fake_frames(10, 1, 1);
	clock_sleep(LONGER_THAN_A_FLUSH);
	EXPECT(unlink("out/r.gz") == 0 && rmdir("out") == 0 && (!variant || creat("out", 0666) >= 0));
	fake_frames(10, 1, 1);
}

TEST(a_removed_report_is_written_again_or_its_loss_is_said) {
	ASSERT_HAS(record("folder_goes", 0, "GLPROF_OUTPUT=out/r.gz").outcome.err, "whole again");
	struct recording run = read_recording("out/r.gz");
	ck_assert(run.count == 20 && !run.unclean);
	output_of("rm -r out");
	ASSERT_HAS(record("folder_goes", 1, "GLPROF_OUTPUT=out/r.gz").outcome.err,
	           "20 of 20 frames were lost");
}

SCENARIO(flood) {
	fake_context();
	fake_frames(1500, 999, 1);
	puts("rendered");
}

/* Opening a pipe that nobody reads blocks, like a disk that has hung. */
TEST(a_hung_disk_holds_up_neither_frames_nor_exit) {
	output_of("mkfifo hung");
	struct recording run =
	    record("flood", 0, "GLPROF_OUTPUT=hung GLPROF_DETAIL=call ASAN_OPTIONS=detect_leaks=0");
	ASSERT_HAS(run.outcome.out, "rendered");
	ck_assert_int_eq(occurrences(run.outcome.err, "cannot be written fast enough"), 1);
	ASSERT_HAS(run.outcome.err,
	           "hung is a FIFO with no reader, or too slow a one; 1500 of 1500 frames");
}
