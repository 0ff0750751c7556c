#include "report/write/encoder.h"

#include <stdio.h>

#include "report/marks.h"
#include "report/write/line.h"
#include "report/write/members.h"

#define BATCH_SIZE ((size_t)3 << 20)

struct encoder {
	encoder_sink *sink;
	void *data;
	char *run;
	struct buffer members;
	bool hurry;
	uint64_t frames_stored, frames_lost;
	size_t modules_stored;
	/* The batch that is not stored yet. */
	struct buffer lines;
	uint64_t frames, frames_reported_lost;
	size_t modules;
};

bool encoder_file_sink(void *file, const void *bytes, size_t size) {
	return fwrite(bytes, size, 1, file) == 1;
}

struct encoder *encoder_create(const char *run, encoder_sink *sink, void *data) {
	struct encoder *encoder = calloc(1, sizeof(*encoder));
	if (encoder == NULL) {
		return NULL;
	}
	encoder->sink = sink;
	encoder->data = data;
	encoder->run = strdup(run);
	if (encoder->run == NULL) {
		free(encoder);
		return NULL;
	}
	return encoder;
}

void encoder_destroy(struct encoder *encoder) {
	if (encoder == NULL) {
		return;
	}
	array_finish(&encoder->lines);
	array_finish(&encoder->members);
	free(encoder->run);
	free(encoder);
}

static bool store_batch(struct encoder *encoder, const char *mark) {
	struct buffer *members = &encoder->members;
	buffer_clear(members);
	members_add(members, buffer_text(&encoder->lines), encoder->lines.count, mark, encoder->hurry);
	buffer_clear(&encoder->lines);
	return !members->failed && encoder->sink(encoder->data, members->items, members->count);
}

void encoder_add(struct encoder *encoder, const struct frame *frame) {
	bool first = encoder->frames_stored + encoder->frames == 0;
	struct frame line = *frame;
	line.lost_frames += encoder->frames_lost;
	if (line.module_count > 0) {
		line.modules += encoder->modules;
		line.module_count -= encoder->modules;
	}
	struct buffer *lines = &encoder->lines;
	size_t before = lines->count;
	line_add_frame(lines, &line, first ? encoder->run : NULL);
	if (lines->failed || lines->count - before > REPORT_MAX_LINE) {
		lines->count = before;
		lines->failed = false;
		encoder->frames_lost = line.lost_frames + 1;
		return;
	}
	encoder->frames++;
	encoder->frames_reported_lost += line.lost_frames;
	encoder->frames_lost = 0;
	encoder->modules += line.module_count;
	if (lines->count >= BATCH_SIZE) {
		encoder_flush(encoder);
	}
}

void encoder_set_hurry(struct encoder *encoder, bool hurry) {
	encoder->hurry = hurry;
}

void encoder_flush(struct encoder *encoder) {
	if (encoder->frames == 0) {
		return;
	}
	if (store_batch(encoder, encoder->frames_stored == 0 ? MARK_FIRST : NULL)) {
		encoder->frames_stored += encoder->frames;
		encoder->modules_stored = encoder->modules;
	} else {
		encoder->frames_lost += encoder->frames + encoder->frames_reported_lost;
		encoder->modules = encoder->modules_stored;
	}
	encoder->frames = 0;
	encoder->frames_reported_lost = 0;
}

void encoder_end(struct encoder *encoder) {
	encoder_flush(encoder);
	if (encoder->frames_stored > 0 && encoder->frames_lost == 0) {
		store_batch(encoder, MARK_LAST);
	}
}

uint64_t encoder_frames_stored(const struct encoder *encoder) {
	return encoder->frames_stored;
}
