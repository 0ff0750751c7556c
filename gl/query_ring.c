#include "gl/query_ring.h"

#include <GL/gl.h>

#define NAME_BATCH 32
#define MAX_BITMAP_NAME (1U << 24)
#define MAX_CLAIMED 4096

struct query_slot {
	uint64_t value;
	int64_t note;
	unsigned name; /* 0 until generated, and again after it is yielded */
};

static struct query_slot *slot_of(const struct query_ring *ring, uint64_t stamp) {
	return &ring->slots[stamp & (ring->capacity - 1)];
}

void query_ring_finish(struct query_ring *ring) {
	free(ring->slots);
	array_finish(&ring->owned);
	array_finish(&ring->claimed);
}

static bool grow(struct query_ring *ring) {
	uint64_t capacity = ring->capacity > 0 ? ring->capacity * 2 : NAME_BATCH;
	struct query_slot *slots =
	    capacity > QUERY_RING_CAP ? NULL : calloc((size_t)capacity, sizeof(*slots));
	if (slots == NULL) {
		return false;
	}
	for (uint64_t stamp = ring->released; stamp < ring->released + ring->capacity; stamp++) {
		slots[stamp & (capacity - 1)] = *slot_of(ring, stamp);
	}
	free(ring->slots);
	ring->slots = slots;
	ring->capacity = capacity;
	return true;
}

static bool is_claimed(const struct query_ring *ring, unsigned name) {
	for (size_t i = 0; i < ring->claimed.count; i++) {
		if (ring->claimed.items[i] == name) {
			return true;
		}
	}
	return false;
}

static bool add_owned(struct query_ring *ring, unsigned name) {
	if (name >= MAX_BITMAP_NAME) {
		return true;
	}
	size_t size = name / 8 + 1;
	if (size > ring->owned.count) {
		if (!array_reserve(&ring->owned, size)) {
			return false;
		}
		memset(ring->owned.items + ring->owned.count, 0, size - ring->owned.count);
		ring->owned.count = size;
	}
	ring->owned.items[name / 8] |= (uint8_t)(1U << name % 8);
	return true;
}

/* Names the nameless slots from `stamp` on, a batch at a time. */
static bool generate(struct query_ring *ring, uint64_t stamp) {
	SCOPED ARRAY(unsigned) unwanted = {0};
	uint64_t end = ring->released + ring->capacity;
	uint64_t next = stamp;
	while (next == stamp && !ring->lost && array_reserve(&unwanted, unwanted.count + NAME_BATCH)) {
		unsigned names[NAME_BATCH] = {0};
		int count = 0;
		while (count < NAME_BATCH && next + (unsigned)count < end &&
		       slot_of(ring, next + (unsigned)count)->name == 0) {
			count++;
		}
		ring->gl->GenQueries(count, names);
		ring->lost = names[0] == 0;
		for (int i = 0; i < count && !ring->lost; i++) {
			if (is_claimed(ring, names[i]) || !add_owned(ring, names[i])) {
				unwanted.items[unwanted.count++] = names[i];
			} else {
				slot_of(ring, next++)->name = names[i];
			}
		}
	}
	if (unwanted.count > 0) {
		ring->gl->DeleteQueries((int)unwanted.count, unwanted.items);
	}
	return next > stamp;
}

bool query_ring_reserve(struct query_ring *ring, unsigned count) {
	if (ring->lost || (ring->issued + count - ring->released > ring->capacity && !grow(ring))) {
		return false;
	}
	for (uint64_t stamp = ring->issued; stamp < ring->issued + count; stamp++) {
		if (slot_of(ring, stamp)->name == 0 && !generate(ring, stamp)) {
			return false;
		}
	}
	return true;
}

uint64_t query_ring_stamp(struct query_ring *ring) {
	struct query_slot *slot = slot_of(ring, ring->issued);
	slot->value = STAMP_UNKNOWN;
	slot->note = 0;
	/* The reserved name may have been yielded since. */
	if (!ring->lost && (slot->name != 0 || generate(ring, ring->issued))) {
		ring->gl->QueryCounter(slot->name, GL_TIMESTAMP);
	}
	return ring->issued++;
}

uint64_t query_ring_begin(struct query_ring *ring, unsigned target) {
	struct query_slot *slot = slot_of(ring, ring->issued);
	slot->value = STAMP_UNKNOWN;
	ring->gl->BeginQuery(target, slot->name);
	return ring->issued++;
}

/* With a query buffer bound, results would be written into it. Returns false if it could
 * not be bound again afterwards, because another context deleted its name. */
static bool unbind_query_buffer(const struct gl_api *gl, unsigned *buffer) {
	int bound = 0;
	if (gl->has_query_buffer) {
		gl->GetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
	}
	*buffer = (unsigned)bound;
	if (bound != 0) {
		if (!gl->IsBuffer(*buffer)) {
			return false;
		}
		gl->BindBuffer(GL_QUERY_BUFFER, 0);
	}
	return true;
}

/* Stamps arrive in order, so the last one that still has a name speaks for all. */
static bool has_arrived(const struct query_ring *ring, uint64_t end) {
	while (end > ring->read && slot_of(ring, end - 1)->name == 0) {
		end--;
	}
	unsigned available = end == ring->read;
	if (!available) {
		ring->gl->GetQueryObjectuiv(slot_of(ring, end - 1)->name, GL_QUERY_RESULT_AVAILABLE,
		                            &available);
	}
	return available != 0;
}

static void check_fence(struct query_ring *ring) {
	const struct gl_api *gl = ring->gl;
	if (ring->fence != NULL &&
	    gl->ClientWaitSync(ring->fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0) != GL_TIMEOUT_EXPIRED) {
		gl->DeleteSync(ring->fence);
		ring->fence = NULL;
		ring->passed = ring->fenced;
	}
}

/* Where a poll would block, it has to wait until a fence behind the stamps has passed. */
static bool may_poll(struct query_ring *ring, uint64_t end) {
	if (!(ring->gl->traits & TRAIT_POLL_BLOCKS) || end <= ring->passed) {
		return true;
	}
	check_fence(ring);
	if (ring->fence == NULL && end > ring->passed) {
		ring->fence = ring->gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
		ring->fenced = ring->issued;
		ring->lost = ring->fence == NULL;
		check_fence(ring);
	}
	return end <= ring->passed;
}

bool query_ring_poll(struct query_ring *ring, uint64_t end) {
	if (end <= ring->read || ring->lost) {
		return true;
	}
	unsigned buffer;
	if (!may_poll(ring, end) || !unbind_query_buffer(ring->gl, &buffer)) {
		return false;
	}
	bool arrived = has_arrived(ring, end);
	for (; arrived && ring->read < end && !ring->lost; ring->read++) {
		struct query_slot *slot = slot_of(ring, ring->read);
		if (slot->name != 0) {
			ring->gl->GetQueryObjectui64v(slot->name, GL_QUERY_RESULT, &slot->value);
			ring->lost = slot->value == STAMP_UNKNOWN;
		}
	}
	if (buffer != 0) {
		ring->gl->BindBuffer(GL_QUERY_BUFFER, buffer);
	}
	return arrived;
}

uint64_t query_ring_value(const struct query_ring *ring, uint64_t stamp) {
	return stamp < ring->issued ? slot_of(ring, stamp)->value : STAMP_UNKNOWN;
}

void query_ring_set_note(struct query_ring *ring, uint64_t stamp, int64_t note) {
	if (stamp >= ring->released) {
		slot_of(ring, stamp)->note = note;
	}
}

int64_t query_ring_note(const struct query_ring *ring, uint64_t stamp) {
	return slot_of(ring, stamp)->note;
}

void query_ring_release(struct query_ring *ring, uint64_t end) {
	ring->released = end;
	ring->read = ring->read > end ? ring->read : end;
}

/* Returns the stamp whose slot has that name, or STAMP_UNKNOWN. */
static uint64_t find_name(const struct query_ring *ring, unsigned name) {
	for (uint64_t stamp = ring->released; stamp < ring->released + ring->capacity; stamp++) {
		if (slot_of(ring, stamp)->name == name) {
			return stamp;
		}
	}
	return STAMP_UNKNOWN;
}

bool query_ring_owns(const struct query_ring *ring, unsigned name) {
	if (name >= MAX_BITMAP_NAME) {
		return find_name(ring, name) != STAMP_UNKNOWN;
	}
	return name / 8 < ring->owned.count && ring->owned.items[name / 8] & 1U << name % 8;
}

void query_ring_yield(struct query_ring *ring, unsigned name, bool later) {
	if (later && !is_claimed(ring, name) && ring->claimed.count < MAX_CLAIMED) {
		(void)array_append(&ring->claimed, name);
	}
	if (!query_ring_owns(ring, name)) {
		return;
	}
	uint64_t stamp = find_name(ring, name);
	if (stamp < ring->issued) {
		query_ring_poll(ring, stamp + 1);
	}
	slot_of(ring, stamp)->name = 0;
	if (name < MAX_BITMAP_NAME) {
		ring->owned.items[name / 8] &= (uint8_t) ~(1U << name % 8);
	}
	ring->gl->DeleteQueries(1, &name);
}
