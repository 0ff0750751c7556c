/* The part of a run that matters: --frames, phases, and folders of repeated runs. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define PHASES \
	"glprof summary --json r.gz | jq -r '[.phases[] | \"\\(.kind) \\(.first)-\\(.last)\"] | " \
	"join(\", \")'"

static void set_pace(struct frame *frame, int64_t ms) {
	static int64_t now;
	now = frame->number == 0 ? 0 : now;
	sample_move(frame, now);
	frame->frame_ns = ms * NS_PER_MS;
	now += frame->frame_ns;
}

/* Play makes 400 calls in 18 ms; a still screen makes a few in 2 ms. */
static void set_load(struct frame *frame, uint32_t calls, bool still, int64_t extra_ms) {
	frame->events[2].calls = calls;
	for (size_t i = 0; still && i < frame->event_count; i++) {
		frame->events[i].duration_ns /= 10;
	}
	set_pace(frame, (still ? 2 : 18) + extra_ms);
}

static void load_play_and_pause(struct frame *frame) {
	uint64_t n = frame->number;
	bool still = n < 500 || (n >= 800 && n < 1100);
	frame->uploaded_bytes = (n < 500 && n % 5 == 1) ? 1 << 20 : 0;
	set_load(frame, still ? 5 : 400, still,
	         n < 500 && n % 50 == 1 ? 200
	         : n == 501             ? 300
	         : n == 700             ? 30
	                                : 0);
}

TEST(loading_and_menus_are_left_out_of_the_figures_and_the_hitches) {
	sample_write("r.gz", 1300, load_play_and_pause);
	ck_assert_str_eq(output_of(PHASES),
	                 "loading 0-501, play 502-799, menu 800-1099, play 1100-1299");
	ck_assert_str_eq(
	    output_of("cat r.gz | glprof summary --json --by program - | jq -c '[.frames, .playFrames, "
	              "(.frameTime.fps | floor), [.hitches[].frame], .items[0].meanMs]'"),
	    "[1300,498,55,[700],4]");
	ASSERT_HAS(output_of("glprof summary r.gz"), "Left out: loading in frames 0-501 (3.3 s), menu "
	                                             "in frames 800-1099 (0.6 s), with 11 hitches.");
	ck_assert_str_eq(output_of("glprof summary --json --skip 10 r.gz | jq .playFrames"), "498");
	ck_assert_str_eq(output_of("glprof summary --json --frames all r.gz | jq -c '[.playFrames, "
	                           ".phases, .hitchCount]'"),
	                 "[1300,[],12]");
}

static void start_slowly(struct frame *frame) {
	set_load(frame, 1, false,
	         frame->number == 0 || frame->number == 3 || frame->number == 50 ? 900 : 0);
}

static void turn_to_a_wall(struct frame *frame) {
	uint32_t distance = (uint32_t)llabs((int64_t)frame->number - 500);
	uint32_t calls = distance < 150 ? 5 : (uint32_t)min64(5 + 10 * (distance - 150), 400);
	set_load(frame, calls, calls < 100, 0);
}

static void fill_with_few_calls(struct frame *frame) {
	set_load(frame, frame->number < 500 ? 2 : 400, false, 0);
}

static void freeze_once(struct frame *frame) {
	bool frozen = frame->number == 500;
	set_load(frame, frozen ? 5 : 400, frozen, frozen ? 900 : 0);
}

static void pause_at_the_end(struct frame *frame) {
	set_load(frame, frame->number < 200 ? 900 : 80, frame->number >= 200, 0);
}

static void begin_with_a_slow_scene(struct frame *frame) {
	set_load(frame, 400, false, frame->number < 200 ? 60 : 0);
}

TEST_EACH(other_scenes_are_left_out_and_the_changes_of_one_scene_are_not, 6) {
	void (*const runs[])(struct frame *) = {start_slowly,        turn_to_a_wall,
	                                        fill_with_few_calls, freeze_once,
	                                        pause_at_the_end,    begin_with_a_slow_scene};
	sample_write("r.gz", 1000, runs[_i]);
	static const char *const phases[] = {"start-up 0-3, play 4-999", "",
	                                     "menu 0-499, play 500-999", "",
	                                     "play 0-199, menu 200-999", ""};
	ck_assert_str_eq(output_of(PHASES), phases[_i]);
}

static uint64_t menu_frames;

static void wait_in_the_menu(struct frame *frame) {
	bool still = frame->number < menu_frames;
	set_load(frame, still ? 5 : 400, still, 0);
}

TEST(a_longer_stay_in_the_menu_is_no_change) {
	for (int side = 0; side < 2; side++) {
		menu_frames = side == 0 ? 3000 : 2000;
		sample_write(side == 0 ? "base.gz" : "new.gz", (int)menu_frames + 1000, wait_in_the_menu);
	}
	ck_assert_str_eq(output_of("glprof diff --format json base.gz new.gz | jq -c '.metrics[] | "
	                           "select(.name == \"median\") | [.baseMs, .newMs]'"),
	                 "[18,18]");
}

static int64_t pace_ms = 10;

static void slow_down_later(struct frame *frame) {
	bool slow = frame->number >= 100;
	frame->events[2].duration_ns += slow ? (pace_ms - 10) * NS_PER_MS : 0;
	set_pace(frame, slow ? pace_ms : 10);
}

TEST(frames_narrows_summary_html_and_diff) {
	sample_write("base.gz", 200, slow_down_later);
	pace_ms = 20;
	sample_write("new.gz", 200, slow_down_later);
	ck_assert_str_eq(output_of("for options in '--frames 100' '--frames 100-' '--skip 150 --frames "
	                           "90-159' '--frames 90-159 --skip 150'; do "
	                           "glprof summary --json $options new.gz; done | jq -c '[.frames, "
	                           ".frameTime.fps]' | xargs"),
	                 "[100,100] [100,50] [10,50] [10,50]");
	ck_assert_str_eq(output_of("for range in 20-99 100-; do glprof diff --format json --frames "
	                           "$range base.gz new.gz || true; done | "
	                           "jq '.metrics[] | select(.name == \"median\") | .newMs' | xargs"),
	                 "10 20");
	ASSERT_HAS(output_of("glprof html --frames 120-129 new.gz | grep -o '\"selection\":.\\{30\\}'"),
	           "\"first\":120,\"last\":129,");
	struct outcome outcome = shell("glprof summary --frames 300- new.gz");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "--frames leaves none of its 200 frames");
	ASSERT_HAS(shell("glprof html --frames 9-1 new.gz").err, "expected frames, seconds or marks");
}

static void be_another_title(struct frame *frame) {
	frame->source = HOSTILE;
}

TEST(a_folder_shows_the_spread_of_like_runs) {
	output_of("mkdir runs");
	for (int run = 0; run < 3; run++) {
		pace_ms = (int64_t[]){25, 16, 20}[run];
		sample_write((const char *[]){"runs/a.gz", "runs/b.gz", "runs/c.gz"}[run], 200,
		             slow_down_later);
	}
	sample_write("runs/other.gz", 200, be_another_title);
	ck_assert_str_eq(
	    output_of("glprof summary --json --by program --frames 100- runs | jq -c '[.file, "
	              "[.runs[].pooled], (.spread.fps | .median, .lowest, .highest, .spread), "
	              ".spread.items[0].meanMs.highest]'"),
	    "[\"runs/c.gz\",[true,true,true,false],50,40,62.5,0.45,19]");
	ASSERT_HAS(output_of("touch runs/empty.gz; glprof summary runs 2>&1"), "empty.gz is left out");
	const char *text = output_of("glprof summary --frames 100- runs");
	ASSERT_HAS(text, "runs/c.gz, the middle one of 3 runs");
	ASSERT_HAS(text, "45.0%");
	ASSERT_HAS(text, "runs/other.gz is left out, since the program differs");
	ASSERT_LACKS(text, "\x1b");
	struct outcome page = shell("glprof html --frames 100- runs | grep -o '\"file\":\"[^\"]*'");
	ASSERT_HAS(page.err, "the page shows runs/c.gz");
	ASSERT_HAS(page.out, "c.gz");
	output_of("script -qec 'glprof html runs/' /dev/null && test -s runs.html");
}

/* The runs exit, crash, or hang until the time limit. Each is slower than the one before. */
static const struct {
	const char *words, *middle_and_pooled, *text;
} endings[] = {
    {"xdx", "[\"runs/2.gz\",true,false,true]",
     "runs/1.gz hung, with no frame for the last 5 s, and is left out."},
    {"xc", "[\"runs/0.gz\",true,false]", "runs/1.gz crashed, and is left out."},
    {"xdc", "[\"runs/0.gz\",true,false,false]", "one of 1 run "},
    {"xcc", "[\"runs/1.gz\",true,true,true]", "one of 3 runs "},
    {"dc", "[\"runs/1.gz\",true,true]", "one of 2 runs "},
};

TEST_EACH(a_broken_run_does_not_stand_for_its_folder, LENGTH(endings)) {
	output_of("mkdir runs");
	for (int run = 0; endings[_i].words[run] != '\0'; run++) {
		enum exit_reason word = (enum exit_reason)endings[_i].words[run];
		pace_ms = 12 + run;
		char path[32];
		snprintf(path, sizeof(path), "runs/%d.gz", run);
		sample_write_ended(path, 200, slow_down_later, word,
		                   word == REASON_DURATION ? 5 * NS_PER_S : 0);
	}
	ck_assert_str_eq(output_of("glprof summary --json runs | jq -c '[.file, .runs[].pooled]'"),
	                 endings[_i].middle_and_pooled);
	ASSERT_HAS(output_of("glprof summary runs"), endings[_i].text);
}
