#include "cli/files/rewrite.h"
#include "cli/why/study.h"
#include "report/render/why.h"

struct progress {
	const struct study *study;
	size_t next; /* in its log */
	struct frame line;
};

/* Its setting for shaders named a folder that is gone now. */
static bool add_answer(void *data, json_t *run) {
	const struct progress *progress = data;
	json_object_set_new(run, "why", why_to_json(&progress->study->answer, true));
	json_object_set_new(json_object_get(run, "settings"), "shaders", json_string(""));
	return true;
}

static void add_frame(void *data, struct encoder *encoder, struct frame *frame) {
	struct progress *progress = data;
	const struct study *study = progress->study;
	struct frame *line = &progress->line;
	if (frame != NULL) {
		*line = (struct frame){frame->source,         frame->gpu,
		                       frame->driver,         .context = frame->context,
		                       .timing = TIMING_NONE, .detail = DETAIL_FRAME,
		                       FRAME_DEFAULTS};
	}
	for (; progress->next < study->log.count &&
	       (frame == NULL || study->log.items[progress->next].result.first_frame < frame->number);
	     progress->next++) {
		const struct altered_frames *trial = &study->log.items[progress->next];
		line->experiment = arm_names[trial->arm];
		line->number = trial->result.first_frame;
		line->start_ns = trial->result.start_ns;
		line->frame_ns = trial->result.wall_ns / max64(trial->result.frames, 1);
		encoder_add(encoder, line);
	}
	if (frame != NULL) {
		encoder_add(encoder, frame);
	}
}

bool record_write(const struct study *study, struct output *output) {
	SCOPED char *watched = study_find_report(study);
	return watched != NULL &&
	       report_copy(watched, output,
	                   (struct editor){add_answer, add_frame, &(struct progress){.study = study}});
}
