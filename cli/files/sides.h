#ifndef CLI_FILES_SIDES_H
#define CLI_FILES_SIDES_H

/* Loads the two sides of a comparison. These functions say what goes wrong. */

#include "report/compare/run.h"

struct sides {
	struct digest_list base, new;
	struct skip common; /* `end` is 0 unless all runs were cut to the same frames */
	bool cut;           /* and some run had many more */
};

/* The digests of two reports or folders, with items. With `skip` NULL, the warm-up is found. False
 * if any is unusable; sides_finish() follows either way. */
bool sides_load(struct sides *sides, char *const paths[2], const struct skip *skip,
                bool exact_counts);
void sides_finish(struct sides *sides);

#endif
