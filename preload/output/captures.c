#include "preload/output/captures.h"

#include <utlist.h>

#include "preload/base/log.h"
#include "util/clock.h"
#include "util/scope.h"
#include "util/text.h"

static struct capture *capture_create(const struct captures *captures, const char *pattern,
                                      bool is_private) {
	struct capture *capture = calloc(1, sizeof(*capture));
	if (capture == NULL ||
	    !report_init(&capture->report, captures->process, captures->journal, pattern, is_private)) {
		free(capture);
		return NULL;
	}
	return capture;
}

bool captures_init(struct captures *captures, const struct process *process,
                   struct journal *journal, struct names *names) {
	pthread_mutex_init(&captures->lock, NULL);
	captures->process = process;
	captures->journal = journal;
	captures->names = names;
	captures->is_study_wanted = captures->is_studied = process->experiments;
	captures->range = process->settings.frames;
	captures->main = capture_create(captures, process->settings.text[SETTING_OUTPUT], false);
	captures->all = captures->main;
	captures->current = process->settings.capture == CAPTURE_OPTION_START ? captures->main : NULL;
	return captures->main != NULL;
}

unsigned captures_number_context(struct captures *captures) {
	return ++captures->last_context;
}

uint64_t captures_number_frame(struct captures *captures) {
	return captures->next_frame++;
}

/* With the lock held. */
static struct capture *capture_for(struct captures *captures, uint64_t number) {
	struct capture *capture = captures->suspended && captures->is_studied ? NULL : captures->study ?: captures->current;
	return range_is_all(&captures->range) || range_has(&captures->range, number, clock_now()) ||
	               capture != captures->main
	           ? capture
	           : NULL;
}

struct capture *captures_admit(struct captures *captures, uint64_t number) {
	HOLD_LOCK(&captures->lock);
	struct capture *capture = capture_for(captures, number);
	if (capture != NULL) {
		capture->frames_coming++;
		capture->frames_admitted++;
	}
	return capture;
}

bool captures_expect_frame(struct captures *captures) {
	HOLD_LOCK(&captures->lock);
	return capture_for(captures, captures->next_frame) != NULL;
}

void captures_mark(struct captures *captures, const char *name) {
	if (!mark_is_valid(or_empty(name))) {
		log_problem("a mark is ignored, since its name must be " MARK_EXPECTED);
		return;
	}
	HOLD_LOCK(&captures->lock);
	range_pass_marks(&captures->range, name);
	const char *marks = atomic_exchange(&captures->marks, NULL);
	if (!marks_have(marks, name)) {
		marks = names_format(captures->names, "%s%s%s", or_empty(marks), marks != NULL ? " " : "",
		                     name);
	}
	captures->marks = marks;
}

const char *captures_take_marks(struct captures *captures, const struct capture *capture) {
	return capture->report.file.is_private ? NULL : atomic_exchange(&captures->marks, NULL);
}

void captures_lose_frame(struct captures *captures) {
	struct capture *capture = captures_admit(captures, captures_number_frame(captures));
	if (capture != NULL) {
		capture->report.frames_refused++;
		capture->frames_coming--;
	}
}

bool captures_start(struct captures *captures, const char *path) {
	struct capture *capture = path != NULL ? capture_create(captures, path, false) : captures->main;
	if (capture == NULL) {
		return false;
	}
	HOLD_LOCK(&captures->lock);
	if (capture != captures->main) {
		LL_PREPEND(captures->all, capture);
	}
	captures->current = capture;
	return true;
}

void captures_stop(struct captures *captures) {
	HOLD_LOCK(&captures->lock);
	captures->current = NULL;
}

bool captures_want_study(struct captures *captures, const char *folder) {
	HOLD_LOCK(&captures->lock);
	if (captures->is_study_wanted || strlen(folder) >= sizeof(captures->study_folder)) {
		return false;
	}
	memcpy(captures->study_folder, folder, strlen(folder) + 1);
	captures->is_study_wanted = true;
	return true;
}

void captures_begin_study(struct captures *captures) {
	HOLD_LOCK(&captures->lock);
	if (captures->is_study_wanted && !captures->is_studied) {
		SCOPED struct buffer pattern = {0};
		buffer_printf(&pattern, "%s%%p/", captures->study_folder);
		captures->study = capture_create(captures, buffer_text(&pattern), true);
		if (captures->study != NULL) {
			LL_PREPEND(captures->all, captures->study);
		}
		captures->is_studied = true;
	}
}

void captures_end_study(struct captures *captures) {
	HOLD_LOCK(&captures->lock);
	captures->study = NULL;
	captures->is_study_wanted = captures->is_studied = captures->suspended = false;
}

struct capture *captures_list(struct captures *captures) {
	HOLD_LOCK(&captures->lock);
	return captures->all;
}

struct silent_time captures_silence(struct captures *captures) {
	int64_t now = clock_now();
	if (captures->seen_ns == 0 || captures->next_frame != captures->seen_frame) {
		captures->seen_frame = captures->next_frame;
		captures->seen_ns = now;
	}
	int64_t ns = now - captures->seen_ns;
	return (struct silent_time){ns, ns >= NS_PER_S ? activity_silence(&captures->activity)
	                                               : SILENCE_UNEXPLAINED};
}

void captures_measure_pace(struct captures *captures) {
	const struct capture *capture = captures->current;
	const struct report *report = &(capture != NULL ? capture : captures->main)->report;
	struct pace_totals now = {clock_now(), 0, captures->next_frame, report->timed_frames};
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		now.gpu_ns += report->category_ns[category];
	}
	pace_update(&captures->pace, now, captures_expect_frame(captures));
}

bool captures_remove_if_over(struct captures *captures, struct capture *capture) {
	HOLD_LOCK(&captures->lock);
	bool over = capture != captures->main && capture != captures->current &&
	            capture != captures->study && capture->frames_coming == 0;
	if (over) {
		LL_DELETE(captures->all, capture);
	}
	return over;
}
