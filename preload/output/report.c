#include "preload/output/report.h"

#include <inttypes.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/base/names.h"

/* With the writer's tick, this keeps the file well within a second of the program. */
#define FLUSH_PERIOD_NS (400 * NS_PER_MS)
#define IDLE_CONTEXT_NS (5 * NS_PER_S)

static void end_tally(struct report *report) {
	encoder_add_tally(report->encoder, report->tally.entries.items, report->tally.entries.count);
	tally_sum_finish(&report->tally);
}

/* After each use of the encoder. The journal needs no frame that it knows to be in the file. */
static void note_progress(struct report *report) {
	const struct encoder_progress *progress = encoder_progress(report->encoder);
	size_t settled = 0;
	report->frames_stored = progress->frames_stored;
	journal_note_progress(report->file.journaled, progress, (uint64_t)report->file.size);
	while (settled < report->unstored.count &&
	       report->unstored.items[settled]->serial <= progress->frames_settled) {
		journal_release(report->journal, report->unstored.items[settled++]);
	}
	if (settled > 0) {
		report->unstored.count -= settled;
		memmove(report->unstored.items, report->unstored.items + settled,
		        report->unstored.count * sizeof(*report->unstored.items));
	}
}

static void encode(void *data, struct frame *frame) {
	struct report *report = data;
	report->frames_due--;
	report->frames_encoded++;
	if (frame->journaled != NULL) {
		frame->journaled->serial = report->frames_encoded;
		(void)array_append(&report->unstored, frame->journaled);
	}
	frame_set_origin(frame, report->file.process->started_ns);
	names_announce(report->names, frame);
	tally_sum_add(&report->tally, frame->tally, frame->tally_count);
	frame->tally_count = 0;
	encoder_add(report->encoder, frame);
	if (tally_ends_with(frame->number)) {
		end_tally(report);
	}
	note_progress(report);
}

bool report_init(struct report *report, const struct process *process, struct journal *journal,
                 const char *pattern, bool is_private) {
	*report = (struct report){
	    .file = {.process = process, .pattern = strdup(pattern), .is_private = is_private},
	    .filter = {.sink = encode, .data = report},
	    .journal = journal};
	if (report->file.pattern != NULL && journal->header != NULL && !is_private) {
		SCOPED struct buffer path = {0};
		bool unique = pattern_expand(process, pattern, &path);
		report->file.journaled = journal_add_report(journal, buffer_text(&path), unique);
	}
	return report->file.pattern != NULL;
}

void report_expect(struct report *report, struct frame *frame) {
	report->frames_due++;
	frame->journaled =
	    report->sealed ? NULL : journal_add_frame(report->journal, report->file.journaled, frame);
}

void report_refuse(struct report *report, const struct frame *frame) {
	report->frames_due--;
	report->frames_refused++;
	journal_release(report->journal, frame->journaled);
}

static void count_frame(struct report *report, const struct frame *frame) {
	report->frames++;
	report->dropped += frame->dropped;
	report->lost += frame->lost_frames;
	report->frame_ns += frame->frame_ns;
	if (frame->timing == TIMING_NONE || frame_idle_time(frame) != IDLE_IN_NONE) {
		return;
	}
	report->timed_frames++;
	struct frame_totals totals = frame_totals(frame);
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		report->category_ns[category] += totals.category_ns[category];
	}
}

void report_add(struct report *report, struct frame *frame, struct names *names, const char *run,
                int64_t now) {
	if (report->sealed) {
		journal_release(report->journal, frame->journaled);
		return;
	}
	count_frame(report, frame);
	if (report->encoder == NULL && run != NULL) {
		report->encoder = encoder_create(run, report_file_append, &report->file);
		report->names = names;
	}
	if (report->encoder == NULL) {
		LOG_ONCE(LOG_WARN, "out of memory; frames are lost");
	} else if (report->file.process->settings.keep == KEEP_HITCHES && !report->file.is_private) {
		hitch_filter_add(&report->filter, frame, now);
	} else {
		encode(report, frame);
	}
}

void report_flush(struct report *report, int64_t now, bool force, bool fast) {
	if (report->encoder == NULL) {
		return;
	}
	encoder_set_fast(report->encoder, fast);
	if (force || now - report->flushed_ns >= FLUSH_PERIOD_NS) {
		hitch_filter_flush(&report->filter, now - IDLE_CONTEXT_NS);
		end_tally(report);
		(report->frames_due > 0 ? encoder_flush_in_mid_run : encoder_flush)(report->encoder);
		report->flushed_ns = now;
		note_progress(report);
	}
}

/* printf's %f would follow the program's locale. */
static void add_mean(struct buffer *out, const char *before, int64_t total_ns, uint64_t count) {
	buffer_add_text(out, before);
	buffer_add_ms(out, round_to(total_ns / (int64_t)count, NS_PER_US));
}

void report_say_summary(struct report *report) {
	/* `glprof run` prints a fuller one. */
	if (report->frames_stored == 0 || report->file.gone || report->file.is_private ||
	    launcher_listens(report->file.process)) {
		return;
	}
	SCOPED struct buffer text = {0};
	buffer_printf(&text, "%" PRIu64 " frame%s", report->frames, report->frames == 1 ? "" : "s");
	add_mean(&text, " of ", report->frame_ns, report->frames);
	buffer_add_text(&text, report->timed_frames > 0 ? " ms; GPU ms a frame:" : " ms");
	for (int category = 0; report->timed_frames > 0 && category < CATEGORY_COUNT; category++) {
		buffer_printf(&text, "%s %s", category > 0 ? "," : "", category_names[category]);
		add_mean(&text, " ", report->category_ns[category], report->timed_frames);
	}
	if (report->dropped > 0) {
		buffer_printf(&text, "; %" PRIu64 " calls dropped", report->dropped);
	}
	log_message(LOG_INFO, "%s", buffer_text(&text));
	log_message(LOG_INFO, "for more, run: glprof summary %s", buffer_text(&report->file.path));
}

/* Where nothing was ever stored, the file has said why. */
static void say_loss(struct report *report) {
	uint64_t made = report->frames + report->lost;
	uint64_t lost = made - (report->file.gone ? 0 : report->frames_stored);
	if (lost > report->lost_said && report->frames_stored > 0 && !report->file.is_private) {
		SCOPED struct buffer text = {0};
		buffer_printf(&text, "%" PRIu64 " of %" PRIu64 " frames were lost from %s", lost, made,
		              buffer_text(&report->file.path));
		launcher_say_loss(report->file.process, buffer_text(&text));
		report->lost_said = lost;
	}
}

void report_note_silence(struct report *report, struct silent_time silent) {
	int64_t noted_ns = silent.ns < report->noted_silence_ns ? 0 : report->noted_silence_ns;
	if (report->encoder != NULL && !report->sealed && !report->paused &&
	    silent.ns >= noted_ns + max64(NS_PER_S, noted_ns / 10)) {
		hitch_filter_flush(&report->filter, INT64_MAX);
		end_tally(report);
		encoder_add_state(report->encoder, REASON_SILENT, silent.kind, silent.ns);
		note_progress(report);
		noted_ns = silent.ns;
	}
	report->noted_silence_ns = noted_ns;
}

void report_pause(struct report *report, enum exit_reason reason, struct silent_time silent) {
	if (report->encoder == NULL || report->sealed) {
		return;
	}
	uint64_t refused = atomic_exchange(&report->frames_refused, 0);
	hitch_filter_flush(&report->filter, INT64_MAX);
	end_tally(report);
	report->lost += refused;
	encoder_add_lost(report->encoder, refused);
	if (!report->paused || report->frames != report->frames_at_reason) {
		encoder_add_state(report->encoder, reason, silent.kind, silent.ns);
	}
	report->frames_at_reason = report->frames;
	encoder_end(report->encoder);
	note_progress(report);
	report->paused = true;
	say_loss(report);
}

void report_resume(struct report *report, enum exit_reason reason) {
	if (report->paused && !report->sealed) {
		encoder_resume(report->encoder);
		if (reason != REASON_NONE) {
			encoder_add_state(report->encoder, reason, SILENCE_UNEXPLAINED, 0);
		}
		note_progress(report);
	}
	report->paused = false;
}

void report_seal(struct report *report, enum exit_reason reason, struct silent_time silent) {
	report_pause(report, reason, silent);
	/* With nothing stored yet, the frames that are still on their way are all that there is. */
	if (report->file.journaled != NULL && report->encoder != NULL) {
		report->file.journaled->sealed = true;
	}
	report->sealed = true;
}

void report_finish(struct report *report, enum exit_reason reason, struct silent_time silent) {
	report_seal(report, reason, silent);
	report_say_summary(report);
	encoder_destroy(report->encoder);
	report_file_finish(&report->file);
	array_finish(&report->unstored);
	tally_sum_finish(&report->tally);
}
