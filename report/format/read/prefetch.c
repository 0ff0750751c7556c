#include "report/format/read/prefetch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define CHUNKS 4
#define CHUNK_SIZE ((size_t)256 << 10)

struct chunk {
	ssize_t size; /* what source_read() returned; the last chunk has 0 or -1 */
	struct source_state state;
	char text[CHUNK_SIZE];
};

struct prefetch {
	struct source *source;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, emptied; /* chunks so far */
	bool stopping;
	/* The user's own. */
	size_t taken; /* bytes of the chunk that is being emptied */
	struct source_state state;
	struct chunk chunks[CHUNKS];
};

static void count_chunk(struct prefetch *prefetch, size_t *count) {
	pthread_mutex_lock(&prefetch->lock);
	++*count;
	pthread_mutex_unlock(&prefetch->lock);
	pthread_cond_signal(&prefetch->changed);
}

/* Returns NULL when the thread is to stop. */
static struct chunk *await_empty_chunk(struct prefetch *prefetch) {
	pthread_mutex_lock(&prefetch->lock);
	while (prefetch->filled - prefetch->emptied == CHUNKS && !prefetch->stopping) {
		pthread_cond_wait(&prefetch->changed, &prefetch->lock);
	}
	bool stopping = prefetch->stopping;
	pthread_mutex_unlock(&prefetch->lock);
	return stopping ? NULL : &prefetch->chunks[prefetch->filled % CHUNKS];
}

static const struct chunk *await_full_chunk(struct prefetch *prefetch) {
	pthread_mutex_lock(&prefetch->lock);
	while (prefetch->filled == prefetch->emptied) {
		pthread_cond_wait(&prefetch->changed, &prefetch->lock);
	}
	pthread_mutex_unlock(&prefetch->lock);
	return &prefetch->chunks[prefetch->emptied % CHUNKS];
}

static void *fill_chunks(void *data) {
	struct prefetch *prefetch = data;
	struct chunk *chunk;
	for (ssize_t size = 1; size > 0 && (chunk = await_empty_chunk(prefetch)) != NULL;) {
		size = chunk->size = source_read(prefetch->source, chunk->text, CHUNK_SIZE);
		chunk->state = source_state(prefetch->source);
		count_chunk(prefetch, &prefetch->filled);
	}
	return NULL;
}

static void release(struct prefetch *prefetch) {
	pthread_cond_destroy(&prefetch->changed);
	pthread_mutex_destroy(&prefetch->lock);
	free(prefetch);
}

struct prefetch *prefetch_create(struct source *source) {
	struct prefetch *prefetch = xcalloc(1, sizeof(*prefetch));
	prefetch->source = source;
	pthread_mutex_init(&prefetch->lock, NULL);
	pthread_cond_init(&prefetch->changed, NULL);
	if (pthread_create(&prefetch->thread, NULL, fill_chunks, prefetch) != 0) {
		release(prefetch);
		return NULL;
	}
	return prefetch;
}

static void stop_thread(struct prefetch *prefetch) {
	if (prefetch->stopping) {
		return;
	}
	pthread_mutex_lock(&prefetch->lock);
	prefetch->stopping = true;
	pthread_mutex_unlock(&prefetch->lock);
	pthread_cond_signal(&prefetch->changed);
	pthread_join(prefetch->thread, NULL);
}

void prefetch_destroy(struct prefetch *prefetch) {
	if (prefetch != NULL) {
		stop_thread(prefetch);
		release(prefetch);
	}
}

ssize_t prefetch_read(struct prefetch *prefetch, char *bytes, size_t size) {
	const struct chunk *chunk = await_full_chunk(prefetch);
	prefetch->state = chunk->state;
	if (chunk->size <= 0) {
		stop_thread(prefetch);
		return chunk->size;
	}
	size_t left = (size_t)chunk->size - prefetch->taken;
	size = size < left ? size : left;
	memcpy(bytes, chunk->text + prefetch->taken, size);
	prefetch->taken += size;
	if (size == left) {
		prefetch->taken = 0;
		count_chunk(prefetch, &prefetch->emptied);
	}
	return (ssize_t)size;
}

struct source_state prefetch_state(const struct prefetch *prefetch) {
	return prefetch->state;
}
