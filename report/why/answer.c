#include "report/why/answer.h"

#include <math.h>
#include <sys/param.h>

#define FEWEST_CLEAR_ROUNDS 6
#define SETTLED_ROUNDS 20
#define SETTLED_SUBJECTS 3
#define BLIND_SHARE 0.3 /* of a frame */
#define LIMITER_SHARE 0.1
#define COMPARED_PASSES 6
#define WINDOW_WEIGHT 1.2 /* so that it wins over a pass with the same draws */

/* The window, and the target with most draws that is not there for its depth alone. */
static void find_targets(struct answer *answer) {
	const struct summary *watched = answer->view->summary;
	double most = 0;
	ARRAY_EACH (target, &watched->rankings[KEY_TARGET].items) {
		struct description description =
		    titles_describe(&watched->titles, target->name, KEY_TARGET);
		bool is_window = description.kind == DESCRIBES_WINDOW;
		answer->window = is_window && answer->window == NULL ? target->name : answer->window;
		double draws = 0;
		EACH_ITEM(stats, &watched->totals) {
			bool counts = stats->id.keys[KEY_TARGET] == target->name && stats->id.mixed == 0 &&
			              stats->id.category == CATEGORY_RENDER;
			draws += counts ? item_stats_calls(stats) * (is_window ? WINDOW_WEIGHT : 1) : 0;
		}
		if (draws > most && strcmp(or_empty(description.attachments), DEPTH_ONLY) != 0 &&
		    !target_is_shadow_map(&watched->titles, target->name, &watched->totals)) {
			most = draws;
			answer->main_target = target->name;
		}
	}
}

/* GPU work that no experiment could touch would pass for some other part of the frame. */
static void withhold_if_blind(struct answer *answer) {
	struct diagnosis *diagnosis = &answer->diagnosis;
	const struct summary *watched = answer->view->summary;
	bool blames_cpu = diagnosis->limit >= LIMIT_DRIVER && diagnosis->limit != LIMIT_COUNT;
	double gpu_share = watched->gpu_time.mean / fmax(watched->frame_time.mean, 1e-6);
	double tested_share = diagnosis->arms[ARM_NO_DRAWS].ms / diagnosis->frame_ms;
	if (blames_cpu && answer->facts & SPARING_FACTS && gpu_share - tested_share > BLIND_SHARE) {
		diagnosis->withheld = true;
		diagnosis->limit = LIMIT_COUNT;
		diagnosis->clear = false;
	}
}

static void find_alike_passes(struct answer *answer) {
	const struct subject *passes = answer->passes.items;
	for (size_t i = 1; i < answer->passes.count && i < COMPARED_PASSES; i++) {
		for (size_t j = 0; j < i && answer->alike[0] == NULL; j++) {
			if (passes[i].significant && passes_draw_alike(answer->view, passes[i].keys[KEY_TARGET],
			                                               passes[j].keys[KEY_TARGET])) {
				answer->alike[0] = &passes[j];
				answer->alike[1] = &passes[i];
			}
		}
	}
}

static void fit(struct subject_list *list, const struct answer *answer, enum grouping grouping,
                const struct round_list *play, struct reference reference) {
	const struct diagnosis *diagnosis = &answer->diagnosis;
	SCOPED struct round_list rounds = {0};
	struct description window =
	    titles_describe(&answer->view->summary->titles, or_empty(answer->window), KEY_TARGET);
	rounds_select(&rounds, play, grouping == GROUP_BY_PASS ? ROUND_PASSES : ROUND_ITEMS, 0,
	              reference);
	subjects_list(list, answer->view, grouping, (double)window.width * window.height,
	              answer->frames_a_swap);
	/* A limiter would hide what half of all things cost together. */
	bool has_limiter = diagnosis->cap_ms > 0 ||
	                   diagnosis->parts[LIMIT_CAPPED].ms > LIMITER_SHARE * diagnosis->frame_ms;
	ARRAY_EACH (round, &rounds) {
		for (size_t i = 0; has_limiter && i < round->count; i++) {
			round->trials[i].ms -= round->trials[i].slept_ms;
		}
	}
	/* But where it sets the pace whatever is drawn, leaving one out saves nothing. */
	bool is_futile = diagnosis->limit == LIMIT_CAPPED &&
	                 !saving_is_real(diagnosis->arms[ARM_NO_DRAWS], 1, diagnosis->frame_ms);
	subjects_fit(list, &rounds, is_futile ? INFINITY : diagnosis->frame_ms);
}

void answer_init(struct answer *answer, const struct view *view, const struct round_list *rounds,
                 struct question question) {
	const struct summary *watched = view->summary;
	SCOPED struct round_list play = {0};
	SCOPED struct round_list whole_frames = {0};
	struct reference reference = {watched->briefs.items,
	                              question.repeats ? watched->briefs.count : 0};
	sort_items(watched->briefs.items, reference.count, sizeof(struct brief), brief_order);
	*answer = (struct answer){view, .frames.first = NO_FRAME};
	answer->frames_a_swap = rounds_of_play(&play, rounds, &view->selection->frames);
	ARRAY_EACH (round, &play) {
		struct frame_span *frames = &answer->frames;
		answer->facts |= round->facts;
		answer->trials += round->count;
		frames->first = MIN(frames->first, round->trials[0].frames.first);
		frames->last = MAX(frames->last, round->trials[round->count - 1].frames.last);
	}
	find_targets(answer);
	rounds_select(&whole_frames, &play, ROUND_FRAME, 0, reference);
	diagnose(&answer->diagnosis, &whole_frames, summary_timing(watched) == TIMING_ASYNC);
	answer->diagnosis.clear &= whole_frames.count >= FEWEST_CLEAR_ROUNDS;
	withhold_if_blind(answer);
	fit(&answer->items, answer, question.grouping, &play, reference);
	fit(&answer->passes, answer, GROUP_BY_PASS, &play, reference);
	find_alike_passes(answer);
	changes_init(&answer->changes,
	             &(struct remedy_sources){view, &answer->diagnosis, &answer->passes, answer->window,
	                                      answer->main_target, !question.is_attached},
	             &play, reference);
	answer->may_be_menu = answer->trials > 0 && !(answer->facts & FACT_DEPTH_TEST) &&
	                      view->selection->basis == BASIS_ONE_SCENE && !question.is_attached;
}

static bool are_settled(const struct subject_list *list, double frame_ms) {
	const struct subject *items = list->items;
	bool settled = subjects_have_leader(list) || !items[0].significant;
	for (size_t i = 0; i < SETTLED_SUBJECTS && i < list->count; i++) {
		settled &= saving_is_precise(items[i].saving, frame_ms);
	}
	return settled;
}

bool answer_is_settled(const struct answer *answer) {
	const struct diagnosis *diagnosis = &answer->diagnosis;
	bool settled = diagnosis->clear && diagnosis->rounds >= SETTLED_ROUNDS &&
	               !answer->may_be_menu && diagnosis->limit != LIMIT_COUNT &&
	               saving_is_precise(diagnosis->parts[diagnosis->limit], diagnosis->frame_ms) &&
	               are_settled(&answer->items, diagnosis->frame_ms) &&
	               (answer->passes.count < 2 || are_settled(&answer->passes, diagnosis->frame_ms));
	ARRAY_EACH (change, &answer->changes) {
		settled &= change->arm == ARM_KEPT_HEAP || /* whose rounds are limited */
		           (change->rounds == 0 ? change->idle_rounds > 0
		                                : saving_is_precise(change->saving, diagnosis->frame_ms));
	}
	return settled;
}
