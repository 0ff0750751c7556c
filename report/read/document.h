#ifndef REPORT_READ_DOCUMENT_H
#define REPORT_READ_DOCUMENT_H

#include <jansson.h>

#include "report/frame.h"
#include "report/read/scanner.h"
#include "util/intern.h"

/* Reads timing documents into the frame model, one after another; all zero is ready.
 * The frame's arrays last until the next document, its strings until document_finish(). */
struct document {
	struct frame frame;
	json_t *run; /* this document's run key, or NULL */
	struct intern_table strings;
	ARRAY(struct event) events;
	ARRAY(struct stall) stalls;
	ARRAY(struct allocation) allocations;
	ARRAY(struct module) modules;
	struct event_tail *tails;
};

/* The outcome is in `scanner->fault`. */
void document_scan(struct document *document, struct scanner *scanner);
void document_finish(struct document *document);

#endif
