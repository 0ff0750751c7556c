#include "report/why/answer.h"

#include <math.h>

#include "util/text.h"

#define SETTLED_ROUNDS 12
#define SETTLED_OF_ITSELF 0.1
#define SETTLED_OF_FRAME 0.015
#define SETTLED_SUBJECTS 3
#define SURE_MARGINS 1.35 /* 99%: of many subjects, one would pass 95% by chance */
#define BLIND_SHARE 0.3   /* of a frame */

static bool is_depth_only(const struct summary *watched, const char *target) {
	const struct description *description = titles_find(&watched->titles, target);
	return description != NULL && description->attachments != NULL &&
	       strcmp(description->attachments, DEPTH_ONLY) == 0;
}

/* That of the busiest item of one program, or with NULL of any. Colour shows more than depth. */
static const char *best_target(const struct summary *watched, const char *program) {
	const char *best = NULL;
	double most = 0;
	EACH_ITEM(stats, &watched->totals) {
		const char *const *keys = stats->id.keys;
		if (keys[KEY_TARGET] == NULL || keys[KEY_PROGRAM] == NULL ||
		    (program != NULL && keys[KEY_PROGRAM] != program)) {
			continue;
		}
		double weight =
		    item_stats_calls(stats) * (is_depth_only(watched, keys[KEY_TARGET]) ? 1e-6 : 1);
		best = weight > most ? keys[KEY_TARGET] : best;
		most = fmax(most, weight);
	}
	return best;
}

static const char *window_of(const struct summary *watched) {
	const struct ranking *targets = &watched->rankings[KEY_TARGET];
	for (size_t i = 0; i < targets->items.count; i++) {
		if (titles_describe(&watched->titles, targets->items.items[i].name, KEY_TARGET).kind ==
		    DESCRIBES_WINDOW) {
			return targets->items.items[i].name;
		}
	}
	return NULL;
}

static struct subject subject_of(const struct answer *answer, const struct rank_item *item,
                                 enum key key, struct saving saving) {
	const struct summary *watched = answer->watched;
	double frames = summary_ranked_frames(watched);
	struct description window =
	    titles_describe(&watched->titles, or_empty(answer->window), KEY_TARGET);
	struct subject subject = {item, saving, .calls = item->calls / frames,
	                          .vertices = item->vertices / frames};
	subject.significant = saving.ms > SURE_MARGINS * saving.margin;
	subject.fragments = watched->totals.has_fragments ? item->fragments / frames : NAN;
	subject.screens = window.width > 0 ? subject.fragments / window.width / window.height : NAN;
	subject.ns_a_fragment =
	    subject.significant && subject.fragments > 0 ? 1e6 * saving.ms / subject.fragments : NAN;
	subject.target = key == KEY_TARGET ? item->name : best_target(watched, item->name);
	return subject;
}

static int by_saving(const void *a, const void *b) {
	const struct subject *left = a;
	const struct subject *right = b;
	/* Where experiments show nothing, the order is that of the GPU times. */
	double lead =
	    left->significant ? left->saving.ms - right->saving.ms : left->item->ns - right->item->ns;
	return ORDER(right->significant, left->significant) ?: ORDER(0, lead);
}

/* The subjects are the costliest by the watched frames, which the trials' noise has no part in. */
static void fit_subjects(struct subject_list *list, const struct answer *answer, enum key key,
                         const struct round_list *rounds) {
	const struct ranking *ranking = &answer->watched->rankings[key];
	SCOPED struct factor *factors = xcalloc(ranking->items.count, sizeof(*factors));
	const struct rank_item *items[MOST_FACTORS];
	size_t count = 0;
	size_t capacity = savings_capacity(rounds);
	list->count = 0;
	ARRAY_EACH (item, &ranking->items) {
		if (item->kind != ITEM_NAMED) {
			continue;
		}
		if (count < capacity) {
			items[list->count++] = item;
		}
		factors[count++] = (struct factor){trial_key(item->name), item->ns / 1e6};
	}
	struct saving savings[MOST_FACTORS];
	savings_fit(savings, list->count, factors, count, rounds);
	for (size_t i = 0; i < list->count; i++) {
		list->items[i] = subject_of(answer, items[i], key, savings[i]);
	}
	qsort(list->items, list->count, sizeof(*list->items), by_saving);
}

/* GPU work that no experiment could touch would pass for the program's own time. */
static void withhold_if_blind(struct answer *answer) {
	struct diagnosis *diagnosis = &answer->diagnosis;
	const struct summary *watched = answer->watched;
	bool blames_program = diagnosis->limit == LIMIT_PROGRAM || diagnosis->limit == LIMIT_CAPPED;
	double gpu_share = watched->gpu_time.mean / fmax(watched->frame_time.mean, 1e-6);
	double tested_share = diagnosis->arms[ARM_NO_DRAWS].ms / diagnosis->frame_ms;
	if (blames_program && answer->facts & SPARING_FACTS && gpu_share - tested_share > BLIND_SHARE) {
		diagnosis->withheld = true;
		diagnosis->limit = LIMIT_COUNT;
		/* The savings of draws that store come from deducting their time, and so still hold. */
		if ((answer->facts & SPARING_FACTS) != FACT_STORING_DRAWS) {
			answer->items.count = answer->passes.count = 0;
		}
	}
}

void answer_init(struct answer *answer, const struct summary *watched,
                 const struct round_list rounds[ROUND_KINDS], unsigned facts) {
	*answer = (struct answer){watched, .facts = facts, .window = window_of(watched),
	                          .main_target = best_target(watched, NULL)};
	struct round_list calm[ROUND_KINDS] = {0};
	for (int kind = 0; kind < ROUND_KINDS; kind++) {
		rounds_without_hitches(&calm[kind], &rounds[kind]);
		for (size_t i = 0; i < calm[kind].count; i++) {
			answer->trials += calm[kind].items[i].count;
		}
	}
	diagnose(&answer->diagnosis, &calm[ROUND_FRAME], watched->categories[CATEGORY_COMPUTE].mean,
	         summary_timing(watched) == TIMING_ASYNC);
	fit_subjects(&answer->items, answer, KEY_PROGRAM, &calm[ROUND_ITEMS]);
	fit_subjects(&answer->passes, answer, KEY_TARGET, &calm[ROUND_PASSES]);
	withhold_if_blind(answer);
	answer->diagnosis.clear &=
	    !answer->diagnosis.withheld && calm[ROUND_FRAME].count >= SETTLED_ROUNDS / 2;
	for (int kind = 0; kind < ROUND_KINDS; kind++) {
		array_finish(&calm[kind]);
	}
}

static bool is_precise(struct saving saving, double frame_ms) {
	return saving.margin <= fmax(SETTLED_OF_ITSELF * saving.ms, SETTLED_OF_FRAME * frame_ms);
}

bool answer_is_settled(const struct answer *answer) {
	const struct diagnosis *diagnosis = &answer->diagnosis;
	bool settled = diagnosis->clear && answer->trials >= (size_t)SETTLED_ROUNDS * 4 * MOST_TRIALS &&
	               diagnosis->limit != LIMIT_COUNT &&
	               is_precise(diagnosis->parts[diagnosis->limit], diagnosis->frame_ms);
	for (size_t i = 0; i < SETTLED_SUBJECTS; i++) {
		settled &= i >= answer->items.count ||
		           is_precise(answer->items.items[i].saving, diagnosis->frame_ms);
		settled &= i >= answer->passes.count ||
		           is_precise(answer->passes.items[i].saving, diagnosis->frame_ms);
	}
	return settled;
}
