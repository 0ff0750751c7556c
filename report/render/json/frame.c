#include "report/format/write/line.h"
#include "report/render/export.h"

json_t *frame_to_json(const struct frame *frame, json_t *run) {
	SCOPED struct buffer line = {0};
	line_add_frame(&line, frame, NULL);
	json_t *document = json_loadb(line.items, line.count, 0, NULL);
	json_object_del(document, "runState"); /* of a file that this is no longer part of */
	json_object_del(document, "silentMs");
	if (document != NULL && run != NULL) {
		json_object_set(document, "run", run);
	}
	return document;
}
