#include "report/analyze/item_totals.h"

#include "report/analyze/rows.h"
#include "util/number.h"
#include "util/text.h"

#define SAME_WORK 0.9 /* runs of one demo can differ in the frames that count */

/* For two structs of one type that hold nothing but doubles. */
#define ADD_SCALED(to, from, factor) add_scaled(to, from, sizeof(*(to)) / (sizeof(double)), factor)

static void add_scaled(void *to, const void *from, size_t count, double factor) {
	for (size_t i = 0; i < count; i++) {
		((double *)to)[i] += factor * ((const double *)from)[i];
	}
}

static struct item_sums *sums_of(struct item_totals *totals, const char *const keys[KEY_COUNT],
                                 unsigned mixed, enum category category) {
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
	return &stats->sums;
}

/* Adds so many runs that are like `run`. */
static void observe(struct item_totals *totals, struct item_sums *sums, const struct event *run,
                    double runs, bool is_clean) {
	bool is_sample = run->sample_weight > 0;
	double w = is_sample ? run->sample_weight : 1;
	double q = w * (w + 1);
	double t = (double)run->duration_ns;
	double c = most(run->calls, 1);
	struct moments one = {1, w, w * t, w * c, q, q * t * t, q * t * c, q * c * c};
	if (is_sample || is_clean || run->mixed == 0) {
		enum witness clean = is_sample ? WITNESS_SAMPLES : WITNESS_OTHER_RUNS;
		ADD_SCALED(&sums->evidence[clean + !is_clean], &one, runs);
	}
	sums->samples += is_sample ? runs : 0;
	totals->categories[run->category].samples += is_sample ? runs : 0;
}

static void add_times(struct item_part *part, double ns, double calls, double runs, double timings,
                      bool is_clean) {
	*(is_clean ? &part->clean.ns : &part->idle.ns) += ns;
	*(is_clean ? &part->clean.calls : &part->idle.calls) += calls;
	part->clean.runs += is_clean ? runs : 0;
	part->clean.timings += is_clean ? timings : 0;
}

/* Without a tally, samples stand for all the other calls of their run, also for those in parts
 * that happen to hold one item. */
static double guess_calls(const struct frame *frame, const struct event *event) {
	bool is_part =
	    event->split || (event + 1 < frame->events + frame->event_count && event[1].split);
	return (double)event->sample_weight - (is_part && event->calls > 1 ? event->calls : 0);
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
		struct item_sums *sums = sums_of(totals, event->keys, event->mixed, event->category);
		bool is_clean = event_is_all_work(event, idle);
		double timings = timing_share(frame, event);
		sums->position_sum += calls_before / calls;
		sums->positions++;
		calls_before += event->calls;
		if (event->untimed) {
			sums->joined.calls += event->calls;
			continue;
		}
		sums->own.calls += event->calls;
		sums->own.vertices += (double)event_vertices(event);
		add_times(&sums->own, (double)event->duration_ns, event->calls, most(event->timings, 1),
		          timings, is_clean);
		sums->own.clean.flushed_timings += event->flushed && idle == IDLE_IN_NONE ? timings : 0;
		if (!event->first_use && frame->timing != TIMING_NONE) {
			observe(totals, sums, event, 1, is_clean);
		}
		if (event->mixed != 0) {
			*(frame->counted ? &totals->untallied_calls
			                 : &totals->categories[event->category].uncounted_calls) +=
			    event->calls;
		} else if (!frame->counted) {
			sums->guessed_calls += guess_calls(frame, event);
		}
	}
}

/* `part` of the entry lies in the lines that count. */
static void add_entry(struct item_totals *totals, const struct frame *frame,
                      const struct tally_entry *entry, double part) {
	struct item_sums *sums = sums_of(totals, entry->keys, 0, entry->category);
	sums->merged.calls += part * (double)entry->calls;
	sums->merged.vertices += part * (double)entry->vertices;
	if (entry->duration_ns == NO_TIME || entry->runs == 0) {
		return;
	}
	double ns = part * (double)entry->duration_ns;
	double runs = part * (double)entry->runs;
	struct event usual = {.duration_ns = entry->duration_ns / (int64_t)entry->runs,
	                      .calls = (uint32_t)(entry->calls / entry->runs),
	                      .sample_weight = entry->sample_weight,
	                      .category = entry->category};
	add_times(&sums->merged, ns, part * (double)entry->calls, runs,
	          runs * timing_share(frame, &usual), !entry->may_hold_idle);
	sums->merged.variance += most(1 - part, 0) * ns * ns;
	observe(totals, sums, &usual, runs, !entry->may_hold_idle);
}

void item_totals_add_tally(struct item_totals *totals, const struct frame *frame) {
	double line_part = totals->ranked_lines / ++totals->lines;
	totals->fragment_lines += frame->fragments_counted;
	double fragment_part = totals->ranked_lines / most(totals->fragment_lines, 1);
	if (frame->tally_count > 0 || tally_ends_with(frame->number)) {
		totals->lines = totals->ranked_lines = totals->fragment_lines = 0;
	}
	double calls = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		calls += (double)frame->tally[i].calls;
	}
	double part = calls > 0 ? totals->untallied_calls / calls : 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		const struct tally_entry *entry = &frame->tally[i];
		if (line_part > 0 && entry->work_groups + entry->fragments > 0) {
			struct item_sums *sums = sums_of(totals, entry->keys, 0, entry->category);
			sums->work_groups += line_part * (double)entry->work_groups;
			sums->fragments += fragment_part * (double)entry->fragments;
		}
		if (part > 0) {
			add_entry(totals, frame, entry, part);
		}
	}
	if (part > 0) {
		totals->inexact |= part != 1;
		totals->tallied_calls += totals->untallied_calls;
		totals->untallied_calls = 0;
	}
}

void item_totals_close(struct item_totals *totals) {
	double guesses[CATEGORY_COUNT] = {0};
	EACH_ITEM(stats, totals) {
		struct item_sums *sums = &stats->sums;
		sums->guessed_calls = most(sums->guessed_calls, 0);
		guesses[stats->id.category] += sums->guessed_calls;
		/* A report that was cut short lacks its last tally. */
		ADD_SCALED(&sums->merged, &sums->merged,
		           totals->untallied_calls / most(totals->tallied_calls, 1));
	}
	EACH_ITEM(stats, totals) {
		double uncounted = totals->categories[stats->id.category].uncounted_calls;
		stats->sums.guessed_calls *= uncounted / most(guesses[stats->id.category], 1);
		stats->sums.merged.calls += stats->sums.guessed_calls;
		totals->inexact |= uncounted + totals->untallied_calls > 0;
	}
}

static uint64_t digest_of(const struct item_id *id) {
	uint64_t digest = id->mixed << 8 | id->category;
	for (int key = 0; key < KEY_COUNT; key++) {
		const char *text = or_empty(id->keys[key]);
		digest = XXH3_64bits_withSeed(text, strlen(text), digest + 1);
	}
	return digest;
}

struct twin {
	uint64_t digest;
	const struct item_stats *stats;
};

static int by_digest(const void *a, const void *b) {
	return ORDER(((const struct twin *)a)->digest, ((const struct twin *)b)->digest);
}

static bool are_close(double a, double b) {
	return least(a, b) >= SAME_WORK * most(a, b);
}

bool item_totals_borrow_samples(struct item_totals *totals, const struct item_totals *other) {
	SCOPED ARRAY(struct twin) twins = {0};
	EACH_ITEM(stats, other) {
		array_add(&twins, ((struct twin){digest_of(&stats->id), stats}));
	}
	array_sort(&twins, by_digest);
	double samples = 0;
	EACH_ITEM(stats, totals) {
		const struct twin *twin =
		    array_find(&twins, &(struct twin){.digest = digest_of(&stats->id)}, by_digest);
		struct item_sums *sums = &stats->sums;
		const struct item_sums *more = twin != NULL ? &twin->stats->sums : NULL;
		if (more != NULL && are_close(item_stats_calls(stats), item_stats_calls(twin->stats)) &&
		    are_close(sums->own.vertices + sums->merged.vertices,
		              more->own.vertices + more->merged.vertices)) {
			ADD_SCALED(&sums->evidence, &more->evidence, 1);
			sums->samples += more->samples;
			samples += more->samples;
		}
	}
	return samples > 0;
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
