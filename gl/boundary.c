#include "gl/boundary.h"

#define RECENT_NS NS_PER_S
#define TIMER_NS (100 * NS_PER_MS)
/* With a fixed step, a slow load must not give later frames other numbers in one run. */
#define STEP_PATIENCE_NS (30 * NS_PER_S)

static bool is_recent(int64_t moment, int64_t now) {
	return moment != 0 && now - moment < RECENT_NS;
}

bool boundary_ends_frame(struct boundary_policy *policy, enum boundary candidate,
                         int64_t frame_start, int64_t now) {
	bool automatic = policy->option == BOUNDARY_OPTION_AUTO;
	bool cutting =
	    automatic && policy->working_since != 0 &&
	    now - policy->working_since >= (policy->has_fixed_step ? STEP_PATIENCE_NS : RECENT_NS);
	/* A program's finishes are a better guide than its flushes, and both than the timer. */
	bool finishes = is_recent(policy->last_finish, now);
	switch (candidate) {
	case BOUNDARY_SWAP:
		policy->working_since = 0;
		policy->has_swapped = true;
		return automatic || policy->option == BOUNDARY_OPTION_SWAP;
	case BOUNDARY_FINISH:
		policy->last_finish = now;
		return cutting || policy->option == BOUNDARY_OPTION_FINISH;
	case BOUNDARY_FLUSH:
		policy->last_flush = now;
		return (cutting && !finishes) || policy->option == BOUNDARY_OPTION_FLUSH;
	case BOUNDARY_TIMER:
		return cutting && !finishes && !is_recent(policy->last_flush, now) &&
		       now - frame_start >= TIMER_NS;
	default:
		policy->working_since = 0;
		return true;
	}
}
