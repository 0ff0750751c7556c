#include "report/render/json.h"

#include <math.h>

#include "report/write/line.h"
#include "util/text.h"

json_t *json_text(const char *text) {
	if (text == NULL) {
		return json_null();
	}
	struct buffer valid = {0};
	text_add_utf8(&valid, text);
	json_t *string = json_string(buffer_text(&valid));
	array_finish(&valid);
	return string;
}

json_t *json_rounded(double value) {
	return isfinite(value * 1e6) ? json_real(round(value * 1e6) / 1e6) : json_null();
}

bool json_print(FILE *out, json_t *value) {
	bool written =
	    value != NULL &&
	    json_dumpf(value, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) == 0 &&
	    fputc('\n', out) != EOF;
	json_decref(value);
	return written;
}

json_t *frame_to_json(const struct frame *frame, json_t *run) {
	struct buffer line = {0};
	line_add_frame(&line, frame, NULL);
	json_t *document = line.failed ? NULL : json_loadb(line.items, line.count, 0, NULL);
	array_finish(&line);
	if (document != NULL && run != NULL) {
		json_object_set(document, "run", run);
	}
	return document;
}
