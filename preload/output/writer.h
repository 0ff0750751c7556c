#ifndef PRELOAD_OUTPUT_WRITER_H
#define PRELOAD_OUTPUT_WRITER_H

/* The queue of finished frames, and the thread that formats, compresses and stores them. */

#include "preload/base/names.h"
#include "preload/output/captures.h"
#include "preload/output/machine.h"

#define QUEUE_MAX_BYTES ((size_t)64 << 20)

/* What the thread works with. */
struct writer_sources {
	struct captures *captures;
	struct names *names;
	_Atomic(char *) *run;
	const _Atomic int64_t *gpu_bytes;
	void (*tick)(void *data);
	void (*submit_pending)(void *data); /* all ended frames, without waiting for their times */
	void *data;
};

enum writer_order { WRITER_WORK, WRITER_PARK, WRITER_END };

/* The process may be gone at any moment after the reports were stored. */
enum writer_store {
	STORE_NONE,
	STORE_FOR_EXIT, /* wanted; from then on, each batch is stored at once */
	STORE_FOR_EXEC, /* wanted, with the pending frames; then nothing more is written */
	STORED_FOR_EXIT,
	STORED_FOR_EXEC,
};

struct writer {
	struct writer_sources sources;
	pthread_mutex_t lifecycle; /* held to start and to stop the thread */
	pthread_t thread;
	pid_t thread_id;
	atomic_bool running;
	bool parked, ended;
	bool writes_stream;
	unsigned threads; /* live threads of the program that have had a context */
	atomic_uint progress;
	_Atomic(enum writer_store) store;
	_Atomic(enum exit_reason) exit_reason; /* for the reports that are open at the end */
	pthread_mutex_t working;               /* held by the thread, except while it waits */

	pthread_mutex_t lock;
	pthread_cond_t wake;
	struct buffer queue;
	enum writer_order order;
	bool stopping; /* the thread takes no more orders */

	/* The thread's own. */
	struct buffer batch;
	struct checked_fd control;
	int64_t memory_sampled_ns, waited_ns;
	struct machine_watch machine;
};

void writer_init(struct writer *writer, struct writer_sources sources);

/* Does nothing if the thread runs already. */
void writer_start(struct writer *writer);

/* Count the program's threads that may submit frames. With `may_park`, the last to end parks the
 * writer: it stores what is queued and stops, until a thread is added again. */
void writer_add_thread(struct writer *writer);
void writer_remove_thread(struct writer *writer, bool was_added, bool may_park);

/* Parks it if `is_idle` says so of the sources' data, and that does the report no harm. */
void writer_rest(struct writer *writer, bool (*is_idle)(void *data));

/* Has the thread store everything, and waits for that, unless the thread is stuck. Takes no lock
 * and allocates nothing, so a signal handler may call these two. */
void writer_store(struct writer *writer, enum writer_store reason);
void writer_go_on(struct writer *writer);

/* Copies the frame. Never waits for the disk: with the queue full, the frame counts as lost. */
void writer_submit(struct writer *writer, struct capture *capture, const struct frame *frame);

/* Stores what is queued and stops the thread for good. Gives up on a disk that has hung. */
void writer_end(struct writer *writer);

/* For after STORE_FOR_EXIT: gives up what was queued since the last batch. */
void writer_end_at_once(struct writer *writer);

#endif
