#ifndef REPORT_FORMAT_RANGE_H
#define REPORT_FORMAT_RANGE_H

/* A RANGE of frames, as every command and GLPROF_FRAMES take it. It follows a run from frame to
 * frame, so the library and the readers apply it alike. */

#include "util/common.h"

#define MARK_SIZE 64
#define PLAY_MARK "play"
#define MARK_EXPECTED "a letter, and then up to 62 letters, digits, '_' or '.'"
#define RANGE_EXPECTED \
	"frames, seconds or marks, such as 300, 100-399, 2s-10s, 8s-, play, boss- or all"

struct range_end {
	enum { RANGE_OPEN, RANGE_FRAME, RANGE_TIME, RANGE_MARK } kind;
	uint64_t value;       /* a frame's number, or nanoseconds since the first frame began */
	char mark[MARK_SIZE]; /* at the far end, "" stands for any */
	bool passed;          /* that mark */
};

/* All zero has every frame. */
struct range {
	struct range_end from, to; /* `to` is the first that lies outside */
	bool has_origin;
	int64_t origin_ns;
};

/* Both leave the result alone if the text is bad. */
bool range_parse(struct range *range, const char *text);
bool range_end_parse(struct range_end *end, const char *text);

static inline struct range range_of_frames(uint64_t first, uint64_t last) {
	return (struct range){{RANGE_FRAME, .value = first}, .to = {RANGE_FRAME, .value = last + 1}};
}

static inline bool range_is_all(const struct range *range) {
	return range->from.kind == RANGE_OPEN && range->to.kind == RANGE_OPEN;
}

/* Call for each frame in turn, after range_pass_marks() for the marks that it has. */
bool range_has(struct range *range, uint64_t number, int64_t start_ns);
void range_pass_marks(struct range *range, const char *marks);

bool mark_is_valid(const char *name);

/* `marks` are names, joined by spaces; or NULL. */
bool marks_have(const char *marks, const char *name);

#endif
