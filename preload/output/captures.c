#include "preload/output/captures.h"

#include <utlist.h>

#include "util/clock.h"

static struct capture *capture_create(const struct captures *captures, const char *pattern) {
	struct capture *capture = calloc(1, sizeof(*capture));
	if (capture == NULL ||
	    !report_init(&capture->report, captures->process, captures->journal, pattern)) {
		free(capture);
		return NULL;
	}
	return capture;
}

bool captures_init(struct captures *captures, const struct process *process,
                   struct journal *journal) {
	pthread_mutex_init(&captures->lock, NULL);
	captures->process = process;
	captures->journal = journal;
	captures->main = capture_create(captures, process->settings.text[SETTING_OUTPUT]);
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

static struct capture *capture_for(struct captures *captures, uint64_t number) {
	struct capture *capture = captures->current;
	return capture != captures->main || frame_range_has(captures->process->settings.frames, number)
	           ? capture
	           : NULL;
}

struct capture *captures_admit(struct captures *captures, uint64_t number) {
	pthread_mutex_lock(&captures->lock);
	struct capture *capture = captures->suspended ? NULL : capture_for(captures, number);
	if (capture != NULL) {
		capture->frames_coming++;
		capture->frames_admitted++;
	}
	pthread_mutex_unlock(&captures->lock);
	return capture;
}

bool captures_expect_frame(struct captures *captures) {
	return !captures->suspended && capture_for(captures, captures->next_frame) != NULL;
}

void captures_lose_frame(struct captures *captures) {
	struct capture *capture = captures_admit(captures, captures_number_frame(captures));
	if (capture != NULL) {
		capture->report.frames_refused++;
		capture->frames_coming--;
	}
}

bool captures_start(struct captures *captures, const char *path) {
	struct capture *capture = path != NULL ? capture_create(captures, path) : captures->main;
	if (capture == NULL) {
		return false;
	}
	pthread_mutex_lock(&captures->lock);
	if (capture != captures->main) {
		LL_PREPEND(captures->all, capture);
	}
	captures->current = capture;
	pthread_mutex_unlock(&captures->lock);
	return true;
}

void captures_stop(struct captures *captures) {
	pthread_mutex_lock(&captures->lock);
	captures->current = NULL;
	pthread_mutex_unlock(&captures->lock);
}

struct capture *captures_list(struct captures *captures) {
	pthread_mutex_lock(&captures->lock);
	struct capture *first = captures->all;
	pthread_mutex_unlock(&captures->lock);
	return first;
}

int64_t captures_silence(struct captures *captures) {
	int64_t now = clock_now();
	if (captures->seen_ns == 0 || captures->next_frame != captures->seen_frame) {
		captures->seen_frame = captures->next_frame;
		captures->seen_ns = now;
	}
	return now - captures->seen_ns;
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
	pthread_mutex_lock(&captures->lock);
	bool over =
	    capture != captures->main && capture != captures->current && capture->frames_coming == 0;
	if (over) {
		LL_DELETE(captures->all, capture);
	}
	pthread_mutex_unlock(&captures->lock);
	return over;
}
