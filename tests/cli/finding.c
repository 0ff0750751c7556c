/* The finding: the same in every format, and from the best evidence. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define SAMPLES "\"$SOURCE/tests/samples\"/"

static const char *const reports[] = {"openarena-on-a-gpu.jsonl.gz", "garbage-collection.jsonl.gz",
                                      "why-0.8.jsonl.gz", "format-1.jsonl.gz", "renderdoc.json"};

TEST_EACH(every_format_and_every_key_give_one_finding, LENGTH(reports)) {
	output_of("cp " SAMPLES "%s r", reports[_i]);
	assert_one_finding("r");
	ck_assert_str_eq(
	    output_of("for options in '--by site --top 1' '--by program --top 0' ''; do "
	              "glprof summary --json $options r | jq -c .finding; done | uniq | wc -l"),
	    "1");
	ck_assert_int_le(occurrences(output_of("glprof summary r"), "\n"), 20);
}

TEST(a_folder_has_one_finding_too) {
	output_of("mkdir runs; cp " SAMPLES "menu-then-race.jsonl.gz runs/a.gz; zcat runs/a.gz | "
	          "sed '1s/\"pid\":/\"pid\":1/' > runs/b.jsonl");
	ASSERT_HAS(output_of("glprof summary runs"), "The samples are those of 2 runs.");
	assert_one_finding("runs");
}

/* By their timings, these frames take longer, and no shader of theirs is clearly the costliest. */
TEST(experiments_go_before_timings) {
	const char *text = output_of("glprof summary " SAMPLES "why-0.8.jsonl.gz");
	ASSERT_HAS(text, "\nIt runs at 19.4 FPS, or 51.5 ms a frame.\nLimited by fill: ");
	ASSERT_HAS(text, "\nTurn shadows off: that saves 19.7 ±0.5 ms (38%).\n");
	ASSERT_HAS(text, "\n19.50 ±0.36   60.0 ");
	ASSERT_LACKS(text, "-bound");
	ck_assert_str_eq(output_of("glprof summary --json --by program " SAMPLES "why-0.8.jsonl.gz | "
	                           "jq -c '[.finding | .evidence, .item.name] + [.culprit]'"),
	                 "[\"experiments\",\"229133beaa67\",\"229133beaa67\"]");
	ck_assert_str_eq(output_of("glprof summary --json " SAMPLES "why-0.8.jsonl.gz | jq .culprit"),
	                 "null");
	ASSERT_HAS(output_of("glprof summary --frames 5-10 " SAMPLES "why-0.8.jsonl.gz"),
	           "Frames 5-10 count");
	text =
	    output_of("zcat " SAMPLES "why-0.8.jsonl.gz | sed '1s/\"limit\":\"fill\"/\"limit\":null/' "
	              "| glprof summary -");
	ASSERT_HAS(text, "\nGPU-bound in ");
	ASSERT_LACKS(text, "ask glprof why");
}

TEST(the_stutter_of_a_stripped_game_is_put_down_to_its_collector) {
	ASSERT_HAS(
	    output_of("glprof summary " SAMPLES "garbage-collection.jsonl.gz"),
	    "It stutters: 18 of its 60 hitches lose 16 ms or more. A bad one is frame 179, which takes "
	    "76.5 ms instead of 8.9. The extra time is 60.1 ms running, mostly in "
	    "libluajit-5.1.so.2.1.0, called "
	    "from main (love-11.4), and about 12 ms in lua_gc (");
}

/* The worst hitch is a single one of another kind. */
static void link_now_and_then(struct frame *frame) {
	static struct stall link = {"glLinkProgram", .calls = 1, .kind = STALL_COMPILE};
	static unsigned seed = 1;
	link.duration_ns = link.longest_ns = 30 * NS_PER_MS;
	if (frame->number % 50 == 25) {
		frame->stalls = &link;
		frame->stall_count = 1;
		frame->frame_ns += link.duration_ns;
	}
	frame->frame_ns += frame->number % 25 != 0 ? rand_r(&seed) % (2 * NS_PER_MS) : 0;
	frame->frame_ns += frame->number == 100 ? 60 * NS_PER_MS : 0;
}

TEST(the_advice_is_about_the_limit_and_the_cause_that_loses_most) {
	sample_write("r.gz", 200, link_now_and_then);
	const char *advice = output_of("glprof summary --json r.gz | jq -r '.finding.advice[]'");
	ASSERT_HAS(advice, "record with glprof run --cpu.");
	ASSERT_LACKS(advice, "water"); /* the costliest on the GPU, which is not the limit */
	ASSERT_HAS(advice, "It stutters: 5 of its 5 hitches lose 16 ms or more.");
	ASSERT_HAS(advice, " ms in glLinkProgram. Compile such shaders");
}

TEST(a_bug_report_has_the_machine_and_a_command_that_repeats_the_run) {
	static const char *const run =
	    "LP_NUM_THREADS='1 ' glprof run --detail pass --fixed-step 50 %s "
	    "-o r.gz -- \"$BUILD/tests/fake/test_fake\" paced 100 "
	    "--password=\"it's\" > log; glprof summary --format markdown r.gz";
	const char *text = output_of(run, "");
	ASSERT_HAS(text, "LP_NUM_THREADS='1 ' ");
	ASSERT_HAS(text,
	           "glprof run --detail pass --fixed-step 50 -- test_fake ... ... --password=...\n");
	ASSERT_HAS(text, " CPUs |\n");
	ASSERT_HAS(text, output_of("uname -r"));
	ASSERT_HAS(text, "Fake GPU");
	ASSERT_LACKS(text, "it's");
	output_of("mkdir again");
	text = output_of(run, "--arguments all");
	write_file("again/report.md", text, strlen(text));
	ck_assert_str_eq(
	    output_of("cd again; PATH=$BUILD/tests/fake:$PATH sh -c \"$(grep ' glprof run ' "
	              "report.md)\" > log; zcat *.gz | sed -n 1p | "
	              "jq -c '.run | [.settings.detail, .replay.stepMs, .command[0]]'"),
	    "[\"pass\",20,\"test_fake\"]");
}

TEST(a_bug_report_has_the_options_of_its_run_and_no_path_of_its_user) {
	const char *text = output_of(
	    "mkdir -p alice/saves; glprof run --repeat 2 --frames 10- --duration 7 --home "
	    "$PWD/alice/saves/ -o alice/runs/ -- \"$BUILD/tests/fake/test_fake\" paced 100 > log; "
	    "glprof summary --format markdown $PWD/alice/runs");
	ASSERT_HAS(text, "glprof run --frames 10- --duration 7 --home saves -- test_fake ");
	ASSERT_HAS(text, "of 2 runs");
	ASSERT_LACKS(text, "alice");
}

TEST_EACH(a_damaged_answer_leaves_the_page_whole, 2) {
	output_of("zcat " SAMPLES
	          "why-0.8.jsonl.gz | sed -n 1,100p | jq -c 'if .run then .run.why %s else . end' > r",
	          _i ? "= \"x\"" : "|= . + {parts: null, items: [null], passes: 3}");
	assert_one_finding("r");
}
