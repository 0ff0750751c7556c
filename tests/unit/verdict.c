/* What limits the frames, for programs whose pace is simulated with seeded noise. */

#include <math.h>

#include "tests/unit/analyse.h"

enum pacer { FREE, SCREEN, SLEEP, SPIN, SPIN_IN_SWAP };

static const struct program {
	enum bound bound;
	enum pacer pacer;
	double hertz, work_ms, copy_ms; /* the swap takes the last */
	double queued_ms;               /* the most for which it waits for a core on waking */
	int swap_interval;
} programs[] = {
    {BOUND_VSYNC, SCREEN, 40, 8, .swap_interval = 1},
    {BOUND_VSYNC, SCREEN, 45, 8, .swap_interval = NOT_KNOWN},
    {BOUND_VSYNC, SCREEN, 60, 11, .swap_interval = 1},
    {BOUND_VSYNC, SCREEN, 175, 2, .swap_interval = 1},
    {BOUND_CPU, FREE, .work_ms = 1000.0 / 60, .swap_interval = 1},
    {BOUND_PRESENT, FREE, .work_ms = 1.6, .copy_ms = 8, .swap_interval = 0},
    {BOUND_PRESENT, FREE, .work_ms = 1.6, .copy_ms = 8, .swap_interval = NOT_KNOWN},
    {BOUND_PRESENT, FREE, .work_ms = 1.7, .copy_ms = 15, .swap_interval = 1},
    {BOUND_CAPPED, SLEEP, 50, 3, .swap_interval = NOT_KNOWN},
    {BOUND_CAPPED, SLEEP, 50, 3, .queued_ms = 6, .swap_interval = NOT_KNOWN},
    {BOUND_CAPPED, SLEEP, 60, 3, .swap_interval = 1},
    {BOUND_CAPPED, SPIN, 100, 3, .swap_interval = NOT_KNOWN},
    {BOUND_CAPPED, SPIN_IN_SWAP, 60, 3, .swap_interval = 0},
};

static unsigned short seed[3] = {1, 2, 3};

static int64_t about(double ms, double part) {
	return (int64_t)(ms * 1e6 * (1 + part * (2 * erand48(seed) - 1)));
}

/* A screen ticks by itself; a limiter counts from the start of each frame. */
static void pace(struct frame *frame, int index) {
	static int64_t now;
	const struct program *program = &programs[index];
	int64_t period = program->pacer != FREE ? (int64_t)(1e9 / program->hertz) : 0;
	int64_t work = about(program->work_ms, 0.1);
	int64_t queued = about(program->queued_ms / 2, 1);
	int64_t rest =
	    program->pacer == SCREEN ? period - (now + work) % period : max64(period - work, 0);
	rest += program->pacer == SCREEN || program->pacer == SLEEP ? about(0.05, 1) : 0;
	bool in_swap = program->pacer == SCREEN || program->pacer == SPIN_IN_SWAP;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = about(0.1, 0.1);
	}
	sample_move(frame, now);
	frame->counted = true;
	frame->swap_interval = program->swap_interval;
	frame->swap_ns = about(program->copy_ms + 0.02, 0.05) + (in_swap ? rest : 0);
	frame->frame_ns = work + queued + frame->swap_ns + (in_swap ? 0 : rest);
	int64_t asleep = program->pacer == SCREEN || program->pacer == SLEEP ? rest : 0;
	int64_t ran = frame->frame_ns - asleep - queued;
	frame->usage = (struct usage){asleep, ran, ran, .waiting_ns = queued};
	now += frame->frame_ns;
}

TEST_EACH(the_verdict_follows_from_what_sets_the_pace, LENGTH(programs)) {
	analyse(600, pace, _i);
	struct bound_verdict verdict = bound_of_run(summary.pacing.bound_frames);
	ck_assert_str_eq(bound_names[verdict.bound], bound_names[programs[_i].bound]);
	ck_assert_double_gt(verdict.shares[verdict.bound], 0.85);
}
