#include "report/compare/stretch.h"

#include <math.h>

#define WARM_UP_NS (2 * NS_PER_S)
#define WARM_UP_SHARE 5
#define MOST_FRAMES (1 << 22)
#define LEAST_CORRELATION 0.7
#define SHORT_RUN 10 /* times fewer frames than the longest */

bool survey_add(struct survey *survey, const struct frame *frame) {
	if (frame->experiment != NULL) {
		return true;
	}
	if (survey->count++ == 0) {
		survey->first = frame->number;
		survey->start_ns = frame->start_ns;
	}
	int64_t end_ns = frame->start_ns + frame->frame_ns;
	survey->in_software =
	    frame->timing != TIMING_NONE ? frame->timing == TIMING_SYNC : survey->in_software;
	survey->end = frame->number >= survey->end ? frame->number + 1 : survey->end;
	survey->end_ns = max64(survey->end_ns, end_ns);
	if (survey->warm_up_end == 0 && frame->start_ns - survey->start_ns >= WARM_UP_NS) {
		survey->warm_up_end = frame->number;
	}
	if (frame->foreign || frame->number >= MOST_FRAMES) {
		return true;
	}
	while (survey->frames.count <= frame->number) {
		if (!array_append(&survey->frames, (struct surveyed_frame){0})) {
			return false;
		}
	}
	survey->frames.items[frame->number] =
	    (struct surveyed_frame){frame->start_ns, end_ns, frame_totals(frame).calls};
	return true;
}

void survey_finish(struct survey *survey) {
	array_finish(&survey->frames);
}

static uint64_t warm_up_within(const struct survey *survey, uint64_t count) {
	uint64_t most = survey->first + count / WARM_UP_SHARE;
	return survey->frames.count == 0                                ? 0
	       : survey->warm_up_end != 0 && survey->warm_up_end < most ? survey->warm_up_end
	                                                                : most;
}

struct skip stretch_of_run(const struct survey *survey) {
	return (struct skip){.frames = warm_up_within(survey, survey->count), .seeks_play = true};
}

/* Whether their numbers of calls rise and fall together from frame to frame. */
static bool move_together(const struct survey *a, const struct survey *b, uint64_t first,
                          uint64_t end) {
	double products = 0;
	double squares[2] = {0};
	for (uint64_t i = first + 1; i < end && i < a->frames.count && i < b->frames.count; i++) {
		double steps[] = {(double)a->frames.items[i].calls - (double)a->frames.items[i - 1].calls,
		                  (double)b->frames.items[i].calls - (double)b->frames.items[i - 1].calls};
		products += steps[0] * steps[1];
		squares[0] += steps[0] * steps[0];
		squares[1] += steps[1] * steps[1];
	}
	return products > LEAST_CORRELATION * sqrt(squares[0] * squares[1]);
}

/* A program that goes by the clock takes as long whatever its frame rate. */
static bool counts_its_frames(const struct survey *a, const struct survey *b) {
	double frames = (double)a->count / (double)b->count;
	double seconds = (double)(a->end_ns - a->start_ns) / (double)max64(b->end_ns - b->start_ns, 1);
	return fabs(log(frames)) < 0.01 ||
	       (!a->timed_out && !b->timed_out && fabs(log(seconds)) > 0.15);
}

static uint64_t down_to_tally(uint64_t frame) {
	while (frame > 0 && !tally_ends_with(frame - 1)) {
		frame--;
	}
	return frame;
}

bool stretch_in_common(const struct survey *surveys, size_t base_count, size_t count,
                       bool exact_counts, struct skip *skip) {
	const struct survey *longest[2] = {surveys, surveys + base_count};
	for (size_t i = 0; i < count; i++) {
		const struct survey **side = &longest[i >= base_count];
		*side = surveys[i].count > (*side)->count ? &surveys[i] : *side;
	}
	uint64_t most = longest[0]->count > longest[1]->count ? longest[0]->count : longest[1]->count;
	struct skip common = {.end = UINT64_MAX};
	uint64_t last_end = 0;
	for (size_t i = 0; i < count; i++) {
		last_end = surveys[i].end > last_end ? surveys[i].end : last_end;
		if (surveys[i].frames.count == 0 || surveys[i].first != surveys[0].first) {
			return false;
		}
		if (surveys[i].count >= most / SHORT_RUN && surveys[i].end < common.end) {
			common.end = surveys[i].end;
		}
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t warm_up = warm_up_within(&surveys[i], common.end - surveys[0].first);
		common.frames = warm_up > common.frames ? warm_up : common.frames;
	}
	if (!move_together(longest[0], longest[1], common.frames, common.end) &&
	    !counts_its_frames(longest[0], longest[1])) {
		return false;
	}
	if (exact_counts && down_to_tally(common.end) > common.frames) {
		/* A report ends with a tally too. */
		common.frames = down_to_tally(common.frames);
		common.end = common.end == last_end ? common.end : down_to_tally(common.end);
	}
	*skip = common;
	return true;
}
