#include "report/analyze/item_totals.h"

#include <math.h>

#include "report/analyze/rows.h"
#include "util/number.h"

#define TAIL_FACTOR 2
#define SMALLEST_STEP 0.05

static struct item_stats *item_stats_of(struct item_totals *totals,
                                        const char *const keys[KEY_COUNT], unsigned mixed,
                                        enum category category) {
	struct item_id id = {.mixed = mixed, .category = category};
	for (int key = 0; key < KEY_COUNT; key++) {
		id.keys[key] = mixed & 1U << key ? NULL : keys[key];
	}
	struct item_stats *stats;
	HASH_FIND(hh, totals->items, &id, sizeof(id), stats);
	if (stats == NULL) {
		stats = xcalloc(1, sizeof(*stats));
		stats->id = id;
		HASH_ADD(hh, totals->items, id, sizeof(id), stats);
	}
	return stats;
}

/* Returns the event's time without its tail. */
static double cut_tail(struct moments *sums, double events, double weight, double t, double c) {
	bool first = sums->usual_call_ns == 0;
	double tail = first ? 0 : most(t - TAIL_FACTOR * sums->usual_call_ns * c, 0);
	sums->tail.sum += events * weight * tail;
	sums->tail.squares += events * weight * weight * tail * tail;
	sums->tail.largest = most(sums->tail.largest, weight * tail);
	sums->tail.plain_sum += events * tail;
	sums->tail.plain_squares += events * tail * tail;
	/* A running median, by steps that shrink. */
	double step = 1 + most(1 / most(sums->events, 1), SMALLEST_STEP);
	sums->usual_call_ns =
	    first ? t / c : clamp(t / c, sums->usual_call_ns / step, sums->usual_call_ns * step);
	return t - tail;
}

/* Adds `events` alike, of time `t` and `c` calls each. */
static void moments_add(struct moments *sums, double events, double weight, double t, double c) {
	double squared = events * weight * weight;
	t = cut_tail(sums, events, weight, t, c);
	sums->events += events;
	sums->weight += events * weight;
	sums->t += events * weight * t;
	sums->c += events * weight * c;
	sums->squared.weight += squared;
	sums->squared.t += squared * t;
	sums->squared.c += squared * c;
	sums->squared.tt += squared * t * t;
	sums->squared.tc += squared * t * c;
	sums->squared.cc += squared * c * c;
	sums->second_call_ns =
	    most(sums->second_call_ns, events > 1 ? t / c : least(t / c, sums->slowest_call_ns));
	if (t / c > sums->slowest_call_ns) {
		sums->slowest_call_ns = t / c;
		sums->slowest_calls = weight * c;
	}
}

static void observe(struct item_stats *stats, double events, uint32_t weight, double t, double c,
                    bool may_hold_idle) {
	c = most(c, 1);
	if (weight > 0) {
		moments_add(&stats->any_samples, events, weight, t, c);
	}
	if (may_hold_idle) {
		return;
	}
	moments_add(&stats->all, events, weight + 1.0, t, c);
	if (weight > 0) {
		moments_add(&stats->samples, events, weight, t, c);
	}
}

/* Without a tally, samples stand for all the other calls of their run, also for those in parts
 * that happen to hold one item. */
static void guess_calls(struct item_stats *stats, const struct frame *frame, size_t index) {
	const struct event *event = &frame->events[index];
	bool is_part = event->split || (index + 1 < frame->event_count && event[1].split);
	stats->guessed.sampled_calls += event->sample_weight;
	stats->guessed.split_calls += is_part && event->calls > 1 ? event->calls : 0;
}

void item_totals_add_events(struct item_totals *totals, const struct frame *frame) {
	enum idle_time idle = frame_idle_time(frame);
	totals->ranked_lines++;
	totals->has_fragments |= frame->fragments_counted;
	totals->has_vertices |= frame->counted;
	totals->in_software |= frame->timing == TIMING_SYNC;
	totals->floor_sum += (double)frame->floor_ns;
	totals->floors += frame->floor_ns > 0;
	double calls = most((double)frame_totals(frame).calls, 1);
	double calls_before = 0;
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		struct item_stats *stats =
		    item_stats_of(totals, event->keys, event->mixed, event->category);
		stats->vertices += (double)event_vertices(event);
		stats->position_sum += calls_before / calls;
		stats->positions++;
		calls_before += event->calls;
		bool may_hold_idle = !event_is_all_work(event, idle);
		if (may_hold_idle) {
			stats->idle.ns += (double)event->duration_ns;
			stats->idle.calls += event->calls;
		} else {
			stats->clean.ns += (double)event->duration_ns;
			stats->clean.calls += event->calls;
			stats->clean.events += most(event->timings, 1);
			stats->clean.timings += timing_share(frame, event);
			stats->clean.flushed_timings +=
			    event->flushed && idle == IDLE_IN_NONE ? timing_share(frame, event) : 0;
		}
		if (!event->first_use && frame->timing != TIMING_NONE) {
			observe(stats, 1, event->sample_weight, (double)event->duration_ns, event->calls,
			        may_hold_idle);
		}
		if (event->mixed != 0) {
			*(frame->counted ? &totals->untallied_calls
			                 : &totals->uncounted_calls[event->category]) += event->calls;
		} else if (!frame->counted) {
			guess_calls(stats, frame, i);
		}
	}
}

static void add_work(struct item_totals *totals, const struct frame *frame) {
	double part = totals->ranked_lines / ++totals->lines;
	totals->fragment_lines += frame->fragments_counted;
	double fragment_part = totals->ranked_lines / most(totals->fragment_lines, 1);
	if (frame->tally_count > 0 || tally_ends_with(frame->number)) {
		totals->lines = totals->ranked_lines = totals->fragment_lines = 0;
	}
	for (size_t i = 0; part > 0 && i < frame->tally_count; i++) {
		const struct tally_entry *entry = &frame->tally[i];
		if (entry->work_groups + entry->fragments > 0) {
			struct item_stats *stats = item_stats_of(totals, entry->keys, 0, entry->category);
			stats->work_groups += part * (double)entry->work_groups;
			stats->fragments += fragment_part * (double)entry->fragments;
		}
	}
}

static void add_kept_times(struct item_stats *stats, const struct frame *frame,
                           const struct tally_entry *entry, double part) {
	double runs = (double)entry->runs;
	struct kept_runs *kept = entry->may_hold_idle ? &stats->kept_idle : &stats->kept_clean;
	kept->ns += part * (double)entry->duration_ns;
	kept->calls += part * (double)entry->calls;
	kept->runs += part * runs;
	stats->prorated_variance += most(1 - part, 0) * pow(part * (double)entry->duration_ns, 2);
	struct event usual = {.duration_ns = (int64_t)((double)entry->duration_ns / runs)};
	kept->timings += entry->may_hold_idle ? 0 : part * runs * timing_share(frame, &usual);
	observe(stats, runs, entry->sample_weight, (double)entry->duration_ns / runs,
	        (double)entry->calls / runs, entry->may_hold_idle);
}

void item_totals_add_tally(struct item_totals *totals, const struct frame *frame) {
	add_work(totals, frame);
	double calls = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		calls += (double)frame->tally[i].calls;
	}
	if (calls == 0 || totals->untallied_calls == 0) {
		return;
	}
	double part = totals->untallied_calls / calls;
	totals->prorated |= part != 1;
	totals->tallied_calls += totals->untallied_calls;
	totals->untallied_calls = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		const struct tally_entry *entry = &frame->tally[i];
		struct item_stats *stats = item_stats_of(totals, entry->keys, 0, entry->category);
		stats->merged.calls += part * (double)entry->calls;
		stats->merged.vertices += part * (double)entry->vertices;
		if (entry->duration_ns != NO_TIME && entry->runs > 0) {
			add_kept_times(stats, frame, entry, part);
		}
	}
}

static double guessed_calls(const struct item_stats *stats) {
	return most(stats->guessed.sampled_calls - stats->guessed.split_calls,
	            stats->guessed.sampled_calls / 100);
}

/* Where flushing seldom keeps idle time out, samples that may hold some beat the few without. */
static void choose_samples(struct item_totals *totals) {
	double clean = 0;
	double any = 0;
	EACH_ITEM(stats, totals) {
		clean += stats->samples.events;
		any += stats->any_samples.events;
	}
	if (clean >= any / 4) {
		return;
	}
	EACH_ITEM(stats, totals) {
		stats->samples = stats->any_samples;
	}
}

static void stretch_kept(struct kept_runs *kept, double stretch) {
	*kept = (struct kept_runs){kept->ns * stretch, kept->calls * stretch, kept->runs * stretch,
	                           kept->timings * stretch};
}

void item_totals_close(struct item_totals *totals) {
	choose_samples(totals);
	double guesses[CATEGORY_COUNT] = {0};
	EACH_ITEM(stats, totals) {
		guesses[stats->id.category] += guessed_calls(stats);
	}
	/* A report that was cut short lacks its last tally. */
	double stretch = 1 + totals->untallied_calls / most(totals->tallied_calls, 1);
	EACH_ITEM(stats, totals) {
		size_t category = stats->id.category;
		stats->merged.calls *= stretch;
		stats->merged.vertices *= stretch;
		stretch_kept(&stats->kept_clean, stretch);
		stretch_kept(&stats->kept_idle, stretch);
		stats->guessed.sampled_calls = totals->uncounted_calls[category] * guessed_calls(stats) /
		                               most(guesses[category], 1e-9);
		stats->merged.calls += stats->guessed.sampled_calls;
	}
}

bool item_totals_is_exact(const struct item_totals *totals) {
	double open_calls = totals->untallied_calls;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		open_calls += totals->uncounted_calls[category];
	}
	return open_calls == 0 && !totals->prorated;
}

double item_totals_floor_ns(const struct item_totals *totals) {
	return totals->floor_sum / most(totals->floors, 1);
}

void item_totals_restart(struct item_totals *totals) {
	struct item_totals fresh = {.lines = totals->lines, .fragment_lines = totals->fragment_lines};
	item_totals_finish(totals);
	*totals = fresh;
}

void item_totals_finish(struct item_totals *totals) {
	HASH_RELEASE(totals->items, free);
	*totals = (struct item_totals){0};
}
