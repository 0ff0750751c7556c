#include "preload/track/tracker.h"

bool tracker_init(struct tracker *tracker, struct tracker *sharing) {
	tracker->shared =
	    sharing != NULL ? object_table_retain(sharing->shared) : object_table_create();
	tracker->own = object_table_create();
	if (tracker->shared == NULL || tracker->own == NULL) {
		tracker_finish(tracker);
		return false;
	}
	return true;
}

void tracker_finish(struct tracker *tracker) {
	free(tracker->cache);
	array_finish(&tracker->bindings.element_buffers);
	object_table_release(tracker->own);
	*tracker->gpu_bytes -= object_table_release(tracker->shared);
}

void tracker_start(struct tracker *tracker, struct recorder *recorder, struct size viewport) {
	tracker->recorder = recorder;
	tracker->bindings.viewport = viewport;
}

struct object tracker_copy(struct tracker *tracker, enum object_kind kind, unsigned name) {
	LOCKED struct object_table *table = tracker_lock(tracker, kind);
	const struct object *found = object_find(table, kind, name);
	return found != NULL ? *found : (struct object){0};
}

struct object_table *tracker_lock(struct tracker *tracker, enum object_kind kind) {
	struct object_table *table = kind >= OBJECT_FRAMEBUFFER ? tracker->own : tracker->shared;
	pthread_mutex_lock(&table->lock);
	return table;
}
