#include "report/why/subjects.h"

#include <math.h>

#include "util/number.h"

#define NEARLY_ALL 0.85 /* of the draws */
/* A sky box has six. A site with more is the engine's way to draw anything. */
#define MOST_JOINED 8
#define FEWEST_ALIKE_DRAWS 1.5 /* a frame; any two copies of the screen look alike */

/* How far a saving may be from what the GPU time suggests: a part of that, and of the frame. */
#define GPU_TIME_DOUBT 0.25
#define LEAST_DOUBT 0.01
#define LEAST_SCALE 0.25

#define BY(key) (1U << (key))

struct grouper {
	const struct summary *watched;
	struct titles *titles;
	enum grouping grouping;
	const char *split; /* the shader that draws everything, or NULL */
	struct joined_site {
		const char *site;
		size_t materials;
	} joined[MOST_SELECTORS];
	size_t joined_count;
};

static double draws_of(const struct item_stats *stats) {
	return stats->id.category == CATEGORY_RENDER && stats->id.mixed == 0 ? item_stats_calls(stats)
	                                                                     : 0;
}

/* Of the draws that have that name: how many, and the first few names that they have for another
 * key. */
struct census {
	double draws;
	const char *names[MOST_JOINED + 1];
	size_t count;
};

static struct census census_of(const struct summary *watched, enum key key, const char *name,
                               enum key other) {
	struct census census = {0};
	EACH_ITEM(stats, &watched->totals) {
		if (draws_of(stats) == 0 || (name != NULL && stats->id.keys[key] != name)) {
			continue;
		}
		size_t i = 0;
		while (i < census.count && census.names[i] != stats->id.keys[other]) {
			i++;
		}
		if (i == census.count && i < LENGTH(census.names)) {
			census.names[census.count++] = stats->id.keys[other];
		}
		census.draws += draws_of(stats);
	}
	return census;
}

static bool is_material(const struct titles *titles, const char *program) {
	return program != NULL &&
	       titles_describe(titles, program, KEY_PROGRAM).kind == DESCRIBES_MATERIAL;
}

static void choose_groups(struct grouper *grouper) {
	const struct summary *watched = grouper->watched;
	const struct ranking *programs = &watched->rankings[KEY_PROGRAM];
	const struct ranking *sites = &watched->rankings[KEY_SITE];
	double all = census_of(watched, KEY_CALL, NULL, KEY_CALL).draws;
	for (size_t i = 0; i < programs->items.count && i < MOST_SELECTORS; i++) {
		const char *program = programs->items.items[i].name;
		struct census census = census_of(watched, KEY_PROGRAM, program, KEY_TEXTURE);
		if (census.draws >= NEARLY_ALL * all && census.count > 1) {
			grouper->split = program;
		}
	}
	for (size_t i = 0; i < sites->items.count && i < MOST_SELECTORS; i++) {
		const char *site = sites->items.items[i].name;
		struct census census = census_of(watched, KEY_SITE, site, KEY_PROGRAM);
		bool joins =
		    census.count > 1 && census.count <= MOST_JOINED && census.draws < NEARLY_ALL * all;
		for (size_t j = 0; j < census.count; j++) {
			joins &= is_material(grouper->titles, census.names[j]);
		}
		if (joins) {
			grouper->joined[grouper->joined_count++] = (struct joined_site){site, census.count};
		}
	}
}

static const struct joined_site *find_joined(const struct grouper *grouper, const char *site) {
	for (size_t i = 0; i < grouper->joined_count; i++) {
		if (grouper->joined[i].site == site) {
			return &grouper->joined[i];
		}
	}
	return NULL;
}

/* The keys that a call shares with its group; 0 if it is in none. */
static unsigned mask_of(const struct grouper *grouper, const char *const keys[KEY_COUNT]) {
	enum grouping grouping = grouper->grouping;
	if (grouping == GROUP_BY_PASS) {
		return keys[KEY_TARGET] != NULL ? BY(KEY_TARGET) : 0;
	}
	if (keys[KEY_PROGRAM] == NULL) {
		return 0;
	}
	if (grouping == GROUP_BY_SITE || find_joined(grouper, keys[KEY_SITE]) != NULL) {
		return BY(KEY_SITE);
	}
	if (grouping == GROUP_BY_TEXTURE && keys[KEY_TEXTURE] != NULL) {
		return BY(KEY_TEXTURE);
	}
	bool splits = grouping == GROUP_BY_TEXTURE || keys[KEY_PROGRAM] == grouper->split;
	return BY(KEY_PROGRAM) | (splits ? BY(KEY_TEXTURE) : 0);
}

static const char *keep(struct titles *titles, struct buffer *text) {
	return intern(&titles->strings, buffer_text(text), text->count, SIZE_MAX);
}

static const char *name_of(void *data, const char *const keys[KEY_COUNT]) {
	struct grouper *grouper = data;
	SCOPED struct buffer name = {0};
	unsigned mask = mask_of(grouper, keys);
	for (int key = 0; key < KEY_COUNT; key++) {
		if (mask & BY(key) && keys[key] != NULL) {
			buffer_printf(&name, "%s%s", name.count > 0 ? " / " : "", keys[key]);
		}
	}
	return name.count > 0 ? keep(grouper->titles, &name) : NULL;
}

static void add_site(struct buffer *out, const struct view *view, const char *site) {
	const char *function = view_symbol(view, KEY_SITE, &(struct rank_item){.name = site}).function;
	buffer_printf(out, function != NULL ? " at %s in %s" : " at %s", site, function);
}

static const char *title_of(struct grouper *grouper, const struct view *view,
                            const struct subject *subject) {
	const char *const *keys = subject->keys;
	struct titles *titles = grouper->titles;
	SCOPED struct buffer title = {0};
	if (subject->mask == BY(KEY_TARGET)) {
		return title_of_target(titles, keys[KEY_TARGET], &grouper->watched->totals);
	}
	if (subject->mask & BY(KEY_TEXTURE) && keys[KEY_TEXTURE] != NULL) {
		return title_of_program(titles, keys[KEY_TEXTURE], NULL);
	}
	const char *program = title_of_program(titles, keys[KEY_PROGRAM], keys[KEY_LABEL]);
	if (subject->mask != BY(KEY_SITE)) {
		bool is_part = keys[KEY_PROGRAM] == grouper->split;
		buffer_printf(&title, "%s%s", is_part ? "untextured draws of " : "", program);
		return keep(titles, &title);
	}
	struct census census = census_of(grouper->watched, KEY_SITE, keys[KEY_SITE], KEY_TEXTURE);
	if (census.count > MOST_JOINED) {
		buffer_add_text(&title, "many textures drawn");
	} else if (census.count > 1) {
		buffer_printf(&title, "%zu textures drawn", census.count);
	} else if (strstr(program, keys[KEY_SITE]) == NULL) {
		buffer_add_text(&title, program);
	} else {
		return program;
	}
	add_site(&title, view, keys[KEY_SITE]);
	return keep(titles, &title);
}

/* One texture may be drawn from several places. */
static void tell_titles_apart(struct subject_list *list, struct titles *titles) {
	bool has_twin[MOST_SELECTORS] = {0};
	for (size_t i = 0; i < list->count; i++) {
		for (size_t j = 0; j < list->count; j++) {
			has_twin[i] |= i != j && strcmp(list->items[i].title, list->items[j].title) == 0;
		}
	}
	for (size_t i = 0; i < list->count; i++) {
		struct subject *subject = &list->items[i];
		SCOPED struct buffer title = {0};
		bool goes_by_site =
		    subject->mask & BY(KEY_PROGRAM) && is_material(titles, subject->keys[KEY_PROGRAM]);
		if (has_twin[i]) {
			buffer_printf(&title, goes_by_site ? "%s at %s" : "%s [%s]", subject->title,
			              goes_by_site ? or_empty(subject->keys[KEY_SITE]) : subject->name);
			subject->title = keep(titles, &title);
		}
		subject->shows_name =
		    (subject->mask == BY(KEY_TARGET) || subject->mask == BY(KEY_PROGRAM)) &&
		    !goes_by_site && strstr(subject->title, subject->name) == NULL;
	}
}

/* Colour shows more than depth, and a draw more than a clear. */
static void find_keys(struct subject_list *list, struct grouper *grouper) {
	double best[MOST_SELECTORS] = {0};
	EACH_ITEM(stats, &grouper->watched->totals) {
		const char *const *keys = stats->id.keys;
		const char *name = stats->id.mixed == 0 ? name_of(grouper, keys) : NULL;
		for (size_t i = 0; name != NULL && i < list->count; i++) {
			if (list->items[i].name != name) {
				continue;
			}
			const struct description *target =
			    titles_find(grouper->titles, or_empty(keys[KEY_TARGET]));
			bool is_dull =
			    keys[KEY_PROGRAM] == NULL ||
			    (target != NULL && strcmp(or_empty(target->attachments), DEPTH_ONLY) == 0);
			double weight = (item_stats_calls(stats) + 1) * (is_dull ? 1e-6 : 1);
			if (weight > best[i]) {
				best[i] = weight;
				memcpy(list->items[i].keys, keys, sizeof(list->items[i].keys));
			}
		}
	}
}

void subjects_list(struct subject_list *list, const struct view *view, enum grouping grouping,
                   double window_pixels, double frames_a_swap) {
	struct summary *watched = (struct summary *)view->summary; /* for the titles' strings */
	struct grouper grouper = {watched, &watched->titles, .grouping = grouping};
	struct ranking ranking;
	double frames = summary_ranked_frames(watched) * frames_a_swap;
	if (grouping == GROUP_AS_FITS) {
		choose_groups(&grouper);
	}
	unsigned mask = grouping == GROUP_BY_PASS ? BY(KEY_TARGET)
	                                          : BY(KEY_PROGRAM) | BY(KEY_TEXTURE) | BY(KEY_SITE);
	ranking_init_grouped(
	    &ranking,
	    &(struct ranking_source){&watched->totals, &watched->busy, .titles = grouper.titles},
	    (struct item_grouping){mask, name_of, &grouper});
	list->count = 0;
	ARRAY_EACH (item, &ranking.items) {
		double fragments = watched->totals.has_fragments ? item->fragments / frames : NAN;
		if (item->kind == ITEM_NAMED && item->calls > 0 && list->count < MOST_SELECTORS) {
			list->items[list->count++] =
			    (struct subject){.name = item->name,
			                     .gpu_ms = item->ns / 1e6 / frames,
			                     item->calls / frames,
			                     item->vertices / frames,
			                     fragments,
			                     window_pixels > 0 ? fragments / window_pixels : NAN};
		}
	}
	array_finish(&ranking.items);
	find_keys(list, &grouper);
	size_t kept = 0;
	ARRAY_EACH (subject, list) {
		subject->mask = mask_of(&grouper, subject->keys);
		if (subject->mask != 0) {
			subject->selector = selector_of(subject->keys, subject->mask);
			subject->title = title_of(&grouper, view, subject);
			list->items[kept++] = *subject;
		}
	}
	list->count = kept;
	tell_titles_apart(list, grouper.titles);
}

static int by_score(const void *a, const void *b) {
	return ORDER(((const struct subject *)b)->score, ((const struct subject *)a)->score);
}

/* GPU times and experiments err independently, so their weighted mean gives a steadier order than
 * either. Where experiments show nothing, the order is that of the GPU times. */
static void score(struct subject_list *list, double frame_ms) {
	double saved_ms = 0;
	double gpu_ms = 0;
	bool any = false;
	ARRAY_EACH (subject, list) {
		any |= subject->significant;
		saved_ms += subject->saving.ms * subject->gpu_ms;
		gpu_ms += subject->gpu_ms * subject->gpu_ms;
	}
	double scale = gpu_ms > 0 ? clamp(saved_ms / gpu_ms, LEAST_SCALE, 1) : 0;
	ARRAY_EACH (subject, list) {
		double likely_ms = scale * subject->gpu_ms;
		double doubt = pow(GPU_TIME_DOUBT * likely_ms + LEAST_DOUBT * frame_ms, 2);
		double weight = any ? doubt / (doubt + pow(subject->saving.margin, 2)) : 0;
		subject->score = likely_ms + weight * (subject->saving.ms - likely_ms);
	}
}

void subjects_fit(struct subject_list *list, const struct round_list *rounds, double frame_ms) {
	uint64_t ids[MOST_SELECTORS];
	struct saving savings[MOST_SELECTORS];
	list->count = (size_t)min64((int64_t)list->count, (int64_t)savings_capacity(rounds));
	for (size_t i = 0; i < list->count; i++) {
		ids[i] = selector_id(list->items[i].selector);
	}
	savings_fit(savings, ids, list->count, rounds);
	for (size_t i = 0; i < list->count; i++) {
		list->items[i].saving = savings[i];
		list->items[i].significant = saving_is_real(savings[i], list->count, frame_ms);
	}
	score(list, frame_ms);
	qsort(list->items, list->count, sizeof(*list->items), by_score);
}

bool subjects_have_leader(const struct subject_list *list) {
	const struct subject *items = list->items;
	return list->count < 2 || items[0].saving.ms - items[1].saving.ms >
	                              hypot(items[0].saving.margin, items[1].saving.margin);
}

static double draws_like(const struct item_totals *totals, const struct item_stats *stats,
                         const char *target) {
	struct item_id id = stats->id;
	struct item_stats *found;
	id.keys[KEY_TARGET] = target;
	HASH_FIND(hh, totals->items, &id, sizeof(id), found);
	return found != NULL ? draws_of(found) : 0;
}

bool passes_draw_alike(const struct view *view, const char *a, const char *b) {
	const struct summary *watched = view->summary;
	double shared = 0;
	EACH_ITEM(stats, &watched->totals) {
		if (stats->id.keys[KEY_TARGET] == a) {
			shared += fmin(draws_of(stats), draws_like(&watched->totals, stats, b));
		}
	}
	double most = fmax(census_of(watched, KEY_TARGET, a, KEY_CALL).draws,
	                   census_of(watched, KEY_TARGET, b, KEY_CALL).draws);
	return shared >= NEARLY_ALL * most &&
	       shared >= FEWEST_ALIKE_DRAWS * summary_ranked_frames(watched);
}
