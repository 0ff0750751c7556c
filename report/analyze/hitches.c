#include "report/analyze/hitches.h"

#define SHORTEST_COMPILE_NS (2 * NS_PER_MS)
#define GPU_LAG_FRAMES 3 /* how much later the CPU may feel a heavy frame */

/* The causes in which a program waits for the GPU. */
static const int waits[] = {STALL_WAIT, CAUSE_SWAP, STALL_READBACK, STALL_MAP};

const char *hitch_cause_name(int cause) {
	static const char *const others[] = {"compile", "gpu",       "swap",   "cpu",
	                                     "sleep",   "preempted", "restart"};
	return cause < STALL_KIND_COUNT ? stall_kind_names[cause] : others[cause - STALL_KIND_COUNT];
}

static int64_t gpu_excess(const struct neighbours *neighbours, const struct frame_row *row) {
	/* An event holds the first use's time too, whether the GPU works or waits. */
	int64_t excess_ns = row->at_most ? row->proven_ns - USUAL(neighbours, proven_ns)
	                                 : row->gpu_ns - USUAL(neighbours, gpu_ns);
	return excess_ns - (row->timing == TIMING_SYNC ? row->stalls[STALL_FIRST_USE].ns : 0);
}

/* Moves up to `wanted_ns` from one part to another, and returns what is still wanted. */
static int64_t move_time(struct hitch_part *to, struct hitch_part *from, int64_t wanted_ns) {
	int64_t moved_ns = max64(min64(wanted_ns, from->ns), 0);
	to->ns += moved_ns;
	from->ns -= moved_ns;
	return wanted_ns - moved_ns;
}

/* Extra work of the GPU explains the waiting for it. A software renderer also works inside the
 * calls, and a GPU may hold up any call; but that is only likely if it explains nearly all. */
static void blame_gpu(struct hitch *hitch, const struct neighbours *neighbours) {
	struct hitch_part *parts = hitch->parts;
	int64_t waited_ns = 0;
	for (size_t i = 0; i < LENGTH(waits); i++) {
		waited_ns += parts[waits[i]].ns;
	}
	int64_t excess_ns = gpu_excess(neighbours, hitch->row);
	for (size_t back = 1;
	     waited_ns > parts[CAUSE_CPU].ns && back <= GPU_LAG_FRAMES && back <= neighbours->at;
	     back++) {
		const struct frame_row *earlier = neighbours->rows[neighbours->at - back];
		if (!earlier->hitch && gpu_excess(neighbours, earlier) > excess_ns) {
			excess_ns = gpu_excess(neighbours, earlier);
			hitch->gpu_row = earlier;
		}
	}
	for (size_t i = 0; i < LENGTH(waits); i++) {
		excess_ns = move_time(&parts[CAUSE_GPU], &parts[waits[i]], excess_ns);
	}
	if (hitch->row->timing == TIMING_SYNC || excess_ns >= parts[CAUSE_CPU].ns / 4 * 3) {
		move_time(&parts[CAUSE_GPU], &parts[CAUSE_CPU], excess_ns);
	}
	parts[CAUSE_GPU].call = hitch->gpu_row->costliest.call;
}

/* What the calls do not explain was running only as far as the thread did run more. */
static void blame_sleep(struct hitch *hitch, const struct neighbours *neighbours) {
	struct hitch_part *parts = hitch->parts;
	struct usage usage = hitch->row->usage;
	int64_t slept_ns = usage.asleep_ns - max64(USUAL(neighbours, usage.asleep_ns), 0);
	int64_t ran_ns = usage.running_ns - USUAL(neighbours, usage.running_ns) -
	                 parts[STALL_COMPILE].ns - parts[STALL_FIRST_USE].ns - parts[STALL_UPLOAD].ns;
	if (usage.running_ns > 0) {
		move_time(&parts[CAUSE_SLEEP], &parts[CAUSE_CPU],
		          min64(slept_ns, parts[CAUSE_CPU].ns - ran_ns));
	}
}

static int largest_first(const void *a, const void *b) {
	const struct hitch_part *left = a;
	const struct hitch_part *right = b;
	return ORDER(right->ns, left->ns) ?: left->cause - right->cause;
}

struct hitch hitch_diagnose(const struct neighbours *neighbours, int64_t usual_ns) {
	const struct frame_row *row = neighbours->rows[neighbours->at];
	struct hitch hitch = {.row = row, .gpu_row = row, .usual_ns = usual_ns};
	struct hitch_part *parts = hitch.parts;
	for (int cause = 0; cause < CAUSE_COUNT; cause++) {
		parts[cause].cause = cause;
	}
	parts[CAUSE_CPU].ns = row->frame_ns - usual_ns;
	move_time(&parts[CAUSE_RESTART], &parts[CAUSE_CPU], row->gap_ns);
	/* Losing the core stretches whatever the thread was doing. But a compile that had real work to
	 * do would have been a hitch on any machine. */
	int64_t compile_ns = row->stalls[STALL_COMPILE].ns + row->stalls[STALL_FIRST_USE].ns;
	int64_t waited_ns = row->usage.waiting_ns - USUAL(neighbours, usage.waiting_ns);
	if (row->usage.running_ns - USUAL(neighbours, usage.running_ns) >= SHORTEST_COMPILE_NS) {
		waited_ns = min64(waited_ns, parts[CAUSE_CPU].ns - compile_ns);
	}
	move_time(&parts[CAUSE_PREEMPTED], &parts[CAUSE_CPU], waited_ns);
	for (int kind = 0; kind < ROW_STALLS; kind++) {
		size_t offset = offsetof(struct frame_row, stalls) +
		                (size_t)kind * sizeof(struct stall_digest) +
		                offsetof(struct stall_digest, ns);
		parts[kind].call = row->stalls[kind].name;
		move_time(&parts[kind], &parts[CAUSE_CPU],
		          row->stalls[kind].ns - usual_at(neighbours, offset));
	}
	move_time(&parts[CAUSE_SWAP], &parts[CAUSE_CPU], row->swap_ns - USUAL(neighbours, swap_ns));
	blame_gpu(&hitch, neighbours);
	blame_sleep(&hitch, neighbours);
	qsort(parts, CAUSE_COUNT, sizeof(*parts), largest_first);
	return hitch;
}
