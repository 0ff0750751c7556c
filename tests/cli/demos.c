/* The text of a demo, its marks and its end, and --home. */

#include <pwd.h>
#include <unistd.h>

#include "tests/support/test.h"

/* A display that is never opened keeps glprof from starting a server. */
#define GLPROF "WAYLAND_DISPLAY=none glprof "
#define GAME "\"$BUILD/tests/fake/test_fake\" until_told 0"
#define SUMMARY "glprof summary --json r.gz | jq -c "
#define GOOD_DEMO \
	"# A comment\\nfps 60\\n\\n30 end\\n10 mark play # here\\n0 mark first\\n40 key a\\n"

TEST_EACH(a_demo_reads_the_same_however_it_was_saved, 8) {
	static const char *const savers[] = {"cat",
	                                     "sed 's/$/\\r/'",
	                                     "tr '\\n' '\\r'",
	                                     "sed '1s/^/\\xef\\xbb\\xbf/'",
	                                     "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
	                                     "iconv -f UTF-8 -t UTF-16BE",
	                                     "sed 's/ /\\t\\xc2\\xa0/g; s/^/  /'",
	                                     "sed 's/fps/FPS/; s/end/End/' | head -c -1"};
	output_of("printf '" GOOD_DEMO "' | %s > demo && " GLPROF "run --demo demo -o r.gz -- " GAME,
	          savers[_i]);
	ck_assert_str_eq(output_of(SUMMARY "'[.frames, .selection.first, [.marks[].frame], .ending, "
	                                   ".run.replay.stepMs]'"),
	                 "[30,10,[0,10],\"duration\",16.666667]");
	ck_assert_int_eq(read_recording("r.gz").untimed, 0);
}

static const char *const wrong_lines[][2] = {
    {"10 key Retrun", "line 2: no key is called \"Retrun\""},
    {"10 kye a", "line 2: expected key, down"},
    {"10", "line 2: expected key, down"},
    {"10 key", "line 2: key takes the name of a key"},
    {"10 key a b", "line 2: key takes the name of a key"},
    {"-1 end", "line 2: a frame must be a whole number"},
    {"1.5 end", "line 2: a frame must be a whole number"},
    {"99999999999999999999 end", "line 2: a frame must be a whole number"},
    {"0 end", "line 2: a demo cannot end before"},
    {"10 move 3", "line 2: move takes two numbers"},
    {"10 look 3 y", "line 2: y must be a whole number"},
    {"10 press 0", "line 2: a button must be a whole number from 1 to 15"},
    {"10 mark 1st", "line 2: a mark's name is"},
    {"10 end now", "line 2: end takes nothing"},
    {"fps 30", "line 2: fps is given twice"},
    {"seed x", "line 2: the seed must be"},
    {"screen 0 10", "line 2: the width must be"},
    {"key a", "line 2: expected the number of a frame"},
    {"10 key \\033[2J", "\"\\x1b[2J\""},
    {"10 \\0end", "is not text"},
};

TEST_EACH(a_wrong_line_is_refused_before_the_program_starts, LENGTH(wrong_lines)) {
	struct outcome result = shell(
	    "printf 'fps 60\\n%s\\n' > demo; glprof run --demo demo -- touch ran", wrong_lines[_i][0]);
	ck_assert_int_eq(result.status, 125);
	ASSERT_HAS(result.err, wrong_lines[_i][1]);
	ck_assert_int_ne(access("ran", F_OK), 0);
}

TEST(a_mark_of_play_that_cannot_work_is_named) {
	const char *said = shell("printf 'fps 60\\n5 mark Play\\n9 end\\n20 mark play' > d; " GLPROF
	                         "run --demo d -o r.gz -- " GAME)
	                       .err;
	ASSERT_HAS(said,
	           "line 2 does not mark the start of play, since that name is all in lower case");
	ASSERT_HAS(said, "line 4 does not mark the start of play, since it comes after the end");
}

TEST(runs_of_two_demos_are_kept_apart) {
	output_of("for end in 20 30; do printf \"fps 60\\n$end end\" > d; " GLPROF
	          "run --demo d -o runs/ -- " GAME "; done");
	ASSERT_HAS(output_of("glprof summary runs"), "the fixed step or demo differs");
	ck_assert_int_eq(
	    occurrences(output_of("XDG_CACHE_HOME=$PWD glprof history runs"), "60 FPS, seed 1, demo"),
	    2);
}

TEST(what_cannot_be_played_is_refused) {
	static const char *const cases[][2] = {
	    {"echo 1 end > d; glprof run --demo d -- true", "needs a line such as \"fps 60\""},
	    {"echo fps 0 > d; glprof why --demo d -- true", "line 1: fps takes"},
	    {"glprof ab --demo /dev/zero true true", "larger than the 64 MiB"},
	    {"echo fps 60 > d; glprof run --demo d --fixed-step 30 -- true", "is for 60 FPS"},
	    {"echo fps 60 > d; glprof run --demo d --syscalls basic -- true", "basic forbids"},
	    {"glprof run --home nowhere -- true", "--home nowhere: No such file"},
	    {"env -u DISPLAY glprof record -o d -- true", "needs an X display"},
	    {"echo mine > notes; DISPLAY=none glprof record -o notes -- true", "a demo"},
	    {"printf 'fps 60\\n5 key a\\n' > d; " GLPROF "run --demo d -- " GAME,
	     "d: line 2 cannot be delivered: the program draws into no X window"},
	    {"printf 'fps 60\\n5 key a\\n' > d; " GLPROF "run --demo d -- true", "never swapped"}};
	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct outcome result = shell("%s", cases[i][0]);
		ASSERT_HAS(result.err, cases[i][1]);
		ck_assert_int_eq(result.status, 125);
	}
}

TEST(a_demo_goes_on_in_the_process_that_follows) {
	output_of("printf 'fps 60\\n40 mark play\\n50 end\\n' > demo && THEN=exec " GLPROF
	          "run --demo demo -o runs/ -- \"$BUILD/tests/fake/test_fake\" member 1");
	ck_assert_str_eq(output_of("zcat runs/* | jq -sc '[length, map(select(.marks).step)]'"),
	                 "[50,[40]]");
}

SCENARIO(names_its_home) {
	const struct passwd *user = getpwuid(getuid());
	EXPECT(user != NULL);
	puts(user->pw_dir);
}

#define LISTING "find home -printf '%%p %%s %%T@ %%m %%l\\n' | sort"

TEST(each_run_has_a_fresh_home_and_the_original_stays_as_it_is) {
	output_of(
	    "mkdir -p home/saves && echo 1 > home/saves/slot && echo far > outside && "
	    "ln -s \"$PWD/home/saves\" home/absolute && ln -s ../home/saves/new home/dangling && "
	    "ln -s ../outside home/out && mkfifo home/pipe && touch -d 2020-01-01 home/saves/slot && "
	    "chmod -R a-w home && " LISTING " > before");
	static const char game[] =
	    "cd; cat saves/slot out; date -r saves/slot +%Y\n"
	    "echo 2 >> absolute/slot; echo 3 > dangling; echo 4 > out; cat saves/slot saves/new\n"
	    "test \"$($SELF names_its_home 0)\" = ~ || exit 1\n"
	    "echo \"${XDG_CONFIG_HOME-unset} $XAUTHORITY $MESA_SHADER_CACHE_DIR\"";
	write_file("game", game, strlen(game));
	for (int round = 0; round < 2; round++) {
		ck_assert_str_eq(
		    output_of("env -u XAUTHORITY -u XDG_CACHE_HOME -u MESA_SHADER_CACHE_DIR "
		              "HOME=/nonexistent XDG_CONFIG_HOME=/x glprof run --log quiet "
		              "--home home -- sh game"),
		    "1\nfar\n2020\n1\n2\n3\nunset /nonexistent/.Xauthority /nonexistent/.cache");
	}
	output_of(LISTING " | cmp - before && chmod -R u+w home");
}

TEST(a_lone_call_in_an_event_for_merged_ones_does_not_part_the_runs) {
	output_of("mkdir runs; for key in vertices totalVertices; do zcat "
	          "\"$SOURCE/tests/samples/version-0.5.jsonl.gz\" | "
	          "jq -c \".events[1].$key = 4 | if .run then .run.pid = ${#key} else . end\" > "
	          "runs/$key.jsonl; done");
	ck_assert_str_eq(
	    output_of("glprof summary --json runs | jq -c '[.partsAtFrame, .repetition.runs]'"),
	    "[null,2]");
}

TEST(released_reports_of_a_demo_are_compared_as_they_were) {
	output_of("mkdir runs && cp \"$SOURCE/tests/samples/version-0.5.jsonl.gz\" runs/a.gz && zcat "
	          "runs/a.gz | jq -c 'if .step == 4 then .pixels = 1 else del(.run.pid) end' | gzip > "
	          "runs/b.gz");
	ck_assert_str_eq(
	    output_of("glprof summary --json runs | jq -c '[.partsAtFrame, .repetition[]]'"),
	    "[4,2,6,5,1,2,4,\"pixels\",\"clock\",null]");
}
