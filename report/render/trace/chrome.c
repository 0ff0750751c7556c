#include <inttypes.h>

#include "report/render/trace/files.h"
#include "util/text.h"

/* The format's unit is the microsecond. Viewers multiply by 1000 in floating point and then
 * truncate, so a tenth of a nanosecond is added to land them on the right one. */
static void add_time(struct buffer *out, const char *key, int64_t ns) {
	buffer_printf(out, ",\"%s\":%" PRId64 ".%03d1", key, ns / NS_PER_US, (int)(ns % NS_PER_US));
}

/* Leaves the object open. */
static struct buffer *open_event(struct trace_file *file, const struct track *track, char phase,
                                 const char *name) {
	buffer_add_text(&file->bytes,
	                file->started ? ",\n" : "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
	file->started = true;
	buffer_printf(&file->bytes, "{\"ph\":\"%c\",\"pid\":1,\"tid\":%u,\"name\":", phase,
	              track->id + 1);
	text_add_json(&file->bytes, name);
	return &file->bytes;
}

static void add_name(struct trace_file *file, const struct track *track, const char *what,
                     const char *name) {
	struct buffer *out = open_event(file, track, 'M', what);
	buffer_add_text(out, ",\"args\":{\"name\":");
	text_add_json(out, name);
	buffer_add_text(out, "}}");
}

static void add_track(void *data, const struct track *track, const char *program) {
	if (track->id == 1) {
		add_name(data, track, "process_name", program);
	}
	if (track->kind < TRACK_TIME_COUNTER) {
		add_name(data, track, "thread_name", track->name);
		buffer_printf(open_event(data, track, 'M', "thread_sort_index"),
		              ",\"args\":{\"sort_index\":%d}}", track->rank);
	}
}

static void add_argument(struct buffer *out, bool *first, struct argument argument) {
	buffer_printf(out, "%s\"%s\":", *first ? "" : ",", argument.name);
	if (argument.text != NULL) {
		text_add_json(out, argument.text);
	} else if (argument.is_time) {
		buffer_add_ms(out, (int64_t)argument.number);
	} else {
		buffer_add_uint(out, argument.number);
	}
	*first = false;
}

static void begin_slice(void *data, const struct track *track, const struct trace_slice *slice) {
	struct buffer *out =
	    open_event(data, track, slice->kind == SLICE_INSTANT ? 'i' : 'X', slice->name);
	add_time(out, "ts", slice->start_ns);
	if (slice->kind == SLICE_INSTANT) {
		buffer_add_text(out, ",\"s\":\"t\"");
	} else {
		add_time(out, "dur", slice->end_ns - slice->start_ns);
	}
	if (slice->flow != 0) {
		buffer_printf(out, ",\"bind_id\":\"0x%" PRIx64 "\",\"flow_%s\":true", slice->flow,
		              track->kind == TRACK_CPU ? "out" : "in");
	}
	buffer_printf(out, ",\"cat\":\"%s\",\"args\":{", slice->category);
	bool first = true;
	for (size_t i = 0; i < slice->argument_count; i++) {
		add_argument(out, &first, slice->arguments[i]);
	}
	if (slice->source.function != NULL) {
		add_argument(out, &first, (struct argument){"function", .text = slice->source.function});
	}
	if (slice->source.file != NULL) {
		add_argument(out, &first, (struct argument){"file", .text = slice->source.file});
		add_argument(out, &first,
		             (struct argument){"line", .number = (uint64_t)slice->source.line});
	}
	buffer_add_text(out, "}}");
}

/* A slice was written whole when it began. */
static void end_slice(void *data, const struct track *track, int64_t ns) {
	(void)data, (void)track, (void)ns;
}

static void add_counter(void *data, const struct track *track, int64_t ns, double value) {
	struct buffer *out = open_event(data, track, 'C', track->name);
	add_time(out, "ts", ns);
	buffer_printf(out, ",\"args\":{\"%s\":%.15g}}",
	              track->kind == TRACK_BYTE_COUNTER ? "bytes" : "ms", value);
}

const struct trace_sink chrome_sink = {add_track, begin_slice, end_slice, add_counter, false};
