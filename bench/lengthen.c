/* Makes a long report out of a short one, and prints how fast the writer's code encoded it.
 *
 *   lengthen REPORT FRAMES OUT [fast] */

#include <fcntl.h>
#include <stdio.h>

#include "report/format/pack.h"
#include "report/format/read/reader.h"
#include "report/format/write/encoder.h"
#include "util/array.h"
#include "util/clock.h"

/* Moves the frame in time, and varies its last digits as a new measurement would. */
static void replay(struct frame *frame, uint64_t number, int64_t start_ns, unsigned *seed) {
	for (size_t i = 0; i < frame->event_count; i++) {
		struct event *event = &frame->events[i];
		event->start_ns += start_ns - frame->start_ns;
		event->duration_ns = event->duration_ns / 64 * 64 + rand_r(seed) % 64;
	}
	frame->number = number;
	frame->start_ns = start_ns;
}

int main(int argc, char **argv) {
	struct reader *reader = argc >= 4 ? reader_create(open(argv[1], O_RDONLY), NULL, NULL) : NULL;
	ARRAY(struct frame *) frames = {0};
	for (const struct frame *frame; reader != NULL && (frame = reader_next(reader)) != NULL;) {
		if (frame->boundary == BOUNDARY_SWAP && array_reserve(&frames, frames.count + 1) &&
		    (frames.items[frames.count] = frame_clone(frame)) != NULL) {
			frames.count++;
		}
	}
	FILE *file = frames.count > 0 ? fopen(argv[3], "w") : NULL;
	struct encoder *encoder =
	    file != NULL
	        ? encoder_create(json_dumps(reader_run(reader), JSON_COMPACT), encoder_file_sink, file)
	        : NULL;
	if (encoder == NULL) {
		fputs("usage: lengthen REPORT FRAMES OUT [fast]\n", stderr);
		exit(2);
	}
	encoder_set_fast(encoder, argc > 4 && strcmp(argv[4], "fast") == 0);
	uint64_t wanted = strtoull(argv[2], NULL, 10);
	double events = 0;
	int64_t at_ns = 0;
	unsigned seed = 1;
	int64_t start = clock_now();
	for (uint64_t number = 0; number < wanted; number++) {
		struct frame *frame = frames.items[number % frames.count];
		replay(frame, number, at_ns, &seed);
		reader_announce(reader, frame);
		encoder_add(encoder, frame);
		at_ns += frame->frame_ns;
		events += (double)frame->event_count;
	}
	encoder_end(encoder);
	printf("{\"events\": %.0f, \"seconds\": %f}\n", events, to_ms(clock_now() - start) / 1000);
	exit(fclose(file) != 0);
}
