#include "report/format/write/encoder.h"

#include <stdio.h>

#include "report/format/write/line.h"
#include "report/format/write/members.h"

#define BATCH_SIZE ((size_t)3 << 20)
#define STATE_ROOM 128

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
	struct encoder_progress stored;
	uint64_t frames_added, frames_lost;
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
		encoder_flush_in_mid_run(encoder);
	}
	encoder->frames_added++;
	bool first = encoder->stored.frames_stored + encoder->frames == 0;
	struct frame line = *frame;
	line.run_state = STATE_UNSAID;
	line.silence = SILENCE_UNEXPLAINED;
	line.silent_ns = 0;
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
	struct encoder_progress *stored = &encoder->stored;
	uint64_t counted = encoder->frames + encoder->frames_reported_lost;
	stored->frames_settled = encoder->frames_added;
	if (encoder->frames == 0) {
		return;
	}
	if (store_batch(encoder, stored->open ? NULL : EXTRA_FIRST)) {
		*stored = (struct encoder_progress){stored->frames_stored + encoder->frames,
		                                    stored->frames_counted + counted,
		                                    encoder->frames_added,
		                                    encoder->announced.modules,
		                                    encoder->announced.descriptions,
		                                    .open = true};
	} else {
		encoder->frames_lost += counted;
		encoder_go_on_from(encoder, *stored);
	}
	encoder->frames = 0;
	encoder->frames_reported_lost = 0;
}

static void flush_as(struct encoder *encoder, enum run_state state, enum silence silence,
                     int64_t silent_ns) {
	if (encoder->frames > 0 && buffer_room(&encoder->lines, STATE_ROOM) != NULL) {
		line_append_state(&encoder->lines,
		                  &(struct frame){.run_state = state,
		                                  .silence = silence,
		                                  .silent_ns = silent_ns - silent_ns % NS_PER_MS,
		                                  .end = NO_END});
	}
	encoder_flush(encoder);
}

void encoder_flush_in_mid_run(struct encoder *encoder) {
	flush_as(encoder, STATE_RUNNING, SILENCE_UNEXPLAINED, 0);
}

static void mark(struct encoder *encoder, bool open) {
	encoder_flush(encoder);
	open |= encoder->frames_lost > 0;
	if (encoder->stored.frames_stored > 0 && encoder->stored.open != open &&
	    store_batch(encoder, open ? EXTRA_FIRST : EXTRA_LAST)) {
		encoder->stored.open = open;
	}
}

void encoder_add_state(struct encoder *encoder, enum exit_reason reason, enum silence silence,
                       int64_t silent_ns) {
	flush_as(encoder, state_of_reason(reason), silence, silent_ns);
	if (encoder->stored.frames_stored == 0) {
		return;
	}
	if (silence != SILENCE_UNEXPLAINED) {
		store_batch(encoder, state_field(SILENCE_LETTERS[silence], silent_ns).text);
	}
	if ((silence != SILENCE_UNEXPLAINED && reason == REASON_SILENT) ||
	    store_batch(encoder, state_field(reason, silent_ns).text)) {
		encoder->stored.exit_reason = reason;
		encoder->stored.silence = silence;
		encoder->stored.silent_ns = silent_ns;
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

const struct encoder_progress *encoder_progress(const struct encoder *encoder) {
	return &encoder->stored;
}

void encoder_go_on_from(struct encoder *encoder, struct encoder_progress progress) {
	encoder->stored = progress;
	encoder->announced =
	    (struct announced){(size_t)progress.modules, (size_t)progress.descriptions};
}
