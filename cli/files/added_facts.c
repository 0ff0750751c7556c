/* Adds what only the command knows to a report, by replacing one gzip member. */

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/files/output.h"
#include "cli/files/rewrite.h"
#include "report/format/read/source.h"
#include "report/format/write/line.h"
#include "report/format/write/members.h"
#include "util/scope.h"

#define READ_STEP (64 << 10)
#define GZIP_HEADER_SIZE 10
#define GZIP_HAS_EXTRA 4
#define RUN_KEY_START "\"run\":{"

/* The last member that has lines. Empty ones may follow it. */
struct tail {
	off_t start, end;
	struct buffer lines;
	struct source_state state;
};

static bool read_from(int fd, off_t start, struct tail *tail) {
	struct source *source = source_create(fd, NULL, NULL);
	buffer_clear(&tail->lines);
	lseek(fd, start, SEEK_SET);
	for (ssize_t got;
	     (got = source_read(source, buffer_room(&tail->lines, READ_STEP), READ_STEP)) > 0;) {
		tail->lines.count += (size_t)got;
	}
	tail->state = source_state(source);
	source_destroy(source);
	return tail->state.error == NULL;
}

/* It looks for headers from the end, so that a long report is not unpacked. */
static bool find_tail(int fd, const char *bytes, off_t size, struct tail *tail) {
	tail->end = size;
	for (off_t at = size - GZIP_HEADER_SIZE; at >= 0; at--) {
		bool is_header =
		    memcmp(bytes + at, "\x1f\x8b\x08", 3) == 0 && memcmp(bytes + at + 4, "\0\0\0", 4) == 0;
		if (is_header && read_from(fd, at, tail)) {
			if (tail->lines.count > 0) {
				tail->start = at;
				return !tail->state.torn && tail->lines.count > strlen("}\n");
			}
			tail->end = at;
		}
	}
	return false;
}

/* The line gets the newest of what the members after it say, too. */
static void add_to_last_line(struct tail *tail, struct process_end end) {
	struct buffer *lines = &tail->lines;
	const char *line = memrchr(buffer_text(lines), '\n', lines->count - 1);
	const char *old_state = strstr(line != NULL ? line : lines->items, ",\"runState\":");
	if (old_state != NULL) {
		lines->count = (size_t)(old_state - lines->items);
		buffer_add_text(lines, "}\n");
	}
	line_append_state(lines, &(struct frame){.run_state = state_of_reason(tail->state.exit_reason),
	                                         .silence = tail->state.silence,
	                                         .silent_ns = tail->state.silent_ns,
	                                         .end = end});
}

/* `glprof top` may have read to the end of the file, and could make nothing of a changed one. */
static bool replace(const char *path, const char *head, size_t head_size, const char *rest,
                    size_t rest_size) {
	struct output output;
	bool planned = output_plan(&output, path, KIND_REPORT, NULL, 0);
	output.in_place = output.is_quiet = true;
	if (!planned || !output_begin(&output)) {
		return false;
	}
	fwrite(head, 1, head_size, output.file);
	fwrite(rest, 1, rest_size, output.file);
	return output_close(&output, true);
}

void report_add_end(const char *path, struct process_end end) {
	struct tail tail = {0};
	SCOPED struct buffer member = {0};
	SCOPED_FD int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0) {
		return;
	}
	off_t size = lseek(fd, 0, SEEK_END);
	char *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, fd, 0);
	if (bytes != MAP_FAILED && find_tail(fd, bytes, size, &tail)) {
		add_to_last_line(&tail, end);
		member_add(&member, tail.lines.items, tail.lines.count,
		           bytes[tail.start + 3] & GZIP_HAS_EXTRA ? EXTRA_FIRST : NULL, false);
		buffer_add(&member, bytes + tail.end, (size_t)(size - tail.end));
		/* A copy may have no room, or the file be mounted by itself. */
		if (!replace(path, bytes, (size_t)tail.start, member.items, member.count) &&
		    fallocate(fd, FALLOC_FL_KEEP_SIZE, tail.start, (off_t)member.count) == 0 &&
		    pwrite(fd, member.items, member.count, tail.start) > 0) {
			(void)!ftruncate(fd, tail.start + (off_t)member.count);
		}
	}
	if (bytes != MAP_FAILED) {
		munmap(bytes, (size_t)size);
	}
	array_finish(&tail.lines);
}

/* Returns the size of the first member, or 0. */
static size_t unpack_first(struct buffer *lines, const char *bytes, size_t size) {
	z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)min64((int64_t)size, UINT_MAX)};
	int status = inflateInit2(&stream, GZIP_WINDOW);
	while (status == Z_OK) {
		stream.next_out = (Bytef *)buffer_room(lines, READ_STEP);
		stream.avail_out = READ_STEP;
		status = inflate(&stream, Z_NO_FLUSH);
		lines->count += READ_STEP - stream.avail_out;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END ? stream.total_in : 0;
}

void report_add_to_run(const char *path, json_t *members) {
	SCOPED char *text = json_dumps(members, JSON_EMBED | JSON_COMPACT | JSON_REAL_PRECISION(15));
	SCOPED struct buffer lines = {0};
	SCOPED struct buffer changed = {0};
	SCOPED struct buffer member = {0};
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = fd >= 0 ? (size_t)lseek(fd, 0, SEEK_END) : 0;
	char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	json_decref(members);
	if (bytes == MAP_FAILED) {
		return;
	}
	size_t first = unpack_first(&lines, bytes, size);
	const char *run = first > 0 ? strstr(buffer_text(&lines), RUN_KEY_START) : NULL;
	if (run != NULL) {
		size_t before = (size_t)(run - lines.items) + strlen(RUN_KEY_START);
		buffer_add(&changed, lines.items, before);
		buffer_printf(&changed, "%s,", text);
		buffer_add(&changed, lines.items + before, lines.count - before);
		member_add(&member, changed.items, changed.count,
		           bytes[3] & GZIP_HAS_EXTRA ? EXTRA_FIRST : NULL, false);
		replace(path, member.items, member.count, bytes + first, size - first);
	}
	munmap(bytes, size);
}
