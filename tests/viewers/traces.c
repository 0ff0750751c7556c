/* Perfetto, Chrome's format, and Tracy. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define SLICES "python3 \"$SOURCE/tests/viewers/slices.py\" "
#define STAND_IN " --tracy-client \"$BUILD/tests/libtracy_stand_in.so\" "
#define GAME "\"$BUILD/tests/fake/test_fake\""

static void export_slices(const char *format, const char *options) {
	test_needs("command -v protoc", "protobuf-compiler");
	output_of("glprof export --format %s %s -o trace r.gz && " SLICES "%s trace > slices", format,
	          options, format);
}

static const char *const formats[] = {"perfetto", "chrome"};

TEST_EACH(slices_equal_the_events_of_a_real_run, LENGTH(formats)) {
	output_of("cp \"$SOURCE/tests/samples/format-1.jsonl.gz\" r.gz");
	export_slices(formats[_i], "");
	output_of("diff <(jq -c 'select(.category | IN(\"compute\", \"render\", \"barrier\", "
	          "\"other\")) | [.name, .ns]' slices | sort) "
	          "<(zcat r.gz | jq -c '.events[] | [.name, (.gpuDurationMs * 1e6 | round)]' | sort)");
	ck_assert_str_eq(output_of("jq -sc 'map(select(.flow)) | group_by(.flow) | map(map(.category)) "
	                           "| [length, unique]' slices"),
	                 "[41,[[\"cpu-frame\",\"gpu-frame\"]]]");
	ck_assert_str_eq(output_of("jq -sc 'map(.category) | unique - [\"compute\", \"render\", "
	                           "\"barrier\", \"other\"]' slices"),
	                 "[\"allocation\",\"cpu-frame\",\"gpu-frame\",\"stall\",\"swap\"]");
}

/* Its GPU work lasts into the next frame's, as on a software renderer. */
static void overlap(struct frame *frame) {
	frame->events[3].duration_ns = 5 * NS_PER_MS;
}

TEST_EACH(slices_nest_by_frame_and_group_and_never_overlap, LENGTH(formats)) {
	sample_write("r.gz", 10, overlap);
	export_slices(formats[_i], "--frames 2-5");
	ck_assert_str_eq(output_of("jq -r 'select(.track | startswith(\"GPU\")) | \"\\(.depth) "
	                           "\\(.name) \\(.ns / 1e6)\"' slices | sed -n 1,7p | paste -sd,"),
	                 "0 Frame 2 12,1 glDispatchCompute() 1,1 scene 6,2 sky 2,3 glDrawArrays() 2,2 "
	                 "glDrawElements() 4,1 glClear() 5");
	ck_assert_str_eq(output_of("jq -r 'select(.depth == 0) | .track' slices | sort | uniq -c | tr "
	                           "-s ' ' | paste -sd,"),
	                 " 4 CPU thread 7, 2 GPU context 1: Test GPU, 2 GPU context 1: Test GPU "
	                 "(overlapping frames)");
}

TEST(a_long_export_shows_progress_on_a_terminal) {
	test_needs("command -v script", "bsdutils");
	sample_write("r.gz", 200, NULL);
	ASSERT_HAS(output_of("script -qec '(head -c 900 r.gz; sleep 1; tail -c +901 r.gz) | glprof "
	                     "export --format chrome -o t -' /dev/null"),
	           "frames read");
	ck_assert_str_eq(
	    shell(
	        "(head -c 900 r.gz; sleep 1; tail -c +901 r.gz) | glprof export --format chrome -o t -")
	        .err,
	    "");
}

TEST(tracy_gets_nested_zones_marks_and_plots_at_the_reports_pace) {
	sample_write("r.gz", 130, NULL);
	const char *calls = output_of("glprof tracy" STAND_IN "r.gz");
	ASSERT_HAS(calls, "listening: loopback only 1, IPv4 1");
	ASSERT_HAS(calls, "context GPU context 1: Test GPU\n");
	ASSERT_HAS(calls, "begin 10000000 Frame\nbegin 10000000 glDispatchCompute() c0de\nend 11000000 "
	                  "\nbegin 11000000 scene\nbegin 11000000 sky\n");
	ASSERT_HAS(
	    calls,
	    "end 13000000 \nbegin 13000000 glDrawElements() water\nend 17000000 \nend 17000000 \n");
	ASSERT_HAS(calls, "plot GPU render (ms) 6\n");
	ASSERT_HAS(calls, "calibration");
	ASSERT_LACKS(calls, "\x1b");
	ck_assert_int_eq(occurrences(calls, "frame mark"), 130);
	ck_assert_int_eq(occurrences(calls, "\nbegin "), 130 * 7);
	ck_assert_int_eq(occurrences(calls, "\nend "), 130 * 7);
	ASSERT_HAS(output_of("glprof tracy --tracy-listen-all" STAND_IN
	                     "\"$SOURCE/tests/samples/renderdoc.json\""),
	           "loopback only 0");
}

TEST(tracy_0_14_gets_the_same_messages) {
	const char *format = "glprof tracy --tracy-client \"$BUILD/tests/libtracy_stand_in%s.so\" "
	                     "\"$SOURCE/tests/samples/format-1.jsonl.gz\" | grep ^message";
	ck_assert_str_eq(output_of(format, "_14"), output_of(format, ""));
}

TEST(a_live_run_is_played_whole_from_outside_the_program) {
	const char *calls =
	    output_of("glprof run --tracy --duration 1.5 -o r.gz" STAND_IN
	              "-- bash -c '! grep tracy /proc/$$/maps && exec \"$0\" until_told' " GAME);
	struct recording run = read_recording("r.gz");
	ck_assert_int_gt(run.count, 20);
	ck_assert_int_eq(occurrences(calls, "frame mark"), run.count);
	ck_assert_int_eq(occurrences(calls, "listening"), 1);
}

TEST(without_a_client_or_a_viewer_the_report_is_still_written) {
	struct outcome outcome = shell("glprof run --tracy-client none.so -o r.gz " GAME " plain");
	ck_assert(outcome.status == 0 && occurrences(outcome.err, "tracy-profiler-client") == 1 &&
	          read_recording("r.gz").count == 50);
	outcome = shell("STAND_IN_ALONE=1 glprof run --tracy -o s.gz" STAND_IN GAME " plain");
	ASSERT_HAS(outcome.err, "no Tracy viewer connected");
	ck_assert_int_eq(read_recording("s.gz").count, 50);
	ck_assert_int_eq(shell("glprof tracy --tracy-client none.so r.gz").status, 2);
}
