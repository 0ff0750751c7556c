/* The manual works as it is written. */

#include "tests/support/test.h"

#define FOLLOW \
	"env -u EGL_PLATFORM xvfb-run -a -s '-screen 0 320x240x24 -noreset' bwrap --dev-bind / / " \
	"--tmpfs ~/.etr \"$SOURCE/tests/titles/follow\" \"$SOURCE\"/docs/"

static void need_the_game(void) {
	test_needs("command -v xvfb-run xdotool bwrap pkill && test -x /usr/games/etr",
	           "xvfb, xdotool, bubblewrap, procps and extremetuxracer");
}

TEST(the_guide_finds_out_why_and_every_format_agrees) {
	need_the_game();
	ASSERT_HAS(output_of(FOLLOW "why.md"), "This rests on experiments");
	ASSERT_HAS(output_of("cat bug.md"), "glprof why --skip 20s -- etr");
	assert_one_finding("why.jsonl.gz");
	assert_one_finding("cpu.jsonl.gz");
}

TEST(the_guides_make_a_game_repeat_and_watch_it) {
	need_the_game();
	output_of(FOLLOW "{repeat,nightly}.md");
	ck_assert_str_eq(
	    output_of("glprof summary --json runs | jq -c '[.selection.basis, .repetition.runs]'; "
	              "jq -c .lockstep store/*/*/*/night.json"),
	    "[\"mark\",3]\nnull\ntrue");
}

TEST(the_other_pages_run_on_an_example) {
	need_the_game();
	output_of("ln -s \"$BUILD/examples/particles\" game; cd \"$SOURCE\"; "
	          "test \"$(grep -lx '```sh' README.md docs/*.md | xargs)\" = \"$(echo "
	          "docs/{comparing,nightly,repeat,viewers,why}.md)\"");
	output_of(FOLLOW "{comparing,viewers}.md && test -s run.html -a -s run.pftrace");
}

TEST(every_link_leads_somewhere_and_every_option_exists) {
	output_of("python3 \"$SOURCE/tests/titles/references.py\" "
	          "\"$SOURCE\"/{README.md,CHANGELOG.md,docs/*.md}");
}
