/* The HTML page, in Chromium. The scripts are in page/run.js. */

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
	frame->events[1].duration_ns += frame->number == 222 ? NS_PER_MS : 0;
	frame->events[1].keys[KEY_PROGRAM] = frame->number / 50 == 4 ? "aaaa" : "cccc";
}

TEST(a_row_marks_its_frames_and_leads_to_the_worst) {
	sample_write("r.gz", 300, show_sky_briefly);
	output_of("glprof html -o page.html r.gz");
	drive_page("rows");
}

/* Calls are sampled in random frames, and one recording in 25 has none in the script's range. */
TEST(a_range_has_the_figures_of_summary_for_those_frames) {
	output_of("for try in 1 2 3 4 5; do "
	          "glprof run --cpu --frames 200 -o r.gz -- \"$BUILD/bench/game\" 1 200 play && "
	          "glprof summary --json --by program --frames 50-149 r.gz | "
	          "jq -e '.items[0].estimatedShare > 0' && break; done; glprof html -o page.html r.gz");
	drive_page("ranges");
}

static void add_many_calls(struct frame *frame) {
	static struct event events[400];
	static unsigned seed = 1;
	for (uint32_t i = 0; i < LENGTH(events); i++) {
		events[i] = frame->events[2];
		events[i].id = i + 1;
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
