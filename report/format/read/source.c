#include "report/format/read/source.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "util/text.h"

#define LAYERS 2
#define GZIP_MAGIC 0x1f

/* Undoes one level of gzip, and lets plain text through. JSON holds no raw 0x1f, so that
 * byte always starts a member. */
struct layer {
	z_stream stream;
	gz_header header;
	unsigned char extra[EXTRA_STATE_SIZE + 1];
	bool in_member, header_seen, after_member;
	unsigned char input[1 << 16];
};

struct source {
	int fd;
	source_wait *wait;
	void *data;
	struct source_state state;
	bool run_open;
	int unended; /* runs before the last; two that share a pipe overlap */
	struct layer layers[LAYERS];
};

struct source *source_create(int fd, source_wait *wait, void *data) {
	struct source *source = xcalloc(1, sizeof(*source));
	source->fd = fd;
	source->wait = wait;
	source->data = data;
	for (int i = 0; i < LAYERS; i++) {
		memory_checked(inflateInit2(&source->layers[i].stream, GZIP_WINDOW) == Z_OK ? source
		                                                                            : NULL);
	}
	return source;
}

void source_destroy(struct source *source) {
	for (int i = 0; i < LAYERS; i++) {
		inflateEnd(&source->layers[i].stream);
	}
	free(source);
}

static ssize_t read_file(struct source *source, unsigned char *bytes, size_t size) {
	ssize_t got;
	do {
		got = TEMP_FAILURE_RETRY(read(source->fd, bytes, size));
	} while (got == 0 && source->wait != NULL && source->wait(source->data));
	source->state.error = got < 0 ? strerror(errno) : source->state.error;
	return got;
}

static void begin_member(struct layer *layer) {
	inflateReset(&layer->stream);
	layer->header = (gz_header){.extra = layer->extra, .extra_max = EXTRA_STATE_SIZE};
	inflateGetHeader(&layer->stream, &layer->header);
	layer->in_member = true;
	layer->header_seen = false;
}

static void note_header(struct source *source, struct layer *layer) {
	if (layer->header_seen || layer->header.done != 1) {
		return;
	}
	layer->header_seen = true;
	size_t size = layer->header.extra != NULL ? layer->header.extra_len : 0;
	if (size == EXTRA_STATE_SIZE && memcmp(layer->extra, EXTRA_STATE, EXTRA_STATE_START) == 0) {
		const char *digits = (const char *)layer->extra + EXTRA_STATE_START + 1;
		uint64_t ms;
		text_take_digits(&digits, &ms);
		static const char silences[] = SILENCE_LETTERS;
		const char *silence = memchr(silences, layer->extra[EXTRA_STATE_START], SILENCE_COUNT);
		source->state.exit_reason =
		    silence != NULL ? REASON_SILENT : layer->extra[EXTRA_STATE_START];
		source->state.silence =
		    silence != NULL ? (enum silence)(silence - silences) : source->state.silence;
		source->state.silent_ns = (int64_t)ms * NS_PER_MS;
		return;
	}
	if (size == EXTRA_SIZE && memcmp(layer->extra, EXTRA_LAST, EXTRA_SIZE) == 0) {
		source->unended -= !source->run_open && source->unended > 0;
		source->run_open = false;
		return;
	}
	if (size == EXTRA_SIZE && memcmp(layer->extra, EXTRA_FIRST, EXTRA_SIZE) == 0) {
		enum exit_reason reason = source->state.exit_reason;
		source->state.broke |= reason == REASON_CRASH;
		source->unended += source->run_open && reason != REASON_EXIT;
		source->state.marked = true;
		source->run_open = true;
	}
	source->state.exit_reason = REASON_NONE;
	source->state.silence = SILENCE_UNEXPLAINED;
	source->state.silent_ns = 0;
}

static ssize_t inflate_some(struct source *source, struct layer *layer, unsigned char *bytes,
                            size_t size) {
	layer->stream.next_out = bytes;
	layer->stream.avail_out = (uInt)size;
	int status = inflate(&layer->stream, Z_NO_FLUSH);
	note_header(source, layer);
	if (status == Z_STREAM_END) {
		layer->in_member = false;
		layer->after_member = true;
	} else if (status != Z_OK && status != Z_BUF_ERROR) {
		source->state.error = status == Z_MEM_ERROR ? "out of memory" : "the gzip data is damaged";
		return -1;
	}
	return (ssize_t)(size - layer->stream.avail_out);
}

static ssize_t copy_plain(struct layer *layer, unsigned char *bytes, size_t size) {
	z_stream *stream = &layer->stream;
	/* A file system can leave zeros behind the last write after a power cut. */
	while (layer->after_member && stream->avail_in > 0 && *stream->next_in == 0) {
		stream->next_in++;
		stream->avail_in--;
	}
	size = size < stream->avail_in ? size : stream->avail_in;
	const unsigned char *member = memchr(stream->next_in, GZIP_MAGIC, size);
	size = member != NULL ? (size_t)(member - stream->next_in) : size;
	memcpy(bytes, stream->next_in, size);
	stream->next_in += size;
	stream->avail_in -= (uInt)size;
	layer->after_member &= size == 0;
	return (ssize_t)size;
}

static ssize_t read_layer(struct source *source, int level, unsigned char *bytes, size_t size) {
	if (level < 0) {
		return read_file(source, bytes, size);
	}
	struct layer *layer = &source->layers[level];
	z_stream *stream = &layer->stream;
	for (;;) {
		ssize_t made = 0;
		if (!layer->in_member && stream->avail_in > 0 && stream->next_in[0] == GZIP_MAGIC) {
			begin_member(layer);
		}
		if (layer->in_member) {
			made = inflate_some(source, layer, bytes, size);
		} else if (stream->avail_in > 0) {
			made = copy_plain(layer, bytes, size);
		}
		if (made != 0) {
			return made;
		}
		if (stream->avail_in == 0) {
			ssize_t got = read_layer(source, level - 1, layer->input, sizeof(layer->input));
			if (got <= 0) {
				source->state.torn |= got == 0 && layer->in_member;
				return got;
			}
			stream->next_in = layer->input;
			stream->avail_in = (uInt)got;
		}
	}
}

ssize_t source_read(struct source *source, char *bytes, size_t size) {
	return read_layer(source, LAYERS - 1, (unsigned char *)bytes, size);
}

struct source_state source_state(const struct source *source) {
	struct source_state state = source->state;
	state.unclean |= source->run_open || source->unended > 0;
	state.broke |= source->unended > 0;
	return state;
}
