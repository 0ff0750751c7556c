/* A demo's input, through real toolkits and a real X server. */

#include "tests/support/test.h"

#define NO_DISPLAY "env -u EGL_PLATFORM -u DISPLAY -u WAYLAND_DISPLAY "
#define DESKTOP NO_DISPLAY "xvfb-run -a -s '-screen 0 640x480x24 -noreset' "
#define REPLAY "glprof run --log quiet --duration 60 --demo demo "

enum { XLIB, SDL_1, SDL_2, GLFW, XCB, GLUT, TOOLKITS };

static void build(int toolkit) {
	static const char *const recipes[TOOLKITS][2] = {
	    {"xlib", "-lX11"},  {"sdl", "-DFIRST_SDL -lSDL"}, {"sdl", "-lSDL2"},
	    {"glfw", "-lglfw"}, {"xcb", "-lxcb -lEGL"},       {"glut", "-lglut"}};
	test_needs("command -v Xvfb xdotool && pkg-config sdl sdl2 && test -e /usr/include/GL/glut.h",
	           "xvfb, xdotool, libsdl1.2-dev, libsdl2-dev and freeglut3-dev");
	output_of("cc \"$SOURCE/tests/titles/programs/input_%s.c\" -o game %s -lGL",
	          recipes[toolkit][0], recipes[toolkit][1]);
}

static void write_demo(const char *text) {
	write_file("demo", text, strlen(text));
}

#define DEMO \
	"fps 60\n10 key a\n12 down b\n15 up b\n16 move 20 30\n17 press 1\n18 look 5 -6\n19 release " \
	"1\n25 end\n"
#define DEMO_LOG \
	"10 down a\n11 up a\n12 down b\n15 up b\n16 move 20 30\n17 press 1 at 20 30\n18 move 25 " \
	"24\n19 release 1 at 25 24"

TEST_EACH(input_arrives_at_its_frame_on_a_private_server, TOOLKITS) {
	build(_i);
	write_demo(DEMO);
	ck_assert_str_eq(output_of(NO_DISPLAY REPLAY "-o r.gz -- ./game"), DEMO_LOG);
	ck_assert_int_eq(read_recording("r.gz").count, 25);
}

TEST(a_released_demo_plays_as_it_did) {
	build(XLIB);
	ck_assert_str_eq(
	    output_of("cp \"$SOURCE/tests/samples/version-0.5.demo\" demo && " NO_DISPLAY REPLAY
	              "-o r.gz -- ./game"),
	    DEMO_LOG "\n22 down c\n22 up c");
	ck_assert_str_eq(
	    output_of("glprof summary --json r.gz | jq -c '[.selection.first, .run.replay[]]'"),
	    "[20,16.683351,7,\"9a6c7d17\"]");
}

TEST_EACH(mouse_look_gets_each_motion, GLFW + 1) {
	build(_i);
	write_demo("fps 60\n10 look 30 -4\n11 look 60 0\n12 look 60 0\n13 look 60 7\n20 end\n");
	ck_assert_str_eq(output_of(NO_DISPLAY REPLAY "-o r.gz -- ./game look"),
	                 "10 look 30 -4\n11 look 60 0\n12 look 60 0\n13 look 60 7");
}

TEST(a_capital_comes_with_shift_and_a_key_that_is_missing_stops_the_run) {
	build(XLIB);
	write_demo("fps 60\n10 down A\n20 key Cyrillic_zhe\n");
	struct outcome result = shell(NO_DISPLAY REPLAY "-o r.gz -- ./game");
	ASSERT_HAS(result.out, "10 down A\n");
	ASSERT_HAS(result.err,
	           "line 3 cannot be delivered: this keyboard's layout has no key Cyrillic_zhe");
	ck_assert_int_eq(result.status, 125);
}

TEST_EACH(a_program_that_draws_only_after_input_gets_the_next_line, 2) {
	build(_i == 0 ? XCB : GLUT);
	write_demo("fps 60\npatience 1\n100 key a\n200 key b\n300 end\n");
	ck_assert_str_eq(output_of(NO_DISPLAY REPLAY "-o r.gz -- ./game idle | cut -d' ' -f2-"),
	                 "down a\nup a\ndown b\nup b");
}

TEST(a_program_that_waits_for_a_child_gets_no_line_early) {
	build(SDL_2);
	write_demo("fps 60\npatience 60\n100 key a\n110 end\n");
	ck_assert_str_eq(output_of(NO_DISPLAY "WAITS=1 " REPLAY "-o r.gz -- ./game"),
	                 "100 down a\n101 up a");
}

TEST(sdl_warps_the_demos_pointer) {
	build(SDL_2);
	write_demo("fps 60\n10 look 5 0\n12 look 7 0\n20 end\n");
	ck_assert_str_eq(output_of(NO_DISPLAY "WARPS=1 " REPLAY "-o r.gz -- ./game"),
	                 "10 move 105 100\n11 move 100 100\n12 move 107 100\n13 move 100 100");
}

/* The other program lies at the same place. It has the pointer, and so the keyboard. */
TEST(a_demo_and_the_desktop_keep_out_of_each_other) {
	build(XLIB);
	write_demo(DEMO);
	static const char script[] =
	    "./game > other & other=$!\n"
	    "until xdotool mousemove 100 100 key z && grep -q z other; do sleep 0.05; done\n"
	    "while xdotool key z click 3; do :; done & user=$!\n" REPLAY "-o r.gz -- ./game > log\n"
	    "kill $user $other; wait; xdotool getmouselocation";
	write_file("script", script, strlen(script));
	ASSERT_HAS(output_of(DESKTOP "sh script"), "x:100 y:100");
	ck_assert_str_eq(output_of("cat log"), DEMO_LOG);
	ck_assert_str_eq(output_of("grep -cE ' [ab]$|(press|release) 1' other || true"), "0");
}

/* Each step waits for the program to have seen the one before. */
static const char player[] =
    "see() { until grep -q \"$1\" seen; do sleep 0.05; done; }\n"
    "glprof record --duration 60 -o demo -- ./game $1 > seen & recorder=$!\n"
    "until xdotool mousemove 100 100 key a && grep -q 'up a' seen; do sleep 0.2; done\n"
    "xdotool key F12 keydown b; see 'down b'; sleep 0.8; xdotool keyup b; see 'up b'\n"
    "for i in 1 2 3; do xdotool mousemove_relative 9 2 sleep 0.1; done\n"
    "xdotool click 1 key c; see 'up c'; sleep 0.2; kill $recorder; wait\n";

TEST_EACH(a_replay_gives_the_program_what_the_recording_gave_it, TOOLKITS + 3) {
	int toolkit = _i < TOOLKITS ? _i : (int[]){XLIB, SDL_2, GLUT}[_i - TOOLKITS];
	const char *argument = _i < TOOLKITS ? "" : "other";
	build(toolkit);
	write_file("script", player, strlen(player));
	output_of(DESKTOP "timeout 60 sh script %s", argument);
	const char *demo = output_of("cat demo");
	ASSERT_HAS(demo, "fps 60\nseed 1\nscreen 640 480\n");
	ASSERT_HAS(demo, " mark play\n");
	ASSERT_HAS(demo, _i < TOOLKITS ? " key a\n" : toolkit == GLUT ? " wait " : " look 9 2\n");
	ck_assert_str_eq(output_of("grep -c 'down b' seen"), "1"); /* the key's repeats are left out */
	ck_assert_str_eq(output_of(NO_DISPLAY REPLAY "-o r.gz -- ./game %s", argument),
	                 output_of("cat seen"));
}

TEST(each_side_of_ab_has_its_own_input_and_home) {
	build(SDL_2);
	write_demo(DEMO);
	shell("mkdir home; side='echo here >> ~/log; cat ~/log; exec ./game'; " NO_DISPLAY
	      "glprof ab --demo demo --home home --max-time 20 --threshold 1000 -o ab \"$side\" "
	      "\"$side\"");
	for (int side = 0; side < 2; side++) {
		ck_assert_str_eq(
		    output_of("grep -E '^(here|[0-9])' ab/%s/001/log.txt", side ? "new" : "base"),
		    "here\n" DEMO_LOG);
	}
}

TEST(why_plays_a_demo_and_keeps_real_time) {
	test_needs("command -v Xvfb glxgears", "xvfb and mesa-utils");
	write_demo("fps 60\n10 key Left\n50 mark play\n");
	ASSERT_HAS(output_of(NO_DISPLAY "glprof why --demo demo --duration 2 -o r.gz -- glxgears"),
	           "display list 1");
	ck_assert_str_eq(output_of("zcat r.gz | jq -sc '[map(select(.marks).step), any(.pixels)]'"),
	                 "[[50],false]");
}

TEST(a_32_bit_program_with_64_bit_times_has_the_fixed_clock) {
	test_needs("test -e \"$BUILD/lib32/libglprof-replay.so\"", "gcc-multilib and lib32z1-dev");
	output_of(
	    "cc -m32 -D_TIME_BITS=64 -D_FILE_OFFSET_BITS=64 -xc - <<'END'\n"
	    "#include <stdio.h>\n#include <time.h>\nint main(void) { struct timespec t = {0, 7};\n"
	    "nanosleep(&t, NULL); clock_gettime(CLOCK_MONOTONIC, &t);\n"
	    "printf(\"%%lld %%ld %%lld\", t.tv_sec, t.tv_nsec, time(NULL)); }\nEND");
	ck_assert_str_eq(
	    output_of("WAYLAND_DISPLAY=none glprof run --log quiet --fixed-step 60 -- ./a.out"),
	    "1000 7 1700000001");
}
