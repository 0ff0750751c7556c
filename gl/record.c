#include "gl/record.h"

#define SHORTEST_STALL_NS (20 * NS_PER_US)
#define MAX_SPARE_RECORDS 4

struct record *record_pool_take(struct record_pool *pool) {
	struct record *record = pool->spare;
	if (record == NULL) {
		return calloc(1, sizeof(*record));
	}
	pool->spare = record->next;
	pool->count--;
	record->frame = (struct frame){0};
	record->capture = NULL;
	record->events.count = record->sources.count = record->tally.count = 0;
	record->textures.count = record->spans.count = 0;
	record->calibration.taken = false;
	return record;
}

void record_pool_return(struct record_pool *pool, struct record *record) {
	if (record == NULL) {
		return;
	}
	if (pool->count == MAX_SPARE_RECORDS) {
		record_destroy(record);
		return;
	}
	record->next = pool->spare;
	pool->spare = record;
	pool->count++;
}

void record_pool_finish(struct record_pool *pool) {
	while (pool->count > 0) {
		record_destroy(record_pool_take(pool));
	}
}

void record_destroy(struct record *record) {
	array_finish(&record->events);
	array_finish(&record->sources);
	array_finish(&record->tally);
	array_finish(&record->textures);
	array_finish(&record->spans);
	free(record);
}

struct event *record_add_event(struct record *record) {
	size_t count = record->events.count;
	if (count == FRAME_MAX_EVENTS || !array_reserve(&record->events, count + 1) ||
	    !array_reserve(&record->sources, count + 1)) {
		return NULL;
	}
	record->events.items[count] = (struct event){.calls = 1};
	record->sources.items[count] = (struct event_source){.measurement.stamp = NO_STAMP};
	record->events.count = record->sources.count = count + 1;
	return &record->events.items[count];
}

void record_remove_event(struct record *record, size_t index) {
	struct event *event = &record->events.items[index];
	struct event_source *source = &record->sources.items[index];
	size_t after = record->events.count - index - 1;
	memmove(event, event + 1, after * sizeof(*event));
	memmove(source, source + 1, after * sizeof(*source));
	record->events.count = record->sources.count = index + after;
}

void record_add_stall(struct record *record, struct stall call) {
	size_t *count = &record->frame.stall_count;
	struct stall *shortest = record->stalls;
	for (struct stall *stall = record->stalls; stall < record->stalls + *count; stall++) {
		if (stall->name == call.name) {
			struct stall sum = call.longest_ns >= stall->longest_ns ? call : *stall;
			sum.calls = stall->calls + 1;
			sum.duration_ns = stall->duration_ns + call.duration_ns;
			*stall = sum;
			return;
		}
		shortest = stall->duration_ns < shortest->duration_ns ? stall : shortest;
	}
	if (*count < FRAME_MAX_STALLS) {
		record->stalls[(*count)++] = call;
	} else if (shortest->duration_ns <= call.duration_ns) {
		*shortest = call;
	}
}

void record_add_allocation(struct record *record, enum resource kind, uint64_t bytes, int64_t now) {
	size_t i = 0;
	while (i < record->frame.allocation_count && record->allocations[i].kind != kind) {
		i++;
	}
	if (i == record->frame.allocation_count) {
		record->allocations[record->frame.allocation_count++] =
		    (struct allocation){.kind = kind, .start_ns = now};
	}
	record->allocations[i].count++;
	record->allocations[i].bytes += bytes;
}

void record_link_lists(struct record *record) {
	struct frame *frame = &record->frame;
	frame->events = record->events.items;
	frame->event_count = record->events.count;
	frame->allocations = record->allocations;
	frame->stalls = record->stalls;
	frame->tally = record->tally.items;
	frame->tally_count = record->tally.count;
	frame->textures = record->textures.items;
	frame->texture_count = record->textures.count;
	size_t kept = 0;
	for (size_t i = 0; i < frame->stall_count; i++) {
		if (record->stalls[i].duration_ns >= SHORTEST_STALL_NS) {
			record->stalls[kept++] = record->stalls[i];
		}
	}
	frame->stall_count = kept;
}
