#include "tests/support/sample.h"

#include "tests/support/test.h"

const char *sample_run = SAMPLE_RUN;

struct frame sample_frame(uint64_t number, struct event events[4]) {
	int64_t start = (int64_t)number * 10 * NS_PER_MS;
	events[0] = (struct event){{"glDispatchCompute()", "c0de"},
	                           .duration_ns = NS_PER_MS,
	                           .category = CATEGORY_COMPUTE,
	                           .flags = FLAG_DISPATCH};
	events[1] =
	    (struct event){{"glDrawArrays()", "aaaa", HOSTILE, "scene/sky", "window 8x8", "game+0x10"},
	                   .duration_ns = 2 * NS_PER_MS,
	                   .category = CATEGORY_RENDER,
	                   .flags = FLAG_DRAW | FLAG_PASS_BOUNDARY};
	events[2] =
	    (struct event){{"glDrawElements()", "bbbb", "water", "scene", "window 8x8", "game+0x20"},
	                   .duration_ns = 4 * NS_PER_MS,
	                   .work.vertices = 36,
	                   .category = CATEGORY_RENDER,
	                   .flags = FLAG_DRAW};
	events[3] = (struct event){{"glClear()"},
	                           .duration_ns = NS_PER_MS / 2,
	                           .category = CATEGORY_OTHER,
	                           .flags = FLAG_CLEAR};
	for (uint32_t i = 0; i < 4; i++) {
		events[i].id = i + 1;
		events[i].calls = 1;
		events[i].start_ns = i == 0 ? start : events[i - 1].start_ns + events[i - 1].duration_ns;
	}
	return (struct frame){.source = "game",
	                      .gpu = "Test GPU",
	                      .driver = "4.6",
	                      .number = number,
	                      .context = 1,
	                      .thread = 7,
	                      .start_ns = start,
	                      .frame_ns = 10 * NS_PER_MS,
	                      FRAME_DEFAULTS,
	                      .events = events,
	                      .event_count = 4};
}

void sample_move(struct frame *frame, int64_t start_ns) {
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].start_ns += start_ns - frame->start_ns;
	}
	frame->start_ns = start_ns;
}

bool sample_store(void *buffer, const void *bytes, size_t size) {
	buffer_add(buffer, bytes, size);
	return true;
}

void sample_write(const char *path, int frames, void (*change)(struct frame *frame)) {
	sample_write_ended(path, frames, change, REASON_NONE, 0);
}

void sample_write_ended(const char *path, int frames, void (*change)(struct frame *frame),
                        enum exit_reason reason, int64_t silent_ns) {
	struct buffer bytes = {0};
	struct encoder *encoder = encoder_create(sample_run, sample_store, &bytes);
	for (int number = 0; number < frames; number++) {
		struct event events[4];
		struct frame frame = sample_frame((uint64_t)number, events);
		if (change != NULL) {
			change(&frame);
		}
		encoder_add(encoder, &frame);
		if (number % 64 == 63) {
			encoder_flush(encoder);
		}
	}
	if (reason != REASON_NONE) {
		encoder_add_state(encoder, reason, SILENCE_UNEXPLAINED, silent_ns);
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	write_file(path, bytes.items, bytes.count);
	array_finish(&bytes);
}
