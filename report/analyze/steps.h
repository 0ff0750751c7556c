#ifndef REPORT_ANALYZE_STEPS_H
#define REPORT_ANALYZE_STEPS_H

/* What a run with a fixed step drew between each two swaps. Frames can be cut by real time, and so
 * are no measure by which to compare runs. */

#include <jansson.h>

#include "report/format/frame.h"

struct step_row {
	struct step_facts facts;
	uint64_t frame;           /* that ended with its swap */
	uint64_t calls, vertices; /* of draws and dispatches, and not of uploads */
	uint32_t context;
};

NAMED_ARRAY(step_list, struct step_row);

/* All zero is empty. */
struct steps {
	struct step_list done; /* in the order of the lines */
	struct step_list open; /* what each context has drawn since its last swap */
	int64_t held_ns;
};

void steps_add(struct steps *steps, const struct frame *frame);
void steps_finish(struct steps *steps);

/* "60 FPS, seed 1, demo 5be1c407", of a report's run key. Adds nothing without a fixed step. */
void steps_add_setup(struct buffer *out, const json_t *run);

#endif
