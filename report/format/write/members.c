#include "report/format/write/members.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_OS_UNIX 3
#define LONGEST_MATCH 258
#define OUTPUT_STEP ((size_t)32 << 10)

/* Lines repeat in long stretches, so it pays to follow every match to its end. Short matches among
 * the digits cost more than they save, and Z_FILTERED leaves them out. */
static bool start_stream(z_stream *stream, bool fast) {
	static const struct effort {
		int level, memory_level, lazy_length, chain_length;
	} thorough = {6, 7, LONGEST_MATCH, 16}, quick = {1, 5, 4, 2};
	struct effort effort = fast ? quick : thorough;
	if (deflateInit2(stream, effort.level, Z_DEFLATED, GZIP_WINDOW, effort.memory_level,
	                 Z_FILTERED) != Z_OK) {
		return false;
	}
	deflateTune(stream, LONGEST_MATCH, effort.lazy_length, LONGEST_MATCH, effort.chain_length);
	return true;
}

void member_add(struct buffer *out, const char *text, size_t size, const char *extra, bool fast) {
	z_stream stream = {.next_in = (const Bytef *)text, .avail_in = (uInt)size};
	if (!start_stream(&stream, fast)) {
		out->failed = true;
		return;
	}
	gz_header header = {.os = GZIP_OS_UNIX,
	                    .extra = (Bytef *)extra,
	                    .extra_len = extra != NULL ? 4U + (unsigned char)extra[2] : 0};
	deflateSetHeader(&stream, &header);
	int status = Z_OK;
	while (status == Z_OK && (stream.next_out = (Bytef *)buffer_room(out, OUTPUT_STEP)) != NULL) {
		stream.avail_out = OUTPUT_STEP;
		status = deflate(&stream, Z_FINISH);
		out->count += OUTPUT_STEP - stream.avail_out;
	}
	out->failed |= status != Z_STREAM_END;
	deflateEnd(&stream);
}

struct state_field state_field(enum exit_reason reason, int64_t silent_ns) {
	struct state_field field = {EXTRA_STATE};
	snprintf(field.text + EXTRA_STATE_START, sizeof(field.text) - EXTRA_STATE_START, "%c%09u",
	         reason, (unsigned)(max64(silent_ns, 0) / NS_PER_MS) % 1000000000);
	return field;
}
