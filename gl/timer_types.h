#ifndef GL_TIMER_TYPES_H
#define GL_TIMER_TYPES_H

/* The values that pass between a timer and its users. */

#include "report/format/frame.h"

#define NO_STAMP UINT64_MAX

struct timer_traits {
	enum timing timing;   /* only to be written in the report */
	bool times_calls;     /* wants the time that is spent inside an event's calls */
	bool flushes;         /* ending an event sends the queued work on its way */
	bool has_laps;        /* see timer_lap() */
	int64_t call_cost_ns; /* of a call that takes the fast path */
};

/* What is needed to work out an event's time, once its stamps have arrived. */
struct measurement {
	uint64_t stamp; /* the first of them, or NO_STAMP */
	uint32_t laps;  /* beyond the first */
	bool unstamped; /* a wait alone ended it, and `stamp` is that of a later event */
	bool at_break;
	int64_t began_ns, ended_ns;
	int64_t inside_ns, stalled_ns; /* in its calls; and waiting for them in other calls */
	int64_t own_ns;                /* the program's thread spent in the timer */
	int64_t cpu_ns;                /* of the process, if it did only this event's work; else 0 */
	int64_t resumed_ns;            /* when the wait that ended it returned, or 0 */
};

struct timer_start {
	bool isolated; /* its work must not overlap other work */
	bool is_sample;
	bool adjoins; /* the last event has only just ended, with nothing of the program's since */
};

enum end_cause {
	END_NEXT_CALL, /* the program would go straight on */
	END_BREAK,     /* it is about to flush, wait or do slow work */
	END_CONTEXT,   /* the context is ending, and its window may be gone */
	END_UNTIMED,   /* no stamp is possible; not for timer_end() */
};

struct timer_stop {
	enum end_cause cause;
	int64_t inside_ticks;
	int64_t stalled_ns; /* in uploads and maps that took long enough to have waited for its work */
	int64_t target_pixels; /* 0 if unknown */
	bool has_vertices;     /* it may end with a glBegin block, which some drivers hold back */
	bool flush;            /* as at the end of a lap */
};

/* What the program did between events. */
enum timer_notice {
	NOTICE_FLUSH,        /* it flushed, at the moment `ns` */
	NOTICE_FINISH,       /* it waited for all its work, from the moment `ns` on */
	NOTICE_SWAP,         /* it swapped, for as long as `ns` says */
	NOTICE_UNTIMED_WORK, /* it made a frame that was not recorded */
	NOTICE_FRAME_END,
	NOTICE_RELEASE, /* it is about to make another context current */
};

/* What resolving the events of a frame adds up, besides their times. */
struct timer_findings {
	int64_t idle_ns;       /* the most of their time in which the GPU may have waited */
	int64_t lag_ns;        /* how long after its issue the last stamp ran */
	int64_t cost_ns;       /* what timing them cost the program, but for the next */
	int64_t stamping_ns;   /* the cost of events that are cheaper than one more would be */
	uint32_t extra_events; /* the others, and their laps */
	int64_t wait_ns;       /* how long the timer made the program wait for its own work */
};

struct timer_cost {
	int64_t event_ns; /* of the program's recent events; 0 until calibrated */
	int64_t flush_ns; /* of the flush that ends a lap */
	int64_t floor_ns; /* what an empty event measures */
};

#endif
