#ifndef PRELOAD_OUTPUT_CAPTURES_H
#define PRELOAD_OUTPUT_CAPTURES_H

/* Decides which frames are recorded, and into which report. Safe from any thread. */

#include <limits.h>
#include <stdatomic.h>

#include "preload/base/names.h"
#include "preload/base/threads.h"
#include "preload/output/activity.h"
#include "preload/output/pace.h"
#include "preload/output/report.h"

/* A destination of frames: the run's own report, or one that the program asked for through the
 * API. It counts the frames on their way there. */
struct capture {
	struct capture *next;
	struct report report;      /* the writer thread's */
	atomic_uint frames_coming; /* admitted, and not yet written or lost */
	_Atomic uint64_t frames_admitted;
};

struct captures {
	const struct process *process;
	struct journal *journal;
	struct names *names;
	struct activity activity;
	_Atomic uint64_t next_frame;
	atomic_uint last_context;
	/* `glprof why` has asked for a study; that has begun; it is altering frames. */
	atomic_bool is_study_wanted, is_studied, suspended;
	char study_folder[PATH_MAX]; /* of `glprof why PID` */
	struct capture *study;       /* has the frames that it watches, in place of `current` */
	struct capture *main;
	/* The writer's: when it saw `next_frame` change, and how long ago that was at the last stop. */
	uint64_t seen_frame;
	int64_t seen_ns;
	struct silent_time silent_at_stop;
	struct pace pace; /* the writer's too */
	pthread_mutex_t lock;
	struct range range;          /* of the run's own report */
	_Atomic(const char *) marks; /* for the next frame that ends */
	struct capture *all;         /* new ones are put in front; only the writer removes any */
	_Atomic(struct capture *) current;
};

bool captures_init(struct captures *captures, const struct process *process,
                   struct journal *journal, struct names *names);

/* Frames are numbered from 0, and contexts from 1. */
unsigned captures_number_context(struct captures *captures);
uint64_t captures_number_frame(struct captures *captures);

/* Returns the capture that expects this frame, or NULL. */
struct capture *captures_admit(struct captures *captures, uint64_t number);
bool captures_expect_frame(struct captures *captures);

/* Names the frame that ends next. */
void captures_mark(struct captures *captures, const char *name);

/* The marks of a frame that ends. They wait for one that goes into a report of the user's. */
const char *captures_take_marks(struct captures *captures, const struct capture *capture);

/* Counts a frame that could not even be measured. */
void captures_lose_frame(struct captures *captures);

/* `path` is a pattern like GLPROF_OUTPUT, or NULL for the run's own report. */
bool captures_start(struct captures *captures, const char *path);
void captures_stop(struct captures *captures);

/* For `glprof why PID`. The first returns false if there is a study already. Between the other two,
 * frames go to a report in that folder, and not to the user's. Each may be called again. */
bool captures_want_study(struct captures *captures, const char *folder);
void captures_begin_study(struct captures *captures);
void captures_end_study(struct captures *captures);

/* For the writer. The list from the result on stays as it is until the writer changes it. */
struct capture *captures_list(struct captures *captures);

/* For the writer, on every tick: how long the program has gone without a frame. */
struct silent_time captures_silence(struct captures *captures);

/* The same, to keep `pace` up to date. */
void captures_measure_pace(struct captures *captures);

/* Takes the capture off the list if it has stopped and all its frames have come. */
bool captures_remove_if_over(struct captures *captures, struct capture *capture);

/* Answers `glprof ctl`, on the writer thread. The caller owns `listener`, which is opened here.
 * `before_seal` is called before the reports are ended for good. */
void control_serve(struct checked_fd *listener, struct captures *captures,
                   void (*before_seal)(void *data), void *data);

#endif
