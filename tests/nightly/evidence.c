/* What diff makes of runs of one demo: frames, counts, CPU time, pictures and the machine. */

#include <math.h>
#include <sys/stat.h>

#include "tests/support/sample.h"
#include "tests/support/test.h"
#include "util/text.h"

#define FRAMES 300
#define SIDE 16 /* of a picture */
#define RUNS 3

/* How a side differs from the plain demo. All zero is no change. */
static struct variant {
	double machine, waiting, throttled; /* how much slower it is; the rest as in a report */
	double thread, renderer;            /* how much more they take */
	double stretch;                     /* the same of frames 120 to 179 */
	uint32_t calls;                     /* more */
	int rounding, patch, patch_from;    /* added to all pixels; to a quarter from that frame on */
	double queue;                       /* more of the GPU time is waiting for a core */
	bool has_garbage;                   /* the patch differs from run to run */
	bool capped, has_no_step, is_one_run;
	const char *driver, *pair;
} next;

static double speed;
static unsigned short seed[3];
static int64_t clock_ns;

static const char *picture_of(uint64_t number) {
	static struct buffer text;
	buffer_clear(&text);
	for (int i = 0; i < SIDE * SIDE; i++) {
		int patch = i < SIDE * SIDE / 4 && (int)number >= next.patch_from ? next.patch : 0;
		uint8_t grey = (uint8_t)(i / 4 + number / 10 + next.rounding);
		text_add_base64(&text, (uint8_t[]){grey, (uint8_t)(grey + patch), grey}, 3);
	}
	return buffer_text(&text);
}

/* The scene gets three times as heavy, and each frame has 2% of noise. */
static void apply(struct frame *frame) {
	uint64_t number = frame->number;
	double factor = speed * (1 + (double)number / 150) * (1 + 0.04 * (erand48(seed) - 0.5));
	factor *= number >= 120 && number < 180 ? 1 + next.stretch : 1;
	double renderer = factor * (1 + next.renderer);
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = (int64_t)((double)frame->events[i].duration_ns * renderer *
		                                         (1 + next.waiting + next.queue));
	}
	frame->events[2].calls += 20 + next.calls;
	int64_t thread_ns = (int64_t)(2e6 * factor * (1 + next.thread));
	int64_t work_ns =
	    frame_totals(frame).total_ns + (int64_t)((double)thread_ns * (1 + next.waiting));
	frame->frame_ns = next.capped ? 50 * NS_PER_MS : work_ns;
	frame->usage = (struct usage){frame->frame_ns - thread_ns,
	                              thread_ns + (int64_t)(7.5e6 * renderer), .running_ns = thread_ns};
	frame->contention = (struct contention){NS_PER_S, (int64_t)(next.waiting * 1e9), 0,
	                                        (int64_t)(next.waiting * 1e9), NS_PER_MS};
	frame->timing = TIMING_SYNC;
	frame->driver = next.driver != NULL ? next.driver : "4.5 (Core Profile) Mesa 22.3.6";
	sample_move(frame, clock_ns);
	clock_ns += frame->frame_ns;
	frame->step.number = next.has_no_step ? NOT_KNOWN : (int64_t)number;
	if (number % 60 == 0 && !next.has_no_step) {
		frame->step.picture = picture_of(number);
		frame->step.picture_width = SIDE;
		frame->step.pixels = 1 + number + 1000 * (uint64_t)(next.rounding + next.patch);
	}
}

static void write_side(const char *folder, struct variant variant) {
	static int pid;
	mkdir(folder, 0777);
	next = variant;
	for (int i = 0; i < (variant.is_one_run ? 1 : RUNS); i++) {
		SCOPED struct buffer run = {0};
		char path[64];
		buffer_printf(&run,
		              "{\"format\":1,\"pid\":%d,\"started\":\"2025-01-01T00:00:00Z\","
		              "\"driverBuildId\":\"ab\",\"environment\":{},"
		              "\"machine\":{\"throttledShare\":%g,\"throttledBy\":\"heat\"}%s",
		              ++pid, variant.throttled,
		              variant.has_no_step ? "" : ",\"replay\":{\"stepMs\":20,\"seed\":1}");
		if (variant.pair != NULL) {
			buffer_printf(
			    &run, ",\"comparison\":{\"pair\":\"%s%d\",\"lockstep\":true,\"threshold\":0.02}",
			    variant.pair, i);
		}
		buffer_add_text(&run, "}");
		snprintf(path, sizeof(path), "%s/%d.jsonl.gz", folder, i);
		sample_run = buffer_text(&run);
		speed = (1 + variant.machine) * (1 + 0.004 * i);
		clock_ns = 0;
		next.patch += variant.has_garbage ? 40 : 0;
		sample_write(path, FRAMES, apply);
	}
}

#define QUIET .waiting = 0
#define BUSY .waiting = 0.5
#define PAIRED .pair = "p"

static const struct {
	struct variant base, new;
	const char *answer; /* the verdict and its evidence */
} cases[] = {
    {{QUIET}, {QUIET}, "no change, time"},
    {{QUIET}, {.renderer = 0.1}, "regression, time"},
    /* A shared machine drifts, though each side's runs agree. */
    {{BUSY}, {BUSY, .machine = 0.2}, "no change, counts"},
    {{BUSY, .machine = 0.2}, {BUSY}, "no change, counts"},
    {{BUSY, .machine = 0.2}, {BUSY, .calls = 3, .renderer = 0.1}, "regression, counts"},
    {{BUSY}, {BUSY, .machine = 0.1, .thread = 0.6}, "regression, cpu"},
    {{BUSY, .machine = 0.1}, {BUSY, .thread = 0.45}, "regression, cpu"},
    {{BUSY}, {BUSY, .renderer = 1}, "regression, time"},
    {{BUSY}, {BUSY, .machine = 0.2, .driver = "4.5 Mesa 23"}, "too noisy to tell, time"},
    {{BUSY}, {BUSY, .machine = 0.2, .rounding = 1}, "too noisy to tell, time"},
    /* Throttling. */
    {{QUIET}, {.machine = 0.6, .throttled = 0.9}, "too noisy to tell, time"},
    {{.throttled = 0.9}, {.machine = 0.6, .throttled = 0.9}, "regression, time"},
    {{QUIET}, {.machine = 0.6, .throttled = 0.9, .calls = 5}, "regression, counts"},
    /* Pictures. */
    {{QUIET}, {.rounding = 3}, "no change, time"},
    {{QUIET}, {.patch = 90, .renderer = -0.3}, "different, time"},
    {{QUIET}, {.patch = 90, .renderer = 0.3}, "regression, time"},
    {{BUSY}, {BUSY, .patch = 90, .calls = 3}, "different, time"},
    {{QUIET}, {.has_garbage = true, .renderer = -0.3}, "different, time"},
    {{.has_garbage = true}, {.has_garbage = true, .patch = 20}, "no change, time"},
    /* Stretches. */
    {{QUIET}, {.stretch = 0.15}, "regression, stretch"},
    {{BUSY}, {BUSY, .machine = 0.1, .stretch = 0.2}, "regression, stretch"},
    {{.is_one_run = true}, {.stretch = 0.15, .is_one_run = true}, "too noisy to tell, stretch"},
    {{.is_one_run = true, .has_no_step = true},
     {.machine = 1, .is_one_run = true, .has_no_step = true},
     "regression, time"},
    /* Lockstep, with the threshold that the runs record. */
    {{BUSY, PAIRED}, {BUSY, PAIRED}, "no change, time"},
    {{BUSY, PAIRED}, {BUSY, PAIRED, .queue = 0.15}, "too noisy to tell, time"},
    {{BUSY, PAIRED}, {BUSY, PAIRED, .queue = 1}, "regression, time"},
    {{BUSY, PAIRED}, {BUSY, PAIRED, .renderer = -0.05, .queue = 0.045}, "improvement, cpu"},
    {{BUSY, PAIRED}, {BUSY, PAIRED, .renderer = 0.04}, "regression, time"},
    {{PAIRED, .capped = true, .has_no_step = true},
     {PAIRED, .capped = true, .has_no_step = true, .thread = 1},
     "regression, cpu"},
};

TEST_EACH(the_best_evidence_decides, LENGTH(cases)) {
	write_side("base", cases[_i].base);
	write_side("new", cases[_i].new);
	ck_assert_str_eq(
	    output_of(
	        "glprof diff --format json base new | jq -r '.verdict + \", \" + .evidence' || true"),
	    cases[_i].answer);
}

TEST(a_stretch_is_located) {
	write_side("base", (struct variant){0});
	write_side("new", (struct variant){.stretch = 0.15});
	ASSERT_HAS(shell("glprof diff base new").out, "\nFrames 120-179 are slower by 1");
	ASSERT_HAS(shell("glprof diff --format junit base new").out, "name=\"one stretch\"><failure");
}

TEST(both_pictures_are_shown_where_they_differ_most) {
	write_side("base", (struct variant){0});
	write_side("new", (struct variant){.patch = 90, .patch_from = 170});
	ck_assert_str_eq(
	    shell("glprof diff --format json base new | jq -c '.different | [.frame, .share]'").out,
	    "[180,0.25]\n");
	ck_assert_int_eq(occurrences(shell("glprof diff --format markdown base new").out,
	                             "](data:image/png;base64,"),
	                 2);
	ASSERT_LACKS(shell("glprof diff --no-content --format json base new").out, "data:image");
	ck_assert_str_eq(output_of("glprof html --no-content base new | grep -o 'basePicture\":[^,]*'"),
	                 "basePicture\":null");
	ASSERT_HAS(shell("glprof diff --format junit base new").out,
	           "name=\"draws the same\"><failure");
	output_of("glprof html -o page.html base new");
	drive_page("different");
}

TEST(a_throttled_side_is_named) {
	write_side("base", (struct variant){0});
	write_side("new", (struct variant){.machine = 0.6, .throttled = 0.9});
	ASSERT_HAS(output_of("glprof diff base new"), "\nThe machine was throttled by heat.\n");
}

TEST(another_profile_is_no_other_driver) {
	write_side("base", (struct variant){0});
	write_side("new", (struct variant){.driver = "4.5 (Compatibility Profile) Mesa 22.3.6"});
	const char *text = output_of("glprof diff base new");
	ASSERT_HAS(text, "Changed: OpenGL context from 4.5 (Core");
	ASSERT_LACKS(text, "driver differs");
}

TEST(each_run_counts_once_and_what_is_no_run_is_named) {
	write_side("base", (struct variant){.is_one_run = true});
	write_side("new", (struct variant){.machine = 0.08, .is_one_run = true});
	struct outcome outcome =
	    shell("for side in base new; do (cd $side; gunzip -k 0*.gz; cp 0*.gz copy.gz; ln -s 0*.gz "
	          "latest.gz; : > empty.gz; "
	          "echo {} > meta.json); done; zcat new/copy.gz | sed 's/\"pid\":/&9/' > "
	          "new/live.jsonl; flock new/live.jsonl glprof diff base new");
	ck_assert_int_eq(outcome.status, 0);
	ASSERT_HAS(outcome.out, "Runs: 1 base, 1 new.");
	ASSERT_HAS(outcome.err, "new/meta.json is left out");
	ASSERT_HAS(outcome.err, "new/empty.gz is left out");
	ASSERT_HAS(outcome.err, "new/live.jsonl is left out, since its program is still running");
}

#define SAMPLE(name) " \"$SOURCE/tests/samples/" name ".jsonl.gz\""

TEST(a_race_with_more_trees_is_slower_and_a_menu_is_different) {
	struct outcome outcome =
	    shell("glprof diff" SAMPLE("menu-then-race") SAMPLE("race-with-more-trees"));
	ASSERT_HAS(outcome.out, ": regression\nCulprit: fixed texture 108 256x256 at etr+0x20c1d");
	outcome = shell("glprof diff" SAMPLE("menu-then-race") SAMPLE("stuck-in-the-menu"));
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, ": different\nThe new side draws another scene");
	ck_assert_str_eq(shell("glprof diff --format json" SAMPLE("menu-then-race")
	                           SAMPLE("stuck-in-the-menu") " | jq '[.. | .low? // 0] | min > -1'")
	                     .out,
	                 "true\n");
}

TEST(the_page_of_a_folder_has_all_its_titles) {
	output_of("mkdir all; cp" SAMPLE("menu-then-race") SAMPLE("version-0.5")
	              SAMPLE("format-1") " all");
	ck_assert_int_eq(occurrences(output_of("glprof html all"), "\"summary\":{\"file\""), 3);
}
