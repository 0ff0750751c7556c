#ifndef CLI_JOURNAL_VIEW_H
#define CLI_JOURNAL_VIEW_H

/* Reads the journal of a process that has ended (see protocol/journal.h). The process may
 * have written anywhere as it crashed, so nothing in it is trusted. */

#include "protocol/journal.h"
#include "util/array.h"

NAMED_ARRAY(record_list, const struct journal_record *);

struct journal_view {
	const struct journal_header *header;
	size_t size;
	const char *run;                           /* the JSON text of the run key, or NULL */
	struct record_list texts, reports, frames; /* each by its key */
	ARRAY(struct module) modules;
	ARRAY(struct description) descriptions;
	struct buffer lists[LIST_COUNT]; /* of the last frame that was read */
};

/* Returns false if it is no journal of this version. journal_view_finish() follows either way. */
bool journal_view_init(struct journal_view *view, int fd);
void journal_view_finish(struct journal_view *view);

/* Whether the frame belongs to that report. */
bool journal_view_owns(const struct journal_view *view, const struct journal_report *report,
                       const struct journal_frame *frame);

/* Makes it ready for an encoder, until the next call. Returns false if it is damaged. */
bool journal_view_read(struct journal_view *view, const struct journal_frame *record,
                       struct frame *frame);

#endif
