/* The examples work as copied. */

#include "tests/support/test.h"

#define NIGHT \
	"env -u DISPLAY -u WAYLAND_DISPLAY RUNS=3 \"$SOURCE/examples/nightly/nightly.sh\" store demo " \
	"\"$BUILD/bench/scene\" "

TEST(the_nightly_script_keeps_its_baseline_through_a_regression) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	output_of("glprof run -- \"$BUILD/bench/scene\" shaders 1 2; DURATION=60 " NIGHT
	          "shaders 1 20; cp store/*/baseline first; sleep 1");
	ck_assert_int_eq(shell("for try in 1 2 3; do " NIGHT "shaders 100 10 || exit; done").status, 1);
	output_of("cmp first store/*/baseline && cd results && grep -q heavy diff.md && grep -q "
	          "failure junit.xml && test -s report.html -a -s history.html");
	output_of("ACCEPT=1 " NIGHT "shaders 1 5 && ! cmp first store/*/baseline");
}

TEST(duckdb_agrees_with_summary) {
	test_needs("command -v node && test -d \"$SOURCE/node_modules/@duckdb\"", "nodejs and npm ci");
	output_of("for scene in mixed mixed shaders; do glprof run -o "
	          "\"reports/title=$scene/date=%%d/host=%%h/\" -- \"$BUILD/bench/scene\" $scene 2 40 "
	          "|| exit; done");
	output_of("node \"$SOURCE/tests/nightly/query.js\" \"$SOURCE/examples/fleet/duckdb.sql\" > "
	          "rows; for scene in mixed shaders; do "
	          "cat reports/title=$scene/*/*/*.gz | glprof summary --json - | jq -e --slurpfile "
	          "rows rows --arg title $scene "
	          "'. as $s | $rows[0] | map(select(.title == $title)) | length == 1 and (.[0] as $r | "
	          "$r.render > 0 and ($r.frames | tonumber) == $s.frames and "
	          "all($s.categories | to_entries[]; (.value.meanMs - $r[.key] | fabs) < 2e-6))' || "
	          "exit; done");
}
