#include "report/why/changes.h"

#include <stdarg.h>
#include <stdio.h>

#include "report/finding/advice.h"

#define OPTIONAL_PASSES 2
#define FAULTS_A_MS 20   /* which take a percent or two */
#define FAULTS_LEFT 0.33 /* of those before the other experiments */
#define TIMES "\xc3\x97"

/* A smaller window cannot be tried. Its swap would copy a quarter of the pixels. */
#define SWAP_SAVED 0.75
#define SWAP_DOUBT 0.1

static PRINTF(2, 3) const
    char *format(const struct remedy_sources *sources, const char *text, ...) {
	SCOPED char *made = NULL;
	va_list arguments;
	va_start(arguments, text);
	memory_checked(vasprintf(&made, text, arguments) >= 0 ? made : NULL);
	va_end(arguments);
	return intern((struct intern_table *)&sources->view->summary->titles.strings, made,
	              strlen(made), SIZE_MAX);
}

static void add(struct remedy_list *list, struct remedy change) {
	change.id =
	    XXH3_64bits_withSeed(change.passes, change.pass_count * sizeof(*change.passes), change.arm);
	list->items[list->count++] = change;
}

static int by_digests(const void *a, const void *b) {
	return memcmp(a, b, sizeof(struct selector));
}

static void add_passes(struct remedy_list *list, const struct remedy_sources *sources) {
	const struct summary *watched = sources->view->summary;
	struct remedy shadows = {.name = "no shadows", "Turn shadows off", ARM_NO_SHADOWS};
	size_t others = 0;
	ARRAY_EACH (pass, sources->passes) {
		const char *target = pass->keys[KEY_TARGET];
		if (target == sources->window || target == sources->main_target) {
			continue;
		}
		if (target_is_shadow_map(&watched->titles, target, &watched->totals)) {
			if (shadows.pass_count < MOST_CHANGED_PASSES) {
				shadows.passes[shadows.pass_count++] = pass->selector;
			}
		} else if (pass->significant && others++ < OPTIONAL_PASSES) {
			add(list,
			    (struct remedy){
			        .name = format(sources, "no pass %s", pass->name),
			        format(sources, "Turn off the effect that needs the pass \"%s\"", pass->title),
			        ARM_PASSES,
			        {pass->selector},
			        1});
		}
	}
	qsort(shadows.passes, shadows.pass_count, sizeof(*shadows.passes), by_digests);
	if (shadows.pass_count > 0) {
		add(list, shadows);
	}
}

static bool is_heap_worth_pricing(const struct remedy_sources *sources,
                                  const struct round_list *rounds) {
	const struct summary *watched = sources->view->summary;
	ARRAY_EACH (round, rounds) {
		if (round_find(round, ARM_KEPT_HEAP) != NULL) {
			return true;
		}
	}
	/* The first are known before any trial; the second are of all threads. */
	return watched->thread.page_faults >
	           FAULTS_A_MS * watched->frame_time.mean * watched->thread.frames ||
	       sources->diagnosis->page_faults > FAULTS_A_MS * sources->diagnosis->frame_ms;
}

static void list_candidates(struct remedy_list *list, const struct remedy_sources *sources,
                            const struct round_list *rounds) {
	struct description window =
	    titles_describe(&sources->view->summary->titles, or_empty(sources->window), KEY_TARGET);
	list->count = 0;
	if (window.width > 0) {
		add(list, (struct remedy){
		              .name = "half resolution",
		              format(sources, "Lower the resolution from %u" TIMES "%u to %u" TIMES "%u",
		                     window.width, window.height, window.width / 2, window.height / 2),
		              ARM_HALF_SIZE});
	}
	add(list, (struct remedy){
	              .name = "no multisampling", "Turn multisampling (MSAA) off", ARM_ONE_SAMPLE});
	add(list, (struct remedy){.name = "bilinear filtering",
	                          "Set texture filtering to bilinear, with no anisotropy",
	                          ARM_BILINEAR});
	if (sources->may_pad_heap && is_heap_worth_pricing(sources, rounds)) {
		add(list, (struct remedy){.name = HEAP_CHANGE, "Start it with " HEAP_CURE, ARM_KEPT_HEAP});
	}
	add_passes(list, sources);
}

/* A change saves more in a heavier scene, so its share of the control varies far less than its time
 * does. That share is measured, and applied to the usual frame. */
static void price(struct remedy *change, const struct diagnosis *diagnosis,
                  const struct round_list *rounds) {
	SCOPED double *saved = xcalloc(rounds->count, sizeof(*saved));
	SCOPED double *controls = xcalloc(rounds->count, sizeof(*controls));
	double control_ms = 0;
	double faults = 0;
	ARRAY_EACH (round, rounds) {
		const struct trial *control = &round->trials[!round->trials[0].is_control];
		const struct trial *altered = &round->trials[round->trials[0].is_control];
		if (round->facts & FACT_APPLIED || change->pass_count > 0) {
			control_ms += controls[change->rounds] = control->ms;
			saved[change->rounds] = control->ms - altered->ms;
			faults += control->page_faults;
			change->rounds++;
		} else {
			change->idle_rounds++;
		}
	}
	change->saving = saving_as_share(saved, controls, change->rounds);
	/* The other controls cost much, and would make the share too small. */
	bool has_cheap_control =
	    change->arm == ARM_HALF_SIZE || change->arm == ARM_PASSES || change->arm == ARM_KEPT_HEAP;
	double whole_ms =
	    fmax(diagnosis->frame_ms, has_cheap_control ? 0 : control_ms / (double)change->rounds);
	change->saving.ms *= whole_ms;
	change->saving.margin = whole_ms > 0 ? change->saving.margin * whole_ms : INFINITY;
	change->came_about = change->arm == ARM_KEPT_HEAP &&
	                     diagnosis->page_faults * (double)change->rounds < FAULTS_LEFT * faults;
	double swap_ms = diagnosis->waits_for_gpu ? 0 : diagnosis->parts[LIMIT_PRESENT].ms;
	if (change->arm == ARM_HALF_SIZE) {
		change->saving.ms += SWAP_SAVED * swap_ms;
		change->saving.margin = hypot(change->saving.margin, SWAP_DOUBT * swap_ms);
	}
}

static int by_saving(const void *a, const void *b) {
	const struct remedy *left = a;
	const struct remedy *right = b;
	return ORDER(right->significant, left->significant) ?: ORDER(right->saving.ms, left->saving.ms);
}

void changes_init(struct remedy_list *list, const struct remedy_sources *sources,
                  const struct round_list *rounds, struct reference reference) {
	list_candidates(list, sources, rounds);
	ARRAY_EACH (change, list) {
		SCOPED struct round_list own = {0};
		rounds_select(&own, rounds, ROUND_CHANGE, change->id, reference);
		price(change, sources->diagnosis, &own);
		/* A price beyond the whole frame shows that the experiment has gone wrong. */
		change->significant =
		    change->saving.ms - change->saving.margin < sources->diagnosis->frame_ms &&
		    saving_is_real(change->saving, list->count, sources->diagnosis->frame_ms);
	}
	qsort(list->items, list->count, sizeof(*list->items), by_saving);
}
