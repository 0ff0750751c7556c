#include "report/render/hitch_text.h"

static void add_call(struct buffer *out, const char *name) {
	buffer_add(out, name, strcspn(name, "("));
}

static void add_gpu_work(struct buffer *out, const struct hitch *hitch) {
	const struct frame_row *row = hitch->gpu_row;
	buffer_printf(out, "%.1f ms of GPU time in ", to_ms(row->costliest_ns));
	if (row->costliest_calls > 1) {
		buffer_printf(out, "%u calls from ", row->costliest_calls);
	}
	add_call(out, row->costliest_call);
	if (row->costliest_what != NULL) {
		buffer_printf(out, " (%s)", row->costliest_what);
	}
	if (row != hitch->row) {
		buffer_printf(out, " in frame %llu", (unsigned long long)row->number);
	}
}

void hitch_explain(struct buffer *out, const struct hitch *hitch) {
	if (strcmp(hitch->cause, "gpu") == 0) {
		add_gpu_work(out, hitch);
	} else if (hitch->call != NULL) {
		buffer_printf(out, "%.1f ms in ", to_ms(hitch->cause_ns));
		add_call(out, hitch->call);
		if (hitch->gpu_row != NULL) {
			buffer_add_text(out, ", then ");
			add_gpu_work(out, hitch);
		}
	} else {
		buffer_printf(out, "%.1f ms %s", to_ms(hitch->cause_ns),
		              strcmp(hitch->cause, "swap") == 0
		                  ? "in the swap"
		                  : "more on the CPU or asleep, outside the measured GL calls");
	}
}
