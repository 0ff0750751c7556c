/* A report, and all that is made from it, is safe to hand over. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define GAME "\"$BUILD/tests/fake/test_fake\""
#define PUBLISH \
	"glprof html a.gz b.gz; glprof export --format chrome a.gz; for format in text json " \
	"markdown junit; do glprof diff --threshold 1000 --format $format a.gz b.gz; done; true"

TEST(no_secret_is_stored_and_settings_are_still_told_apart) {
	const char *said = output_of(
	    "play() { LP_API_KEY=swordfish$2 GALLIVM_PERF=nopt glprof run -o $1.gz -- " GAME " plain 0 "
	    "+set rcon_password swordfish$2 --token=swordfish --mode 3; }; "
	    "{ play a 1; play b 2; play c 1; zcat a.gz b.gz; " PUBLISH "; } 2>&1");
	ASSERT_LACKS(said, "swordfish");
	ASSERT_HAS(said, "\"GALLIVM_PERF\":\"nopt\"");
	ck_assert_str_eq(output_of("glprof summary --json a.gz | jq -r '.run.command | join(\" \")' | "
	                           "sed -E 's/#[0-9a-f]{8}/#/g'"),
	                 "test_fake # # +set rcon_password # --token=# --mode #");
	ASSERT_HAS(shell("glprof diff a.gz b.gz").out, "Changed: arguments");
	ASSERT_LACKS(shell("glprof diff a.gz c.gz").out, "Changed:");
	ASSERT_HAS(output_of("glprof run --arguments all -o d.gz -- " GAME " plain 0 x1 && zcat d.gz"),
	           "\"plain\",\"0\",\"x1\"]");
	ASSERT_LACKS(shell("glprof diff a.gz d.gz").out, "x1");
}

/* Without the key, a guess at the value cannot be checked. */
TEST(a_digest_depends_on_a_key_that_the_report_lacks) {
	test_needs("bwrap --dev-bind / / true", "bubblewrap, and the right to make namespaces");
	ck_assert_str_eq(output_of("for r in a b; do bwrap --dev-bind / / --tmpfs /var/tmp glprof run "
	                           "-o $r.gz -- " GAME " plain >/dev/null; glprof summary --json $r.gz "
	                           "| jq -r '.run.command[1]'; done | uniq | wc -l"),
	                 "2");
	ASSERT_LACKS(shell("glprof diff a.gz b.gz").out, "Changed: arguments");
}

TEST(the_secrets_of_an_old_report_are_not_passed_on) {
	sample_run = "{\"format\":1,\"command\":[\"game\",\"--password\",\"swordfish\"],"
	             "\"environment\":{\"LP_API_KEY\":\"swordfish\",\"mesa_glthread\":\"true\"}}";
	sample_write("a.gz", 100, NULL);
	sample_run = "{\"format\":1,\"command\":[\"game\"],\"environment\":{}}";
	sample_write("b.gz", 100, NULL);
	const char *said =
	    output_of("{ glprof export --format shareable a.gz | zcat; " PUBLISH "; } 2>&1");
	ASSERT_LACKS(said, "swordfish");
	ASSERT_HAS(said, "mesa_glthread from true to unset");
}

TEST(ab_repeats_no_command) {
	ASSERT_LACKS(output_of("glprof ab 'KEY=swordfish false' 'KEY=swordfish false' 2>&1; true"),
	             "swordfish");
}

TEST(the_drivers_file_and_build_are_stored) {
	output_of(
	    "glprof run -o r.gz -- \"$BUILD/bench/scene\" mixed 1 5 && glprof summary --json r.gz "
	    "| jq -r '.run | .driverFile, .driverBuildId' | { read -r file; read -r id; grep -aq "
	    "llvmpipe \"$file\" && readelf -n \"$file\" | grep -F \"Build ID: $id\"; }");
}

#define WHY "glprof why --skip 5 --duration 2 -o r.gz %s -- \"$BUILD/bench/limited\" fill 2>&1"
/* Counts the lines of data with a shader, or a PNG in base 64. */
#define CONTENT "zcat -f %s | grep '\"run\":' | grep -c 'gl_FragCoord\\|iVBORw0KGgo'; true"

TEST(sources_and_pictures_are_named_and_can_be_left_out) {
	ASSERT_HAS(output_of(WHY, ""), "holds the program's shader sources or pictures");
	ASSERT_HAS(output_of("glprof html -o all.html r.gz 2>&1"), "--no-content");
	ck_assert_str_ne(output_of(CONTENT, "r.gz"), "0");
	ck_assert_str_ne(output_of(CONTENT, "all.html"), "0");
	ck_assert_str_eq(output_of("{ glprof html --no-content -o bare.html r.gz && glprof export "
	                           "--format shareable -o bare.gz r.gz; } 2>&1"),
	                 "");
	ASSERT_HAS(output_of("glprof run --shaders s -- " GAME " plain 2>&1"),
	           "with the program's shader sources");
	ASSERT_LACKS(output_of(WHY, "--no-content"), "shader sources");
	ck_assert_str_eq(output_of(CONTENT, "r.gz bare.html bare.gz"), "0");
}
