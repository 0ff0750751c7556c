#include "report/analyze/ending.h"

#include "util/number.h"

#define SHORTEST_HANG_NS 1e9
#define SURE_HANG_NS 3e9
#define HANG_FRAMES 10

const char *const ending_names[ENDING_COUNT] = {NULL, "exit", "duration", "killed", "hang"};

/* A loading screen at the time limit is no hang, unless it is most of the run. */
static bool is_hang(double silent_ns, const struct summary *summary) {
	double enough_ns = clamp(summary->paced_ns, SHORTEST_HANG_NS, SURE_HANG_NS);
	return silent_ns >= most(enough_ns, HANG_FRAMES * summary->frame_time.median * 1e6);
}

enum ending ending_of(struct reader_status status, const struct summary *summary) {
	bool cut_off = status.unclean || status.torn;
	enum exit_reason word = status.exit_reason;
	bool forced = cut_off || word == REASON_DURATION || word == REASON_HANDLER;
	if (forced && is_hang((double)status.silent_ns, summary)) {
		return ENDING_HANG;
	}
	if (word == REASON_EXIT || word == REASON_HANDLER) {
		return ENDING_EXIT;
	}
	if (cut_off || word == REASON_CRASH) {
		return ENDING_KILLED;
	}
	return word == REASON_DURATION ? ENDING_DURATION : ENDING_UNKNOWN;
}
