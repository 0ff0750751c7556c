#ifndef PRELOAD_OUTPUT_WRITER_H
#define PRELOAD_OUTPUT_WRITER_H

/* The queue of finished frames, and the thread that formats, compresses and stores them. */

#include "preload/output/captures.h"

#define QUEUE_MAX_BYTES ((size_t)64 << 20)

struct session;

enum writer_order { WRITER_WORK, WRITER_PARK, WRITER_END };

struct writer {
	struct session *session;
	pthread_mutex_t lifecycle; /* held to start and to stop the thread */
	pthread_t thread;
	atomic_bool running;
	bool parked, ended;
	atomic_uint progress;

	pthread_mutex_t lock;
	pthread_cond_t wake;
	struct buffer queue;
	enum writer_order order;

	/* The thread's own. */
	struct buffer batch;
	struct checked_fd control;
	int64_t memory_sampled_ns;
};

void writer_init(struct writer *writer, struct session *session);

/* Does nothing if the thread runs already. */
void writer_start(struct writer *writer);

/* Starts it only if it is parked. */
void writer_resume(struct writer *writer);

/* Copies the frame. Never waits for the disk: with the queue full, the frame counts as lost. */
void writer_submit(struct writer *writer, struct capture *capture, const struct frame *frame);

/* Both store what is queued and stop the thread, and give up on a disk that has hung.
 * After parking, the writer can start again. */
void writer_park(struct writer *writer);
void writer_end(struct writer *writer);

#endif
