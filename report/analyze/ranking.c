#include "report/analyze/ranking.h"

#include "util/intern.h"

#define BISECTIONS 60

static struct rank_item *add_item(struct ranking *ranking, const char *name) {
	struct rank_item *item = array_push(&ranking->items);
	if (item != NULL) {
		*item = (struct rank_item){.name = name};
	}
	return item;
}

static struct rank_item *item_of(struct ranking *ranking, const struct event *event) {
	const char *name = event->keys[ranking->key];
	size_t index = name != NULL ? (size_t)intern_index(name) + 1 : 0;
	if (index >= ranking->positions.count) {
		if (!array_reserve(&ranking->positions, index + 1)) {
			return NULL;
		}
		memset(ranking->positions.items + ranking->positions.count, 0,
		       (index + 1 - ranking->positions.count) * sizeof(uint32_t));
		ranking->positions.count = index + 1;
	}
	uint32_t *position = &ranking->positions.items[index];
	if (*position == 0) {
		struct rank_item *item = add_item(ranking, name != NULL ? name : RANK_NONE);
		if (item == NULL) {
			return NULL;
		}
		item->category = event->category;
		*position = (uint32_t)ranking->items.count;
	}
	struct rank_item *item = &ranking->items.items[*position - 1];
	if (ranking->key == KEY_PROGRAM && name != NULL) {
		const char *site = event->keys[KEY_SITE];
		item->label = event->keys[KEY_LABEL] != NULL ? event->keys[KEY_LABEL] : item->label;
		item->many_sites |= site != NULL && item->site != NULL && site != item->site;
		item->site = item->many_sites ? NULL : site != NULL ? site : item->site;
	}
	return item;
}

/* Adds the events of one run: the calls that frame detail would have made one event of. */
static bool add_run(struct ranking *ranking, const struct event *events, size_t count) {
	bool uniform = true;
	for (size_t i = 0; i < count; i++) {
		uniform &= !(events[i].mixed & 1U << ranking->key) &&
		           events[i].keys[ranking->key] == events[0].keys[ranking->key];
	}
	for (const struct event *event = events; event < events + count; event++) {
		/* Even a part with one value is pooled, since the samples stand for the whole run. */
		if (!uniform && event->calls > 1) {
			ranking->pools[event->category].ns += (double)event->duration_ns;
			ranking->pools[event->category].calls += event->calls;
			continue;
		}
		struct rank_item *item = item_of(ranking, event);
		if (item == NULL) {
			return false;
		}
		item->ns += (double)event->duration_ns;
		item->calls += event->calls;
		if (!uniform && event->sample_weight > 0) {
			item->sampled[event->category].ns += (double)event->duration_ns * event->sample_weight;
			item->sampled[event->category].calls += event->sample_weight;
			item->samples++;
		}
	}
	return true;
}

bool ranking_add(struct ranking *ranking, const struct frame *frame) {
	for (size_t first = 0, end = 0; first < frame->event_count; first = end) {
		do {
			end++;
		} while (end < frame->event_count && frame->events[end].split);
		if (!add_run(ranking, frame->events + first, end - first)) {
			return false;
		}
	}
	return true;
}

static double net_ns(const struct rank_item *item, int category, double floor_ns) {
	double net = item->sampled[category].ns - floor_ns * item->sampled[category].calls;
	return net > 0 ? net : 0;
}

static double net_sum(const struct ranking *ranking, int category, double floor_ns) {
	double sum = 0;
	for (size_t i = 0; i < ranking->items.count; i++) {
		sum += net_ns(&ranking->items.items[i], category, floor_ns);
	}
	return sum;
}

/* A call timed alone takes longer than among others, by about the same for every call. This
 * finds the amount at which the samples add up to what the merged runs really took. */
static double fit_floor(const struct ranking *ranking, int category) {
	double low = 0;
	double high = 0;
	for (size_t i = 0; i < ranking->items.count; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		if (item->sampled[category].ns > high * item->sampled[category].calls) {
			high = item->sampled[category].ns / item->sampled[category].calls;
		}
	}
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;
		*(net_sum(ranking, category, middle) > ranking->pools[category].ns ? &low : &high) = middle;
	}
	return low;
}

/* Returns false if there are no samples to go by. */
static bool share_pool(struct ranking *ranking, int category) {
	double floor_ns = fit_floor(ranking, category);
	double all_ns = net_sum(ranking, category, floor_ns);
	double all_calls = 0;
	for (size_t i = 0; i < ranking->items.count; i++) {
		all_calls += ranking->items.items[i].sampled[category].calls;
	}
	for (size_t i = 0; all_ns > 0 && i < ranking->items.count; i++) {
		struct rank_item *item = &ranking->items.items[i];
		double share_ns = ranking->pools[category].ns * net_ns(item, category, floor_ns) / all_ns;
		item->ns += share_ns;
		item->estimated_ns += share_ns;
		item->calls += ranking->pools[category].calls * item->sampled[category].calls / all_calls;
	}
	return all_ns > 0;
}

static int by_time(const void *a, const void *b) {
	const struct rank_item *left = a;
	const struct rank_item *right = b;
	if (left->ns != right->ns) {
		return left->ns < right->ns ? 1 : -1;
	}
	return left->calls != right->calls ? (left->calls < right->calls ? 1 : -1)
	                                   : strcmp(left->name, right->name);
}

bool ranking_settle(struct ranking *ranking) {
	struct rank_item merged = {.name = RANK_MERGED};
	for (int category = CATEGORY_COUNT - 1; category >= 0; category--) {
		if (ranking->pools[category].calls > 0 && !share_pool(ranking, category)) {
			merged.ns += ranking->pools[category].ns;
			merged.calls += ranking->pools[category].calls;
			merged.category = (uint8_t)category;
		}
	}
	if (merged.calls > 0) {
		struct rank_item *item = add_item(ranking, RANK_MERGED);
		if (item == NULL) {
			return false;
		}
		*item = merged;
	}
	if (ranking->items.count > 1) {
		qsort(ranking->items.items, ranking->items.count, sizeof(struct rank_item), by_time);
	}
	return true;
}

void ranking_finish(struct ranking *ranking) {
	array_finish(&ranking->items);
	array_finish(&ranking->positions);
}
