#include "report/render/status_text.h"

#include "report/format/json/value.h"

void status_add_text(struct buffer *out, const json_t *status) {
	const char *path = text_at(status, "path");
	buffer_printf(out, "%.0f %s: %s at frame %.0f; %.0f frames recorded%s%s",
	              number_at(status, "pid"), text_at(status, "program"),
	              json_is_true(json_object_get(status, "recording")) ? "recording"
	                                                                 : "not recording",
	              number_at(status, "frames"), number_at(status, "recordedFrames"),
	              path[0] != '\0' ? " in " : "", path);
}

void status_add_pace(struct buffer *out, const json_t *status) {
	if (json_is_number(json_object_get(status, "fps"))) {
		buffer_printf(out, "; %.1f FPS", number_at(status, "fps"));
	}
	if (json_is_number(json_object_get(status, "gpuMs"))) {
		buffer_printf(out, ", GPU %.2f ms a frame", number_at(status, "gpuMs"));
	}
}
