/* The examples work as copied, and the packages hold what they should. */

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

TEST(the_packages_hold_everything_and_the_tarball_moves) {
	test_needs("command -v dpkg-deb scdoc file && test -e \"$BUILD/lib32/libglprof.so\"",
	           "dpkg, scdoc, file and gcc-multilib");
	const char *listing = output_of(
	    "cpack --config \"$BUILD/CPackConfig.cmake\" -B \"$PWD\" > log && dpkg-deb -c *.deb");
	static const char *const paths[] = {"/usr/bin/glprof",         "/usr/lib/libglprof.so",
	                                    "/usr/lib32/libglprof.so", "/usr/include/glprof.h",
	                                    "man1/glprof.1",           "completions/glprof",
	                                    "pkgconfig/glprof.pc"};
	for (size_t i = 0; i < LENGTH(paths); i++) {
		ASSERT_HAS(listing, paths[i]);
	}
	ASSERT_HAS(output_of("mkdir moved && tar -xzf *.tar.gz -C moved --strip-components 1 && "
	                     "moved/bin/glprof run \"$BUILD/tests/fake32/test_fake\" plain"),
	           "50 frames");
	output_of("test -f $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --variable includedir "
	          "glprof)/glprof.h && grep -q GLPROF_LATENCY moved/share/man/man1/glprof.1");
	ck_assert_str_eq(
	    output_of(". moved/share/bash-completion/completions/glprof; COMP_WORDS=(glprof run "
	              "--detail p); COMP_CWORD=3; _glprof glprof; echo ${COMPREPLY[*]}"),
	    "pass");
}
