#ifndef GL_BOUNDARY_H
#define GL_BOUNDARY_H

#include "gl/options.h"
#include "report/format/frame.h"

/* Decides where the frames of one context end. All zero but for the first two is ready. */
struct boundary_policy {
	enum boundary_option option;
	bool has_fixed_step;
	int64_t working_since; /* the first call after the last swap, or 0 */
	int64_t last_finish, last_flush;
	bool has_swapped;
};

static inline void boundary_note_work(struct boundary_policy *policy, int64_t now) {
	if (policy->working_since == 0) {
		policy->working_since = now;
	}
}

/* Whether a frame that has grown too large may simply be cut. */
static inline bool boundary_may_cut_anywhere(const struct boundary_policy *policy) {
	return policy->option == BOUNDARY_OPTION_AUTO && !policy->has_swapped;
}

/* Notes a possible end of the frame that began at `frame_start`, and says if it is one. */
bool boundary_ends_frame(struct boundary_policy *policy, enum boundary candidate,
                         int64_t frame_start, int64_t now);

#endif
