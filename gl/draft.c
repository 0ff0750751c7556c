#include "gl/draft.h"

#define SHORTEST_STALL_NS (20 * NS_PER_US)

void draft_clear(struct draft *draft) {
	draft->frame = (struct frame){0};
	draft->capture = NULL;
	draft->events.count = draft->marks.count = 0;
	draft->calibration.taken = false;
}

void draft_destroy(struct draft *draft) {
	array_finish(&draft->events);
	array_finish(&draft->marks);
	free(draft);
}

void draft_add_stall(struct draft *draft, const char *name, enum stall_kind kind, int64_t start_ns,
                     int64_t duration_ns) {
	size_t *count = &draft->frame.stall_count;
	struct stall *stall = NULL;
	struct stall *shortest = draft->stalls;
	for (size_t i = 0; i < *count && stall == NULL; i++) {
		stall = draft->stalls[i].name == name ? &draft->stalls[i] : NULL;
		shortest =
		    draft->stalls[i].duration_ns < shortest->duration_ns ? &draft->stalls[i] : shortest;
	}
	if (stall == NULL) {
		if (*count == FRAME_MAX_STALLS && shortest->duration_ns > duration_ns) {
			return;
		}
		stall = *count < FRAME_MAX_STALLS ? &draft->stalls[(*count)++] : shortest;
		*stall = (struct stall){.name = name, .kind = kind};
	}
	stall->calls++;
	stall->duration_ns += duration_ns;
	if (duration_ns >= stall->longest_ns) {
		stall->longest_ns = duration_ns;
		stall->start_ns = start_ns;
	}
}

void draft_add_allocation(struct draft *draft, enum resource kind, uint64_t bytes, int64_t now) {
	size_t i = 0;
	while (i < draft->frame.allocation_count && draft->allocations[i].kind != kind) {
		i++;
	}
	if (i == draft->frame.allocation_count) {
		draft->allocations[draft->frame.allocation_count++] =
		    (struct allocation){.kind = kind, .start_ns = now};
	}
	draft->allocations[i].count++;
	draft->allocations[i].bytes += bytes;
}

void draft_seal(struct draft *draft) {
	struct frame *frame = &draft->frame;
	frame->events = draft->events.items;
	frame->event_count = draft->events.count;
	frame->allocations = draft->allocations;
	frame->stalls = draft->stalls;
	size_t kept = 0;
	for (size_t i = 0; i < frame->stall_count; i++) {
		if (draft->stalls[i].duration_ns >= SHORTEST_STALL_NS) {
			draft->stalls[kept++] = draft->stalls[i];
		}
	}
	frame->stall_count = kept;
}
