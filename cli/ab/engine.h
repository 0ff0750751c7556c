#ifndef CLI_AB_ENGINE_H
#define CLI_AB_ENGINE_H

/* Plays rounds until it is clear whether the new side is slower. These functions say what goes
 * wrong. Call signals_hold() first. */

#include "cli/ab/round.h"
#include "cli/files/sides.h"

struct engine {
	struct ab_request request;
	struct replay_plan plan;
	const char *folder;
	unsigned rounds, earlier_rounds; /* in the folder; of those, before we began */
	struct sides sides;
	struct round_result last;
};

/* `folder` is absolute. Rounds that it has already are added to. engine_finish() follows either
 * way. */
bool engine_init(struct engine *engine, const struct ab_request *request, const char *folder);
void engine_finish(struct engine *engine);

/* Both return false if a round failed; `last` then says how. The first plays pairs. The second
 * plays the new side alone, against the runs in the folder `baseline`; if that is NULL, `sides` has
 * only a new side. */
bool engine_play_pairs(struct engine *engine);
bool engine_play_alone(struct engine *engine, const char *baseline);

/* Removes the rounds so far. */
void engine_restart(struct engine *engine);

/* Adds the `glprof ab` command that repeats it, with these commands in place of its own. */
void ab_add_command(struct buffer *out, const struct ab_request *request, const char *base,
                    const char *new);

#endif
