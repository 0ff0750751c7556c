#include "report/analyze/ending.h"

#include <math.h>
#include <signal.h>

#include "util/number.h"

#define SHORTEST_SILENCE_NS 1e9
#define SURE_SILENCE_NS 3e9
#define SILENT_FRAMES 10
#define FEWEST_FRAMES 3 /* that show a pace */

const char *const ending_names[ENDING_COUNT] = {NULL, "exit", "duration", "user", "killed", "hang"};
const char *const stillness_names[STILL_COUNT] = {NULL, "hidden", "idle", "slow", "hang"};

static bool is_fault(int64_t signal) {
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL ||
	       signal == SIGFPE;
}

/* What the parent knows goes before what the process said of itself. */
static enum ending_kind kind_of(struct reader_status status) {
	struct process_end end = status.end;
	enum exit_reason reason = status.exit_reason;
	if (reason == REASON_DURATION && !status.unclean && !status.torn) {
		return ENDING_DURATION;
	}
	if ((end.by == BY_LIMIT || end.by == BY_USER) && !is_fault(end.signal)) {
		return end.by == BY_LIMIT ? ENDING_DURATION : ENDING_USER;
	}
	if (end.signal > 0 || reason == REASON_CRASH ||
	    (end.exit_code > 0 && reason != REASON_HANDLER)) {
		return ENDING_KILLED;
	}
	if (end.exit_code == 0 || reason == REASON_EXIT || reason == REASON_HANDLER) {
		return ENDING_EXIT;
	}
	return status.unclean || status.torn ? ENDING_KILLED : ENDING_UNKNOWN;
}

/* A program that leaves by itself, or crashes, was not stuck, however long it has drawn nothing. */
static bool was_forced(struct reader_status status, enum ending_kind kind) {
	if (kind == ENDING_KILLED) {
		return status.exit_reason != REASON_CRASH && status.end.exit_code == NOT_KNOWN &&
		       !is_fault(status.end.signal) && (status.unclean || status.torn);
	}
	return kind == ENDING_DURATION || kind == ENDING_USER || status.exit_reason == REASON_HANDLER;
}

/* A loading screen at the time limit is no hang, unless it is most of the run. */
static enum stillness stillness_of(struct reader_status status, const struct summary *summary) {
	double silent_ns = (double)status.silent_ns;
	double run_ns = (double)(summary->last_end_ns - summary->first_start_ns);
	if (status.silence == SILENCE_HIDDEN) {
		return STILL_HIDDEN;
	}
	if (silent_ns < clamp(run_ns, SHORTEST_SILENCE_NS, SURE_SILENCE_NS)) {
		return STILL_NOT;
	}
	bool shows_pace = status.frames >= FEWEST_FRAMES &&
	                  silent_ns >= SILENT_FRAMES * run_ns / (double)status.frames;
	return status.silence == SILENCE_IDLE ? STILL_IDLE : shows_pace ? STILL_HUNG : STILL_SLOW;
}

struct ending ending_of(struct reader_status status, const struct summary *summary) {
	struct ending ending = {kind_of(status), STILL_NOT, status.end,
	                        status.exit_reason != REASON_NONE ? (double)status.silent_ns / 1e9
	                                                          : NAN,
	                        status.unclean || status.torn};
	ending.stillness = was_forced(status, ending.kind) ? stillness_of(status, summary) : STILL_NOT;
	ending.kind = ending.stillness == STILL_HUNG ? ENDING_HANG : ending.kind;
	return ending;
}

bool ending_spoils_joined_runs(const struct reader *reader) {
	size_t count;
	struct reader_status status = reader_status(reader);
	const struct reader_status *earlier = reader_earlier_runs(reader, &count);
	bool spoils = status.joins_cut_run;
	for (size_t i = 0; i < count; i++) {
		spoils |= kind_of(earlier[i]) == ENDING_KILLED;
	}
	status.torn = false; /* in copying, which says nothing of the run */
	return status.joins_runs && (spoils || kind_of(status) == ENDING_KILLED);
}

void ending_add_text(struct buffer *out, const struct ending *ending) {
	static const char *const stillnesses[STILL_COUNT] = {
	    NULL, "was hidden", "was idle, waiting for input", "was slow to draw", "hung"};
	struct process_end end = ending->process;
	if (ending->stillness != STILL_NOT && ending->kind != ENDING_KILLED) {
		buffer_printf(out, "%s, with no frame for the last %.0f s", stillnesses[ending->stillness],
		              ending->silent_seconds);
	} else if (ending->kind == ENDING_USER) {
		buffer_add_text(out, "was ended by the user");
	} else if (ending->kind == ENDING_KILLED && end.signal > 0 && end.signal < NSIG) {
		buffer_printf(out, "crashed or was killed by signal %d (%s)", (int)end.signal,
		              strsignal((int)end.signal));
	} else if (ending->kind == ENDING_KILLED && end.exit_code > 0) {
		buffer_printf(out, "crashed or failed, with status %d", (int)end.exit_code);
	} else if (ending->kind == ENDING_KILLED) {
		buffer_add_text(out,
		                ending->is_cut ? "crashed or was killed, or is still running" : "crashed");
	}
}
