/* The HTML page, in Chromium. */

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

TEST(the_page_zooms_picks_searches_and_sorts) {
	sample_write("r.gz", 300, vary);
	output_of("glprof html -o page.html r.gz \"$SOURCE/tests/samples/renderdoc.json\"");
	drive_page("use");
}

TEST(a_long_run_gives_a_small_page_that_says_what_it_thinned) {
	sample_write("r.gz", 100000, vary);
	output_of("cat r.gz | glprof html - > page.html && test $(stat -c %%s page.html) -lt 10000000");
	drive_page("thinned");
}
