#include "cli/ab/pair.h"

#include "cli/files/runs.h"
#include "report/format/json/value.h"

#define PAUSE_MARGIN_NS (2 * NS_PER_MS) /* a report gives its start in milliseconds */
#define FEWEST_FRAMES 3

struct half {
	char *path;
	struct input input;
	struct survey survey;
	int64_t started_ns;
	struct skip skip;
	bool *paused;
};

static bool open_half(struct half *half, const struct player *player) {
	*half = (struct half){runs_find_largest(player->output), .input.fd = -1};
	if (half->path == NULL || !input_open(&half->input, half->path, true)) {
		return false;
	}
	if (input_next(&half->input) != NULL) {
		half->started_ns = started_ns(text_at(reader_run(half->input.reader), "started"));
	}
	return input_rewind(&half->input) && runs_survey(&half->input, &half->survey);
}

/* On the run's own clock. A software renderer carries nothing over a pause between two frames, so
 * there only a frame of another window can be touched, and would hold the whole pause. */
static struct pause reach_of(struct pause pause, const struct half *half) {
	int64_t inset_ns = pause.between_frames && half->survey.in_software
	                       ? (pause.to_ns - pause.from_ns) / 2
	                       : -PAUSE_MARGIN_NS;
	return (struct pause){.from_ns = pause.from_ns + inset_ns - half->started_ns,
	                      .to_ns = pause.to_ns - inset_ns - half->started_ns};
}

/* The frames beside a pause share its fate: a GPU works on one while the program makes the next. */
static void mark_pauses(bool *paused, uint64_t end, const struct half *half,
                        const struct player *player) {
	const struct pause *pauses = player->pauses.items;
	size_t next = 0;
	for (size_t i = 0; i < end && i < half->survey.frames.count; i++) {
		struct surveyed_frame frame = half->survey.frames.items[i];
		while (next < player->pauses.count && reach_of(pauses[next], half).to_ns < frame.start_ns) {
			next++;
		}
		if (next < player->pauses.count && reach_of(pauses[next], half).from_ns < frame.end_ns) {
			for (size_t near = i > 0 ? i - 1 : 0; near <= i + 1 && near < end; near++) {
				paused[near] = true;
			}
		}
	}
}

/* Where frame N is the same on both sides, both lose it. Returns whether enough frames remain. */
static bool leave_out_pauses(struct half halves[2], int side, const struct player players[2],
                             bool shared) {
	struct half *half = &halves[side];
	struct skip *skip = &half->skip;
	skip->end = shared ? skip->end : half->survey.frames.count;
	skip->disturbed = half->paused = calloc(skip->end + 1, sizeof(bool));
	uint64_t left = 0;
	for (int i = 0; half->paused != NULL && i < 2; i++) {
		if (i == side || shared) {
			mark_pauses(half->paused, skip->end, &halves[i], &players[i]);
		}
	}
	for (uint64_t i = skip->frames; half->paused != NULL && i < skip->end; i++) {
		left += !half->paused[i];
	}
	return left >= FEWEST_FRAMES || players[side].pauses.count == 0;
}

enum pair_result pair_load(struct sides *sides, const struct player players[2], bool for_times) {
	struct half halves[2];
	bool opened = open_half(&halves[0], &players[0]);
	opened &= open_half(&halves[1], &players[1]);
	enum pair_result result = opened ? PAIR_ADDED : PAIR_UNUSABLE;
	struct skip common;
	bool shared = opened &&
	              stretch_in_common((struct survey[]){halves[0].survey, halves[1].survey}, 1, 2,
	                                !for_times, &common) &&
	              halves[0].survey.end >= common.end && halves[1].survey.end >= common.end;
	for (int side = 0; side < 2 && result == PAIR_ADDED; side++) {
		halves[side].skip = shared ? common : stretch_of_run(&halves[side].survey);
		result = !for_times || leave_out_pauses(halves, side, players, shared) ? result
		                                                                       : PAIR_ALL_PAUSED;
	}
	for (int side = 0; side < 2; side++) {
		struct half *half = &halves[side];
		if (result == PAIR_ADDED &&
		    !runs_add_digest_of(side == 0 ? &sides->base : &sides->new, &half->input, half->path,
		                        half->skip, COMPARED_KEYS)) {
			result = PAIR_UNUSABLE;
		}
		survey_finish(&half->survey);
		input_close(&half->input);
		free(half->paused);
		free(half->path);
	}
	return result;
}
