#include "cli/why/conclusion.h"

#include "cli/base/command.h"
#include "cli/files/content.h"
#include "cli/files/rewrite.h"
#include "cli/files/summarise.h"
#include "gl/options.h"
#include "report/format/json/value.h"
#include "report/render/why.h"
#include "util/message.h"
#include "util/path.h"

#define QUOTED(number) #number
#define TEXT_OF(macro) QUOTED(macro)

struct progress {
	const struct study *study;
	size_t next;       /* in its log */
	struct frame last; /* the last line that was added */
	struct descriptions descriptions;
};

/* The setting for shaders named a folder that is gone now; and a study overrides these others. */
static bool add_answer(void *data, json_t *run) {
	const struct progress *progress = data;
	json_update(run, "{so so sb}", "why", why_to_json(&progress->study->answer, true), "options",
	            json_strings(command_public_options()), "attached",
	            progress->study->request.question.is_attached);
	json_update(json_object_get(run, "settings"), "{ss ss ss ss}", "shaders", "", "budget",
	            TEXT_OF(CLOSE_LOOK_BUDGET), "fragments", "on", "keep", "all");
	return true;
}

/* The trials of a demo's later runs follow the frames of its first. */
static void add_trials(struct progress *progress, struct encoder *encoder,
                       const struct frame *before) {
	const struct study *study = progress->study;
	const struct frame *like = before != NULL ? before : &progress->last;
	bool repeats = study->request.question.repeats;
	for (;
	     progress->next < study->log.count &&
	     (before == NULL || (!repeats && study->log.items[progress->next].number < before->number));
	     progress->next++) {
		struct frame line = study->log.items[progress->next];
		line.source = like->source;
		line.gpu = like->gpu;
		line.driver = like->driver;
		line.context = like->context;
		if (repeats) {
			line.number = progress->last.number + 1;
			line.start_ns = progress->last.start_ns + progress->last.frame_ns;
		}
		encoder_add(encoder, &line);
		progress->last = line;
	}
}

static void add_frame(void *data, struct encoder *encoder, struct frame *frame) {
	struct progress *progress = data;
	add_trials(progress, encoder, frame);
	if (frame != NULL) {
		if (progress->study->request.no_content) {
			content_remove(frame, &progress->descriptions);
		}
		encoder_add(encoder, frame);
		progress->last = *frame;
	}
}

/* It is read back, so that every later command says the same. `path` is NULL if it cannot be. */
static void print_answer(const struct study *study, const char *path) {
	putchar('\n');
	if (path != NULL && summarise_briefly(path)) {
		putchar('\n');
		summarise_point_to_more(path);
		return;
	}
	json_auto_t *why = why_to_json(&study->answer, false);
	struct view view = *study->answer.view;
	view.why = why;
	view.top = SHORT_TOP;
	summary_print((struct sheet){.out = stdout}, &view, (struct summary_layout){0});
}

bool study_conclude(const struct study *study, struct output *output, bool as_json) {
	struct progress progress = {.study = study};
	bool written =
	    report_copy(study->report, output, (struct editor){add_answer, add_frame, &progress});
	bool has_content = !study->request.no_content;
	array_finish(&progress.descriptions);
	if (as_json) {
		json_t *json = why_to_json(&study->answer, false);
		json_object_set_new(json, "report", json_text(written ? output->name : NULL));
		json_print(stdout, json);
	} else {
		print_answer(study, written && path_is_file(output->name) ? output->name : NULL);
	}
	if (!as_json && study->request.is_unguided) {
		say("this is about whatever the game showed after its first seconds, which the page has a "
		    "picture of; if that was a menu, ask again with --skip 30s, and play by then");
	}
	if (written && has_content) {
		content_say("report", CONTENT_OPTION);
	}
	return written && study->answer.diagnosis.rounds > 0;
}
