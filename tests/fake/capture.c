/* Choosing what is recorded: ranges, hitches, glprof ctl and glprof.h. */

#include <unistd.h>

#include "preload/glprof.h"
#include "report/format/hitch.h"
#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

SCENARIO(two_hundred) {
	fake_context();
	fake_frames(200, 2, 1);
	printf("%u", (unsigned)fake.stamps);
}

TEST(a_range_gives_exactly_its_frames) {
	struct recording run = record("two_hundred", 0, "GLPROF_FRAMES=100-109");
	ck_assert_int_eq(run.count, 10);
	ck_assert_int_eq(run.frames[0]->number, 100);
	ck_assert_int_eq(run.frames[9]->number, 109);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 20);
	ck_assert_int_eq(record("two_hundred", 0, "GLPROF_FRAMES=7").count, 7);
	ck_assert_int_eq(record("two_hundred", 0, "GLPROF_FRAMES=150-").count, 50);
	ASSERT_HAS(record("two_hundred", 0, "GLPROF_FRAMES=500-").outcome.err,
	           "made 200 frames, and none is in the range 500-");
}

TEST(while_capture_is_off_there_is_no_stamp_and_no_file) {
	ck_assert_str_eq(record("two_hundred", 0, "GLPROF_CAPTURE=manual").outcome.out, "0");
	ck_assert_str_eq(output_of("ls"), "");
}

SCENARIO(one_hitch) {
	fake_context();
	for (int frame = 0; frame < 100; frame++) {
		clock_sleep(frame == 50 ? 100 * NS_PER_MS : 0);
		fake_frames(1, 5, 1);
	}
}

static bool was_hitch(const struct recording *run, int64_t frame) {
	int64_t around[HITCH_WINDOW];
	size_t count = 0;
	for (int64_t i = frame - HITCH_REACH; i <= frame + HITCH_REACH; i++) {
		if (i >= 0 && i < (int64_t)run->count) {
			around[count++] = run->frames[i]->frame_ns;
		}
	}
	return is_hitch(run->frames[frame]->frame_ns, small_median(around, count));
}

/* A busy machine adds hitches of its own, so the recorded times say which frames are to be kept. */
TEST(keeping_hitches_keeps_five_frames_on_each_side) {
	struct recording run = record("one_hitch", 0, "GLPROF_KEEP=hitches GLPROF_DETAIL=call");
	ck_assert_int_eq(run.count, 100);
	ck_assert(was_hitch(&run, 50));
	int reduced = 0;
	for (int64_t i = 0; i < 100; i++) {
		bool near_hitch = false;
		for (int64_t other = max64(i - 5, 0); other <= min64(i + 5, 99); other++) {
			near_hitch |= was_hitch(&run, other);
		}
		reduced += !near_hitch;
		ck_assert_int_eq(run.frames[i]->event_count, near_hitch ? 6 : 2);
		ck_assert_int_eq(frame_totals(run.frames[i]).total_ns, 15000);
		ck_assert_int_eq(frame_totals(run.frames[i]).calls, 6);
	}
	ck_assert_int_gt(reduced, 0);
}

SCENARIO(until_told) {
	fake_context();
	for (int frame = 0; frame < 6000 && access("quit", F_OK) != 0; frame++) {
		fake_frames(1, 1, 1);
		clock_sleep(5 * NS_PER_MS);
	}
}

#define START_UNTIL_TOLD \
	"LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.jsonl.gz GLPROF_CAPTURE=manual $SELF until_told & p=$!; " \
	"trap 'touch quit; wait' EXIT; " \
	"for i in $(seq 200); do glprof ctl $p status && break; sleep 0.05; done; "

TEST(two_programs_are_listed) {
	const char *said = output_of(
	    START_UNTIL_TOLD
	    "LD_PRELOAD=$PRELOAD $SELF until_told & until glprof ctl $! status; do "
	    "sleep 0.05; done; glprof ctl status --json | jq -se \"length == 1 and ([$p, $!] - "
	    "(.[0] | map(.pid)) == [])\" && ! glprof ctl start 2> said && grep -w $p said && grep -w "
	    "$! said");
	ASSERT_HAS(said, "true");
}

TEST(ctl_starts_snapshots_and_stops) {
	const char *said =
	    output_of(START_UNTIL_TOLD
	              "set -e; sleep 0.2; ! glprof ctl $p snapshot; glprof ctl $p start; sleep 1; "
	              "glprof ctl $p snapshot --seconds 0.2 -o s.gz; glprof ctl status | grep $p; "
	              "glprof ctl $p stop --json > stop.json; sleep 0.3");
	ASSERT_HAS(said, ": not recording at frame");
	ASSERT_HAS(said, ": recording at frame");
	struct recording run = read_recording("r.jsonl.gz");
	struct recording snapshot = read_recording("s.gz");
	ck_assert_int_gt(run.frames[0]->number, 0);
	ck_assert_int_eq(run.count, strtol(output_of("jq .recordedFrames stop.json"), NULL, 10));
	ck_assert(snapshot.count > 0 && snapshot.count <= 42 && !snapshot.unclean);
	ck_assert_int_gt(snapshot.frames[0]->number, run.frames[0]->number);
}

SCENARIO(api) {
	EXPECT(glprof_present() == variant);
	fake_context();
	glprof_name_context("main");
	for (int frame = 0; frame < 30; frame++) {
		GLPROF_ZONE("frame");
		glDrawArrays(GL_TRIANGLES, 0, 1);
		if (frame == 10 || frame == 20) {
			EXPECT(glprof_capture_start(frame == 10 ? "first.gz" : NULL) == variant &&
			       glprof_capturing() == variant);
		}
		GLPROF_ZONE_BEGIN("inner");
		glDrawArrays(GL_TRIANGLES, 0, 2);
		GLPROF_ZONE_END();
		if (frame == 12) {
			glprof_capture_stop();
		}
		glDrawArrays(GL_TRIANGLES, 0, 3);
		glprof_frame_mark();
	}
	clock_sleep(variant * NS_PER_S);
	_exit(0);
}

TEST(the_api_captures_from_and_to_any_point_of_a_frame) {
	output_of("$SELF api 0");
	struct recording run = record("api", 1, "GLPROF_CAPTURE=manual GLPROF_DETAIL=call");
	struct recording first = read_recording("first.gz");
	ck_assert(!first.unclean && first.count == 3 && first.frames[0]->number == 10);
	ck_assert_int_eq(first.calls[CATEGORY_RENDER], 2 + 3 + 2);
	ck_assert_int_eq(first.frames[1]->boundary, BOUNDARY_API);
	ck_assert_str_eq(first.frames[1]->context_name, "main");
	const struct event *events = first.frames[1]->events;
	ck_assert_str_eq(events[1].keys[KEY_GROUP], "frame/inner");
	ck_assert_str_eq(events[2].keys[KEY_GROUP], "frame");
	ASSERT_HAS(events[1].keys[KEY_LOCATION], "capture.c:");
	ck_assert_str_ne(events[1].keys[KEY_LOCATION], events[2].keys[KEY_LOCATION]);
	ck_assert_int_eq(run.frames[0]->number, 20);
}

TEST(the_header_needs_nothing_in_c_or_cpp) {
	test_needs("command -v c++", "g++");
	const char *text =
	    "#include <glprof.h>\nint main(void) { GLPROF_ZONE(\"z\"); return !glprof_present(); }\n";
	write_file("use.c", text, strlen(text));
	output_of("for compiler in 'cc -std=c99 -no-pie -fno-pie' 'c++ -x c++ -std=c++11'; do "
	          "$compiler -Wall -Wextra -Werror -pedantic -I$SOURCE/preload use.c -o use "
	          "&& ! ./use && LD_PRELOAD=${PRELOAD/lib32/} ./use || exit; done");
}
