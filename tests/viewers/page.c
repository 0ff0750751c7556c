/* The HTML page, in Chromium. The scripts are in page/. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

static void vary(struct frame *frame) {
	static unsigned seed = 1;
	frame->source = HOSTILE;
	frame->frame_ns +=
	    rand_r(&seed) % NS_PER_MS + (frame->number % 997 == 150 ? 40 * NS_PER_MS : 0);
	frame->memory = (struct memory){
	    1 << 20, frame->number % 25 == 0 ? (100 << 20) + frame->number : 0, 1 << 30};
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns -= rand_r(&seed) % (NS_PER_MS / 4);
	}
}

TEST_EACH(frames_open_and_the_view_survives_reloads_and_resizing, 3) {
	sample_write("r.gz", 300, vary);
	output_of("glprof html -o page.html r.gz");
	drive_page((const char *[]){"frames", "view", "widths"}[_i]);
}

static void show_sky_briefly(struct frame *frame) {
	static struct tally_entry sky = {.calls = 451, .runs = 1, .duration_ns = NO_TIME};
	struct event *events = frame->events;
	frame->timing = TIMING_SYNC;
	frame->floor_ns = 300000;
	frame->counted = true;
	events[1].duration_ns += frame->number == 222 ? NS_PER_MS : 0;
	events[1].keys[KEY_PROGRAM] = frame->number / 50 == 4 ? "aaaa" : "cccc";
	if (frame->number / 10 == 24) {
		memcpy(sky.keys, events[1].keys, sizeof(sky.keys));
		sky.category = CATEGORY_RENDER;
		frame->tally = &sky;
		frame->tally_count = 1;
		events[1].calls = 452;
		events[1].mixed = 1U << KEY_PROGRAM;
		events[1].keys[KEY_PROGRAM] = NULL;
	}
}

TEST(a_row_costs_the_same_in_its_chart_a_range_and_a_frame) {
	sample_write("r.gz", 300, show_sky_briefly);
	output_of("glprof html -o page.html r.gz");
	drive_page("rows");
}

TEST_EACH(what_the_page_adds_up_agrees_with_summary_on_real_reports, 3) {
	static const char *const cases[][2] = {{"menu-then-race", "ranges"},
	                                       {"openarena-on-a-gpu", "parts"},
	                                       {"garbage-collection", "hitches"}};
	output_of("cp \"$SOURCE/tests/samples/%s.jsonl.gz\" r.gz && glprof html -o page.html r.gz",
	          cases[_i][0]);
	drive_page(cases[_i][1]);
}

TEST(a_marker_opens_its_hitch_among_many_frames) {
	sample_write("r.gz", 14000, vary);
	output_of("glprof html -o page.html r.gz");
	drive_page("markers");
}

static void play_demo(struct frame *frame) {
	frame->marks = frame->number == 100 ? "play" : frame->number == 220 ? "boss" : NULL;
	frame->step.number = (int64_t)frame->number;
	if (frame->number % 10 == 0) {
		frame->step.picture = frame->number < 100 ? "/wAA" : "AP8A";
		frame->step.picture_width = 1;
	}
}

TEST(marks_and_pictures_stand_under_their_frames) {
	sample_write("r.gz", 300, play_demo);
	ASSERT_HAS(shell("glprof html -o page.html r.gz").err, "holds the program's");
	drive_page("scenes");
}

TEST(the_page_of_why_has_one_answer) {
	output_of("glprof html -o page.html \"$SOURCE/tests/samples/why-0.8.jsonl.gz\"");
	drive_page("oneAnswer");
}

TEST(the_tabs_of_a_comparison_agree_with_its_verdict) {
	output_of("glprof html -o page.html "
	          "\"$SOURCE\"/tests/samples/{menu-then-race,race-with-more-trees}.jsonl.gz");
	drive_page("sides");
}

static void add_many_calls(struct frame *frame) {
	static struct event events[400];
	static unsigned seed = 1;
	for (uint32_t i = 0; i < LENGTH(events); i++) {
		events[i] = frame->events[2];
		events[i].id = i + 1;
		events[i].keys[KEY_TARGET] = (const char *[]){"fbo 10,800", "fbo 165", "fbo 2,000"}[i % 3];
		events[i].start_ns = frame->start_ns + (int64_t)i * 24000;
		events[i].duration_ns = 1000 + rand_r(&seed) % 20000;
		events[i].work.vertices = 3 * (uint64_t)(1 + rand_r(&seed) % 3000);
	}
	frame->events = events;
	frame->event_count = LENGTH(events);
}

TEST(ten_seconds_of_a_game_keep_every_call) {
	sample_write("r.gz", 640, add_many_calls);
	output_of("glprof html -o page.html r.gz && test $(stat -c %%s page.html) -lt 10000000");
	drive_page("complete");
}

TEST(a_long_run_gives_a_small_page_that_says_what_it_thinned) {
	sample_write("r.gz", 100000, vary);
	output_of("cat r.gz | glprof html - > page.html && test $(stat -c %%s page.html) -lt 10000000");
	drive_page("thinned");
}

TEST(a_timing_document_opens_beside_reports) {
	sample_write("r.gz", 2, NULL);
	output_of("cd \"$SOURCE/tests/samples\" && glprof html format-1.jsonl.gz \"$OLDPWD/r.gz\" "
	          "renderdoc.json > \"$OLDPWD/page.html\"");
	drive_page("foreign");
}
