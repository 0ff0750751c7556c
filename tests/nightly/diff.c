#include <sys/stat.h>

#include "report/analyze/stats.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#define VERDICT " | jq -r .verdict"

/* How the next runs differ from the plain sample. */
static struct {
	double machine, water, sky;
	const char *gpu, *driver, *water_hash, *sky_hash;
	bool unlabelled, slow_start, tiny_twin;
} next;

static void apply(struct frame *frame) {
	struct event *events = frame->events;
	events[1].duration_ns += (int64_t)(next.sky * 2e6);
	events[2].duration_ns +=
	    (int64_t)(next.water * 4e6) + (next.slow_start && frame->number < 20 ? 50 * NS_PER_MS : 0);
	for (size_t i = 0; i < frame->event_count; i++) {
		events[i].duration_ns = (int64_t)((double)events[i].duration_ns * next.machine);
	}
	frame->frame_ns = frame_totals(frame).total_ns + NS_PER_MS;
	frame->gpu = next.gpu != NULL ? next.gpu : frame->gpu;
	frame->driver = next.driver != NULL ? next.driver : frame->driver;
	events[2].keys[KEY_PROGRAM] = next.water_hash != NULL ? next.water_hash : "bbbb";
	events[2].keys[KEY_LABEL] = next.unlabelled ? NULL : "water";
	if (next.tiny_twin) {
		events[3] = events[2];
		events[3].keys[KEY_PROGRAM] = "0000";
		events[3].duration_ns /= 20;
	}
	if (next.sky_hash != NULL) {
		events[1].keys[KEY_PROGRAM] = events[1].keys[KEY_LABEL] = events[1].keys[KEY_SITE] =
		    next.sky_hash;
	}
}

/* Five runs, whose speeds spread evenly by `drift` to either side. */
static void write_side(const char *folder, double drift) {
	mkdir(folder, 0777);
	for (int run = 0; run < 5; run++) {
		char path[64];
		snprintf(path, sizeof(path), "%s/%d.jsonl.gz", folder, run);
		next.machine = 1 + drift * (run - 2) / 2;
		sample_write(path, 100, apply);
	}
}

TEST(margins_match_students_table) {
	struct estimate exact = {0, 0, 1};
	ck_assert_double_eq_tol(stats_margin((struct estimate){0, 1, 1}, exact, 0.95), 12.706, 0.01);
	ck_assert_double_eq_tol(
	    stats_margin((struct estimate){0, 0.5, 4}, (struct estimate){0, 0.5, 4}, 0.99), 3.355,
	    0.002);
}

static const struct {
	double drift, water, sky;
	const char *options, *verdict;
	int status;
} cases[] = {
    {0.01, 0, 0, "--strict", "no change", 0},
    {0.01, 0.2, 0, "", "regression", 1},
    {0.01, 0.2, 0, "--threshold 20%", "no change", 0},
    {0.01, -0.2, 0, "", "improvement", 0},
    {0.2, 0, 0, "", "too noisy to tell", 0},
    {0.2, 0, 0, "--strict", "too noisy to tell", 1},
    {0.2, 0.2, 0, "", "regression", 1}, /* drift hides the total, but not the one shader */
    {0.2, 0, -0.5, "", "too noisy to tell",
     0}, /* that shader's share grew, as the other got faster */
    {0.01, 0, 0, "--max p99=8.6ms", "no change", 0},
    {0.01, 0, 0, "--max p99=8.4", "regression", 1},
};

TEST_EACH(verdicts_and_exit_codes, LENGTH(cases)) {
	write_side("base", cases[_i].drift);
	next.water = cases[_i].water;
	next.sky = cases[_i].sky;
	write_side("new", cases[_i].drift);
	struct outcome outcome =
	    shell("glprof diff --format json %s base new" VERDICT " | tr -d '\\n'", cases[_i].options);
	ck_assert_str_eq(outcome.out, cases[_i].verdict);
	ck_assert_int_eq(outcome.status, cases[_i].status);
}

TEST_EACH(an_edited_shader_is_matched_by_label_or_site, 2) {
	next.unlabelled = _i;
	write_side("base", 0.01);
	next.water = 1;
	next.water_hash = "beef";
	next.sky_hash = "cafe";
	write_side("new", 0.01);
	ck_assert_str_eq(shell("glprof diff --format json base new | jq -c '.culprits.program | "
	                       "map([.name, .baseName, .status, .changeMs]) | sort'")
	                     .out,
	                 "[[\"aaaa\",null,\"vanished\",-2],[\"beef\",\"bbbb\",\"edited\",4],[\"cafe\","
	                 "null,\"appeared\",2]]\n");
}

TEST(of_two_new_shaders_the_costlier_follows_the_one_that_vanished) {
	write_side("base", 0.01);
	next.water_hash = "ffff";
	next.water = 0.02;
	next.tiny_twin = true;
	write_side("new", 0.01);
	ck_assert_str_eq(output_of("glprof diff --threshold 20 --format json base new | jq -r "
	                           "'.culprits.program[] | select(.status == \"edited\").name'"),
	                 "ffff");
}

TEST(warm_up_is_left_out_up_to_a_fifth) {
	write_side("base", 0.01);
	next.slow_start = true;
	write_side("new", 0.01);
	ck_assert_str_eq(output_of("glprof diff --format json base new | jq '.metrics[4].changeMs'"),
	                 "0");
	ck_assert_int_eq(shell("glprof diff --skip 19 base new").status, 1);
}

TEST(unlike_runs_are_refused_and_a_new_driver_is_pointed_out) {
	next.gpu = "llvmpipe (LLVM 15.0.6, 256 bits)";
	write_side("base", 0.01);
	next.gpu = "llvmpipe (LLVM 19.1.7, 256 bits)";
	next.driver = "4.6 newer";
	write_side("new", 0.01);
	ASSERT_HAS(output_of("glprof diff base new"),
	           "the driver differs: base/0.jsonl.gz has 4.6, and new/0.jsonl.gz has 4.6 newer");
	sample_write("other.gz", 20, NULL);
	struct outcome outcome = shell("glprof diff base other.gz");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "the GPU differs");
	ASSERT_HAS(shell("glprof diff --force base/0.jsonl.gz other.gz").out, "one run cannot show");
	ASSERT_HAS(shell("zcat other.gz | sed 's/\"call\"/\"pass\"/' | glprof diff other.gz -").err,
	           "the detail setting differs");
	ASSERT_HAS(shell("zcat other.gz | sed 's/\"async\"/\"sync\"/' | glprof diff other.gz -").err,
	           "the timing differs");
	ASSERT_HAS(output_of("glprof diff base \"$SOURCE/tests/samples/renderdoc.json\""),
	           "does not name its GPU");
}

TEST(every_format_keeps_text_as_text) {
	write_side("base", 0.01);
	next.water = next.sky = 0.5;
	write_side("new", 0.01);
	const char *markdown = shell("glprof diff --format markdown base new").out;
	write_file("diff.md", markdown, strlen(markdown));
	ASSERT_HAS(output_of("tr -s ' ' < diff.md"), "| bbbb \"water\" | 4.000 | 6.000 | +50.0% |");
	test_needs("command -v cmark-gfm", "cmark-gfm");
	ASSERT_HAS(output_of(RENDER_MARKDOWN " diff.md | " HTML_TO_TEXT),
	           "<img src=x onerror=alert(1)>|`&");
	ASSERT_LACKS(shell("glprof diff base new").out, "\x1b");
	ck_assert_str_eq(shell("glprof diff --format junit --max gpu=20 base new | python3 -c 'import "
	                       "sys, xml.etree.ElementTree as x\ns = x.parse(sys.stdin).getroot(); f = "
	                       "s.findall(\".//failure\")\n"
	                       "print(len(s), s.get(\"tests\"), len(f), s.get(\"failures\"), \"<img "
	                       "src=x\" in f[0].text)'")
	                     .out,
	                 "8 8 4 4 True\n");
	output_of("glprof html -o page.html base new");
	drive_page("compare");
}
