#ifndef REPORT_ANALYZE_FUNCTIONS_H
#define REPORT_ANALYZE_FUNCTIONS_H

/* Where the CPU's time went: by function, and by whose code it is. Only samples of running threads
 * count. */

#include "report/analyze/ranking.h"
#include "report/analyze/stacks.h"

/* Its items are sums over `frames` frames; `ns` is their own time. */
void functions_rank(struct ranking *ranking, const struct cpu_profile *profile, double frames,
                    struct intern_table *strings);

/* For one frame, and without the time below the driver or glprof. */
void functions_rank_own(struct ranking *ranking, const struct cpu_profile *profile,
                        struct intern_table *strings);

#define DRIVER_THREADS "(its own threads)" /* among the entry points */

struct cpu_share {
	const char *name;
	enum node_kind kind;  /* NODE_ENTRY only among the entry points */
	double ms, margin_ms; /* a frame; half the width of the 95% interval */
};

/* Whose code a sample at that node is in, without times. `entry` is NULL unless it is the driver's.
 */
struct cpu_share cpu_owner_of(const struct stack_tree *tree, uint32_t leaf, const char **entry);

NAMED_ARRAY(share_list, struct cpu_share);

struct cpu_shares {
	struct share_list owners, entry_points; /* the largest first */
	double ms, not_unwound_ms;
	size_t samples;
};

void cpu_shares_init(struct cpu_shares *shares, const struct cpu_profile *profile);
void cpu_shares_finish(struct cpu_shares *shares);

#endif
