/* glprof ab. The fake driver's times have no noise. */

#include "tests/support/test.h"

#define GAME "\"$BUILD/tests/fake/test_fake\" "

/* A game whose one draw has this many vertices, a microsecond each. */
#define SOURCE_OF_GAME \
	"'#include <unistd.h>\n#include \"tests/fake/driver/fake.h\"\n" \
	"int main(void) { fake.missing = \"glBeginQuery\"; fake_context(); for (int i = 0; i < 40; " \
	"i++) { fake_frames(1, 1, %%d); " \
	"usleep(2000); } }\n'"

TEST(git_bisect_finds_the_commit_that_made_a_title_slower) {
	test_needs("command -v git", "git");
	output_of(
	    "git init -q . && git config user.name test && git config user.email test@example.org && "
	    "for n in 1 2 3 4 5 6 7 8; do printf " SOURCE_OF_GAME " $((n < 6 ? 300 : 900)) > game.c; "
	    "[ $n != 4 ] || echo typo >> game.c; echo $n > notes; git add game.c notes; git commit -qm "
	    "\"change $n\"; done");
	const char *log =
	    output_of("lib=$(ldd " GAME "| awk '/tests.fake/ {print $3}'); export make=\"cc -I$SOURCE "
	              "game.c $lib -Wl,-rpath,${lib%%/*}\"; "
	              "git checkout -q HEAD~7 && $make -o good && git checkout -q - && git bisect "
	              "start HEAD HEAD~7 && "
	              "git bisect run sh -c '$make -o game || exit 125; glprof ab --threshold 100 "
	              "./good ./game' && git log -1 --format=%%n%%s refs/bisect/bad");
	ASSERT_HAS(log, "(GPU total +193.5%): regression");
	ASSERT_HAS(log, "more vertices, +200%");
	ASSERT_LACKS(log, "vanished");
	ck_assert_str_eq(strrchr(log, '\n'), "\nchange 6");
}

TEST(what_cannot_be_judged_gives_125_and_the_reason) {
	static const char *const cases[][2] = {
	    {"'" GAME "plain' 'echo no map; exit 3'", "the new command ended with status 3"},
	    {"'" GAME "plain' 'echo no map; exit 3'", "no map"},
	    {"true '" GAME "plain'", "the base command recorded no OpenGL frame"},
	    {"--duration 3 '" GAME "title' '" GAME "title 3'", "the new program hung"},
	    {"'" GAME "title 2; true' '" GAME "title 2; true'", "the base program crashed"},
	    {"true", "two commands"},
	};
	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct outcome outcome = shell("glprof ab %s 2>&1", cases[i][0]);
		ck_assert_int_eq(outcome.status, 125);
		ASSERT_HAS(outcome.out, cases[i][1]);
	}
}

TEST(a_program_that_leaves_by_exit_with_status_0_is_compared) {
	ASSERT_HAS(output_of("side='exec " GAME
	                     "leaves_quietly'; glprof ab --threshold 1000 \"$side\" \"$side\""),
	           "no change");
}

TEST_EACH(a_program_that_its_launcher_leaves_behind_is_followed_and_ended, 2) {
	ASSERT_HAS(output_of("side='%s sh -c '\\''echo $$ >> pids; exec " GAME "title 1'\\'' %s'; "
	                     "glprof ab --format json --duration 0.5 --max-time 2 \"$side\" \"$side\" "
	                     "| jq -c '[.base, .new | .gpuMs[0]]' || true",
	                     _i ? "setsid -f" : "", _i ? "" : "&"),
	           "[0.21,0.21]");
	output_of(
	    "test $(wc -l < pids) -ge 2 && for p in $(cat pids); do test ! -e /proc/$p || exit; done");
}

TEST(children_that_it_had_before_are_left_alone) {
	ASSERT_HAS(output_of("side='" GAME
	                     "title'; (exec glprof ab --threshold 1000 \"$side\" \"$side\" "
	                     "> >(tee log)) | wc -c; cat log"),
	           "no change");
}

TEST(a_side_that_stops_itself_is_ended_at_the_limit) {
	ASSERT_HAS(shell("glprof ab --duration 0.3 'kill -STOP $$' 'kill -STOP $$'").err,
	           "recorded no OpenGL frame");
}

TEST(the_sides_draw_the_same_frames_in_turn_and_diff_gives_the_same_verdict) {
	const char *text = output_of("glprof ab -o kept --threshold 100 --duration 0.5 '" GAME
	                             "title 1' 'mesa_glthread=true " GAME "title 1' 2>&1");
	ASSERT_HAS(text, "pair 2, ");
	ASSERT_HAS(text, "in lockstep");
	ASSERT_HAS(text, "Changed: mesa_glthread from unset to true");
	const char *turns[2];
	for (int side = 0; side < 2; side++) {
		turns[side] = output_of(
		    "zcat kept/%s/002/*.gz | jq -sc 'map(select(.interruption == \"turn\").frame)[:4]'",
		    side == 0 ? "base" : "new");
	}
	ASSERT_HAS(turns[0], "[1,17,");
	ck_assert_str_eq(turns[0], turns[1]);
	ASSERT_HAS(text, output_of("glprof diff kept"));
	ASSERT_HAS(shell("glprof ab -o kept true true").err, "holds an earlier comparison");
}

TEST(the_pair_that_explains_is_not_pooled_and_more_pairs_can_be_added) {
	const char *const sides = "'" GAME "sized 100' 'A=1 " GAME "sized 300'";
	struct outcome outcome = shell("glprof ab -o kept --threshold 50 %s", sides);
	ck_assert_int_eq(outcome.status, 1);
	ck_assert_str_eq(shell("glprof diff kept/base kept/new").out, outcome.out);
	long pairs = strtol(output_of("ls kept/new | wc -l"), NULL, 10) - 1;
	ck_assert_int_gt(
	    strtol(
	        output_of(
	            "glprof ab -o kept --more --threshold 50 --format json %s | jq .new.runs || true",
	            sides),
	        NULL, 10),
	    pairs);
	ASSERT_HAS(shell("glprof ab -o kept --more '" GAME "sized 100' '" GAME "sized 200'").err,
	           "none can be added");
}

TEST(a_side_that_cannot_run_beside_the_other_gets_a_hint) {
	const char *const side = "'flock -n -E 3 port " GAME "plain || { echo port in use; exit 3; }'";
	struct outcome outcome = shell("glprof ab %s %s", side, side);
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "  port in use\n");
	ASSERT_HAS(outcome.err, "use --no-turns");
	ASSERT_HAS(output_of("glprof ab --no-turns --threshold 1000 %s %s", side, side), "no change");
}

TEST(its_markdown_has_the_command_but_no_secret) {
	const char *text =
	    output_of("ln -s " GAME "game; glprof ab --threshold 1000 --format markdown './game plain' "
	              "'LP_API_KEY=hunter2 LP_PERF=no_tex ./game plain 0 +set rcon_password \"my "
	              "hunter2\" --token=hunter2'");
	ASSERT_HAS(text, "\n    glprof ab --threshold 1000 './game ...' 'LP_API_KEY=... LP_PERF=no_tex "
	                 "./game ... ... +set rcon_password ... --token=...'");
	ASSERT_LACKS(text, "hunter2");
}

TEST_EACH(no_process_outlives_it_even_if_it_is_killed, 2) {
	struct outcome outcome =
	    shell("mkdir tmp; side='echo $$ >> pids; exec " GAME
	          "title 1'; TMPDIR=$PWD/tmp glprof ab \"$side\" \"$side\" & "
	          "until [ \"$(wc -l < pids)\" = 2 ]; do sleep 0.05; done; kill -%d $!; wait $!",
	          _i ? 9 : 15);
	ck_assert_int_eq(outcome.status, _i ? 137 : 143);
	ck_assert_int_eq(shell("rmdir tmp").status, _i);
	output_of("for try in $(seq 100); do for p in $(cat pids); do cat /proc/$p/cmdline; done | "
	          "grep -q . || exit 0; sleep 0.05; done; exit 1");
}

TEST(later_pairs_leave_time_for_loading) {
	const char *const side = "'sleep 1; exec " GAME "endless 5'";
	ck_assert_str_eq(output_of("glprof ab --max-time 6 --threshold 1000 --format json %s %s | jq "
	                           "-c '[.verdict, .new.runs, (.new.selections[1].frames > 8)]'",
	                           side, side),
	                 "[\"no change\",2,true]");
}

TEST(of_several_processes_both_sides_show_the_same) {
	struct outcome outcome = shell("glprof ab --threshold 50 '" GAME "paced 1000; " GAME
	                               "paced 100' '" GAME "paced 1000; " GAME "paced 900'");
	ASSERT_HAS(outcome.out, "1.010   1.010");
	ASSERT_HAS(outcome.err, "several processes drew");
}
