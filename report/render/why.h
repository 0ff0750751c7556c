#ifndef REPORT_RENDER_WHY_H
#define REPORT_RENDER_WHY_H

/* The answer of `glprof why`, for people and for scripts. */

#include "report/render/table.h"
#include "report/why/answer.h"
#include "util/buffer.h"

#define PLUS_MINUS "\xc2\xb1"

extern const char *const arm_names[ARM_COUNT];

/* Both add sentences, each ended by a NUL: the answer itself, and what may put it in doubt. */
void why_add_sentences(struct buffer *out, const struct answer *answer);
void why_add_notes(struct buffer *out, const struct answer *answer);

/* Of an answer as JSON, which may be NULL: the first `most` items; and all of its tables. */
void why_print_items(struct sheet sheet, const json_t *why, size_t most);
void why_print_tables(struct sheet sheet, const json_t *why, size_t most);

#define WATCHED_FRAMES_NOTE \
	"These are the frames between the experiments. They were timed so closely that they ran " \
	"slower, and timing can rank items wrongly. Where they differ, the experiments are right."

json_t *why_to_json(const struct answer *answer, bool with_pictures);

#endif
