/* glprof run knows every process that it starts, and loses no report. */

#include "tests/support/sample.h"
#include "tests/support/test.h"
#include "util/buffer.h"

#define GAME "\"$BUILD/tests/fake/test_fake\""
#define SANDBOX "bwrap --dev-bind / / "
#define OWN_PIDS SANDBOX "--unshare-pid --proc /proc "
#define OWN_TMP SANDBOX "--tmpfs /tmp --ro-bind \"$BUILD\" \"$BUILD\" --bind \"$PWD\" \"$PWD\" "
#define OWN_EVERYTHING OWN_TMP "--unshare-all --proc /proc "

static void need_sandboxes(void) {
	test_needs(OWN_EVERYTHING "true", "bubblewrap, and the right to make namespaces");
}

TEST(no_process_replaces_a_report_of_its_own_run) {
	sample_write("r.jsonl.gz", 7, NULL);
	const char *text = output_of("glprof run -o r.jsonl.gz -- bash -c '\"$0\" member 1; THEN=exec "
	                             "\"$0\" member 2' " GAME);
	ck_assert_int_eq(occurrences(text, "timings of 30 frames"), 3);
	ck_assert_str_eq(output_of("zcat r*.gz | jq '.events[1].vertices' | sort | uniq -c | xargs; "
	                           "zcat r.jsonl.gz.old | wc -l; ls -A | wc -l"),
	                 "30 1 30 2 30 3\n7\n4");
}

TEST(repeats_with_the_same_pid_each_get_a_report) {
	need_sandboxes();
	output_of("glprof run --repeat 3 -o r.gz -- " OWN_PIDS GAME " plain");
	ck_assert_str_eq(output_of("ls | LC_ALL=C sort | xargs"), "r-2-2-2.gz r-2-2.gz r-2.gz");
}

TEST(processes_with_the_same_pid_each_get_their_own_status) {
	need_sandboxes();
	shell(
	    "glprof run -o out/ -- bash -c '\"$@\" ends_in_handler 1 & \"$@\" ends_in_handler 2; wait' "
	    "- " OWN_PIDS GAME);
	ck_assert_str_eq(
	    output_of(
	        "for r in out/*; do glprof summary --json $r | jq .exitCode; done | sort | xargs"),
	    "0 15");
}

TEST(a_child_that_proc_does_not_list_is_waited_for) {
	need_sandboxes();
	ck_assert_int_eq(shell(SANDBOX "--unshare-pid glprof run -- sh -c 'exit 7'").status, 7);
}

TEST(a_report_that_cannot_be_replaced_gets_its_status) {
	need_sandboxes();
	ASSERT_LACKS(output_of("touch r.gz inner.gz; " SANDBOX
	                       "--bind r.gz \"$PWD/inner.gz\" glprof run "
	                       "-o inner.gz -- " GAME " title 2>&1"),
	             "cannot write");
	ck_assert_str_eq(output_of("gzip -t r.gz && glprof summary --json r.gz | jq .exitCode"), "0");
}

TEST_EACH(the_summary_a_time_limit_and_ctl_work_through_a_sandbox, 3) {
	need_sandboxes();
	const char *sandbox = (const char *[]){OWN_PIDS, OWN_TMP, OWN_EVERYTHING}[_i];
	const char *text = output_of(
	    "mkdir out; glprof run --duration 3 -o out/ -- bash -c '\"$@\" & \"$@\"' - %s" GAME
	    " until_told & "
	    "until [ $(ls out | wc -l) = 2 ]; do sleep 0.1; done; "
	    "for pid in $(glprof ctl status | grep -F \"$PWD/\" | cut -d' ' -f1); do "
	    "tr '\\0' ' ' < /proc/$pid/cmdline; glprof ctl $pid status; done; wait $!",
	    sandbox);
	ck_assert_int_eq(occurrences(text, " until_told "), 2);
	ck_assert_int_eq(occurrences(text, ": recording at frame"), 2);
	ck_assert_int_eq(occurrences(text, "\nIt runs at "), 2);
	output_of("for r in out/*; do glprof summary --json $r | jq -e .complete || exit; done");
}

TEST(a_sandbox_that_hides_the_folder_is_named) {
	need_sandboxes();
	struct outcome outcome =
	    shell("glprof run -o out/ -- " SANDBOX "--tmpfs \"$PWD/out\" " GAME " plain");
	ASSERT_HAS(outcome.err, "lay inside a sandbox");
	outcome = shell("glprof run -o out/ -- " OWN_TMP "--tmpfs \"$PWD/out\" " GAME " plain");
	ASSERT_HAS(outcome.err, "is lost unless its folder is shared");
	ASSERT_HAS(outcome.err, "50 frames of");
}

TEST(a_launcher_may_make_and_clear_the_reports_folder) {
	const char *command =
	    "glprof run -o out/ -- bash -c 'rm -rf %s; mkdir out && \"$0\" plain' " GAME;
	ASSERT_HAS(output_of(command, "none"), "50 frames");
	ASSERT_HAS(output_of(command, "out"), "50 frames");
}

TEST(a_game_may_outlive_its_launcher_and_a_server_is_left_alone) {
	struct outcome outcome = shell("glprof run -- bash -c 'sleep 60 >/dev/null & echo $! > pid; "
	                               "(sleep 3; \"$0\" plain) &' " GAME "; kill $(cat pid)");
	ck_assert_int_eq(outcome.status, 0);
	ASSERT_HAS(outcome.out, "50 frames");
	ASSERT_HAS(outcome.err, "waiting for the processes");
}

TEST(a_crash_or_a_fifo_is_named_when_nothing_was_recorded) {
	ASSERT_HAS(shell("glprof run -- bash -c 'kill -SEGV $$'").err,
	           "signal 11 (Segmentation fault)");
	ASSERT_HAS(shell("glprof run -- bash -c 'bash -c \"kill -ABRT \\$$\"; exit $?'").err,
	           "signal 6");
	const char *said = shell("mkfifo pipe; glprof run -o pipe -- " GAME " plain").err;
	ASSERT_HAS(said, "pipe is a FIFO with no reader");
	ASSERT_LACKS(said, "Vulkan");
}

TEST(a_loss_is_said_after_the_summary) {
	struct outcome outcome = shell("glprof run -- " GAME " disk_fills");
	ASSERT_HAS(outcome.err, "of 1010 frames were lost");
	ASSERT_LACKS(output_of("glprof summary --full *.gz"), "Nothing was dropped");
}

TEST_EACH(a_report_on_standard_output_has_it_to_itself, 2) {
	struct outcome outcome =
	    shell("glprof run -o /dev/stdout -- bash -c 'echo hello; \"$0\" plain; "
	          "echo bye' " GAME " %s > r.gz",
	          _i ? "| cat" : "");
	ASSERT_HAS(outcome.err, "hello");
	output_of("gzip -t r.gz");
	struct recording run = read_recording("r.gz");
	ck_assert(run.count == 50 && !run.unclean);
}

TEST(two_programs_may_share_one_stream) {
	output_of("glprof run -o /dev/stdout -- bash -c '\"$0\" title & \"$0\" title; wait' " GAME
	          " | cat > r.gz");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.lines, .endedCleanly]'"),
	                 "[120,true]");
}

TEST(a_page_does_not_replace_a_report_in_its_folder) {
	output_of("glprof run -o runs/deep/r.jsonl.gz -- " GAME " plain");
	ASSERT_HAS(shell("glprof html -o runs/deep/r.jsonl.gz runs").err, "is also the input");
	ck_assert_int_eq(read_recording("runs/deep/r.jsonl.gz").count, 50);
	output_of("glprof html -o runs/page.html runs && glprof html -o runs/page.html runs");
}

TEST(a_program_under_wine_has_its_own_name) {
	output_of("for pattern in plain wine64; do glprof run --process $pattern -o %%e.gz -- bash -c "
	          "'exec -a /usr/lib/wine/wine64 \"$0\" plain' " GAME "; done");
	ck_assert_str_eq(output_of("zcat plain.gz plain.gz.old | jq -r .source | uniq -c | xargs"),
	                 "100 plain");
}

struct mix {
	unsigned seed;
	int members;
	struct buffer expected;
};

static int pick(struct mix *mix, int choices) {
	return rand_r(&mix->seed) / 16 % choices;
}

/* The report of a killed process says that it was cut off. */
static void add_member(struct mix *mix, struct buffer *script) {
	static const char *const ends[] = {"exit", "exec", "fork", "kill"};
	int end = pick(mix, LENGTH(ends));
	buffer_printf(script, "THEN=%s " GAME " member %d", ends[end], ++mix->members);
	buffer_printf(&mix->expected, "[%d,%s]\n", mix->members, end == 3 ? "30,false" : "30,true");
	if (end == 1 || end == 2) {
		buffer_printf(&mix->expected, "[%d,30,true]\n", ++mix->members);
	}
}

/* Writes a script, and those that it starts. */
static void write_launcher(struct mix *mix, const char *name, int depth) {
	static const char *const wrappers[] = {"",      "setsid -f ", SANDBOX,
	                                       OWN_TMP, OWN_PIDS,     OWN_EVERYTHING};
	struct buffer script = {0};
	for (int step = 1 + pick(mix, 3); step > 0; step--) {
		if (depth > 0 && pick(mix, 2) == 0) {
			char inner[32];
			snprintf(inner, sizeof(inner), "%s%d", name, step);
			write_launcher(mix, inner, depth - 1);
			buffer_printf(&script, "%sbash %s", wrappers[pick(mix, LENGTH(wrappers))], inner);
		} else {
			add_member(mix, &script);
		}
		buffer_add_text(&script, pick(mix, 2) ? " &\n" : "\n");
	}
	write_file(name, script.items, script.count);
	array_finish(&script);
}

TEST_EACH(every_frame_of_any_mix_of_launchers_is_in_exactly_one_report, 10) {
	need_sandboxes();
	struct mix mix = {.seed = 1000U + (unsigned)_i};
	write_launcher(&mix, "launch", 2);
	const char *text = shell("glprof run -o out/%s -- bash launch", _i % 2 ? "r.gz" : "").out;
	ck_assert_int_eq(occurrences(text, "\nReport: "), mix.members);
	const char *found =
	    shell("for r in out/*; do glprof summary --json $r 2>/dev/null | jq -c "
	          "'[(.items | map(.verticesPerFrame) | max), .frames, .complete]'; done | "
	          "sort -n -k 1.2")
	        .out;
	ck_assert_str_eq(found, buffer_text(&mix.expected));
	array_finish(&mix.expected);
}
