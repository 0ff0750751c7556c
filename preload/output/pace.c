#include "preload/output/pace.h"

#define PERIOD_NS NS_PER_S

void pace_update(struct pace *pace, struct pace_totals now, bool recording) {
	pace->has_gpu_time &= recording;
	if (pace->to.at_ns != 0 && now.at_ns - pace->to.at_ns < PERIOD_NS) {
		return;
	}
	pace->from = pace->to;
	pace->to = now;
	if (recording && now.timed_frames > pace->from.timed_frames &&
	    now.gpu_ns >= pace->from.gpu_ns) {
		pace->gpu_ns = (now.gpu_ns - pace->from.gpu_ns) /
		               (int64_t)(now.timed_frames - pace->from.timed_frames);
		pace->has_gpu_time = true;
	}
}

/* In millionths, as printf's %f would follow the program's locale. */
static void add_number(struct buffer *out, const char *key, bool known, int64_t millionths) {
	buffer_printf(out, ",\"%s\":%s", key, known ? "" : "null");
	if (known) {
		buffer_add_ms(out, millionths);
	}
}

void pace_add_json(struct buffer *out, const struct pace *pace) {
	double seconds = (double)max64(pace->to.at_ns - pace->from.at_ns, 1) / 1e9;
	add_number(out, "fps", pace->from.at_ns != 0,
	           (int64_t)(1e6 * (double)(pace->to.frames - pace->from.frames) / seconds));
	add_number(out, "gpuMs", pace->has_gpu_time, pace->gpu_ns);
}
