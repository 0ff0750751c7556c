#ifndef REPORT_FORMAT_READ_DOCUMENT_H
#define REPORT_FORMAT_READ_DOCUMENT_H

#include <jansson.h>

#include "report/format/read/objects.h"

/* Reads timing documents into the frame model, one after another; all zero is ready.
 * The frame's arrays last until the next document, its strings until document_finish(). */
struct document {
	struct frame frame;
	json_t *run; /* this document's run key, or NULL */
	struct object_reader objects;
	struct buffer lists[LIST_COUNT];
};

/* The outcome is in `scanner->fault`. */
void document_scan(struct document *document, struct scanner *scanner);
void document_finish(struct document *document);

#endif
