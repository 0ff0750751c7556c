/* Every command writes its file in the same safe way. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define GAME "\"$BUILD/tests/fake/test_fake\""
#define SLOW_SCENE "\"$BUILD/bench/limited\" fill"
#define NO_HIDDEN_FILES "! ls -A . tmp | grep '^\\.\\?glprof-\\|\\.part$'"

/* Each writes to $OUT. The first three write reports. */
static const char *const writers[] = {
    ("glprof run -o $OUT -- " GAME " plain"),
    ("glprof why --skip 5 --duration 0.5 -o $OUT -- " SLOW_SCENE),
    "glprof export --format shareable -o $OUT in.gz",
    "glprof html -o $OUT in.gz",
    "glprof export --format chrome -o $OUT in.gz",
    "glprof export --format csv -o $OUT in.gz",
    "glprof export --format perfetto -o $OUT in.gz",
    "glprof history -o $OUT nights",
};
#define REPORT_WRITERS 3

static void write_input(void) {
	sample_run = "{\"format\":1,\"started\":\"2026-01-01T02:00:00Z\"}";
	sample_write("in.gz", 100, NULL);
	output_of("mkdir nights; ln in.gz nights/r.jsonl.gz");
}

TEST_EACH(only_a_file_of_the_same_kind_is_replaced_and_its_mode_stays, LENGTH(writers)) {
	write_input();
	output_of(
	    "cp /bin/true game; echo precious > notes; cp in.gz report; glprof html in.gz > page; "
	    "sha1sum game notes in.gz report page > sums");
	const char *others[] = {"game", "notes", _i < REPORT_WRITERS ? "page" : "report", "in.gz"};
	for (size_t i = 0; i < LENGTH(others) - (_i < 2); i++) {
		struct outcome outcome = shell("OUT=%s; %s", others[i], writers[_i]);
		ck_assert_int_ne(outcome.status, 0);
		ASSERT_HAS(outcome.err, others[i]);
	}
	output_of("sha1sum -c sums");
	ck_assert_str_eq(output_of("OUT=out; { %s && chmod 600 out && cp out first && %s; } >/dev/null "
	                           "&& stat -c %%a out",
	                           writers[_i], writers[_i]),
	                 "600");
	output_of(_i < REPORT_WRITERS ? "cmp first out.old" : "test ! -e out.old");
}

TEST(a_look_alike_stays_and_a_report_that_was_saved_again_is_one) {
	write_input();
	output_of("echo 'name;price 2024' > table; echo '{\"traceEvents\":[]}' > trace; mkdir 'a%%b'; "
	          "cp table 'a%%b'");
	ck_assert_int_eq(shell("glprof export --format csv -o table in.gz").status, 2);
	ck_assert_int_eq(shell("glprof export --format chrome -o trace in.gz").status, 2);
	ck_assert_int_eq(shell("cd 'a%%b'; glprof run -o table -- " GAME " plain").status, 125);
	ck_assert_int_eq(shell("cat in.gz in.gz | glprof export --format shareable -o joined -").status,
	                 2);
	output_of("zcat in.gz | jq . | gzip | tee first > out; OUT=out; %s && cmp first out.old",
	          writers[0]);
}

TEST(two_studies_with_one_name_both_keep_their_report) {
	output_of("OUT=r.gz; %s & %s && wait $!", writers[1], writers[1]);
	ck_assert_str_eq(output_of("for r in r*; do zgrep -c '\"why\":' $r; done | xargs"), "1 1");
}

#define ON_DISK "bwrap --dev-bind / / %s \"$PWD/disk\" bash -c '%s OUT=disk/out; %s'"

TEST_EACH(a_full_or_read_only_disk_is_named, LENGTH(writers) + 1) {
	test_needs("bwrap --dev-bind / / --size 4096 --tmpfs /tmp true", "bubblewrap 0.7");
	const char *writer = _i < (int)LENGTH(writers)
	                         ? writers[_i]
	                         : "glprof ab -o $OUT \"$BUILD/tests/fake/test_fake title\"{,}";
	write_input();
	output_of("mkdir disk");
	struct outcome outcome =
	    shell(ON_DISK, "--size 65536 --tmpfs", "cat /dev/zero > disk/filler 2>/dev/null;", writer);
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "No space left on device (the disk is tmpfs, mounted at /");
	ASSERT_LACKS(outcome.out, "crashed");
	outcome = shell(ON_DISK, "--ro-bind \"$PWD/disk\"", "", writer);
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "Read-only file system (the disk is ");
}

TEST_EACH(a_full_disk_is_named_behind_standard_output_and_for_shaders, 3) {
	test_needs("bwrap --dev-bind / / --size 4096 --tmpfs /tmp true", "bubblewrap 0.7");
	write_input();
	output_of("mkdir disk");
	struct outcome outcome = shell(
	    ON_DISK, "--size 65536 --tmpfs", "cat /dev/zero > disk/filler 2>/dev/null;",
	    (const char *[]){"glprof diff in.gz in.gz > $OUT", "glprof html in.gz > $OUT",
	                     "glprof run --shaders $OUT -- \"$BUILD/bench/scene\" mixed 1 5"}[_i]);
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "(the disk is tmpfs, mounted at /");
}

TEST(an_interrupted_write_leaves_the_old_file_and_nothing_else) {
	write_input();
	output_of(
	    "mkdir tmp; mkfifo pipe; glprof export --format csv -o out in.gz; cp out first; set -m; "
	    "glprof export --format csv -o out pipe & exec 3> pipe; zcat in.gz in.gz in.gz >&3; "
	    "until ls .glprof-*; do sleep 0.02; done; kill -INT $!; wait $!; "
	    "[ $? = 130 ] && cmp first out && " NO_HIDDEN_FILES);
}

/* The signal comes over and over, until the command has ended. */
TEST_EACH(ctrl_c_does_not_stop_a_result_from_being_stored, 2) {
	output_of(
	    "mkdir tmp; set -m; TMPDIR=$PWD/tmp glprof %s -o r.gz -- bash -c 'echo $$ > pid; exec "
	    "\"$0\" fill' \"$BUILD/bench/limited\" & sleep 3; kill $(cat pid); "
	    "while kill -0 $(cat pid); do :; done; while kill -INT $!; do :; done; "
	    "zgrep -q '%s' r.gz && " NO_HIDDEN_FILES,
	    _i ? "why --skip 5 --duration 60" : "run --cpu", _i ? "\"why\":" : "\"stacks\":");
}

TEST_EACH(a_hangup_that_is_ignored_ends_nothing, 2) {
	output_of("set -m; nohup glprof %s > said 2>&1 & sleep 0.3; kill -HUP -- -$!; wait $!",
	          _i ? "ab --threshold 100 --duration 0.5 '" GAME " title 1'{,}"
	             : "run --repeat 3 --duration 0.5 -o runs/ -- " GAME " title 1");
	ASSERT_HAS(output_of("cat said; ls runs | wc -l; true"), _i ? "pair 2" : "\n3");
}
