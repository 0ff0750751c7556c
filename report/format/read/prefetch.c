#include "report/format/read/prefetch.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/memory.h"

#define CHUNKS 4

struct prefetch {
	struct source *source;
	pthread_t thread;
	sem_t empty, full;
	atomic_bool stopping;
	size_t emptied; /* this and the next are the user's own */
	struct source_state state;
	struct chunk {
		ssize_t size; /* what source_read() returned; the last chunk has 0 or -1 */
		struct source_state state;
		char text[PREFETCH_STEP];
	} chunks[CHUNKS];
};

static void *fill_chunks(void *data) {
	struct prefetch *prefetch = data;
	for (size_t filled = 0;
	     TEMP_FAILURE_RETRY(sem_wait(&prefetch->empty)) == 0 && !prefetch->stopping; filled++) {
		struct chunk *chunk = &prefetch->chunks[filled % CHUNKS];
		chunk->size = source_read(prefetch->source, chunk->text, PREFETCH_STEP);
		chunk->state = source_state(prefetch->source);
		sem_post(&prefetch->full);
	}
	return NULL;
}

struct prefetch *prefetch_create(struct source *source) {
	struct prefetch *prefetch = xcalloc(1, sizeof(*prefetch));
	prefetch->source = source;
	sem_init(&prefetch->empty, false, CHUNKS);
	sem_init(&prefetch->full, false, 0);
	if (pthread_create(&prefetch->thread, NULL, fill_chunks, prefetch) != 0) {
		free(prefetch);
		return NULL;
	}
	return prefetch;
}

void prefetch_stop(struct prefetch *prefetch) {
	if (prefetch != NULL && !atomic_exchange(&prefetch->stopping, true)) {
		sem_post(&prefetch->empty);
		pthread_join(prefetch->thread, NULL);
	}
}

ssize_t prefetch_read(struct prefetch *prefetch, char *bytes) {
	TEMP_FAILURE_RETRY(sem_wait(&prefetch->full));
	const struct chunk *chunk = &prefetch->chunks[prefetch->emptied++ % CHUNKS];
	ssize_t size = chunk->size;
	prefetch->state = chunk->state;
	if (size > 0) {
		memcpy(bytes, chunk->text, (size_t)size);
		sem_post(&prefetch->empty);
	} else {
		prefetch_stop(prefetch);
	}
	return size;
}

struct source_state prefetch_state(const struct prefetch *prefetch) {
	return prefetch->state;
}
