#include "report/finding/hitch_text.h"

#include <inttypes.h>

#include "report/analyze/names.h"

#define MANY_FAULTS 1000
#define SMALLEST_PART 10         /* smaller parts than one in so many are summed */
#define FELT_NS (16 * NS_PER_MS) /* a hitch that loses less misses no frame of a 60 Hz screen */

static void add_call(struct buffer *out, const char *name) {
	buffer_add(out, name, strcspn(name, "("));
}

static void add_event(struct buffer *out, const struct costliest *event) {
	if (event->call == NULL) {
		buffer_printf(out, "%u calls of several kinds", event->calls);
	} else if (event->named_calls < event->calls) {
		buffer_printf(out, "%u calls, %.0f%% of them ", event->calls,
		              100.0 * event->named_calls / event->calls);
	} else if (event->calls > 1) {
		buffer_printf(out, "%u calls of ", event->calls);
	}
	add_call(out, event->call != NULL ? event->call : "");
	if (event->what != NULL) {
		buffer_printf(out, " (%s)", event->what);
	}
}

static void add_gpu_work(struct buffer *out, const struct hitch *hitch, int64_t part_ns) {
	const struct frame_row *row = hitch->gpu_row;
	buffer_add_text(out, "of GPU time in ");
	if (row->costliest.ns >= part_ns / 2 && row->costliest.ns > 0) {
		add_event(out, &row->costliest);
	} else {
		buffer_printf(out, "%llu calls", (unsigned long long)row->calls);
	}
	if (row != hitch->row) {
		buffer_printf(out, " in frame %llu", (unsigned long long)row->number);
	}
}

static void add_blame(struct buffer *out, const struct blame *blame) {
	if (blame->library != NULL) {
		buffer_printf(out, ", mostly in %s, called from ", blame->library);
	} else {
		buffer_printf(out, ", about %.0f ms in ", blame->ms);
	}
	call_node_add_name(out, blame->function);
	if (blame->library == NULL && blame->caller != NULL) {
		buffer_add_text(out, ", called from ");
		call_node_add_name(out, blame->caller);
	}
	if (blame->second != NULL) {
		buffer_printf(out, ", and about %.0f ms in ", blame->second_ms);
		call_node_add_name(out, blame->second);
	}
}

static void add_thread_time(struct buffer *out, const struct hitch *hitch, bool asleep) {
	struct usage usage = hitch->row->usage;
	const struct blame *blame = &hitch->blame;
	buffer_add_text(out, usage.running_ns == 0 ? "more on the CPU or asleep"
	                     : asleep              ? "asleep or blocked"
	                                           : "running");
	if (blame->function != NULL && blame->asleep == asleep) {
		add_blame(out, blame);
	} else if (!asleep) {
		buffer_add_text(out, ", outside the measured GL calls");
	}
	if (asleep && usage.disk_bytes > 0) {
		buffer_printf(out, ", reading %.1f MiB from the disk",
		              (double)usage.disk_bytes / (1 << 20));
	} else if (!asleep && usage.page_faults >= MANY_FAULTS) {
		buffer_printf(out, ", with %llu page faults", (unsigned long long)usage.page_faults);
	}
}

static void add_part(struct buffer *out, const struct hitch *hitch, const struct hitch_part *part) {
	buffer_printf(out, "%.1f ms ", to_ms(part->ns));
	if (part->cause == CAUSE_GPU) {
		add_gpu_work(out, hitch, part->ns);
	} else if (part->call != NULL) {
		buffer_add_text(out, "in ");
		add_call(out, part->call);
		if (part->cause == STALL_FIRST_USE) {
			const struct frame_row *row = hitch->row;
			buffer_add_text(out, ", at the first use of ");
			item_add_name(out,
			              (struct item_name){row->compiled != NULL ? row->compiled : "a program",
			                                 .label = row->compiled_label});
			buffer_add_text(out, ", in which the driver compiles");
		}
	} else if (part->cause == CAUSE_RESTART) {
		buffer_add_text(out, "with no context, as in a restart of the video");
	} else if (part->cause == CAUSE_CPU || part->cause == CAUSE_SLEEP) {
		add_thread_time(out, hitch, part->cause == CAUSE_SLEEP);
	} else {
		buffer_add_text(out, part->cause == CAUSE_SWAP ? "in the swap" : "waiting for a core");
	}
}

void hitch_explain(struct buffer *out, const struct hitch *hitch) {
	int64_t excess_ns = hitch_excess_ns(hitch);
	int64_t rest_ns = excess_ns;
	for (int i = 0; i < CAUSE_COUNT && hitch->parts[i].ns >= excess_ns / SMALLEST_PART; i++) {
		buffer_add_text(out, i > 0 ? "; " : "");
		add_part(out, hitch, &hitch->parts[i]);
		rest_ns -= hitch->parts[i].ns;
	}
	if (rest_ns >= NS_PER_MS / 20) {
		buffer_printf(out, "; %.1f ms elsewhere", to_ms(rest_ns));
	}
}

/* Of the hitches with that cause, the worst one that shows the second function which they have most
 * of. A single hitch has too few samples to be sure of showing it. */
static const struct hitch *typical_hitch(const struct hitch *hitches, size_t count, int cause) {
	const struct hitch *best = NULL;
	double best_ms = -1;
	for (const struct hitch *hitch = hitches; hitch < hitches + count; hitch++) {
		double ms = 0;
		for (const struct hitch *other = hitch;
		     hitch->blame.second != NULL && other < hitches + count; other++) {
			ms += other->blame.second == hitch->blame.second ? other->blame.second_ms : 0;
		}
		if (hitch->parts[0].cause == cause && ms > best_ms) {
			best = hitch;
			best_ms = ms;
		}
	}
	return best;
}

static const char *remedy_for(int cause, bool has_stacks) {
	static const char *const remedies[CAUSE_COUNT] = {
	    [STALL_COMPILE] = "Compile such shaders, and draw with them once, while loading.",
	    [STALL_UPLOAD] = "Spread such uploads over several frames.",
	    [STALL_READBACK] = "Read such results some frames later.",
	    [CAUSE_SWAP] = "Look at the compositor, and at vsync.",
	    [CAUSE_PREEMPTED] = "Close other programs, or use fewer threads.",
	    [CAUSE_RESTART] = "Keep the context across a change of mode.",
	};
	if (cause == CAUSE_CPU || cause == CAUSE_SLEEP) {
		return has_stacks ? NULL : "To see in which function, record with glprof run --cpu.";
	}
	return remedies[cause == STALL_FIRST_USE                    ? STALL_COMPILE
	                : cause == STALL_MAP || cause == STALL_WAIT ? STALL_READBACK
	                                                            : cause];
}

const struct hitch *hitches_add_advice(struct buffer *out, const struct view *view, size_t most) {
	const struct summary *summary = view->summary;
	const struct hitch *hitches = summary->pacing.hitches.items;
	double lost_ns[CAUSE_COUNT] = {0};
	int cause = 0;
	size_t felt = 0;
	for (; felt < summary->pacing.hitches.count && felt < most &&
	       hitch_excess_ns(&hitches[felt]) >= FELT_NS;
	     felt++) {
		int own = hitches[felt].parts[0].cause;
		lost_ns[own] += (double)hitch_excess_ns(&hitches[felt]);
		cause = lost_ns[own] > lost_ns[cause] ? own : cause;
	}
	const struct hitch *hitch = felt > 0 ? typical_hitch(hitches, felt, cause) : NULL;
	if (hitch == NULL) {
		return NULL;
	}
	if (felt == 1) {
		buffer_add_text(out, "It stutters once, in");
	} else {
		buffer_printf(
		    out, "It stutters: %s%zu of its %zu hitches lose %.0f ms or more. A bad one is",
		    felt == most ? "at least " : "", felt, summary->pacing.hitch_count, to_ms(FELT_NS));
	}
	buffer_printf(out,
	              " frame %" PRIu64 ", which takes %.1f ms instead of %.1f. The extra time is ",
	              hitch->row->number, to_ms(hitch->row->frame_ns), to_ms(hitch->usual_ns));
	hitch_explain(out, hitch);
	const char *remedy = remedy_for(cause, view_has_stacks(view));
	buffer_printf(out, ".%s%s%c", remedy != NULL ? " " : "", remedy != NULL ? remedy : "", '\0');
	return hitch;
}
