/* Which frames are play, and that every command takes the same. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define RACE "\"$SOURCE/tests/samples/menu-then-race.jsonl.gz\""
#define CHOSEN "jq -c '.selection | [.first, .last, .basis]'"

/* Extreme Tux Racer's menu makes more calls than its race. */
TEST(a_real_menu_is_never_pooled_with_the_race) {
	ck_assert_str_eq(output_of("for skip in 0 1 500 2s; do glprof summary --json --skip $skip " RACE
	                           " | jq -c '[.selection[], (.frameTime.fps | round)]'; done | uniq"),
	                 "[1003,2168,1166,\"scene\",88]");
	ASSERT_HAS(
	    output_of("glprof summary " RACE),
	    "\nFrames 1003-2168 count, since the run settles in that scene. Left out: start-up in "
	    "frame 0 (0.0 s), menu in frames 1-1001 (4.5 s)");
}

/* As in that game: the menu's snow grows thicker, and its first frames after the race are slow. */
static void race_and_return(struct frame *frame) {
	uint64_t n = frame->number;
	bool races = n >= 300 && n < 500;
	frame->events[2].calls = races ? 400 : 600 + (uint32_t)(n < 300 ? n : n - 200);
	frame->events[2].duration_ns = (races || (n >= 500 && n < 504) ? 9 : 2) * NS_PER_MS;
	frame->uploaded_bytes = n == 300 ? 8 << 20 : 0;
}

TEST_EACH(a_return_to_the_menu_is_left_out_however_long_it_lasts_and_whatever_is_skipped, 2) {
	sample_write("r.gz", 1500, race_and_return);
	ck_assert_str_eq(output_of("glprof summary --json --skip %d r.gz | " CHOSEN, 400 * _i),
	                 _i ? "[400,499,\"scene\"]" : "[301,499,\"scene\"]");
}

static void return_to_thin_snow(struct frame *frame) {
	race_and_return(frame);
	frame->events[2].calls -= frame->number >= 500 ? 260 : 0;
	frame->events[2].calls += frame->number >= 300 && frame->number < 500 ? 60 : 0;
}

TEST(a_cheap_menu_is_known_again_by_a_small_leap) {
	sample_write("r.gz", 1000, return_to_thin_snow);
	ck_assert_str_eq(output_of("glprof summary --json r.gz | " CHOSEN), "[301,499,\"scene\"]");
}

TEST(the_ending_does_not_depend_on_the_range) {
	sample_write_ended("r.gz", 400, NULL, REASON_DURATION, 2 * NS_PER_S);
	ck_assert_str_eq(output_of("glprof summary --json --frames 50 r.gz | jq -r .ending"),
	                 "duration");
}

/* OpenArena's timedemo ends in a menu, which a fast GPU draws nearly as slowly. */
static void end_in_a_menu(struct frame *frame) {
	bool plays = frame->number < 300;
	frame->events[2].calls = plays ? 400 : 9;
	frame->events[2].total_vertices = plays ? 80000 : 1800;
	frame->events[2].duration_ns -= plays ? 0 : NS_PER_MS;
}

TEST(a_menu_at_the_end_is_left_out_though_it_costs_nearly_as_much) {
	sample_write("r.gz", 400, end_in_a_menu);
	ck_assert_str_eq(output_of("glprof summary --json r.gz | " CHOSEN), "[0,299,\"scene\"]");
}

TEST(every_command_gives_one_run_the_same_frames_and_figures) {
	output_of("mkdir runs && cp " RACE " runs && glprof html -o page.html runs/*");
	const char *figures = output_of("glprof summary --json runs/* | jq -c '[.selection.first, "
	                                ".selection.last, .frameTime.medianMs, .frameTime.p99Ms]'");
	static const char *const others[] = {
	    "summary --json runs | jq -c '.runs[0] | [.selection.first, .selection.last, .medianMs, "
	    ".p99Ms]'",
	    "diff --format json runs runs | jq -c '.new | [(.selections[0] | .first, .last), "
	    ".medianMs[], .p99Ms[]]'",
	    "history --json runs | jq -c '.series[0].points[0] | [(.selections[0] | .first, .last), "
	    ".median, .p99]'"};
	for (size_t i = 0; i < LENGTH(others); i++) {
		ck_assert_str_eq(output_of("glprof %s", others[i]), figures);
	}
	output_of("glprof summary --json runs/* > summary.json");
	drive_page("play");
}

static struct {
	uint64_t menu_frames, play_mark, boss_mark;
	int64_t menu_us, play_us;
	unsigned seed;
} game = {.menu_us = 5000, .play_us = 5000};

/* A menu of four calls, and then play with 60 to 70. */
static void play_game(struct frame *frame) {
	static int64_t now;
	bool plays = frame->number >= game.menu_frames;
	frame->events[2].calls = plays ? 57 + (uint32_t)rand_r(&game.seed) % 11 : 1;
	frame->frame_ns = (plays ? game.play_us : game.menu_us) * NS_PER_US;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = (plays ? game.play_us / 5 : 50) * NS_PER_US;
	}
	frame->marks = frame->number == 0                ? NULL
	               : frame->number == game.play_mark ? "level_1 play"
	               : frame->number == game.boss_mark ? "boss"
	                                                 : NULL;
	now = frame->number == 0 ? 0 : now;
	sample_move(frame, now);
	now += frame->frame_ns;
}

static void write_side(const char *folder, int menu_frames, int frames, int64_t play_us) {
	output_of("mkdir %s", folder);
	for (int run = 0; run < 3; run++) {
		char path[32];
		snprintf(path, sizeof(path), "%s/%d.gz", folder, run);
		game.menu_frames = (uint64_t)menu_frames;
		game.play_us = play_us + run;
		sample_write(path, frames, play_game);
	}
}

TEST(the_lengths_of_runs_do_not_make_them_a_timedemo) {
	write_side("long", 420, 660, 5000);
	write_side("short", 105, 345, 5000);
	ASSERT_HAS(output_of("glprof diff long short"), "(GPU total +0.0%): no change\n");
	write_side("base", 600, 1200, 5000);
	write_side("new", 750, 1200, 6500);
	const char *text = shell("glprof diff base new").out;
	ASSERT_HAS(text, "(GPU total +30.0%): regression\n");
	ASSERT_HAS(text, "Frames: base 600-1199; new 750-1199.");
}

/* How long the card takes depends on the machine. */
TEST(a_title_card_is_the_same_kind_of_phase_in_every_run) {
	for (int run = 0; run < 10; run++) {
		game.menu_frames = 40 + 30 * (uint64_t)run;
		game.menu_us = 300 + 4000 * (9 - run);
		sample_write("r.gz", 800, play_game);
		ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.phases[].kind]'"),
		                 "[\"menu\",\"play\"]");
	}
}

static const char *const ranges[][2] = {
    {"", "[50,399,\"mark\"]"},
    {"--frames play", "[50,399,\"mark\"]"},
    {"--skip boss", "[300,399,\"mark\"]"},
    {"--skip 1s", "[200,399,\"mark\"]"},
    {"--frames all", "[0,399,\"range\"]"},
    {"--frames boss-", "[300,399,\"range\"]"},
    {"--frames level_1", "[50,299,\"range\"]"},
    {"--frames play-boss", "[50,299,\"range\"]"},
    {"--frames 1s-", "[200,399,\"range\"]"},
    {"--frames 0.5s-1.5s", "[100,299,\"range\"]"},
    {"--frames 1s", "[0,199,\"range\"]"},
    {"--frames 20-boss", "[20,299,\"range\"]"},
};

/* The mark lies in what would else be a menu. */
TEST_EACH(the_mark_play_settles_what_counts_and_ranges_take_marks_and_seconds, LENGTH(ranges)) {
	game.menu_frames = 100;
	game.play_mark = 50;
	game.boss_mark = 300;
	sample_write("r.gz", 400, play_game);
	ck_assert_str_eq(output_of("glprof summary --json %s r.gz | " CHOSEN, ranges[_i][0]),
	                 ranges[_i][1]);
	ck_assert_str_eq(output_of("glprof diff --format json %s r.gz r.gz | jq '{selection: "
	                           ".new.selections[0]}' | " CHOSEN,
	                           ranges[_i][0]),
	                 ranges[_i][1]);
}

TEST(export_takes_the_same_ranges_and_a_missing_mark_is_named) {
	game.boss_mark = 300;
	sample_write("r.gz", 400, play_game);
	ck_assert_str_eq(output_of("for range in boss- 0.5s-1s; do glprof export --format chrome "
	                           "--frames $range r.gz | grep -c cpu-frame; done | xargs"),
	                 "100 100");
	struct outcome outcome = shell("glprof summary --frames bos- r.gz");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "has no mark \"bos\"; it has boss");
	ASSERT_HAS(shell("glprof export --format csv --frames 0-bos r.gz").err, "has no mark");
}

TEST(two_titles_in_one_folder_are_refused) {
	output_of("mkdir runs");
	sample_run = "{\"format\":1,\"tags\":{\"title\":\"docks\"}}";
	sample_write("runs/a.gz", 100, NULL);
	sample_run = "{\"format\":1,\"tags\":{\"title\":\"caves\"}}";
	sample_write("runs/b.gz", 100, NULL);
	struct outcome outcome = shell("glprof summary runs");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "the title tag differs");
}
