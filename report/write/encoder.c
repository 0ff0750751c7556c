#include "report/write/encoder.h"

#define ZLIB_CONST
#include <zlib.h>

#include "report/marks.h"
#include "report/write/line.h"

#define MAX_MEMBER_SIZE ((size_t)1 << 20)
#define OUTPUT_STEP ((size_t)32 << 10)
#define GZIP_WINDOW (15 + 16)
#define GZIP_OS_UNIX 3
#define LONGEST_MATCH 258
#define MEMORY_LEVEL 7 /* the default's larger table only takes longer to slide */

struct encoder {
	encoder_sink *sink;
	void *data;
	char *run;
	z_stream stream;
	gz_header header;
	unsigned char mark[MARK_SIZE];
	struct buffer line, member;
	bool hurry;
	uint64_t frames_stored, frames_lost;
	size_t modules_stored;
	/* The open member. */
	uint64_t frames, frames_reported_lost;
	size_t modules;
};

struct encoder *encoder_create(const char *run, encoder_sink *sink, void *data) {
	struct encoder *encoder = calloc(1, sizeof(*encoder));
	if (encoder == NULL) {
		return NULL;
	}
	encoder->sink = sink;
	encoder->data = data;
	encoder->run = strdup(run);
	if (encoder->run == NULL ||
	    deflateInit2(&encoder->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
	                 Z_DEFAULT_STRATEGY) != Z_OK) {
		free(encoder->run);
		free(encoder);
		return NULL;
	}
	return encoder;
}

void encoder_destroy(struct encoder *encoder) {
	if (encoder == NULL) {
		return;
	}
	deflateEnd(&encoder->stream);
	array_finish(&encoder->line);
	array_finish(&encoder->member);
	free(encoder->run);
	free(encoder);
}

static void begin_member(struct encoder *encoder, const char *mark) {
	deflateReset(&encoder->stream);
	deflateParams(&encoder->stream, encoder->hurry ? 1 : 6, Z_FILTERED);
	/* Lines repeat in long stretches, so it pays to follow every match to its end. Short matches
	 * among the digits cost more than they save, and Z_FILTERED leaves them out. */
	deflateTune(&encoder->stream, LONGEST_MATCH, encoder->hurry ? 16 : LONGEST_MATCH, LONGEST_MATCH,
	            encoder->hurry ? 2 : 32);
	encoder->header = (gz_header){.os = GZIP_OS_UNIX};
	if (mark != NULL) {
		memcpy(encoder->mark, mark, MARK_SIZE);
		encoder->header.extra = encoder->mark;
		encoder->header.extra_len = MARK_SIZE;
	}
	deflateSetHeader(&encoder->stream, &encoder->header);
	buffer_clear(&encoder->member);
}

static void compress_bytes(struct encoder *encoder, const char *bytes, size_t size, int flush) {
	z_stream *stream = &encoder->stream;
	stream->next_in = (const Bytef *)bytes;
	stream->avail_in = (uInt)size;
	int status;
	do {
		stream->next_out = (Bytef *)buffer_room(&encoder->member, OUTPUT_STEP);
		if (stream->next_out == NULL) {
			return;
		}
		stream->avail_out = OUTPUT_STEP;
		status = deflate(stream, flush);
		encoder->member.count += OUTPUT_STEP - stream->avail_out;
	} while (status == Z_OK && stream->avail_out == 0);
}

static bool store_member(struct encoder *encoder) {
	compress_bytes(encoder, "", 0, Z_FINISH);
	return !encoder->member.failed &&
	       encoder->sink(encoder->data, encoder->member.items, encoder->member.count);
}

void encoder_add(struct encoder *encoder, const struct frame *frame) {
	bool first = encoder->frames_stored + encoder->frames == 0;
	struct frame line = *frame;
	line.lost_frames += encoder->frames_lost;
	if (line.module_count > 0) {
		line.modules += encoder->modules;
		line.module_count -= encoder->modules;
	}
	buffer_clear(&encoder->line);
	line_add_frame(&encoder->line, &line, first ? encoder->run : NULL);
	if (encoder->line.failed || encoder->line.count > REPORT_MAX_LINE) {
		encoder->frames_lost = line.lost_frames + 1;
		return;
	}
	if (encoder->frames == 0) {
		begin_member(encoder, first ? MARK_FIRST : NULL);
	}
	compress_bytes(encoder, encoder->line.items, encoder->line.count, Z_NO_FLUSH);
	encoder->frames++;
	encoder->frames_reported_lost += line.lost_frames;
	encoder->frames_lost = 0;
	encoder->modules += line.module_count;
	if (encoder->member.count >= MAX_MEMBER_SIZE) {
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
	if (store_member(encoder)) {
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
		begin_member(encoder, MARK_LAST);
		store_member(encoder);
	}
}

uint64_t encoder_frames_stored(const struct encoder *encoder) {
	return encoder->frames_stored;
}
