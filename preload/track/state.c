#include "preload/track/state.h"

bool tracking_init(struct tracking *tracking, struct tracking *shared) {
	tracking->shared = shared != NULL ? object_table_retain(shared->shared) : object_table_create();
	tracking->own = object_table_create();
	if (tracking->shared == NULL || tracking->own == NULL) {
		tracking_finish(tracking);
		return false;
	}
	return true;
}

int64_t tracking_finish(struct tracking *tracking) {
	free(tracking->cache);
	object_table_release(tracking->own);
	return object_table_release(tracking->shared);
}

struct object_table *tracking_lock(struct tracking *tracking, enum object_kind kind) {
	struct object_table *table = kind >= OBJECT_FRAMEBUFFER ? tracking->own : tracking->shared;
	pthread_mutex_lock(&table->lock);
	return table;
}
