#include "preload/output/report.h"

#include <inttypes.h>

#include "preload/log.h"
#include "preload/track/names.h"

/* With the writer's tick, this keeps the file well within a second of the program. */
#define FLUSH_PERIOD_NS (400 * NS_PER_MS)
#define IDLE_CONTEXT_NS (5 * NS_PER_S)

static void encode(void *data, struct frame *frame) {
	struct report *report = data;
	int64_t origin = report->file.process->started_ns;
	frame->start_ns -= origin;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].id = (uint32_t)i + 1;
		frame->events[i].start_ns = max64(frame->events[i].start_ns - origin, 0);
	}
	for (size_t i = 0; i < frame->stall_count; i++) {
		frame->stalls[i].start_ns -= origin;
	}
	for (size_t i = 0; i < frame->allocation_count; i++) {
		frame->allocations[i].start_ns -= origin;
	}
	frame->modules = names_modules(report->names, &frame->module_count);
	encoder_add(report->encoder, frame);
}

bool report_init(struct report *report, const struct process *process, const char *pattern) {
	*report = (struct report){.file = {.process = process, .pattern = strdup(pattern)},
	                          .filter = {encode, report, NULL}};
	return report->file.pattern != NULL;
}

static void count_frame(struct report *report, const struct frame *frame) {
	report->frames++;
	report->dropped += frame->dropped;
	report->lost += frame->lost_frames;
	report->frame_ns += frame->frame_ns;
	report->timed_frames += frame->timing != TIMING_NONE;
	struct frame_totals totals = frame_totals(frame);
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		report->category_ns[category] += totals.category_ns[category];
	}
}

void report_add(struct report *report, struct frame *frame, struct names *names, int64_t now) {
	if (report->sealed) {
		return;
	}
	count_frame(report, frame);
	if (report->encoder == NULL) {
		struct buffer run = {0};
		process_add_run(report->file.process, &run);
		const char *text = buffer_text(&run);
		report->encoder =
		    run.failed ? NULL : encoder_create(text, report_file_append, &report->file);
		report->names = names;
		array_finish(&run);
	}
	if (report->encoder == NULL) {
		LOG_ONCE(LOG_WARN, "out of memory; frames are lost");
	} else if (report->file.process->settings.keep == KEEP_HITCHES) {
		hitch_filter_add(&report->filter, frame, now);
	} else {
		encode(report, frame);
	}
}

void report_flush(struct report *report, int64_t now, bool force, bool hurry) {
	if (report->encoder == NULL) {
		return;
	}
	encoder_set_hurry(report->encoder, hurry);
	if (force || now - report->flushed_ns >= FLUSH_PERIOD_NS) {
		hitch_filter_flush(&report->filter, now - IDLE_CONTEXT_NS);
		encoder_flush(report->encoder);
		report->flushed_ns = now;
	}
}

/* printf's %f would follow the program's locale. */
static void add_mean(struct buffer *out, const char *before, int64_t total_ns, uint64_t count) {
	buffer_add_text(out, before);
	buffer_add_ms(out, round_to(total_ns / (int64_t)count, NS_PER_US));
}

static void say_summary(struct report *report, uint64_t lost) {
	struct buffer text = {0};
	buffer_printf(&text, "%" PRIu64 " frame%s", report->frames, report->frames == 1 ? "" : "s");
	add_mean(&text, " of ", report->frame_ns, report->frames);
	buffer_add_text(&text, report->timed_frames > 0 ? " ms; GPU ms a frame:" : " ms; no GPU times");
	for (int category = 0; report->timed_frames > 0 && category < CATEGORY_COUNT; category++) {
		buffer_printf(&text, "%s %s", category > 0 ? "," : "", category_names[category]);
		add_mean(&text, " ", report->category_ns[category], report->timed_frames);
	}
	if (report->dropped + lost > 0) {
		buffer_printf(&text, "; %" PRIu64 " calls dropped, %" PRIu64 " frames lost",
		              report->dropped, lost);
	}
	log_message(LOG_INFO, "%s", buffer_text(&text));
	log_message(LOG_INFO, "for more, run: glprof summary %s", buffer_text(&report->file.path));
	array_finish(&text);
}

void report_seal(struct report *report) {
	if (report->encoder != NULL && !report->sealed) {
		hitch_filter_flush(&report->filter, INT64_MAX);
		encoder_end(report->encoder);
	}
	report->sealed = true;
}

void report_finish(struct report *report, uint64_t lost) {
	report_seal(report);
	if (report->encoder != NULL) {
		uint64_t stored = encoder_frames_stored(report->encoder);
		/* `glprof run` prints a fuller one. */
		if (stored > 0 && report->file.process->manifest == NULL) {
			say_summary(report, lost + report->lost + report->frames - stored);
		}
		encoder_destroy(report->encoder);
	}
	report_file_finish(&report->file);
}
