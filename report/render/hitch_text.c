#include "report/analyze/finding.h"
#include "report/render/summary.h"

#define MANY_FAULTS 1000
#define SMALLEST_PART 10 /* smaller parts than one in so many are summed */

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

static void add_thread_time(struct buffer *out, const struct hitch *hitch, bool asleep) {
	struct usage usage = hitch->row->usage;
	const struct blame *blame = &hitch->blame;
	buffer_add_text(out, usage.running_ns == 0 ? "more on the CPU or asleep"
	                     : asleep              ? "asleep or blocked"
	                                           : "running");
	if (blame->function != NULL && blame->asleep == asleep) {
		buffer_add_text(out, " in ");
		if (blame->library != NULL) {
			buffer_printf(out, "%s, called from ", blame->library);
		}
		call_node_add_name(out, blame->function);
		if (blame->library == NULL && blame->caller != NULL) {
			buffer_add_text(out, ", called from ");
			call_node_add_name(out, blame->caller);
		}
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
	int64_t excess_ns = hitch->row->frame_ns - hitch->usual_ns;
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
