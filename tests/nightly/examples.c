/* The examples work as copied. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define FAKE_GAME "\"$BUILD/tests/fake/test_fake\" "
#define NIGHT \
	"env -u DISPLAY -u WAYLAND_DISPLAY RUNS=3 \"$SOURCE/examples/nightly/nightly.sh\" store " \
	"demo " FAKE_GAME

TEST(the_nightly_script_keeps_its_baseline_through_a_regression) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	output_of(NIGHT "sized 100 && cp store/*/baseline first && sleep 1");
	ck_assert_int_eq(shell(NIGHT "sized 110").status, 1);
	output_of("cmp first store/*/baseline && cd results && grep -q 'more vertices, +10%%' diff.md "
	          "&& grep -q "
	          "failure junit.xml && test -s report.html -a -s history.html && sleep 1");
	output_of("ACCEPT=1 " NIGHT "sized 110 && ! cmp first store/*/baseline");
}

TEST(duckdb_agrees_with_summary) {
	test_needs("command -v node && test -d \"$SOURCE/tests/node_modules/@duckdb\"",
	           "DuckDB, which scripts/setup test installs");
	output_of("for scene in mixed mixed shaders; do glprof run -o "
	          "\"reports/title=$scene/date=%%d/host=%%h/\" -- \"$BUILD/bench/scene\" $scene 2 40 "
	          "|| exit; done");
	output_of("node \"$SOURCE/tests/nightly/query.js\" \"$SOURCE/examples/fleet/duckdb.sql\" > "
	          "rows; for scene in mixed shaders; do "
	          "cat reports/title=$scene/*/*/*.gz | glprof summary --json --frames all - | jq -e "
	          "--slurpfile "
	          "rows rows --arg title $scene "
	          "'. as $s | $rows[0] | map(select(.title == $title)) | length == 1 and (.[0] as $r | "
	          "$r.render > 0 and ($r.frames | tonumber) == $s.frames and "
	          "all($s.categories | to_entries[]; (.value.meanMs - $r[.key] | fabs) < 2e-6))' || "
	          "exit; done");
}

TEST(duckdb_names_cut_reports_and_keeps_the_others) {
	test_needs("command -v node && test -d \"$SOURCE/tests/node_modules/@duckdb\"",
	           "DuckDB, which scripts/setup test installs");
	output_of("mkdir -p reports/title=a/date=1");
	sample_write("r.gz", 100, NULL);
	ck_assert_str_eq(
	    output_of("to=reports/title=a/date=1; cp r.gz $to/whole.jsonl.gz; : > $to/empty.jsonl.gz; "
	              "head -c -27 r.gz > $to/killed.jsonl.gz; head -c 900 r.gz > $to/cut.jsonl.gz; "
	              "node \"$SOURCE/tests/nightly/query.js\" \"$SOURCE/examples/fleet/duckdb.sql\" | "
	              "jq -r '.[] | .frames // .cut_file' | sed 's,.*/,,' | xargs"),
	    "200 cut.jsonl.gz empty.jsonl.gz");
}

#define FAKE_NIGHT_OF \
	"DISPLAY=none RUNS=2 GATE=work DURATION=3 \"$SOURCE/examples/nightly/nightly.sh\" store demo "
#define FAKE_NIGHT FAKE_NIGHT_OF FAKE_GAME

TEST(small_steps_add_up_against_the_baseline_until_the_title_gets_faster) {
	output_of(FAKE_NIGHT "sized 100 && cp store/*/baseline first && sleep 1 && " FAKE_NIGHT
	                     "sized 104 && sleep 1");
	ck_assert_int_eq(shell(FAKE_NIGHT "sized 108").status, 1);
	output_of("cmp first store/*/baseline && sleep 1 && " FAKE_NIGHT
	          "sized 80 && ! cmp first store/*/baseline");
}

TEST(a_hang_or_a_crash_fails_the_night_and_never_becomes_the_baseline) {
	struct outcome outcome = shell("ACCEPT=1 " FAKE_NIGHT "title 3");
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, "Tonight is broken: the program hung.");
	ASSERT_HAS(shell("sleep 1; " FAKE_NIGHT_OF "sh -c '\"$0\" title 2; true' " FAKE_GAME).out,
	           "the program crashed");
	output_of("! ls store/*/baseline");
}
