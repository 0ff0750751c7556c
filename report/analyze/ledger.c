#include "report/analyze/ledger.h"

#include <math.h>
#include <string.h>

#include "report/analyze/rows.h"
#include "util/number.h"

#define TAIL_FACTOR 2
#define SMALLEST_STEP 0.05

static struct account *account_of(struct ledger *ledger, const char *const keys[KEY_COUNT],
                                  unsigned mixed, enum category category) {
	struct account_id id = {.mixed = mixed, .category = category};
	for (int key = 0; key < KEY_COUNT; key++) {
		id.keys[key] = mixed & 1U << key ? NULL : keys[key];
	}
	struct account *account;
	HASH_FIND(hh, ledger->accounts, &id, sizeof(id), account);
	if (account == NULL && (account = calloc(1, sizeof(*account))) != NULL) {
		account->id = id;
		HASH_ADD(hh, ledger->accounts, id, sizeof(id), account);
		if (account->hh.tbl == NULL) {
			free(account);
			return NULL;
		}
	}
	return account;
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

static void observe(struct account *account, double events, uint32_t weight, double t, double c,
                    bool may_hold_idle) {
	c = most(c, 1);
	if (weight > 0) {
		moments_add(&account->any_samples, events, weight, t, c);
	}
	if (may_hold_idle) {
		return;
	}
	moments_add(&account->all, events, weight + 1.0, t, c);
	if (weight > 0) {
		moments_add(&account->samples, events, weight, t, c);
	}
}

/* Without a tally, samples stand for all the other calls of their run, also for those in parts
 * that happen to hold one item. */
static void guess_calls(struct account *account, const struct frame *frame, size_t index) {
	const struct event *event = &frame->events[index];
	bool is_part = event->split || (index + 1 < frame->event_count && event[1].split);
	account->guessed.sampled_calls += event->sample_weight;
	account->guessed.split_calls += is_part && event->calls > 1 ? event->calls : 0;
}

bool ledger_add_events(struct ledger *ledger, const struct frame *frame) {
	enum idle_time idle = frame_idle_time(frame);
	ledger->ranked_lines++;
	ledger->has_fragments |= frame->fragments_counted;
	ledger->has_vertices |= frame->counted;
	ledger->in_software |= frame->timing == TIMING_SYNC;
	ledger->floor_sum += (double)frame->floor_ns;
	ledger->floors += frame->floor_ns > 0;
	double calls = most((double)frame_totals(frame).calls, 1);
	double calls_before = 0;
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		struct account *account = account_of(ledger, event->keys, event->mixed, event->category);
		if (account == NULL) {
			return false;
		}
		account->vertices += (double)event_vertices(event);
		account->position_sum += calls_before / calls;
		account->positions++;
		calls_before += event->calls;
		bool may_hold_idle = !event_is_all_work(event, idle);
		if (may_hold_idle) {
			account->idle.ns += (double)event->duration_ns;
			account->idle.calls += event->calls;
		} else {
			account->clean.ns += (double)event->duration_ns;
			account->clean.calls += event->calls;
			account->clean.events += most(event->timings, 1);
			account->clean.timings += timing_share(frame, event);
			account->clean.flushed_timings +=
			    event->flushed && idle == IDLE_IN_NONE ? timing_share(frame, event) : 0;
		}
		if (!event->first_use && frame->timing != TIMING_NONE) {
			observe(account, 1, event->sample_weight, (double)event->duration_ns, event->calls,
			        may_hold_idle);
		}
		if (event->mixed != 0) {
			*(frame->counted ? &ledger->untallied_calls
			                 : &ledger->uncounted_calls[event->category]) += event->calls;
		} else if (!frame->counted) {
			guess_calls(account, frame, i);
		}
	}
	return true;
}

static bool add_work(struct ledger *ledger, const struct frame *frame) {
	double part = ledger->ranked_lines / ++ledger->lines;
	ledger->fragment_lines += frame->fragments_counted;
	double fragment_part = ledger->ranked_lines / most(ledger->fragment_lines, 1);
	if (frame->tally_count > 0 || tally_ends_with(frame->number)) {
		ledger->lines = ledger->ranked_lines = ledger->fragment_lines = 0;
	}
	for (size_t i = 0; part > 0 && i < frame->tally_count; i++) {
		const struct tally_entry *entry = &frame->tally[i];
		if (entry->work_groups + entry->fragments > 0) {
			struct account *account = account_of(ledger, entry->keys, 0, entry->category);
			if (account == NULL) {
				return false;
			}
			account->work_groups += part * (double)entry->work_groups;
			account->fragments += fragment_part * (double)entry->fragments;
		}
	}
	return true;
}

static void add_kept_times(struct account *account, const struct frame *frame,
                           const struct tally_entry *entry, double part) {
	double runs = (double)entry->runs;
	struct kept_runs *kept = entry->may_hold_idle ? &account->kept_idle : &account->kept_clean;
	kept->ns += part * (double)entry->duration_ns;
	kept->calls += part * (double)entry->calls;
	kept->runs += part * runs;
	account->prorated_variance += most(1 - part, 0) * pow(part * (double)entry->duration_ns, 2);
	struct event usual = {.duration_ns = (int64_t)((double)entry->duration_ns / runs)};
	kept->timings += entry->may_hold_idle ? 0 : part * runs * timing_share(frame, &usual);
	observe(account, runs, entry->sample_weight, (double)entry->duration_ns / runs,
	        (double)entry->calls / runs, entry->may_hold_idle);
}

bool ledger_add_tally(struct ledger *ledger, const struct frame *frame) {
	if (!add_work(ledger, frame)) {
		return false;
	}
	double calls = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		calls += (double)frame->tally[i].calls;
	}
	if (calls == 0 || ledger->untallied_calls == 0) {
		return true;
	}
	double part = ledger->untallied_calls / calls;
	ledger->prorated |= part != 1;
	ledger->tallied_calls += ledger->untallied_calls;
	ledger->untallied_calls = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		const struct tally_entry *entry = &frame->tally[i];
		struct account *account = account_of(ledger, entry->keys, 0, entry->category);
		if (account == NULL) {
			return false;
		}
		account->merged.calls += part * (double)entry->calls;
		account->merged.vertices += part * (double)entry->vertices;
		if (entry->duration_ns != NO_TIME && entry->runs > 0) {
			add_kept_times(account, frame, entry, part);
		}
	}
	return true;
}

static double guessed_calls(const struct account *account) {
	return most(account->guessed.sampled_calls - account->guessed.split_calls,
	            account->guessed.sampled_calls / 100);
}

/* Where flushing seldom keeps idle time out, samples that may hold some beat the few that do not.
 */
static void choose_samples(struct ledger *ledger) {
	double clean = 0;
	double any = 0;
	EACH_ACCOUNT(account, ledger) {
		clean += account->samples.events;
		any += account->any_samples.events;
	}
	if (clean >= any / 4) {
		return;
	}
	EACH_ACCOUNT(account, ledger) {
		account->samples = account->any_samples;
	}
}

static void stretch_kept(struct kept_runs *kept, double stretch) {
	*kept = (struct kept_runs){kept->ns * stretch, kept->calls * stretch, kept->runs * stretch,
	                           kept->timings * stretch};
}

void ledger_close(struct ledger *ledger) {
	choose_samples(ledger);
	double guesses[CATEGORY_COUNT] = {0};
	EACH_ACCOUNT(account, ledger) {
		guesses[account->id.category] += guessed_calls(account);
	}
	/* A report that was cut short lacks its last tally. */
	double stretch = 1 + ledger->untallied_calls / most(ledger->tallied_calls, 1);
	EACH_ACCOUNT(account, ledger) {
		size_t category = account->id.category;
		account->merged.calls *= stretch;
		account->merged.vertices *= stretch;
		stretch_kept(&account->kept_clean, stretch);
		stretch_kept(&account->kept_idle, stretch);
		account->guessed.sampled_calls = ledger->uncounted_calls[category] *
		                                 guessed_calls(account) / most(guesses[category], 1e-9);
		account->merged.calls += account->guessed.sampled_calls;
	}
}

bool ledger_is_exact(const struct ledger *ledger) {
	double open_calls = ledger->untallied_calls;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		open_calls += ledger->uncounted_calls[category];
	}
	return open_calls == 0 && !ledger->prorated;
}

double ledger_floor_ns(const struct ledger *ledger) {
	return ledger->floor_sum / most(ledger->floors, 1);
}

void ledger_restart(struct ledger *ledger) {
	struct ledger fresh = {.lines = ledger->lines, .fragment_lines = ledger->fragment_lines};
	ledger_finish(ledger);
	*ledger = fresh;
}

void ledger_finish(struct ledger *ledger) {
	HASH_RELEASE(ledger->accounts, free);
	*ledger = (struct ledger){0};
}
