#include "cli/files/content.h"

#include "cli/files/rewrite.h"
#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/format/read/reader.h"
#include "report/render/comparison.h"
#include "util/message.h"

void content_say(const char *what, const char *advice) {
	say("the %s holds the program's shader sources or pictures; %s", what, advice);
}

void content_say_of_diff(const struct diff *diff, int format) {
	bool has_pictures = diff->likeness.kind == UNLIKE_PICTURE && !diff->options.no_content;
	if ((format == DIFF_JSON || format == DIFF_MARKDOWN) &&
	    (has_pictures || diff_shown_source(diff) != NULL)) {
		content_say("comparison", CONTENT_OPTION);
	}
}

static bool clean_run(void *data, json_t *run) {
	(void)data;
	json_t *settings = json_object_get(run, "settings");
	if (strcmp(text_at(settings, "arguments"), "all") == 0) {
		json_object_del(settings, "arguments");
	}
	json_object_update_new(run, run_shareable(run));
	why_remove_pictures(json_object_get(run, "why"));
	return true;
}

void content_remove(struct frame *frame, struct descriptions *clean) {
	for (size_t i = clean->count; i < frame->description_count; i++) {
		struct description description = frame->descriptions[i];
		description.source = NULL;
		array_add(clean, description);
	}
	frame->step.picture = NULL;
	frame->step.picture_width = 0;
	frame->descriptions = clean->items;
	frame->description_count = clean->count;
}

static void add_clean_frame(void *data, struct encoder *encoder, struct frame *frame) {
	if (frame != NULL) {
		content_remove(frame, data);
		encoder_add(encoder, frame);
	}
}

bool content_copy_without(const char *from, struct output *to) {
	SCOPED struct descriptions clean = {0};
	return report_copy(from, to, (struct editor){clean_run, add_clean_frame, &clean});
}
