/* summary and export, on files as users have them. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define FIGURES \
	" | jq -c '[.frames, .categories.render.meanMs, .gpuTime.p99Ms, .frameTime.fps, " \
	".items[0].name]'"

static const char *const resavings[] = {
    "cat r.gz",
    "zcat r.gz",
    "zcat r.gz | gzip -1",
    "gzip < r.gz",
    "zcat r.gz | sed 's/$/\\r/'",
    "printf '\\xef\\xbb\\xbf'; zcat r.gz",
    "zcat r.gz | sed G",
    "zcat r.gz | jq .",
    "zcat r.gz | jq -cS .",
    "zcat r.gz | head -c -1",
    "cat r.gz; head -c 999 /dev/zero",
    "zcat r.gz | sed -n 1,30p | gzip; zcat r.gz | tail -n 70",
};

TEST_EACH(a_resaved_report_reads_like_the_clean_one, LENGTH(resavings)) {
	sample_write("r.gz", 100, NULL);
	struct outcome outcome = shell("(%s) | glprof summary --json -" FIGURES, resavings[_i]);
	ck_assert_str_eq(outcome.out, "[100,6,7.5,100,\"glDrawElements()\"]\n");
	ck_assert_str_eq(outcome.err, "");
}

TEST(cut_and_concatenated_reports) {
	sample_write("r.gz", 100, NULL);
	ck_assert_str_eq(
	    output_of("cat r.gz r.gz | glprof summary --json - | jq -c '[.frames, .complete]'"),
	    "[200,true]");
	struct outcome outcome = shell("head -c -27 r.gz | cat - r.gz | glprof summary -");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "joins several runs, and one of them crashed");
	sample_write_ended("crashed.gz", 100, NULL, REASON_CRASH, 0);
	ck_assert_int_eq(shell("cat crashed.gz r.gz > both.gz; glprof diff r.gz both.gz").status, 2);
	ck_assert_int_eq(shell("gunzip crashed.gz; glprof diff r.gz crashed").status, 1);
	ASSERT_HAS(output_of("glprof diff --format junit r.gz r.gz"), " errors=\"0\"");
	outcome = shell("zcat r.gz | head -c -9 > cut; glprof summary cut");
	ck_assert_int_eq(outcome.status, 0);
	ASSERT_HAS(outcome.err, "cut is cut short; using its 99 whole frames");
}

TEST(a_renderdoc_export_is_one_frame) {
	ck_assert_str_eq(
	    output_of("glprof summary --json \"$SOURCE/tests/samples/renderdoc.json\"" FIGURES),
	    "[1,1.5,1.750025,null,\"glMultiDrawElements[0](6)\"]");
	ASSERT_HAS(output_of("glprof summary \"$SOURCE/tests/samples/renderdoc.json\""),
	           "on an unknown GPU");
}

/* jq is the second opinion: each frame must come back with every key that it had. */
TEST_EACH(the_sample_of_each_release_opens_whole, 2) {
	ck_assert_str_eq(output_of("cp \"$SOURCE/tests/samples/%s.jsonl.gz\" r.gz; glprof "
	                           "summary --json r.gz | jq -c '[.frames, .complete]'",
	                           _i ? "version-0.2" : "format-1"),
	                 _i ? "[40,true]" : "[41,true]");
	const char *own_keys = "jq -cS 'del(.run, .runState, .silentMs) | del((.descriptions // "
	                       "empty)[] | .kind, .width, .height, .list, .texture, .site)'";
	output_of("diff <(zcat r.gz | %s) <(for n in $(zcat r.gz | jq .frame); do glprof export "
	          "--format json --frame $n r.gz; done | %s)",
	          own_keys, own_keys);
}

static const struct {
	const char *arguments, *message;
} unusable[] = {
    {"", "usage:"},
    {"sumary r.gz", "sumary is not a command"},
    {"summary", "takes one report"},
    {"summary --jsno r.gz", "unknown option --jsno"},
    {"summary --by colour r.gz", "--by colour: expected call|program"},
    {"summary r.gz --by", "--by needs a value"},
    {"summary --skip 1.5 r.gz", "frames, seconds or a mark"},
    {"summary --skip 500 r.gz", "leaves none of its 100 frames"},
    {"summary none.gz", "none.gz: No such file"},
    {"export --format csv .", ".: is a folder"},
    {"summary /dev/null", "/dev/null: line 1: the file holds no frames"},
    {"summary /dev/zero", "/dev/zero: line 1: not a glprof report"},
    {"summary r.gz > /dev/full", "No space left"},
    {"export r.gz", "takes a --format"},
    {"export --format json --frame 100 r.gz", "r.gz: has no frame 100"},
    {"export --format csv -o r.gz r.gz", "is also the input"},
    {"export --format csv -o /dev/full r.gz", "/dev/full: No space left"},
    {"ctl $$ status", "not running under glprof"},
    {"ctl jump", "takes one of"},
};

TEST_EACH(unusable_input_exits_2_and_names_the_cause, LENGTH(unusable)) {
	sample_write("r.gz", 100, NULL);
	struct outcome outcome = shell("glprof %s", unusable[_i].arguments);
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, unusable[_i].message);
	ck_assert_int_eq(read_recording("r.gz").count, 100);
}

TEST(an_endless_line_is_refused_at_the_limit) {
	struct outcome outcome =
	    shell("(printf '{\"source\":\"'; tr '\\0' a < /dev/zero) | glprof summary -");
	ASSERT_HAS(outcome.err, "line 1: a frame is longer than the limit");
}

TEST(a_failed_export_keeps_the_old_file) {
	sample_write("r.gz", 100, NULL);
	ck_assert_int_eq(
	    shell("echo old > out; (zcat r.gz; echo junk) | glprof export --format csv -o out -")
	        .status,
	    2);
	ck_assert_str_eq(output_of("cat out; ls"), "old\nout\nr.gz");
}

static void rise(struct frame *frame) {
	frame->events[0].duration_ns = (int64_t)((frame->number * 7 + 3) % 11) * NS_PER_MS;
}

TEST(json_export_is_the_median_frame_or_the_chosen_one) {
	sample_write("r.gz", 11, rise);
	ck_assert_str_eq(
	    output_of(
	        "cat r.gz | glprof export --format json - | jq -c '[.frame, .summary.computeMs]'"),
	    "[5,5]");
	ck_assert_str_eq(output_of("glprof export --format JSON --frame 0 r.gz | glprof summary --json "
	                           "- | jq .categories.compute.meanMs"),
	                 "3");
	ck_assert_str_eq(
	    output_of("glprof summary --json --skip 0.05s r.gz | jq -c '[.frames, .skippedFrames]'"),
	    "[6,5]");
}

TEST(text_from_the_program_stays_text) {
	sample_write("r.gz", 3, NULL);
	const char *text =
	    output_of("glprof summary --by program r.gz; glprof summary --json --by label r.gz");
	ASSERT_HAS(text, "aaaa \"=\"a\",\\n\\x1b[31m");
	ASSERT_LACKS(text, "\x1b");
	ASSERT_LACKS(text, "\xff");
	ck_assert_str_eq(output_of("glprof export --format csv --frames 1-2 r.gz | python3 -c 'import "
	                           "csv, sys\nrows = list(csv.DictReader(sys.stdin))\n"
	                           "print(len(rows), rows[1][\"label\"][:6], rows[1][\"group\"], "
	                           "rows[2][\"gpuDurationMs\"], rows[2][\"vertices\"])'"),
	                 "8 '=\"a\", scene/sky 4.0 36");
}

TEST(a_character_of_unknown_width_does_not_hang_a_table) {
	sample_write("r.gz", 3, NULL);
	ASSERT_HAS(
	    output_of("zcat r.gz | sed 's/water/w\\\\u0378/' | timeout 20 glprof summary --by label -"),
	    "w?\n");
}

TEST(colour_only_on_a_terminal) {
	test_needs("command -v script", "bsdutils");
	sample_write("r.gz", 3, NULL);
	ASSERT_HAS(output_of("TERM=xterm NO_COLOR= script -qec 'glprof summary r.gz' /dev/null"),
	           "\x1b[1m");
	ASSERT_LACKS(output_of("TERM=xterm NO_COLOR=1 script -qec 'glprof summary r.gz' /dev/null"),
	             "\x1b");
}

TEST(every_command_has_help) {
	ASSERT_HAS(output_of("glprof --version"), "glprof " GLPROF_VERSION);
	output_of("for c in $(glprof --help | awk '/^  [a-z]/ {print $1}'); do glprof $c --help > help "
	          "&& grep -q \"^usage: glprof $c\" help || exit; done");
	ASSERT_HAS(output_of("glprof help run"), "GLPROF_LATENCY, default 4");
}

static void overrate_cost(struct frame *frame) {
	frame->overhead_ns = 2 * frame->frame_ns;
}

TEST(profiling_never_costs_more_than_the_whole_frame) {
	sample_write("r.gz", 10, overrate_cost);
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq '.overheadShare == 1'"), "true");
	ASSERT_HAS(output_of("glprof summary --full r.gz"), "profiling cost most of the frame time");
}
