#include "gl/flight.h"

#define MAX_SPARE_DRAFTS 4

void flight_init(struct flight *flight, struct timer *timer, struct governor *governor,
                 flight_sink *sink, void *data) {
	*flight = (struct flight){.timer = timer, .governor = governor, .sink = sink, .data = data};
	pthread_mutex_init(&flight->lock, NULL);
}

void flight_finish(struct flight *flight) {
	flight_abandon(flight);
	while (flight->spare != NULL) {
		struct draft *draft = flight->spare;
		flight->spare = draft->next;
		draft_destroy(draft);
	}
	pthread_mutex_destroy(&flight->lock);
}

struct draft *flight_new_draft(struct flight *flight) {
	struct draft *draft = flight->spare;
	if (draft == NULL) {
		return calloc(1, sizeof(*draft));
	}
	flight->spare = draft->next;
	flight->spare_count--;
	draft_clear(draft);
	return draft;
}

void flight_recycle(struct flight *flight, struct draft *draft) {
	if (flight->spare_count == MAX_SPARE_DRAFTS) {
		draft_destroy(draft);
		return;
	}
	draft->next = flight->spare;
	flight->spare = draft;
	flight->spare_count++;
}

void flight_launch(struct flight *flight, struct draft *draft) {
	draft_seal(draft);
	draft->end_stamp = flight->timer->ring.issued;
	draft->next = NULL;

	pthread_mutex_lock(&flight->lock);
	*(flight->oldest != NULL ? &flight->newest->next : &flight->oldest) = draft;
	flight->newest = draft;
	flight->count++;
	pthread_mutex_unlock(&flight->lock);
}

/* Events never overlap within a frame, whatever re-synchronising the clock did. */
static bool resolve(struct timer *timer, struct draft *draft) {
	int64_t end_ns = draft->frame.start_ns;
	for (size_t i = 0; i < draft->events.count; i++) {
		struct event *event = &draft->events.items[i];
		const struct mark *mark = &draft->marks.items[i];
		if (mark->stamp != NO_STAMP) {
			if (!timer_resolve(timer, mark, event)) {
				return false;
			}
			timer_round(timer, event);
		}
		event->start_ns = max64(event->start_ns, end_ns);
		end_ns = event->start_ns + event->duration_ns;
	}
	timer_resolve_calibration(timer, &draft->calibration);
	return true;
}

static struct draft *pass_on_oldest(struct flight *flight, bool timed) {
	struct draft *draft = flight->oldest;
	flight->oldest = draft->next;
	flight->count--;
	if (!timed) {
		draft->frame.timing = TIMING_NONE;
		for (size_t i = 0; i < draft->events.count; i++) {
			draft->events.items[i].start_ns = draft->marks.items[i].opened_ns;
			draft->events.items[i].duration_ns = 0;
		}
	}
	flight->sink(flight->data, draft->capture, &draft->frame);
	return draft;
}

static void void_all(struct flight *flight) {
	for (struct draft *draft = flight->oldest; draft != NULL; draft = draft->next) {
		draft->frame.timing = TIMING_NONE;
	}
}

void flight_void(struct flight *flight) {
	pthread_mutex_lock(&flight->lock);
	void_all(flight);
	pthread_mutex_unlock(&flight->lock);
}

static bool take_disjoint(struct flight *flight) {
	const struct timer *timer = flight->timer;
	int disjoint = 0;
	if (timer->gl->has_disjoint && !timer->ring.lost) {
		timer->gl->GetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
	}
	flight->disjoint_unseen |= disjoint != 0;
	return disjoint != 0;
}

static void deliver_oldest(struct flight *flight, bool arrived) {
	struct timer *timer = flight->timer;
	struct draft *draft = flight->oldest;
	bool timed = arrived && draft->frame.timing != TIMING_NONE && resolve(timer, draft);
	draft->frame.floor_ns = timer->floor_ns;
	pass_on_oldest(flight, timed);
	governor_learn(flight->governor, draft->ticket, &draft->frame);
	query_ring_release(&timer->ring, draft->end_stamp);
	flight_recycle(flight, draft);
}

bool flight_collect(struct flight *flight, uint64_t frame) {
	bool disjoint = false;
	pthread_mutex_lock(&flight->lock);
	while (flight->oldest != NULL && flight->oldest->due <= frame) {
		bool arrived = query_ring_poll(&flight->timer->ring, flight->oldest->end_stamp);
		if (!arrived && flight->count < FLIGHT_MAX_FRAMES) {
			break;
		}
		flight->gave_up |= !arrived;
		if (take_disjoint(flight)) {
			void_all(flight);
			flight->timer->clock.known = false;
			disjoint = true;
		}
		deliver_oldest(flight, arrived);
	}
	pthread_mutex_unlock(&flight->lock);
	return disjoint;
}

bool flight_deliver_all(struct flight *flight) {
	bool all_read = true;
	pthread_mutex_lock(&flight->lock);
	while (flight->oldest != NULL) {
		bool read = flight->oldest->end_stamp <= flight->timer->ring.read;
		all_read &= read || flight->oldest->frame.timing == TIMING_NONE;
		deliver_oldest(flight, read);
	}
	pthread_mutex_unlock(&flight->lock);
	return all_read;
}

void flight_abandon(struct flight *flight) {
	pthread_mutex_lock(&flight->lock);
	while (flight->oldest != NULL) {
		draft_destroy(pass_on_oldest(flight, false));
	}
	pthread_mutex_unlock(&flight->lock);
}
