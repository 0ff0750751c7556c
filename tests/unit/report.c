/* Writing a report and reading it back, whole or not. */

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "report/format/read/reader.h"
#include "report/format/write/line.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#define FRAMES 12

/* Reads the bytes, and adds each frame to `lines` as the writer would put it. */
static struct reader_status read_back(const char *bytes, size_t size, struct buffer *lines) {
	int fd = memfd_create("report", 0);
	EXPECT(write(fd, bytes, size) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0);
	struct reader *reader = reader_create(fd, NULL, NULL);
	buffer_clear(lines);
	for (const struct frame *frame; (frame = reader_next(reader)) != NULL;) {
		line_add_frame(lines, frame, NULL);
	}
	static char error[256];
	struct reader_status status = reader_status(reader);
	if (status.error != NULL) {
		snprintf(error, sizeof(error), "%s", status.error);
		status.error = error;
	}
	reader_destroy(reader);
	close(fd);
	return status;
}

static size_t whole_lines(const char *bytes, size_t size, bool packed) {
	static char text[1 << 16];
	size_t length = size;
	if (packed) {
		int fd = memfd_create("packed", 0);
		EXPECT(write(fd, bytes, size) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0);
		gzFile file = gzdopen(fd, "r");
		length = size < 2 ? 0 : (size_t)max64(gzread(file, text, sizeof(text)), 0);
		gzclose(file);
		bytes = text;
	}
	size_t count = 0;
	for (size_t i = 0; i < length; i++) {
		/* A line is whole without its newline, too. */
		count += bytes[i] == '\n' ||
		         (i + 1 == length && i > 15 && memcmp(bytes + i - 15, "\"eventCount\":", 13) == 0);
	}
	return count;
}

static struct buffer written, plain, lines;

TEST_EACH(a_report_cut_at_any_byte_yields_every_whole_frame, 4) {
	unsigned seed = (unsigned)_i / 2 + 1;
	bool packed = _i % 2 == 0;
	struct encoder *encoder = encoder_create(SAMPLE_RUN, sample_store, &written);
	for (uint64_t number = 0; number < FRAMES; number++) {
		struct event events[4];
		struct frame frame = sample_frame(number, events);
		frame.event_count = (size_t)rand_r(&seed) % 5;
		events[2].duration_ns = rand_r(&seed);
		events[2].calls = 1 + (uint32_t)rand_r(&seed) % 3;
		events[2].mixed = (uint8_t)(rand_r(&seed) % 128);
		events[3].sample_weight = (uint32_t)rand_r(&seed) % 2;
		events[3].timings = 3 * events[3].sample_weight;
		encoder_add(encoder, &frame);
		line_add_frame(&plain, &frame, NULL);
		if (rand_r(&seed) % 3 == 0) {
			encoder_flush(encoder);
		}
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	const struct buffer *file = packed ? &written : &plain;
	for (size_t size = 1; size <= file->count;
	     size += packed || size + 7 > file->count ? 1 : 1 + (size_t)rand_r(&seed) % 7) {
		struct reader_status status = read_back(file->items, size, &lines);
		ck_assert_msg(status.error == NULL &&
		                  status.frames == whole_lines(file->items, size, packed),
		              "cut at %zu: %s", size, status.error);
		EXPECT(lines.count == 0 || memcmp(lines.items, plain.items, lines.count) == 0);
		EXPECT(!packed || (status.torn || status.unclean) == (size < file->count));
	}
	ck_assert_int_eq(lines.count, plain.count);
}

/* Long enough to be read ahead on a thread, in many chunks. */
TEST_EACH(a_long_report_is_read_whole_or_up_to_its_fault, 3) {
	enum { WHOLE, CUT, DAMAGED, LONG = 4000 };
	unsigned seed = 1;
	size_t half = 0;
	struct encoder *encoder = encoder_create(SAMPLE_RUN, sample_store, &written);
	for (uint64_t number = 0; number < LONG; number++) {
		struct event events[4];
		struct frame frame = sample_frame(number, events);
		for (size_t i = 0; i < LENGTH(events); i++) {
			events[i].duration_ns = rand_r(&seed);
		}
		encoder_add(encoder, &frame);
		line_add_frame(&plain, &frame, NULL);
		if (number + 1 == LONG / 2) {
			encoder_flush(encoder);
			half = written.count;
		}
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	ck_assert_int_gt(half, 64 << 10);
	if (_i == DAMAGED) {
		written.items[half + 2] = 0; /* the method in the second member's header */
	}
	struct reader_status status =
	    read_back(written.items, _i == CUT ? half + 12 : written.count, &lines);
	ck_assert_int_eq(status.frames, _i == WHOLE ? LONG : LONG / 2);
	ck_assert_int_eq(status.torn, _i == CUT);
	ck_assert_pstr_eq(status.error, _i == DAMAGED ? "line 2001: the gzip data is damaged" : NULL);
	EXPECT(memcmp(lines.items, plain.items, lines.count) == 0);
}

TEST(a_report_compressed_fast_holds_the_same_lines) {
	struct encoder *encoder = encoder_create(SAMPLE_RUN, sample_store, &written);
	encoder_set_fast(encoder, true);
	for (uint64_t number = 0; number < 2000; number++) {
		struct event events[4];
		struct frame frame = sample_frame(number, events);
		encoder_add(encoder, &frame);
		line_add_frame(&plain, &frame, NULL);
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	struct reader_status status = read_back(written.items, written.count, &lines);
	ck_assert(status.error == NULL && !status.unclean && !status.torn);
	EXPECT(strcmp(buffer_text(&lines), buffer_text(&plain)) == 0);
}

TEST(events_that_differ_only_in_their_tails_stay_different) {
	struct event events[8];
	struct frame frame = sample_frame(0, events);
	frame.event_count = LENGTH(events);
	events[0] = events[2];
	for (size_t i = 1; i < LENGTH(events); i++) {
		events[i] = events[i - 1];
		events[i].category += i == 2;
		events[i].flags |= i == 3 ? FLAG_CLEAR : 0;
		events[i].mixed += i == 4;
		events[i].split |= i == 5;
		events[i].work.instances += i == 6;
		events[i].work.work_groups += i == 7;
	}
	line_add_frame(&plain, &frame, NULL);
	write_file("r.json", plain.items, plain.count);
	ck_assert_str_eq(output_of("jq -c '.events | [.[0] == .[1], (unique | length)]' r.json"),
	                 "[true,7]");
}

static bool store_unless_refused(void *refuse, const void *bytes, size_t size) {
	return !*(bool *)refuse && sample_store(&written, bytes, size);
}

TEST(the_first_member_that_is_stored_carries_the_run_and_the_losses) {
	static const struct module modules[] = {{"game", "/game", "ab"}};
	bool refuse;
	struct encoder *encoder = encoder_create(SAMPLE_RUN, store_unless_refused, &refuse);
	for (uint64_t number = 0; number < 5; number++) {
		struct event events[4];
		struct frame frame = sample_frame(number, events);
		frame.modules = modules;
		frame.module_count = 1;
		refuse = number < 3;
		encoder_add(encoder, &frame);
		encoder_flush(encoder);
	}
	encoder_end(encoder);
	encoder_destroy(encoder);
	write_file("r.gz", written.items, written.count);
	ck_assert_str_eq(
	    output_of("zcat r.gz | jq -c '[.frame, .run.format, .lostFrames, .modules[0].name]'"),
	    "[3,1,3,\"game\"]\n[4,null,null,null]");
}

#define EVENT(members) "{\"events\":[{\"name\":\"glX()\"," members "}]}\n"

static const struct {
	const char *text, *error;
} refused[] = {
    {"\n\nhello", "line 3: not a glprof report"},
    {"{\"events\":[]}\n{\"a\":1}\n", "line 2: not a timing document"},
    {"{\"events\":[]}\n{\"events\":[\n{\"events\":[]}\n{}", "line 3: an event needs"},
    {"{\"run\":{\"format\":2},\"events\":[{\"category\":\"new\"}]}\n",
     "format 2, and this glprof reads up to format 1"},
    {"{\"events\":[{\"category\":\"new\"}],\"run\":{\"format\":2}}\n",
     "\"category\" has the unknown value \"new\""},
    {EVENT("\"gpuDurationMs\":-1"), "\"gpuDurationMs\" must be a time"},
    {EVENT("\"gpuDurationMs\":\"1,5\""), "\"gpuDurationMs\" must be a time"},
    {EVENT("\"gpuDurationMs\":1e400"), "\"gpuDurationMs\" must be a time"},
    {EVENT("\"gpuDurationMs\":1,\"calls\":0"), "at least 1"},
    {EVENT("\"gpuDurationMs\":1,\"calls\":1.5"), "\"calls\" must be a whole number"},
    {"{\"x\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested more than 32 deep"},
    {"\xff\xfe{", "UTF-16"},
    {"\x1f\x8b\x08\x01\x01\x01\x01\x01\x01\x03\xff\xff\xff", "gzip data is damaged"},
};

TEST_EACH(anything_else_is_refused_with_line_and_cause, LENGTH(refused)) {
	const char *error = read_back(refused[_i].text, strlen(refused[_i].text), &lines).error;
	ck_assert_ptr_nonnull(error);
	ASSERT_HAS(error, refused[_i].error);
}

TEST(json_may_be_spelled_in_any_way) {
	const char *text = "{ \"events\" : [ { \"gpuDurationMs\" : 3.9E-05 , \"na\\u006de\" : "
	                   "\"draw\\ud83d\\ude00\\/\\u0000\", \"program\": null, \"new\": {\"a\": "
	                   "[true, -1]}, \"calls\": 2.0 } ] }";
	ck_assert_int_eq(read_back(text, strlen(text), &lines).frames, 1);
	ASSERT_HAS(buffer_text(&lines),
	           "\"gpuDurationMs\":0.000039,\"calls\":2,\"name\":\"draw\xf0\x9f\x98\x80/"
	           "\xef\xbf\xbd\",\"category\":\"render\"");
}
