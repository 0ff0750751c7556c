#include "report/write/encoder.h"

#include <stdio.h>

#include "report/write/line.h"
#include "report/write/members.h"

#define BATCH_SIZE ((size_t)3 << 20)

/* How much has been written of the lists that only grow. */
struct announced {
	size_t modules, descriptions;
};

struct encoder {
	encoder_sink *sink;
	void *data;
	char *run;
	struct buffer members;
	bool fast;
	bool open; /* a first member has been stored, and no last one since */
	uint64_t frames_stored, frames_lost;
	struct announced announced_stored;
	/* The batch that is not stored yet. */
	struct buffer lines;
	uint64_t frames, frames_reported_lost;
	struct announced announced;
	size_t last_line; /* where it starts */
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

static bool store_batch(struct encoder *encoder, const char *extra) {
	struct buffer *members = &encoder->members;
	buffer_clear(members);
	member_add(members, buffer_text(&encoder->lines), encoder->lines.count, extra, encoder->fast);
	buffer_clear(&encoder->lines);
	return !members->failed && encoder->sink(encoder->data, members->items, members->count);
}

void encoder_add(struct encoder *encoder, const struct frame *frame) {
	if (encoder->lines.count >= BATCH_SIZE) {
		encoder_flush(encoder);
	}
	bool first = encoder->frames_stored + encoder->frames == 0;
	struct frame line = *frame;
	line.lost_frames += encoder->frames_lost;
	if (line.module_count > 0) {
		line.modules += encoder->announced.modules;
		line.module_count -= encoder->announced.modules;
	}
	if (line.description_count > 0) {
		line.descriptions += encoder->announced.descriptions;
		line.description_count -= encoder->announced.descriptions;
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
	encoder->last_line = before;
	encoder->frames_reported_lost += line.lost_frames;
	encoder->frames_lost = 0;
	encoder->announced.modules += line.module_count;
	encoder->announced.descriptions += line.description_count;
}

void encoder_add_tally(struct encoder *encoder, struct tally_entry *entries, size_t count) {
	struct buffer *lines = &encoder->lines;
	size_t before = lines->count;
	if (encoder->frames == 0) {
		return;
	}
	line_append_tally(lines, entries, count);
	if (lines->failed || lines->count - encoder->last_line > REPORT_MAX_LINE) {
		lines->failed = false;
		lines->count = before - strlen("}\n");
		buffer_add_text(lines, "}\n");
	}
}

void encoder_set_fast(struct encoder *encoder, bool fast) {
	encoder->fast = fast;
}

void encoder_flush(struct encoder *encoder) {
	if (encoder->frames == 0) {
		return;
	}
	if (store_batch(encoder, encoder->open ? NULL : EXTRA_FIRST)) {
		encoder->open = true;
		encoder->frames_stored += encoder->frames;
		encoder->announced_stored = encoder->announced;
	} else {
		encoder->frames_lost += encoder->frames + encoder->frames_reported_lost;
		encoder->announced = encoder->announced_stored;
	}
	encoder->frames = 0;
	encoder->frames_reported_lost = 0;
}

static void mark(struct encoder *encoder, bool open) {
	encoder_flush(encoder);
	open |= encoder->frames_lost > 0;
	if (encoder->frames_stored > 0 && encoder->open != open &&
	    store_batch(encoder, open ? EXTRA_FIRST : EXTRA_LAST)) {
		encoder->open = open;
	}
}

void encoder_add_state(struct encoder *encoder, enum last_word word, int64_t silent_ns) {
	encoder_flush(encoder);
	if (encoder->frames_stored > 0) {
		store_batch(encoder, state_field(word, silent_ns).text);
	}
}

void encoder_end(struct encoder *encoder) {
	mark(encoder, false);
}

void encoder_resume(struct encoder *encoder) {
	mark(encoder, true);
}

void encoder_add_lost(struct encoder *encoder, uint64_t frames) {
	encoder->frames_lost += frames;
}

uint64_t encoder_frames_stored(const struct encoder *encoder) {
	return encoder->frames_stored;
}
