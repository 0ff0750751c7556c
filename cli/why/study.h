#ifndef CLI_WHY_STUDY_H
#define CLI_WHY_STUDY_H

/* Leads one study of `glprof why` from its warm-up to its last picture, and keeps its results. */

#include "cli/why/picture_set.h"
#include "cli/why/plan.h"
#include "protocol/channel.h"
#include "report/analyze/load.h"

struct study_request {
	const char *folder; /* with a folder of reports for each process */
	struct range_end warm_up;
	double seconds; /* 0 for as long as is usual */
	struct question question;
	bool watches_to_the_end; /* of a demo whose play is not marked */
	bool no_content;
	bool is_unguided; /* nobody has said where play begins */
};

enum stage {
	STAGE_WARM_UP,
	STAGE_WATCH, /* until the first frames can be read; with a demo, for all of its first run */
	STAGE_TRIALS,
	STAGE_LAST_LOOK, /* pictures and stacks */
	STAGE_DONE,
};

struct study {
	struct study_request request;
	uint64_t thread; /* the one that is studied, with its process in the upper half */
	enum stage stage;
	bool run_is_over; /* nothing more is wanted of this run of the program */
	bool wants_stacks;
	struct trial_order order; /* the last */
	struct situation situation;

	/* In the program's own time. */
	int64_t now_ns, stage_began_ns, review_ns;
	int64_t spent_ns; /* on trials, since this play began */
	int64_t cpu_ns;   /* that the process had used by `now_ns` */
	uint64_t first_frame, play_frame, frames;
	unsigned restarts, runs;

	struct plan plan;
	size_t step;
	unsigned lap_facts;
	struct trial_result counted; /* the last that had counts */
	struct round_list rounds;
	ARRAY(struct frame) log; /* a line for each trial */

	char *report;               /* NULL until it has frames */
	struct loaded_run *watched; /* as far as the report has them; or NULL */
	struct answer answer;       /* valid if any were */
	struct picture_set picture_set;
};

void study_init(struct study *study, struct study_request request);
void study_finish(struct study *study);

/* Tells the user what is about to happen. */
void study_announce(const struct study *study, const char *afterwards);

/* Takes a MESSAGE_TRIAL, and answers it. One thread is studied; but a launcher's splash screen
 * gives way to its game. `now_ns` must stand still while the program is stopped. */
void study_serve(struct study *study, struct message *message, int client, int64_t now_ns);

/* Whether the program has gone without a swap for too long. One that works may be loading. */
bool study_has_stalled(const struct study *study, int64_t now_ns);

/* After a run of a demo. Returns whether another is to follow. */
bool study_prepare_run(struct study *study);

/* Reads the report again, and renews the answer. Returns false if there is none yet. */
bool study_review(struct study *study);

#endif
