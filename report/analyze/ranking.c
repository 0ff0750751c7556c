#include "report/analyze/ranking.h"

#include <math.h>

#include "util/buffer.h"
#include "util/intern.h"
#include "util/number.h"

#define DEVIATIONS 2.1 /* for 95%, with a little for variances that are themselves estimates */
#define ALONE_ERROR 0.06

/* What one value of the key has in one category. */
struct holding {
	double known_ns;
	double known_mixed_calls; /* in mixed events that still have this one value */
	double mixed_calls, mixed_vertices;
	double merged_calls, merged_vertices;
	struct estimated estimated;
};

struct draft {
	struct rank_item item;
	struct holding holdings[CATEGORY_COUNT];
};

struct sorter {
	const struct ranking_source *source;
	enum key key;
	unsigned mask; /* a bit for the key, or for both of a pair */
	ARRAY(struct draft) drafts;
	ARRAY(uint32_t) positions;          /* by intern index + 2: the draft's position + 1 */
	double mixed_calls[CATEGORY_COUNT]; /* in events with several values of the key */
};

static const char *title_of(const struct ranking_source *source, enum key key, const char *name,
                            const char *label) {
	return key == KEY_PROGRAM  ? title_of_program(source->titles, name, label)
	       : key == KEY_TARGET ? title_of_target(source->titles, name, source->totals)
	                           : name;
}

/* An item's two names, or titles, as one. */
static const char *join_pair(const struct sorter *sorter, struct intern_table *strings,
                             const struct item_stats *stats, bool titles) {
	SCOPED struct buffer text = {0};
	for (int i = 0; i < 2; i++) {
		enum key key = sorter->source->pair[i];
		const char *name = stats->id.keys[key] != NULL ? stats->id.keys[key] : RANK_NONE;
		buffer_printf(&text, "%s%s", i > 0 ? " / " : "",
		              titles ? title_of(sorter->source, key, name, stats->id.keys[KEY_LABEL])
		                     : name);
	}
	return intern(strings, buffer_text(&text), text.count, SIZE_MAX);
}

static struct draft *draft_of(struct sorter *sorter, const struct item_stats *stats) {
	bool merged = stats->id.mixed & sorter->mask;
	bool paired = (int)sorter->key == KEY_PAIR;
	struct intern_table *strings = &sorter->source->titles->strings;
	const char *name = merged   ? NULL
	                   : paired ? join_pair(sorter, strings, stats, false)
	                            : stats->id.keys[sorter->key];
	size_t index = name != NULL ? (size_t)intern_index(name) + 2 : merged;
	while (sorter->positions.count <= index) {
		array_add(&sorter->positions, 0);
	}
	uint32_t *position = &sorter->positions.items[index];
	if (*position == 0) {
		struct draft draft = {.item = {.name = name != NULL ? name
		                                       : merged     ? RANK_MERGED
		                                                    : RANK_NONE,
		                               .position = 1,
		                               .kind = name != NULL ? ITEM_NAMED
		                                       : merged     ? ITEM_MERGED
		                                                    : ITEM_NONE,
		                               .category = (uint8_t)stats->id.category}};
		draft.item.title = paired && !merged ? join_pair(sorter, strings, stats, true) : NULL;
		array_add(&sorter->drafts, draft);
		*position = (uint32_t)sorter->drafts.count;
	}
	return &sorter->drafts.items[*position - 1];
}

static void describe_program(struct rank_item *item, const char *const keys[KEY_COUNT]) {
	const char *site = keys[KEY_SITE];
	item->label = keys[KEY_LABEL] != NULL ? keys[KEY_LABEL] : item->label;
	item->many_sites |= site != NULL && item->site != NULL && site != item->site;
	item->site = item->many_sites ? NULL : site != NULL ? site : item->site;
}

static void add_item(struct sorter *sorter, const struct item_stats *stats) {
	size_t category = stats->id.category;
	double calls = stats->clean.calls + stats->idle.calls;
	if (stats->id.mixed & sorter->mask) {
		sorter->mixed_calls[category] += calls;
		if (sorter->source->fits[category].by_item) {
			return;
		}
	}
	struct draft *draft = draft_of(sorter, stats);
	if (sorter->key == KEY_PROGRAM && stats->id.keys[KEY_PROGRAM] != NULL) {
		describe_program(&draft->item, stats->id.keys);
	}
	if (stats->positions > 0) {
		draft->item.position = least(draft->item.position, stats->position_sum / stats->positions);
	}
	draft->item.work_groups += stats->work_groups;
	draft->item.fragments += stats->fragments;
	struct holding *holding = &draft->holdings[category];
	holding->known_ns += item_stats_clean_ns(stats, sorter->source->cost);
	if (stats->id.mixed != 0) {
		holding->known_mixed_calls += stats->clean.calls;
		holding->mixed_calls += calls;
		holding->mixed_vertices += stats->vertices;
	} else {
		draft->item.calls += calls;
		draft->item.vertices += stats->vertices;
		draft->item.samples += (uint64_t)stats->samples.events;
		holding->merged_calls += stats->merged.calls;
		holding->merged_vertices += stats->merged.vertices;
	}
	estimated_add(&holding->estimated, &stats->estimated);
}

/* The part of the estimate that mixed events with this one value do not already show. */
static double open_part(const struct holding *holding, const struct fit *fit, double mixed_calls) {
	if (!fit->by_item || holding->estimated.calls == 0) {
		return 1;
	}
	double idle_calls = holding->estimated.calls - holding->merged_calls;
	double merged_calls = mixed_calls > 0 ? holding->merged_calls : holding->mixed_calls;
	return clamp(
	    (idle_calls + merged_calls - holding->known_mixed_calls) / holding->estimated.calls, 0, 1);
}

static bool is_tallied(const struct item_totals *totals, size_t category) {
	return totals->tallied_calls > 0 && totals->uncounted_calls[category] == 0;
}

static void add_counts(struct rank_item *item, const struct holding *holding, double mixed_calls) {
	bool by_tally = mixed_calls > 0 && holding->merged_calls > holding->mixed_calls;
	item->calls += by_tally ? holding->merged_calls : holding->mixed_calls;
	item->vertices += by_tally ? holding->merged_vertices : holding->mixed_vertices;
}

static void add_error(struct rank_item *item, double margin_ns) {
	item->below_ns = hypot(item->below_ns, margin_ns);
	item->above_ns = hypot(item->above_ns, margin_ns);
}

/* Times are skewed, so the interval reaches further up than down. */
static void add_estimate(struct rank_item *item, double ns, double deviation, double pool_ns) {
	double margin = DEVIATIONS * deviation;
	double skew = 1 + least(deviation / most(ns, 1), 0.5);
	item->ns += ns;
	item->estimated_ns += ns;
	item->below_ns = hypot(item->below_ns, least(margin, ns));
	item->above_ns = hypot(item->above_ns, least(margin * skew, most(pool_ns - ns, 0)));
}

static void settle_category(struct sorter *sorter, size_t category) {
	const struct fit *fit = &sorter->source->fits[category];
	double mixed_calls = sorter->mixed_calls[category];
	struct draft *drafts = sorter->drafts.items;
	double pool_ns = sorter->source->busy->category_ns[category];
	double open_ns = 0;
	double unshared_ns = 0;
	for (size_t i = 0; i < sorter->drafts.count; i++) {
		const struct holding *holding = &drafts[i].holdings[category];
		pool_ns -= holding->known_ns;
		open_ns += holding->estimated.ns * open_part(holding, fit, mixed_calls);
		if (drafts[i].item.kind == ITEM_MERGED) {
			unshared_ns = holding->known_ns + holding->estimated.ns;
		}
	}
	double scale = open_ns > 0 ? most(pool_ns, 0) / open_ns : 0;
	for (size_t i = 0; i < sorter->drafts.count; i++) {
		const struct holding *holding = &drafts[i].holdings[category];
		struct rank_item *item = &drafts[i].item;
		double part = open_part(holding, fit, mixed_calls);
		/* Calls that a tally gives to their items are not counted here again. */
		if (item->kind != ITEM_MERGED || !is_tallied(sorter->source->totals, category)) {
			add_counts(item, holding, mixed_calls);
		}
		item->ns += holding->known_ns;
		/* Beside estimates, what was timed alone must allow for having been alone. */
		add_error(item, open_ns > 0 ? ALONE_ERROR * holding->known_ns : 0);
		add_estimate(item, holding->estimated.ns * part * scale,
		             sqrt(part * fit_variance(fit, &holding->estimated)), pool_ns);
		/* Any of the time that could not be shared out may be this item's. */
		bool has_part = holding->merged_calls > holding->mixed_calls ||
		                sorter->source->totals->uncounted_calls[category] > 0;
		if (has_part && item->kind != ITEM_MERGED) {
			item->above_ns += unshared_ns;
		}
	}
}

static int by_time(const void *a, const void *b) {
	const struct rank_item *left = a;
	const struct rank_item *right = b;
	return ORDER(right->ns, left->ns) ?: ORDER(right->calls, left->calls) ?: strcmp(left->name, right->name);
}

static void set_interval(struct rank_item *item, const struct busy_time *busy) {
	double share = busy->total_ns > 0 ? item->ns / busy->total_ns : 0;
	item->low_ns =
	    most(item->ns - hypot(item->below_ns, share * (busy->total_ns - busy->low_ns)), 0);
	item->high_ns = item->ns + hypot(item->above_ns, share * (busy->high_ns - busy->total_ns));
}

void ranking_init(struct ranking *ranking, const struct ranking_source *source, enum key key) {
	struct sorter sorter = {.source = source, .key = key};
	sorter.mask = (int)key == KEY_PAIR ? 1U << source->pair[0] | 1U << source->pair[1] : 1U << key;
	*ranking = (struct ranking){.counts_are_exact = true};
	EACH_ITEM(stats, source->totals) {
		add_item(&sorter, stats);
	}
	for (size_t category = 0; category < CATEGORY_COUNT; category++) {
		settle_category(&sorter, category);
		ranking->counts_are_exact &=
		    sorter.mixed_calls[category] == 0 || item_totals_is_exact(source->totals);
	}
	for (size_t i = 0; i < sorter.drafts.count; i++) {
		struct rank_item *item = &sorter.drafts.items[i].item;
		set_interval(item, source->busy);
		item->title =
		    item->title != NULL ? item->title : title_of(source, key, item->name, item->label);
		bool is_material =
		    key == KEY_PROGRAM &&
		    titles_describe(source->titles, item->name, key).kind == DESCRIBES_MATERIAL;
		item->aside = is_material || strcmp(item->title, item->name) == 0 ? NULL : item->title;
		array_add(&ranking->items, *item);
	}
	array_sort(&ranking->items, by_time);
	array_finish(&sorter.drafts);
	array_finish(&sorter.positions);
}

/* Errors shrink with the root of a run's length. */
static double length_to_tell(const struct rank_item *upper, const struct rank_item *lower) {
	double gap = upper->ns - lower->ns;
	double doubt = upper->below_ns * upper->below_ns + lower->above_ns * lower->above_ns;
	return gap > 0 ? doubt / (gap * gap) : INFINITY;
}

size_t ranking_place(const struct ranking *ranking, size_t index) {
	size_t place = 1;
	for (size_t i = 0; i < index; i++) {
		place += length_to_tell(&ranking->items.items[i], &ranking->items.items[index]) <= 1;
	}
	return place;
}

double ranking_length_needed(const struct ranking *ranking) {
	const struct rank_item *items = ranking->items.items;
	if (ranking->items.count == 0 || items[0].ns == 0 || items[0].kind == ITEM_MERGED) {
		return INFINITY;
	}
	double length = 0;
	for (size_t i = 1; i < ranking->items.count; i++) {
		length = most(length, length_to_tell(&items[0], &items[i]));
	}
	return length;
}
