/* glprof run, and the installed tree. */

#include "tests/support/test.h"

#define GAME "\"$BUILD/tests/fake/test_fake\""
#define GAME32 "\"$BUILD/tests/fake32/test_fake\""

TEST(run_records_summarises_and_returns_the_status) {
	struct outcome outcome = shell("glprof run --detail call --tags 'a=1, b = x y,a=2' --output "
	                               "r.gz -- bash -c 'cd /; \"$0\" plain; exit 3' " GAME);
	ck_assert_int_eq(outcome.status, 3);
	ASSERT_HAS(outcome.out, "50 frames");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.run.settings.detail, "
	                           ".run.tags, .run.command[0]]'"),
	                 "[\"call\",{\"b\":\"x y\",\"a\":\"2\"},\"test_fake\"]");
	ck_assert_int_eq(shell("glprof run -- bash -c 'kill -TERM $$'").status, 143);
	ck_assert_int_eq(shell("glprof run -- ./none").status, 127);
	ck_assert_int_eq(shell("glprof run --nonsense -- true").status, 125);
}

TEST(run_keeps_other_preloads_and_sets_the_vsync_switches) {
	const char *seen = output_of("LD_PRELOAD=libm.so.6 glprof run --no-vsync --budget lots -- "
	                             "printenv LD_PRELOAD vblank_mode __GL_SYNC_TO_VBLANK 2>&1");
	ASSERT_HAS(seen, "libglprof.so:libm.so.6\n0\n0\n");
	ASSERT_HAS(seen, "ignoring --budget lots");
}

TEST(run_says_why_nothing_was_recorded) {
	ASSERT_HAS(shell("glprof run true").err, "finished no OpenGL frame");
	ASSERT_HAS(shell("glprof run --process game " GAME " plain").err,
	           "does not fit the pattern game");
	ASSERT_HAS(shell("glprof run --capture manual " GAME " plain").err, "capture is manual");
	ASSERT_HAS(
	    shell(
	        "echo 'int main(void) { return 0; }' | cc -x c -static - -o game && glprof run ./game")
	        .err,
	    "linked statically");
}

TEST(a_time_limit_ends_the_whole_family_with_a_complete_report) {
	output_of("glprof run --duration 1 --repeat 2 --output runs -- bash -c '(setsid sleep 100 & "
	          "echo $! >> pids); \"$0\" until_told & exit 1' " GAME);
	ck_assert_str_eq(output_of("for r in runs/*; do glprof summary --json $r | jq -c '[.complete, "
	                           ".frames > 20]'; done"),
	                 "[true,true]\n[true,true]");
	output_of("for p in $(cat pids); do test ! -e /proc/$p || exit; done");
}

TEST(repeated_runs_go_into_a_folder_whatever_its_name) {
	output_of("mkdir a.jsonl.gz && for out in a.jsonl.gz b.jsonl.gz; do glprof run --repeat 2 -o "
	          "$out -- " GAME " plain; done");
	ck_assert_str_eq(output_of("ls a.jsonl.gz | wc -l; ls b-*.jsonl.gz | wc -l"), "2\n2");
}

TEST(one_preload_serves_both_word_sizes_under_any_prefix) {
	test_needs("test -e \"$BUILD/lib32/libglprof.so\"", "gcc-multilib and lib32z1-dev");
	output_of("cmake --install \"$BUILD\" --prefix \"$PWD/a prefix\"");
	struct outcome outcome = shell(
	    "'a prefix/bin/glprof' run --output out/ -- bash -c '\"$0\" plain && \"$1\" plain' " GAME
	    " " GAME32);
	ck_assert_int_eq(occurrences(outcome.out, "50 frames"), 2);
	ASSERT_LACKS(outcome.err, "ld.so");
}

/* Steam's container gets the folder of each preload, and nothing else of the prefix. */
TEST(the_preload_needs_nothing_outside_its_own_folder) {
	test_needs("test -e \"$BUILD/lib32/libglprof.so\"", "gcc-multilib and lib32z1-dev");
	output_of("cmake --install \"$BUILD\" --prefix \"$PWD/opt\" && test -f opt/lib/glprof/$(uname "
	          "-m)/libglprof.so");
	ck_assert_str_eq(output_of("find opt/lib/glprof -type l"), "");
	const char *text = output_of("opt/bin/glprof run -o out/ -- bash -c 'rm opt/lib/libglprof.so "
	                             "opt/lib32/*; \"$0\" plain && \"$1\" plain' " GAME " " GAME32);
	ck_assert_int_eq(occurrences(text, "50 frames"), 2);
}
