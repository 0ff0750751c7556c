#ifndef REPORT_ANALYZE_SELECT_H
#define REPORT_ANALYZE_SELECT_H

/* Decides which frames of a run count, for every command and the page. docs/analysis.md gives the
 * rules. */

#include "report/analyze/briefs.h"
#include "report/format/range.h"
#include "util/array.h"

#define NO_FRAME UINT64_MAX

/* All zero asks for the play. */
struct frame_request {
	struct range range, skip; /* a frame must lie in both */
	bool is_exact;            /* all of those count, be they play or not */
};

struct frame_span {
	uint64_t first, last;
};

/* In order, and apart from each other. */
NAMED_ARRAY(frame_set, struct frame_span);

bool frame_set_has(const struct frame_set *set, uint64_t frame);

enum phase_kind {
	PHASE_PLAY,
	PHASE_START_UP,
	PHASE_LOADING,
	PHASE_MENU,
	PHASE_OTHER_SCENE,
	PHASE_BEFORE_PLAY,
	PHASE_HIDDEN,
	PHASE_STOPPED,
	PHASE_TURN,
	PHASE_PICTURE,
	PHASE_HOLD,
	PHASE_UNSHARED,
	PHASE_KIND_COUNT
};

extern const char *const phase_kind_names[PHASE_KIND_COUNT];

struct phase {
	enum phase_kind kind;
	uint64_t first, last; /* frame numbers */
	uint64_t frames, hitches;
	double ns;
};

struct frame_calls {
	uint64_t number, calls;
};

enum basis {
	BASIS_ONE_SCENE,
	BASIS_SCENE,
	BASIS_MARK,
	BASIS_RANGE,
	BASIS_SHARED,
	BASIS_JOINED,
	BASIS_COUNT
};

struct selection {
	enum basis basis;
	struct frame_set frames; /* never empty */
	uint64_t first, last;
	ARRAY(struct phase) phases;      /* in order, and with no gaps; empty if every frame counts */
	ARRAY(struct frame_calls) calls; /* of the frames that count, if asked for */
};

struct frame_choice {
	bool is_exact;
	uint64_t first;                 /* the frames before it only help to judge the others */
	uint64_t play_mark;             /* the frame with that mark, or NO_FRAME */
	const struct frame_set *shared; /* narrows the result, unless NULL */
	bool lists_calls;               /* for comparing runs */
};

/* One of the `rows` at least is not before `first`. */
void select_frames(struct selection *selection, const struct brief *rows, size_t count,
                   struct frame_choice choice);
void selection_finish(struct selection *selection);

enum sharing {
	SHARE_IF_UNEVEN, /* only if some run has many frames that another lacks */
	SHARE_TIMES,
	SHARE_ALWAYS, /* they are known to draw the same frames, or to draw them together */
	SHARE_COUNTS, /* the user says that they are one timedemo; the ends are those of tallies */
};

/* Runs in which frame N shows the same, as in a timedemo, are compared over the frames that all of
 * them have. Gives those, and leaves `shared` empty if each run keeps its own. */
void select_shared_frames(struct frame_set *shared, const struct selection *const *runs,
                          size_t base_count, size_t count, enum sharing sharing);

/* Whether a run that has `own` is to be narrowed to `shared`. One that ended early is not. */
bool selection_is_narrowed(const struct selection *own, const struct frame_set *shared);

#endif
