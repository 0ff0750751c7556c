#include "report/format/read/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/format/read/document.h"
#include "report/format/read/prefetch.h"

#define READ_STEP PREFETCH_STEP
#define LONG_FILE (64 << 10) /* bytes from which a second thread pays */
#define BOM "\xef\xbb\xbf"

struct reader {
	struct source *source;
	struct prefetch *prefetch; /* stands in for `source`, where there is one */
	struct scanner scanner;
	struct document document;
	struct buffer text;
	size_t at;     /* the first unread byte of `text` */
	uint64_t line; /* of that byte */
	bool at_end, torn;
	uint64_t frames, runs;
	struct frame last; /* only for how its run stands */
	struct process_end end;
	ARRAY(struct reader_status) earlier_runs;
	bool has_pictures;
	bool was_cut;         /* a run before the last, by its lines */
	uint32_t stack_nodes; /* of this run so far */
	bool stacks_damaged;
	json_t *run;
	ARRAY(struct module) modules;
	ARRAY(struct description) descriptions;
	char error[256];
};

struct reader *reader_create(int fd, source_wait *wait, void *data) {
	struct reader *reader = xcalloc(1, sizeof(*reader));
	reader->line = 1;
	reader->end = NO_END;
	reader->source = source_create(fd, wait, data);
	buffer_room(&reader->text, READ_STEP);
	memset(reader->text.items, 0, SCANNER_PADDING);
	struct stat file;
	if (wait == NULL && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
	    file.st_size >= LONG_FILE) {
		reader->prefetch = prefetch_create(reader->source);
	}
	return reader;
}

void reader_destroy(struct reader *reader) {
	if (reader == NULL) {
		return;
	}
	prefetch_stop(reader->prefetch);
	free(reader->prefetch);
	source_destroy(reader->source);
	scanner_finish(&reader->scanner);
	document_finish(&reader->document);
	array_finish(&reader->text);
	array_finish(&reader->modules);
	array_finish(&reader->earlier_runs);
	array_finish(&reader->descriptions);
	json_decref(reader->run);
	free(reader);
}

static ssize_t read_text(struct reader *reader, char *room) {
	return reader->prefetch != NULL ? prefetch_read(reader->prefetch, room)
	                                : source_read(reader->source, room, READ_STEP);
}

static struct source_state state_of(const struct reader *reader) {
	return reader->prefetch != NULL ? prefetch_state(reader->prefetch)
	                                : source_state(reader->source);
}

static void advance(struct reader *reader, const char *to) {
	const char *at = reader->text.items + reader->at;
	while (at < to && (at = memchr(at, '\n', (size_t)(to - at))) != NULL) {
		reader->line++;
		at++;
	}
	reader->at = (size_t)(to - reader->text.items);
}

static void fail(struct reader *reader, const char *cause) {
	snprintf(reader->error, sizeof(reader->error), "line %" PRIu64 ": %s", reader->line, cause);
}

/* Reads on until the unread text is likely to hold a whole document: to the end of a line,
 * and for a document of many lines until it has doubled, which keeps rescanning linear. */
static void refill(struct reader *reader) {
	struct buffer *text = &reader->text;
	text->count -= reader->at;
	memmove(text->items, text->items + reader->at, text->count);
	reader->at = 0;
	size_t wanted = memchr(text->items, '\n', text->count) != NULL ? 2 * text->count : 0;
	for (bool line_ended = false; !line_ended || text->count < wanted;) {
		if (text->count > REPORT_MAX_LINE) {
			break;
		}
		char *room = buffer_room(text, READ_STEP + SCANNER_PADDING);
		ssize_t got = read_text(reader, room);
		if (got < 0) {
			advance(reader, text->items + text->count);
			fail(reader, state_of(reader).error);
			return;
		}
		if (got == 0) {
			reader->at_end = true;
			break;
		}
		/* A first look refuses other kinds of file before much of them is read. */
		line_ended |= text->count == 0 || memchr(room, '\n', (size_t)got) != NULL;
		text->count += (size_t)got;
	}
	memset(text->items + text->count, 0, SCANNER_PADDING);
}

static const char *skip_gap(struct reader *reader) {
	const char *at = reader->text.items + reader->at;
	for (;;) {
		at += strspn(at, " \t\r\n");
		if (memcmp(at, BOM, strlen(BOM)) != 0) {
			advance(reader, at);
			return at;
		}
		at += strlen(BOM);
	}
}

static const char *describe_other_file(const char *text) {
	static const struct {
		const char *magic, *description;
	} kinds[] = {
	    {"\xff\xfe", "the file is UTF-16; save it as UTF-8"},
	    {"\xfe\xff", "the file is UTF-16; save it as UTF-8"},
	    {"PK\x03\x04", "the file is a zip archive; unpack it first"},
	    {"\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it first"},
	    {"\xfd\x37zXZ", "the file is compressed with xz; unpack it first"},
	    {"BZh", "the file is compressed with bzip2; unpack it first"},
	    {"RDOC", "the file is a RenderDoc capture; glprof reads timing exports"},
	    {"[", "expected one JSON object a frame, not a list; jq -c '.[]' converts it"},
	};
	for (size_t i = 0; i < LENGTH(kinds); i++) {
		if (strncmp(text, kinds[i].magic, strlen(kinds[i].magic)) == 0) {
			return kinds[i].description;
		}
	}
	return "not a glprof report: expected a JSON object";
}

static void follow_run(struct reader *reader, const struct frame *frame) {
	if (reader->document.run != NULL) {
		struct reader_status status = {.exit_reason = STATE_LETTERS[reader->last.run_state],
		                               .end = reader->end};
		if (reader->end.by != BY_UNKNOWN) {
			array_add(&reader->earlier_runs, status);
		} else {
			reader->was_cut |=
			    reader->last.run_state == STATE_RUNNING || reader->last.run_state == STATE_CRASH;
		}
		reader->end = NO_END;
		reader->runs++;
		reader->stack_nodes = 0;
	}
	reader->last.run_state = reader->runs > 0 ? frame->run_state : STATE_UNSAID;
	reader->last.silence = frame->silence;
	reader->last.silent_ns = frame->silent_ns;
	reader->end = frame->end.by != BY_UNKNOWN ? frame->end : reader->end;
	for (size_t i = 0; i < frame->stack_count; i++) {
		reader->stacks_damaged |= frame->stacks[i].id != ++reader->stack_nodes;
	}
	for (size_t i = 0; i < frame->sample_count; i++) {
		reader->stacks_damaged |= frame->samples[i].stack > reader->stack_nodes;
	}
}

static const struct frame *take_frame(struct reader *reader) {
	struct frame *frame = &reader->document.frame;
	follow_run(reader, frame);
	if (reader->run == NULL) {
		reader->run = json_incref(reader->document.run);
	}
	compat_upgrade_frame(frame);
	reader->has_pictures |= frame->step.picture != NULL;
	for (size_t i = 0; i < frame->module_count; i++) {
		array_add(&reader->modules, frame->modules[i]);
	}
	for (size_t i = 0; i < frame->description_count; i++) {
		array_add(&reader->descriptions, frame->descriptions[i]);
	}
	if (frame->foreign) {
		frame->number = reader->frames;
	}
	reader->frames++;
	return frame;
}

const struct frame *reader_next(struct reader *reader) {
	struct scanner *scanner = &reader->scanner;
	while (reader->error[0] == '\0') {
		const char *start = skip_gap(reader);
		const char *end = reader->text.items + reader->text.count;
		size_t left = (size_t)(end - start);
		bool cut_bom = left < strlen(BOM) && memcmp(start, BOM, left) == 0;
		if (!cut_bom && *start != '{') {
			fail(reader, describe_other_file(start));
			break;
		}
		if (!cut_bom) {
			scanner_start(scanner, start, end);
			document_scan(&reader->document, scanner);
			if (scanner->fault == SCAN_OK) {
				advance(reader, scanner->at);
				return take_frame(reader);
			}
			if (scanner->fault == SCAN_INVALID) {
				advance(reader, scanner->fault_at);
				fail(reader, scanner->message);
				break;
			}
		}
		if (left > REPORT_MAX_LINE) {
			fail(reader, "a frame is longer than the limit of 256 MiB");
		} else if (reader->at_end) {
			reader->torn = left > 0;
			break;
		} else {
			refill(reader);
		}
	}
	return NULL;
}

struct reader_status reader_status(const struct reader *reader) {
	struct source_state state = state_of(reader);
	const struct frame *last = &reader->last;
	if (!state.marked && reader->at_end && last->run_state != STATE_UNSAID) {
		state.unclean = last->run_state == STATE_RUNNING;
		state.exit_reason =
		    state.unclean && last->silent_ns == 0 ? REASON_NONE : STATE_LETTERS[last->run_state];
		state.silence = last->silence;
		state.silent_ns = last->silent_ns;
	}
	return (struct reader_status){
	    .error = reader->error[0] != '\0' ? reader->error : NULL,
	    .torn = reader->torn || state.torn,
	    .unclean = state.unclean && reader->at_end,
	    .joins_cut_run = state.broke || (reader->was_cut && !state.marked),
	    .joins_runs = reader->runs > 1,
	    .stacks_damaged = reader->stacks_damaged,
	    .exit_reason = state.exit_reason,
	    .silence = state.silence,
	    .silent_ns = state.silent_ns,
	    .end = reader->end,
	    .frames = reader->frames,
	};
}

const struct reader_status *reader_earlier_runs(const struct reader *reader, size_t *count) {
	*count = reader->earlier_runs.count;
	return reader->earlier_runs.items;
}

json_t *reader_run(const struct reader *reader) {
	return reader->run;
}

const struct module *reader_modules(const struct reader *reader, size_t *count) {
	*count = reader->modules.count;
	return reader->modules.items;
}

void reader_announce(const struct reader *reader, struct frame *frame) {
	frame->modules = reader_modules(reader, &frame->module_count);
	frame->descriptions = reader->descriptions.items;
	frame->description_count = reader->descriptions.count;
}

bool reader_has_content(const struct reader *reader) {
	bool found = reader->has_pictures || run_has_pictures(reader->run);
	for (size_t i = 0; i < reader->descriptions.count; i++) {
		found |= reader->descriptions.items[i].source != NULL;
	}
	return found;
}

const json_t *reader_why(const struct reader *reader) {
	const json_t *why = json_object_get(reader_run(reader), "why");
	return json_is_object(why) ? why : NULL;
}

const char *reader_setting(const struct reader *reader, const char *name) {
	return text_at(json_object_get(reader_run(reader), "settings"), name);
}
