#include "report/analyze/select.h"

#include <math.h>

#include "report/analyze/stats.h"

/* Scenes are told apart by what they draw, which is the same on any machine. Time only ranks them.
 * The figures are those of Extreme Tux Racer, TORCS and OpenArena. */
#define WINDOW 10          /* frames on each side of a cut */
#define FEWEST_CALLS 10    /* with fewer on both sides, a frame says too little */
#define SUDDEN_FACTOR 3    /* in calls; a player who turns changes them by up to 2.2 */
#define LOADED_FACTOR 1.5  /* across a load; entering a race changes calls or vertices by 2.3 */
#define RETURN_FACTOR 1.25 /* back to a menu that costs far less; its calls may have drifted */
#define LOAD_BYTES (1 << 20)
#define LOAD_FACTOR 8 /* over the uploads of other frames, as video uploads in all */
#define LASTING_FRAMES 30
#define LIGHT_CALLS 0.2    /* of play's */
#define CHEAP_GPU_TIME 0.6 /* of play's; a menu with more calls than the race has 0.4 */
#define SHORTEST_MENU_NS (NS_PER_S / 2)
#define LOADING_UPLOADS 5 /* frames with at least: */
#define UPLOAD_BYTES (64 << 10)

/* A scene's first frames fill the caches. */
#define SLOW_FACTOR 3
#define SLOW_EXCESS_NS (20 * NS_PER_MS)
#define SETTLING_FRAMES 5
#define MOST_SLOW_FRAMES 30
#define SHORTEST_START_UP_NS (100 * NS_PER_MS)

#define GPU_QUEUE_FRAMES 2 /* on each side of a pause, which share its fate */
#define FEWEST_FRAMES 3    /* that must remain */

#define LEAST_CORRELATION 0.7
#define SHORT_RUN 10 /* times fewer frames than the longest */
#define UNEVEN_RUNS 1.1

const char *const phase_kind_names[PHASE_KIND_COUNT] = {
    "play",          "start-up", "loading", "menu",    "other scene", "before play",
    "hidden window", "stopped",  "turn",    "picture", "hold",        "not in all runs"};

/* The frames that were shown, by number, and the phase of each. */
struct shown {
	const struct brief **rows;
	uint8_t *kinds;
	size_t count;
	double *scratch;
};

/* The frames between two cuts, with their medians. */
struct scene {
	size_t first, end;
	double calls, vertices, gpu_ns, ns; /* the last is a sum */
	size_t uploads, level;              /* frames that upload; loads before it */
	bool is_return;                     /* to the screen from which a level was loaded */
};

static struct distribution describe(const struct shown *shown, size_t first, size_t end,
                                    int figure) {
	for (size_t i = first; i < end; i++) {
		shown->scratch[i - first] = brief_figure(shown->rows[i], figure);
	}
	return stats_describe(shown->scratch, end - first);
}

/* Cuts. */

/* 1 if most frames from `at` on have `factor` times what most before it have, -1 for the reverse,
 * and else 0. */
static int step_at(const struct shown *shown, size_t at, int figure, double factor) {
	struct distribution before = describe(shown, at > WINDOW ? at - WINDOW : 0, at, figure);
	struct distribution after =
	    describe(shown, at, at + WINDOW < shown->count ? at + WINDOW : shown->count, figure);
	return (after.p25 > factor * before.p75) - (before.p25 > factor * after.p75);
}

static bool lie_apart(double a, double b, double factor) {
	return a > factor * b || b > factor * a;
}

static bool is_load(const struct shown *shown, size_t at) {
	double bytes = (double)wide(shown->rows[at]->uploaded_bytes);
	size_t end = at + WINDOW < shown->count ? at + WINDOW : shown->count;
	return bytes >= LOAD_BYTES && bytes > LOAD_FACTOR * describe(shown, at, end, BRIEF_UPLOADS).p25;
}

enum cut { CUT_NONE, CUT_SCREEN, CUT_LEVEL, CUT_RETURN };

/* A menu opens at once. A level begins with a load; or else with fewer calls that cost more, which
 * no heavier part of one scene has. */
static enum cut cut_at(const struct shown *shown, size_t at) {
	double before = (double)wide(shown->rows[at - 1]->calls);
	double after = (double)wide(shown->rows[at]->calls);
	if (fmax(before, after) < FEWEST_CALLS) {
		return CUT_NONE;
	}
	int step = lie_apart(before, after, LOADED_FACTOR)
	               ? step_at(shown, at, BRIEF_CALLS, LOADED_FACTOR)
	               : 0;
	if (is_load(shown, at) ? step_at(shown, at, BRIEF_CALLS, LOADED_FACTOR) != 0 ||
	                             step_at(shown, at, BRIEF_VERTICES, LOADED_FACTOR) != 0
	                       : step != 0 && step_at(shown, at, BRIEF_GPU, LOADED_FACTOR) == -step) {
		return CUT_LEVEL;
	}
	return step != 0 && lie_apart(before, after, SUDDEN_FACTOR) &&
	               step_at(shown, at, BRIEF_CALLS, SUDDEN_FACTOR) != 0
	           ? CUT_SCREEN
	           : CUT_NONE;
}

/* Scenes. */

static struct scene scene_of(const struct shown *shown, size_t first, size_t end, size_t level) {
	struct scene scene = {first,
	                      end,
	                      describe(shown, first, end, BRIEF_CALLS).median,
	                      describe(shown, first, end, BRIEF_VERTICES).median,
	                      describe(shown, first, end, BRIEF_GPU).median,
	                      .level = level};
	for (size_t i = first; i < end; i++) {
		scene.ns += (double)wide(shown->rows[i]->frame_ns);
		scene.uploads += wide(shown->rows[i]->uploaded_bytes) >= UPLOAD_BYTES;
	}
	return scene;
}

static bool lasts(const struct scene *scene) {
	return scene->end - scene->first >= LASTING_FRAMES;
}

static bool is_cheap(const struct scene *scene, const struct scene *play) {
	return scene->gpu_ns < CHEAP_GPU_TIME * play->gpu_ns;
}

/* A title card that fills the screen can cost as much as play does; and on a fast GPU, so can a
 * menu with next to no vertices. */
static bool is_light(const struct scene *scene, const struct scene *play) {
	bool is_flat = scene->vertices < LIGHT_CALLS * play->vertices;
	return scene->calls <= LIGHT_CALLS * play->calls &&
	       scene->gpu_ns <= (scene < play ? 2
	                         : is_flat    ? 1
	                                      : CHEAP_GPU_TIME) *
	                            play->gpu_ns;
}

static bool are_alike(const struct scene *a, const struct scene *b) {
	return !lie_apart(a->calls, b->calls, LOADED_FACTOR) &&
	       !lie_apart(a->vertices, b->vertices, LOADED_FACTOR);
}

/* Whether the calls leap to those of `screen`, the scene before the first level, or of its end. */
static bool returns_at(const struct shown *shown, size_t at, const struct scene *screen) {
	if (at < LASTING_FRAMES || at + LASTING_FRAMES > shown->count ||
	    !lie_apart((double)wide(shown->rows[at - 1]->calls), (double)wide(shown->rows[at]->calls),
	               RETURN_FACTOR)) {
		return false;
	}
	struct scene before = scene_of(shown, at - LASTING_FRAMES, at, 0);
	struct scene after = scene_of(shown, at, at + LASTING_FRAMES, 0);
	struct scene left = scene_of(shown, screen->end - WINDOW, screen->end, 0);
	double factor = is_cheap(&after, &before) ? RETURN_FACTOR : LOADED_FACTOR;
	return (are_alike(&after, &left) || are_alike(&after, screen)) && !are_alike(&before, &left) &&
	       after.gpu_ns < before.gpu_ns && step_at(shown, at, BRIEF_CALLS, factor) != 0;
}

/* The last scene that lasts, unless it is a menu or a short epilogue. NULL if none lasts. */
static const struct scene *settled_scene(const struct scene *scenes, size_t count) {
	const struct scene *settled = NULL;
	const struct scene *opening = NULL;
	for (const struct scene *scene = scenes; scene < scenes + count; scene++) {
		if (!lasts(scene)) {
			continue;
		}
		opening = opening != NULL ? opening : scene;
		bool steps_back =
		    settled != NULL &&
		    (scene->is_return || is_light(scene, settled) ||
		     (is_cheap(scene, settled) && (scene->ns < settled->ns || are_alike(scene, opening))));
		settled = steps_back ? settled : scene;
	}
	return settled;
}

/* `opening` is the first scene that lasts and is not light. */
static enum phase_kind kind_of_scene(const struct shown *shown, const struct scene *scene,
                                     const struct scene *play, const struct scene *opening) {
	size_t frames = scene->end - scene->first;
	bool is_brief = frames < WINDOW ||
	                (scene->end < shown->count && scene > opening && scene->ns < SHORTEST_MENU_NS);
	if (is_brief && scene < opening) {
		return PHASE_START_UP;
	}
	bool uploads = scene->uploads >= LOADING_UPLOADS && scene->uploads >= frames / WINDOW;
	if (!is_brief && (is_light(scene, play) ||
	                  (uploads && scene < play && scene->calls <= LIGHT_CALLS * play->calls))) {
		return uploads ? PHASE_LOADING : PHASE_MENU;
	}
	if (scene->is_return) {
		return PHASE_MENU;
	}
	if (scene->level == play->level || are_alike(scene, play)) {
		return PHASE_PLAY;
	}
	/* Whatever a program shows before it loads its first level is not that level. */
	if (scene->level <= opening->level ||
	    (opening->level != play->level && are_alike(scene, opening))) {
		return is_cheap(scene, play) ? PHASE_MENU : PHASE_OTHER_SCENE;
	}
	return is_cheap(scene, play) && lasts(scene) ? PHASE_OTHER_SCENE : PHASE_PLAY;
}

/* Caches fill within a few frames. More than that are a slow scene. */
static void leave_out_settling(const struct shown *shown, const struct scene *scene) {
	int64_t usual_ns = (int64_t)describe(shown, scene->first, scene->end, BRIEF_FRAME).median;
	size_t end = scene->first;
	int64_t slow_ns = 0;
	bool loads = false;
	for (size_t i = end; i < scene->end && i < end + SETTLING_FRAMES; i++) {
		int64_t ns = wide(shown->rows[i]->frame_ns);
		bool is_slow = ns >= max64(SLOW_FACTOR * usual_ns, usual_ns + SLOW_EXCESS_NS);
		bool is_loading = scene->first > 0 && is_load(shown, i);
		loads |= is_loading;
		slow_ns += is_slow ? ns : 0;
		end = is_slow || is_loading ? i + 1 : end;
	}
	bool is_start = scene->first == 0 && shown->rows[0]->number < SETTLING_FRAMES;
	if (end - scene->first <= MOST_SLOW_FRAMES &&
	    (is_start ? slow_ns >= SHORTEST_START_UP_NS : scene->first > 0)) {
		memset(shown->kinds + scene->first, loads ? PHASE_LOADING : PHASE_START_UP,
		       end - scene->first);
	}
}

NAMED_ARRAY(scene_list, struct scene);

static void find_scenes(struct scene_list *scenes, const struct shown *shown) {
	struct scene screen = {0};
	enum cut began = CUT_NONE;
	for (size_t first = 0, at = 1, level = 0; at <= shown->count; at++) {
		enum cut cut = at == shown->count ? CUT_SCREEN
		               : screen.end > 0 && level > screen.level && returns_at(shown, at, &screen)
		                   ? CUT_RETURN
		                   : cut_at(shown, at);
		if (cut == CUT_NONE) {
			continue;
		}
		struct scene scene = scene_of(shown, first, at, level);
		scene.is_return = began == CUT_RETURN;
		array_add(scenes, scene);
		if (lasts(&scene) && (screen.end == 0 || level == screen.level || scene.is_return)) {
			screen = scene;
		}
		level += cut != CUT_SCREEN ||
		         (scene.uploads >= LOADING_UPLOADS && at < shown->count &&
		          scene.calls <= LIGHT_CALLS * (double)wide(shown->rows[at]->calls));
		first = at;
		began = cut;
	}
}

/* Returns whether there are several. */
static bool judge_scenes(const struct shown *shown) {
	SCOPED struct scene_list scenes = {0};
	find_scenes(&scenes, shown);
	const struct scene *play = scenes.count > 0 ? settled_scene(scenes.items, scenes.count) : NULL;
	const struct scene *opening = scenes.items;
	while (play != NULL && opening < play && (!lasts(opening) || is_light(opening, play))) {
		opening++;
	}
	bool several = false;
	for (const struct scene *scene = scenes.items;
	     play != NULL && scene < scenes.items + scenes.count; scene++) {
		enum phase_kind kind = kind_of_scene(shown, scene, play, opening);
		memset(shown->kinds + scene->first, kind, scene->end - scene->first);
		several |= kind != PHASE_PLAY && kind != PHASE_START_UP;
		if (kind == PHASE_PLAY &&
		    (scene->first == 0 || shown->kinds[scene->first - 1] != PHASE_PLAY ||
		     scene->level != scene[-1].level)) {
			leave_out_settling(shown, scene);
		}
	}
	for (size_t i = 1; i < shown->count; i++) {
		bool still_loads =
		    shown->kinds[i] == PHASE_START_UP && shown->kinds[i - 1] == PHASE_LOADING;
		shown->kinds[i] = still_loads ? PHASE_LOADING : shown->kinds[i];
	}
	return several;
}

/* Facts. */

/* On a software renderer, nothing is carried over a pause between two frames. */
static enum phase_kind interruption_at(const struct shown *shown, size_t at) {
	static const enum phase_kind kinds[INTERRUPTION_COUNT] = {[INTERRUPTION_HIDDEN] = PHASE_HIDDEN,
	                                                          [INTERRUPTION_STOPPED] =
	                                                              PHASE_STOPPED,
	                                                          [INTERRUPTION_HOLD] = PHASE_HOLD};
	static const enum phase_kind pauses[INTERRUPTION_COUNT] = {
	    [INTERRUPTION_TURN] = PHASE_TURN, [INTERRUPTION_PICTURE] = PHASE_PICTURE};
	/* It takes a moment to learn that a window is hidden. */
	bool is_edge = shown->rows[at]->hitch && at + 1 < shown->count &&
	               shown->rows[at + 1]->interruption == INTERRUPTION_HIDDEN;
	enum phase_kind kind = kinds[shown->rows[at + is_edge]->interruption];
	for (size_t i = at + 1 > GPU_QUEUE_FRAMES ? at + 1 - GPU_QUEUE_FRAMES : 0;
	     i <= at + GPU_QUEUE_FRAMES && i < shown->count && shown->rows[at]->timing != TIMING_SYNC;
	     i++) {
		kind = kind == PHASE_PLAY ? pauses[shown->rows[i]->interruption] : kind;
	}
	return kind;
}

static void leave_out_interruptions(const struct shown *shown) {
	size_t remaining = 0;
	for (size_t i = 0; i < shown->count; i++) {
		remaining += shown->kinds[i] == PHASE_PLAY && interruption_at(shown, i) == PHASE_PLAY;
	}
	for (size_t i = 0; remaining >= FEWEST_FRAMES && i < shown->count; i++) {
		shown->kinds[i] =
		    shown->kinds[i] == PHASE_PLAY ? interruption_at(shown, i) : shown->kinds[i];
	}
}

/* The selection. */

/* Each phase also takes the lines before its frames that were not shown themselves. */
static void list_phases(struct selection *selection, const struct shown *shown,
                        struct frame_span all, bool with_calls) {
	for (size_t i = 0; i < shown->count; i++) {
		const struct brief *row = shown->rows[i];
		if (i == 0 || shown->kinds[i] != shown->kinds[i - 1]) {
			array_add(
			    &selection->phases,
			    ((struct phase){shown->kinds[i],
			                    .first = i > 0 ? shown->rows[i - 1]->number + 1 : all.first}));
		}
		struct phase *phase = &selection->phases.items[selection->phases.count - 1];
		phase->last = i + 1 < shown->count ? row->number : all.last;
		phase->frames += row->frames;
		phase->hitches += row->hitch;
		phase->ns += row->frames * (double)wide(row->frame_ns);
		if (phase->kind == PHASE_PLAY && with_calls) {
			array_add(&selection->calls,
			          ((struct frame_calls){row->number, (uint64_t)wide(row->calls)}));
		}
	}
	ARRAY_EACH (phase, &selection->phases) {
		if (phase->kind == PHASE_PLAY) {
			array_add(&selection->frames, ((struct frame_span){phase->first, phase->last}));
		}
	}
	if (selection->phases.count == 1 || selection->frames.count == 0) {
		selection->basis = selection->phases.count > 0 && selection->frames.count == 0
		                       ? BASIS_RANGE
		                       : selection->basis;
		selection->phases.count = selection->frames.count = 0;
		array_add(&selection->frames, all);
	}
}

void select_frames(struct selection *selection, const struct brief *rows, size_t count,
                   struct frame_choice choice) {
	SCOPED const struct brief **sorted = xcalloc(count, sizeof(struct brief *));
	SCOPED uint8_t *kinds = xcalloc(count, 1);
	SCOPED double *scratch = xcalloc(count, sizeof(double));
	struct shown shown = {sorted, kinds, .scratch = scratch};
	struct frame_span all = {NO_FRAME, 0};
	bool is_one_run = true; /* several runs in one file share their numbers */
	for (const struct brief *row = rows; row < rows + count; row++) {
		all.first =
		    row->number < all.first && row->number >= choice.first ? row->number : all.first;
		all.last = row->number > all.last ? row->number : all.last;
		is_one_run &= row == rows || row->number != rows->number;
		shown.rows[shown.count] = row;
		shown.count += row->paced;
	}
	shown.count *= is_one_run;
	sort_items(shown.rows, shown.count, sizeof(struct brief *), briefs_by_number);

	*selection = (struct selection){.basis = choice.is_exact ? BASIS_RANGE : BASIS_JOINED};
	if (!choice.is_exact && is_one_run) {
		bool is_marked = choice.play_mark <= all.last;
		for (size_t i = 0; is_marked && i < shown.count && shown.rows[i]->number < choice.play_mark;
		     i++) {
			shown.kinds[i] = PHASE_BEFORE_PLAY;
		}
		selection->basis = is_marked              ? BASIS_MARK
		                   : judge_scenes(&shown) ? BASIS_SCENE
		                                          : BASIS_ONE_SCENE;
		/* Whoever skips a beginning has said how long the start-up is. */
		if (choice.first > 0 && selection->basis == BASIS_ONE_SCENE) {
			memset(shown.kinds, PHASE_PLAY, shown.count);
		}
		leave_out_interruptions(&shown);
	}
	for (; shown.count > 0 && shown.rows[0]->number < choice.first; shown.count--) {
		shown.rows++;
		shown.kinds++;
	}
	for (size_t i = 0; choice.shared != NULL && i < shown.count; i++) {
		if (shown.kinds[i] == PHASE_PLAY && !frame_set_has(choice.shared, shown.rows[i]->number)) {
			shown.kinds[i] = PHASE_UNSHARED;
			selection->basis = BASIS_SHARED;
		}
	}
	list_phases(selection, &shown, all, choice.lists_calls);
	selection->first = selection->frames.items[0].first;
	selection->last = selection->frames.items[selection->frames.count - 1].last;
}

void selection_finish(struct selection *selection) {
	array_finish(&selection->frames);
	array_finish(&selection->phases);
	array_finish(&selection->calls);
}

static int holds_frame(const void *frame, const void *item) {
	const struct frame_span *span = item;
	uint64_t number = *(const uint64_t *)frame;
	return (number > span->last) - (number < span->first);
}

bool frame_set_has(const struct frame_set *set, uint64_t frame) {
	return array_find(set, &frame, holds_frame) != NULL;
}

/* Several runs. */

/* Whether their numbers of calls rise and fall together, from each frame that both have to the
 * next. */
static bool move_together(const struct selection *a, const struct selection *b) {
	double products = 0;
	double squares[2] = {0};
	for (size_t i = 1, j = 1; i < a->calls.count && j < b->calls.count;) {
		const struct frame_calls *left = &a->calls.items[i];
		const struct frame_calls *right = &b->calls.items[j];
		if (left->number == right->number && left[-1].number == right[-1].number) {
			double steps[] = {(double)left->calls - (double)left[-1].calls,
			                  (double)right->calls - (double)right[-1].calls};
			products += steps[0] * steps[1];
			squares[0] += steps[0] * steps[0];
			squares[1] += steps[1] * steps[1];
		}
		i += left->number <= right->number;
		j += left->number >= right->number;
	}
	return products > LEAST_CORRELATION * sqrt(squares[0] * squares[1]);
}

static void intersect(struct frame_set *set, const struct frame_span *others, size_t count) {
	struct frame_set both = {0};
	for (size_t i = 0, j = 0; i < set->count && j < count;) {
		struct frame_span a = set->items[i];
		struct frame_span span = {a.first > others[j].first ? a.first : others[j].first,
		                          a.last < others[j].last ? a.last : others[j].last};
		if (span.first <= span.last) {
			array_add(&both, span);
		}
		*(a.last == span.last ? &i : &j) += 1;
	}
	array_finish(set);
	*set = both;
}

/* A report begins and ends with a tally too. */
static void keep_whole_tallies(struct frame_set *set, uint64_t last_frame) {
	struct frame_span span = {set->items[0].first, set->items[set->count - 1].last};
	while (span.first > 0 && !tally_ends_with(span.first - 1)) {
		span.first++;
	}
	while (span.last > 0 && span.last != last_frame && !tally_ends_with(span.last)) {
		span.last--;
	}
	if (span.first < span.last) {
		intersect(set, &span, 1);
	}
}

static size_t frames_in(const struct selection *run, const struct frame_set *set) {
	size_t count = 0;
	ARRAY_EACH (frame, &run->calls) {
		count += frame_set_has(set, frame->number);
	}
	return count;
}

void select_shared_frames(struct frame_set *shared, const struct selection *const *runs,
                          size_t base_count, size_t count, enum sharing sharing) {
	const struct selection *longest[2] = {runs[0], runs[base_count]};
	uint64_t last_frame = 0;
	for (size_t i = 0; i < count; i++) {
		const struct selection **side = &longest[i >= base_count];
		*side = runs[i]->calls.count > (*side)->calls.count ? runs[i] : *side;
		last_frame = runs[i]->last > last_frame ? runs[i]->last : last_frame;
	}
	const struct selection *most = longest[longest[1]->calls.count > longest[0]->calls.count];
	bool begin_together =
	    fabs((double)longest[0]->first - (double)longest[1]->first) <= MOST_SLOW_FRAMES;
	*shared = (struct frame_set){0};
	if (sharing != SHARE_ALWAYS && !(sharing == SHARE_COUNTS && begin_together) &&
	    !move_together(longest[0], longest[1])) {
		return;
	}
	array_add(shared, ((struct frame_span){0, NO_FRAME}));
	for (size_t i = 0; i < count; i++) {
		if (runs[i]->calls.count >= most->calls.count / SHORT_RUN) {
			intersect(shared, runs[i]->frames.items, runs[i]->frames.count);
		}
	}
	if (sharing == SHARE_COUNTS && shared->count > 0 && most->basis != BASIS_RANGE) {
		keep_whole_tallies(shared, last_frame);
	}
	size_t frames = frames_in(most, shared);
	if (frames < FEWEST_FRAMES ||
	    (sharing == SHARE_IF_UNEVEN && (double)most->calls.count <= UNEVEN_RUNS * (double)frames)) {
		array_finish(shared);
	}
}

bool selection_is_narrowed(const struct selection *own, const struct frame_set *shared) {
	return shared->count > 0 && own->last >= shared->items[shared->count - 1].last &&
	       frames_in(own, shared) < own->calls.count;
}
