#include "preload/replay/limiter.h"

#include <stdatomic.h>

#define PROOF_FRAMES 3
#define MAIN_PROOF_FRAMES 8

static struct {
	const void *site;
	unsigned site_frames;
	bool has_run_out; /* in this frame */
} pacer;

static struct {
	atomic_uint frames;
	atomic_bool was_awaited, is_refuted;
	_Atomic int64_t used_ns;
} main_thread;

void limiter_end_frame(void) {
	pacer.site_frames += pacer.has_run_out && pacer.site_frames < PROOF_FRAMES;
	pacer.has_run_out = false;

	bool was_awaited = atomic_exchange(&main_thread.was_awaited, false);
	if (main_thread.frames < MAIN_PROOF_FRAMES) {
		main_thread.frames = was_awaited ? main_thread.frames + 1 : 0;
	}
	main_thread.used_ns = 0;
}

bool limiter_is_at(const void *site) {
	return site == pacer.site && pacer.site_frames == PROOF_FRAMES;
}

void limiter_note_wait(const void *site, bool has_run_out) {
	if (has_run_out != (site == pacer.site)) {
		pacer.site = has_run_out ? site : NULL;
		pacer.site_frames = 0;
	}
	pacer.has_run_out = pacer.site != NULL && (pacer.has_run_out || has_run_out);
}

enum main_sleep limiter_judge_main_sleep(int64_t length_ns) {
	int64_t used_ns = atomic_fetch_add(&main_thread.used_ns, min64(length_ns, NS_PER_S));
	if (main_thread.is_refuted || length_ns > LONGEST_LIMITER_NS - used_ns) {
		return MAIN_SLEEP_OTHER;
	}
	return main_thread.frames < MAIN_PROOF_FRAMES ? MAIN_SLEEP_UNKNOWN : MAIN_SLEEP_LIMITER;
}

void limiter_note_main_sleep(bool was_awaited, bool was_left) {
	main_thread.was_awaited |= was_awaited;
	main_thread.is_refuted |= was_left;
}
