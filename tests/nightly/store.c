/* glprof nightly. The fake driver's counts and GPU times have no noise, but its frame times do: so
 * runs that are not made together are judged by their counts. */

#include "tests/support/test.h"

#define NIGHT "DISPLAY=none glprof nightly --store store --threshold 50 "
#define BY_COUNTS NIGHT "--gate work "
#define GAME " -- \"$BUILD/tests/fake/test_fake\" "
#define VERDICTS "glprof history --json store | jq -r '[.nights[].verdict] | join(\", \")'"
#define BASELINE "jq -r .tags.commit \"store/$(cat store/*/baseline)/night.json\""

static int night(const char *commit, const char *options, int size) {
	return shell("%s--tags commit=%s %s" GAME "paced %d",
	             strstr(options, "--against") != NULL ? NIGHT : BY_COUNTS, commit, options, size)
	    .status;
}

TEST(small_steps_add_up_until_a_night_is_accepted_or_faster) {
	ck_assert_int_eq(night("a", "", 1000), 0);
	ck_assert_int_eq(night("b", "", 1300), 0);
	ck_assert_int_eq(night("c", "", 1700), 1);
	ck_assert_str_eq(output_of(BASELINE), "a");
	ASSERT_HAS(output_of("cat store/summary.md"), "more vertices, +70%");
	ASSERT_HAS(output_of("cat store/junit.xml"), "tests=\"1\" failures=\"1\"");
	ck_assert_int_eq(night("d", "--accept", 1700), 0);
	ck_assert_str_eq(output_of(BASELINE), "d");
	output_of("mv store moved; ln -s moved store");
	ck_assert_int_eq(night("e", "", 400), 0);
	ck_assert_str_eq(output_of(BASELINE), "e");
	ck_assert_str_eq(output_of(VERDICTS),
	                 "first night, no change, regression, regression, improvement");
	output_of("glprof summary --json $(ls -d store/*/*/*/new | tail -n 1) > summary.json");
	output_of("cp -r moved/* .; mv index.html page.html");
	drive_page("store");
}

TEST(a_variable_of_the_driver_that_has_changed_is_named_first_and_repeated) {
	output_of(BY_COUNTS GAME "paced 1000; ! LP_NUM_THREADS=1 " BY_COUNTS GAME "paced 1700");
	ASSERT_HAS(output_of("grep '^|.*regression' store/summary.md | sed -n 1p"),
	           "LP_NUM_THREADS from unset to 1");
	ASSERT_HAS(output_of("cat store/summary.md"), " OLD_BUILD 'LP_NUM_THREADS=1 ");
}

TEST(a_hang_or_a_crash_fails_the_night_and_never_becomes_the_baseline) {
	struct outcome outcome = shell(NIGHT "--accept --duration 3" GAME "title 3");
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, "broken\nThe new program hung");
	ASSERT_HAS(
	    shell(NIGHT
	          "--title test_fake -- sh -c '\"$0\" title 2; true' \"$BUILD/tests/fake/test_fake\"")
	        .out,
	    "The new program crashed");
	output_of("! ls store/*/baseline");
}

TEST(a_killed_night_and_two_at_once_leave_the_store_whole) {
	ck_assert_int_eq(night("a", "", 1000), 0);
	output_of("TMPDIR=$PWD " NIGHT GAME
	          "title 1 & until ls store/*/*/*/.round/new/*.gz; do sleep 0.05; done; kill -9 $!");
	ASSERT_HAS(output_of("cat store/junit.xml"), "<failure message=\"killed");
	output_of(BY_COUNTS GAME "paced 1000 & " BY_COUNTS GAME "paced 1000 && wait $!");
	ck_assert_str_eq(output_of(VERDICTS), "first night, killed, no change, no change");
	ck_assert_str_eq(output_of("find store -mindepth 2 -name '.*'"), "");
	ck_assert_str_eq(output_of(BASELINE), "a");
}

TEST(a_full_store_loses_old_reports_first_and_never_its_baseline) {
	for (int i = 0; i < 3; i++) {
		ck_assert_int_eq(night(i == 0 ? "a" : "b", "--max-size 1000", 1000), 0);
	}
	const char *size = output_of("du -sb --apparent-size store/title=*/*/* | awk 'NR == 1 { first "
	                             "= $1 } END { print \"--max-size\", (first + 2.5 * $1) / 1e6 }'");
	ck_assert_int_eq(night("c", size, 1000), 0);
	ck_assert_str_eq(
	    output_of(
	        "for n in store/*/*/*; do ls $n | grep -cx new; done | xargs | cut -d' ' -f1,2,4"),
	    "1 0 1");
	ck_assert_str_eq(output_of("glprof history --json store | jq '.series[0].points | length'"),
	                 "4");
	ck_assert_int_eq(night("d", "--max-size 0", 1000), 0);
	ck_assert_str_eq(output_of(VERDICTS), "first night, no change");
	output_of("rm -r \"store/$(cat store/*/baseline)/new\"");
	ASSERT_HAS(shell(NIGHT GAME "paced 1000").out, "baseline's reports are gone");
}

TEST(the_old_build_is_played_in_lockstep_while_it_is_at_hand) {
	const char *const old = "--against '\"$BUILD/tests/fake/test_fake\" paced 1000'";
	ck_assert_int_eq(night("a", old, 1000), 0);
	ck_assert_int_eq(night("b", old, 2000), 1);
	ASSERT_HAS(output_of("cat store/summary.md"), "in lockstep");
	ck_assert_int_eq(night("b", "--against '\"$BUILD/tests/fake/test_fake\" paced 2000'", 2000), 1);
	ck_assert_int_eq(night("c", "--against '\"$BUILD/tests/fake/test_fake\" paced 6000'", 2000), 1);
	ck_assert_str_eq(output_of(BASELINE), "a");
	struct outcome outcome = shell(BY_COUNTS "--against ./gone" GAME "paced 1000");
	ck_assert_int_eq(outcome.status, 0);
	ASSERT_HAS(outcome.out, "Note: the old build is not at hand");
}

TEST(changes_against_the_night_before_add_up) {
	for (int i = 0; i < 3; i++) {
		char against[96];
		snprintf(against, sizeof(against), "--against '\"$BUILD/tests/fake/test_fake\" paced %d'",
		         1000 + 200 * i);
		ck_assert_int_eq(night("a", against, 1200 + 200 * i), 0);
	}
	struct outcome outcome =
	    shell(NIGHT "--against '\"$BUILD/tests/fake/test_fake\" paced 1600'" GAME "paced 2000");
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, "has risen by 6");
}

TEST(runs_are_added_to_a_night_that_could_not_tell_but_only_of_the_same_build) {
	const char *const runs = "jq '.runs | length' $(ls -d store/*/*/*/night.json | tail -n 1)";
	output_of(NIGHT "--max-time 0.001 --duration 9" GAME "paced 4000");
	ck_assert_int_eq(
	    shell(NIGHT "--threshold 2 --max-time 0.001 --duration 9" GAME "paced 4000").status, 125);
	ASSERT_HAS(shell(NIGHT "--more" GAME "paced 4001").err, "none can be added");
	ck_assert_int_eq(shell(NIGHT "--more --title test_fake ./typo").status, 125);
	ck_assert_str_eq(output_of("%s", runs), "1");
	output_of(BY_COUNTS "--more" GAME "paced 4000");
	ck_assert_str_eq(output_of("%s", runs), "2");
	ck_assert_str_eq(output_of(VERDICTS), "first night, no change");
}

/* At this threshold, one pair can seldom tell. */
TEST(a_first_night_with_an_old_build_is_the_baseline_only_if_it_passes) {
	struct outcome outcome = shell(
	    NIGHT "--threshold 0.001 --max-time 0.001 --duration 9 --against '{}'" GAME "paced 4000");
	ASSERT_HAS(outcome.out, "in lockstep");
	bool passes = outcome.status == 0;
	ck_assert_int_eq(shell("ls store/*/baseline").status == 0, passes);
}

TEST(a_night_on_a_hot_cpu_is_named_and_not_blamed) {
	test_needs("bwrap --dev-bind / / true", "bubblewrap, and user namespaces");
	ck_assert_int_eq(shell(NIGHT "--duration 1.2 --max-time 3" GAME "endless 4").status, 0);
	struct outcome outcome = shell(
	    "mkdir -p cpu/cpu0/thermal_throttle cpu/cpufreq/policy0; echo 800000 > "
	    "cpu/cpufreq/policy0/scaling_cur_freq; "
	    "for n in $(seq 600); do echo $n > count; mv count "
	    "cpu/cpu0/thermal_throttle/package_throttle_count; sleep 0.1; done > /dev/null 2>&1 & "
	    "bwrap --dev-bind / / --bind cpu /sys/devices/system/cpu env " NIGHT
	    "--duration 1.2 --max-time 3" GAME "endless 16; "
	    "status=$?; kill $!; exit $status");
	ck_assert_int_ne(outcome.status, 1);
	ASSERT_HAS(outcome.out, "\nThe machine was throttled by the CPU's heat.\n");
	ASSERT_HAS(outcome.out, "CPU 800 MHz");
}

TEST(a_released_store_opens_and_goes_on) {
	output_of("tar xf \"$SOURCE/tests/samples/store-0.6.tar.gz\"");
	ck_assert_str_eq(output_of(VERDICTS), "first night, regression, broken");
	ck_assert_str_eq(
	    output_of("glprof history --json store | jq -c '.series[].points | map(.gpu)'"),
	    "[1.01,2.01]");
	ck_assert_int_eq(night("d", "", 2000), 1);
	ASSERT_HAS(
	    shell("sed -i /started/d $(ls store/*/*/*/night.json | head -n 1); glprof history store")
	        .err,
	    "that night is left out");
}

TEST(a_baseline_that_glprof_run_has_recorded_is_taken_over) {
	output_of("night=title=test_fake/date=2025-01-01/at=020000; glprof run --repeat 3 --tags "
	          "title=test_fake -o store/$night/" GAME
	          "paced 1000 && echo $night > store/title=test_fake/baseline");
	ck_assert_int_eq(night("b", "", 2000), 1);
}

TEST(a_folder_with_other_files_of_its_names_is_refused) {
	ASSERT_HAS(shell("mkdir store; echo mine > store/junit.xml; " NIGHT "true").err,
	           "junit.xml would be overwritten");
}

static const char suite[] = "\xef\xbb\xbf# Games\r\n"
                            "[Broken <b>&, /one]\r\ncommand = exit 3\r\n\r\n"
                            "[Slower]\r\n  command = true; ./game paced ${SIZE:-2000}\r\n"
                            "[Same]\r\nCommand: ./game paced 1000\r\nthreshold = \"60%\"\r\n";

TEST(a_title_that_fails_does_not_stop_the_suite) {
	output_of("mkdir games; ln -s \"$BUILD/tests/fake/test_fake\" games/game");
	write_file("games/all.ini", suite, strlen(suite));
	struct outcome outcome = shell(NIGHT "--suite games/all.ini --against 'SIZE=1000 {}'");
	ck_assert_int_eq(outcome.status, 1);
	ck_assert_str_eq(
	    output_of("grep '^|' store/summary.md | sed -n 3,5p | cut -d'|' -f2,3 | xargs"),
	    "Broken `<b>&`, /one | broken Slower | regression Same | no change");
	ck_assert_str_eq(
	    output_of("python3 -c 'import xml.etree.ElementTree as x; print([c.get(\"name\") for c in "
	              "x.parse(\"store/junit.xml\").getroot() if len(c)])'"),
	    "['Broken <b>&, /one', 'Slower']");
	ASSERT_HAS(output_of("cat store/summary.md"),
	           "; ./game ... ...'\n    # or, in the same folder:");
}

TEST(a_bad_suite_is_refused_with_its_line_before_anything_runs) {
	static const char *const cases[][2] = {
	    {"command = x", "line 1: command comes before the first title"},
	    {"[a]\ncomand = x", "line 2: \"comand\" is no key"},
	    {"[a]\ncommand = x\n[b]", "line 3: [b] needs a line"},
	    {"[a]\ncommand = x\n[a]\ncommand = y", "line 3: [a] is in line 1 already"},
	    {"[a]\ncommand = x\ncommand = y", "line 3: [a] has a command already"},
	    {"[a]\ncommand = x\nthreshold = 2,5", "line 3: threshold = 2,5: expected a number"},
	    {"[a]\n./game", "line 2: expected [a title]"},
	    {"", "has no title"},
	};
	for (size_t i = 0; i < LENGTH(cases); i++) {
		write_file("suite", cases[i][0], strlen(cases[i][0]));
		struct outcome outcome = shell(NIGHT "--suite suite");
		ck_assert_int_eq(outcome.status, 125);
		ASSERT_HAS(outcome.err, cases[i][1]);
	}
	output_of("test ! -e store");
}
