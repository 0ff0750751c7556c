#include "report/render/csv.h"

#include "report/write/line.h"
#include "util/text.h"

void csv_add_header(struct buffer *out) {
	buffer_add_text(
	    out, "frame,context,timing,frameMs,eventId,category,flags,calls,startMs,gpuDurationMs,"
	         "name,program,label,group,target,site,location,vertices,instances,workGroups\n");
}

/* A spreadsheet runs a cell that starts like a formula; a leading apostrophe keeps it text. */
static void add_text(struct buffer *out, struct buffer *scratch, const char *text) {
	buffer_add_text(out, ",");
	if (text == NULL) {
		return;
	}
	buffer_clear(scratch);
	text_add_printable(scratch, text);
	const char *safe = buffer_text(scratch);
	char first = safe[strspn(safe, " ")];
	bool formula = first == '=' || first == '+' || first == '-' || first == '@';
	bool quoted = formula || strpbrk(safe, "\",;") != NULL;
	buffer_add_text(out, formula ? "\"'" : quoted ? "\"" : "");
	for (const char *quote; (quote = strchr(safe, '"')) != NULL; safe = quote + 1) {
		buffer_add(out, safe, (size_t)(quote - safe));
		buffer_add_text(out, "\"\"");
	}
	buffer_add_text(out, safe);
	buffer_add_text(out, quoted ? "\"" : "");
}

/* Empty for 0 unless `always`. */
static void add_number(struct buffer *out, uint64_t value, bool always) {
	buffer_add_text(out, ",");
	if (always || value != 0) {
		buffer_add_uint(out, value);
	}
}

static void add_time(struct buffer *out, int64_t ns) {
	buffer_add_text(out, ",");
	if (ns != NO_TIME) {
		buffer_add_ms(out, ns);
	}
}

void csv_add_frame(struct buffer *out, const struct frame *frame) {
	struct buffer scratch = {0};
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		buffer_add_uint(out, frame->number);
		add_number(out, frame->context, true);
		add_text(out, &scratch, frame->foreign ? NULL : timing_names[frame->timing]);
		add_time(out, frame->foreign ? NO_TIME : frame->frame_ns);
		add_number(out, event->id, true);
		add_text(out, &scratch, category_names[event->category]);
		buffer_add_text(out, ",");
		line_add_flags(out, event->flags);
		add_number(out, event->calls, true);
		add_time(out, event->start_ns);
		add_time(out, event->duration_ns);
		for (int key = 0; key < KEY_COUNT; key++) {
			add_text(out, &scratch, event->keys[key]);
		}
		add_number(out, event->work.vertices, false);
		add_number(out, event->work.instances, false);
		add_number(out, event->work.work_groups, false);
		buffer_add_text(out, "\n");
	}
	out->failed |= scratch.failed;
	array_finish(&scratch);
}
