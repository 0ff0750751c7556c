/* The examples work as copied. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

/* The jobs are not run, but their one call of glprof is. */
TEST_EACH(the_example_jobs_fail_without_their_store_until_a_night_is_accepted, 2) {
	output_of("mkdir bin; printf '#!/bin/sh\\nexec \"$BUILD/tests/fake/test_fake\" paced 100' > "
	          "bin/glxgears; chmod +x bin/*; "
	          "grep -o 'glprof nightly .*' \"$SOURCE/examples/nightly/%s.yml\" > job",
	          _i ? "gitlab" : "github");
	ck_assert_int_eq(shell("PATH=$PWD/bin:$PATH DISPLAY=none sh job").status, 125);
	ASSERT_HAS(output_of("cat store/summary.md"), "may have been lost");
	output_of("PATH=$PWD/bin:$PATH DISPLAY=none ACCEPT=1 sh job && test -s store/junit.xml -a -s "
	          "store/*/baseline");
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
