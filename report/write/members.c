#include "report/write/members.h"

#include <pthread.h>

#define ZLIB_CONST
#include <zlib.h>

#include "report/marks.h"

#define GZIP_WINDOW (15 + 16)
#define GZIP_OS_UNIX 3
#define LONGEST_MATCH 258
#define MEMORY_LEVEL 7 /* the default's larger table only takes longer to slide */
#define OUTPUT_STEP ((size_t)32 << 10)
#define MOST_PARTS 3
#define LEAST_PART ((size_t)256 << 10)

struct part {
	const char *text, *mark;
	size_t size;
	bool hurry, threaded;
	pthread_t thread;
	struct buffer member;
};

/* Lines repeat in long stretches, so it pays to follow every match to its end. Short matches among
 * the digits cost more than they save, and Z_FILTERED leaves them out. */
static bool start_stream(z_stream *stream, bool hurry) {
	if (deflateInit2(stream, hurry ? 1 : 6, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_FILTERED) !=
	    Z_OK) {
		return false;
	}
	deflateTune(stream, LONGEST_MATCH, hurry ? 16 : LONGEST_MATCH, LONGEST_MATCH, hurry ? 2 : 32);
	return true;
}

static void *compress_part(void *data) {
	struct part *part = data;
	z_stream stream = {.next_in = (const Bytef *)part->text, .avail_in = (uInt)part->size};
	if (!start_stream(&stream, part->hurry)) {
		part->member.failed = true;
		return NULL;
	}
	gz_header header = {.os = GZIP_OS_UNIX, .extra = (Bytef *)part->mark, .extra_len = MARK_SIZE};
	deflateSetHeader(&stream, &header);
	int status = Z_OK;
	while (status == Z_OK &&
	       (stream.next_out = (Bytef *)buffer_room(&part->member, OUTPUT_STEP)) != NULL) {
		stream.avail_out = OUTPUT_STEP;
		status = deflate(&stream, Z_FINISH);
		part->member.count += OUTPUT_STEP - stream.avail_out;
	}
	part->member.failed |= status != Z_STREAM_END;
	deflateEnd(&stream);
	return NULL;
}

/* The size of the whole lines that hold the first `wanted` bytes. */
static size_t whole_lines(const char *text, size_t size, size_t wanted) {
	const char *end = wanted < size ? memchr(text + wanted, '\n', size - wanted) : NULL;
	return end != NULL ? (size_t)(end + 1 - text) : size;
}

void members_add(struct buffer *out, const char *text, size_t size, const char *mark, bool hurry) {
	struct part parts[MOST_PARTS];
	size_t share = hurry && size >= MOST_PARTS * LEAST_PART ? size / MOST_PARTS : size;
	size_t count = 0;
	do {
		struct part *part = &parts[count++];
		*part = (struct part){.text = text, .mark = count == 1 ? mark : NULL, .hurry = hurry};
		part->size = count < MOST_PARTS ? whole_lines(text, size, share) : size;
		text += part->size;
		size -= part->size;
		part->threaded = size > 0 && pthread_create(&part->thread, NULL, compress_part, part) == 0;
		if (!part->threaded) {
			compress_part(part);
		}
	} while (size > 0);
	for (struct part *part = parts; part < parts + count; part++) {
		if (part->threaded) {
			pthread_join(part->thread, NULL);
		}
		buffer_add(out, part->member.items, part->member.count);
		out->failed |= part->member.failed;
		array_finish(&part->member);
	}
}
