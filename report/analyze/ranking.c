#include "report/analyze/ranking.h"

#include <math.h>

#include "util/buffer.h"
#include "util/intern.h"
#include "util/number.h"

/* What one value of the key has in one category. Its items' calls in mixed events are `merged`.
 * Some of those events may have this one value, and then their time is known. */
struct holding {
	struct share own, merged;
	double merged_calls, merged_vertices;
	double mixed_calls, mixed_vertices, covered_calls; /* the last of those that have a time */
};

struct draft {
	struct rank_item item;
	struct holding holdings[CATEGORY_COUNT];
};

struct sorter {
	const struct ranking_source *source;
	enum key key;
	unsigned mask;                 /* a bit for the key, or for both of a pair */
	struct item_grouping grouping; /* for KEY_PAIR, in place of the source's pair */
	ARRAY(struct draft) drafts;
	ARRAY(uint32_t) positions; /* by intern index + 1: the draft's position + 1 */
	/* Of mixed events that have several values of the key, or no time. */
	double open_calls[CATEGORY_COUNT];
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
	const struct item_grouping *grouping = &sorter->grouping;
	bool paired = (int)sorter->key == KEY_PAIR && grouping->name_of == NULL;
	struct intern_table *strings = &sorter->source->titles->strings;
	const char *name = grouping->name_of != NULL ? grouping->name_of(grouping->data, stats->id.keys)
	                   : paired                  ? join_pair(sorter, strings, stats, false)
	                                             : stats->id.keys[sorter->key];
	size_t index = name != NULL ? (size_t)intern_index(name) + 1 : 0;
	while (sorter->positions.count <= index) {
		array_add(&sorter->positions, 0);
	}
	uint32_t *position = &sorter->positions.items[index];
	if (*position == 0) {
		struct draft draft = {
		    .item = {.name = name != NULL ? name : RANK_NONE,
		             .title = paired ? join_pair(sorter, strings, stats, true) : NULL,
		             .position = 1,
		             .kind = name != NULL ? ITEM_NAMED : ITEM_NONE,
		             .category = (uint8_t)stats->id.category}};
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
	const struct ranking_source *source = sorter->source;
	const struct item_sums *sums = &stats->sums;
	size_t category = stats->id.category;
	if (stats->id.mixed & sorter->mask) {
		sorter->open_calls[category] += sums->own.calls;
		return;
	}
	struct draft *draft = draft_of(sorter, stats);
	if (sorter->key == KEY_PROGRAM && stats->id.keys[KEY_PROGRAM] != NULL) {
		describe_program(&draft->item, stats->id.keys);
	}
	if (sums->positions > 0) {
		draft->item.position = least(draft->item.position, sums->position_sum / sums->positions);
	}
	draft->item.work_groups += sums->work_groups;
	draft->item.fragments += sums->fragments;
	struct holding *holding = &draft->holdings[category];
	struct share own = estimator_share(source->totals, stats, &sums->own, source->busy);
	if (stats->id.mixed != 0) {
		double timeless_calls = own.at_most_ns > 0 ? sums->own.idle.calls : 0;
		sorter->open_calls[category] += timeless_calls;
		holding->covered_calls += sums->own.calls - timeless_calls;
		holding->mixed_calls += sums->own.calls;
		holding->mixed_vertices += sums->own.vertices;
	} else {
		share_add(&draft->holdings[CATEGORY_RENDER].merged,
		          estimator_share(source->totals, stats, &sums->joined, source->busy), 1);
		draft->item.calls += sums->own.calls + sums->joined.calls;
		draft->item.vertices += sums->own.vertices;
		draft->item.samples += (uint64_t)sums->samples;
		holding->merged_calls += sums->merged.calls;
		holding->merged_vertices += sums->merged.vertices;
		share_add(&holding->merged,
		          estimator_share(source->totals, stats, &sums->merged, source->busy), 1);
	}
	share_add(&holding->own, own, 1);
}

/* Returns the time that no item explains. */
static double settle_category(struct sorter *sorter, size_t category) {
	const struct ranking_source *source = sorter->source;
	SCOPED struct share *shares = xcalloc(sorter->drafts.count, sizeof(*shares));
	for (size_t i = 0; i < sorter->drafts.count; i++) {
		const struct holding *holding = &sorter->drafts.items[i].holdings[category];
		struct rank_item *item = &sorter->drafts.items[i].item;
		bool is_open = sorter->open_calls[category] > 0;
		bool by_tally = is_open && holding->merged_calls > holding->mixed_calls;
		item->calls += by_tally ? holding->merged_calls : holding->mixed_calls;
		item->vertices += by_tally ? holding->merged_vertices : holding->mixed_vertices;
		shares[i] = holding->own;
		share_add(&shares[i], holding->merged,
		          is_open ? most(1 - holding->covered_calls / most(holding->merged_calls, 1), 0)
		                  : 0);
	}
	double rest_ns =
	    estimator_settle(shares, sorter->drafts.count, source->totals, source->busy, category);
	const struct category_sums *sums = &source->totals->categories[category];
	for (size_t i = 0; i < sorter->drafts.count; i++) {
		struct rank_item *item = &sorter->drafts.items[i].item;
		/* Without samples, any of the rest may be that of an item which has calls in it. */
		bool may_own_rest = sums->samples == 0 && shares[i].unseen + sums->uncounted_calls > 0;
		item->ns += shares[i].known_ns + shares[i].ns;
		item->estimated_ns += shares[i].ns;
		item->lasting_ns = hypot(item->lasting_ns, shares[i].lasting_ns);
		item->below_ns = hypot(item->below_ns, shares[i].below_ns);
		item->above_ns =
		    hypot(item->above_ns, may_own_rest ? most(rest_ns, 0) : shares[i].above_ns);
	}
	return rest_ns;
}

/* Merged calls that have no samples are an item of their own. */
static void settle(struct ranking *ranking, struct sorter *sorter) {
	const struct item_totals *totals = sorter->source->totals;
	struct rank_item merged = {RANK_MERGED, RANK_MERGED, .position = 1, .kind = ITEM_MERGED};
	for (size_t category = 0; category < CATEGORY_COUNT; category++) {
		const struct category_sums *sums = &totals->categories[category];
		double calls = sorter->open_calls[category];
		double rest_ns = settle_category(sorter, category);
		ranking->counts_are_exact &= calls == 0 || !totals->inexact;
		if (calls == 0 || sums->samples > 0 || rest_ns < 0) {
			ranking->unexplained_ns += rest_ns;
			continue;
		}
		merged.category = rest_ns >= merged.ns ? (uint8_t)category : merged.category;
		merged.ns += rest_ns;
		/* Calls that a tally gives to their items are not counted here again. */
		merged.calls += totals->tallied_calls > 0 && sums->uncounted_calls == 0 ? 0 : calls;
	}
	if (merged.ns + merged.calls > 0) {
		array_add(&sorter->drafts, (struct draft){.item = merged});
	}
}

static int by_time(const void *a, const void *b) {
	const struct rank_item *left = a;
	const struct rank_item *right = b;
	return ORDER(right->ns, left->ns) ?: ORDER(right->calls, left->calls) ?: strcmp(left->name, right->name);
}

/* Adds what all items share: the error of the total, and their part of what is unexplained. */
static void set_interval(struct rank_item *item, const struct busy_time *busy,
                         double unexplained_ns) {
	double share = item->ns / most(busy->total_ns, 1);
	double more_ns = unexplained_ns * item->ns / most(busy->total_ns - unexplained_ns, 1);
	item->low_ns =
	    most(item->ns - hypot(item->below_ns, share * (busy->total_ns - busy->low_ns)), 0);
	item->high_ns =
	    item->ns + more_ns + hypot(item->above_ns, share * (busy->high_ns - busy->total_ns));
	item->high_ns = least(item->high_ns, most(busy->high_ns, item->ns));
}

static void rank(struct ranking *ranking, struct sorter sorter) {
	const struct ranking_source *source = sorter.source;
	enum key key = sorter.key;
	*ranking = (struct ranking){.counts_are_exact = true};
	EACH_ITEM(stats, source->totals) {
		add_item(&sorter, stats);
	}
	settle(ranking, &sorter);
	ranking->unexplained_ns = fabs(ranking->unexplained_ns) >= 1 ? ranking->unexplained_ns : 0;
	for (size_t i = 0; i < sorter.drafts.count; i++) {
		struct rank_item *item = &sorter.drafts.items[i].item;
		set_interval(item, source->busy, most(ranking->unexplained_ns, 0));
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

void ranking_init(struct ranking *ranking, const struct ranking_source *source, enum key key) {
	unsigned mask =
	    (int)key == KEY_PAIR ? 1U << source->pair[0] | 1U << source->pair[1] : 1U << key;
	rank(ranking, (struct sorter){source, key, .mask = mask});
}

void ranking_init_grouped(struct ranking *ranking, const struct ranking_source *source,
                          struct item_grouping grouping) {
	rank(ranking, (struct sorter){source, (enum key)KEY_PAIR, grouping.mask, .grouping = grouping});
}

/* The errors of sampling shrink with the root of a run's length. */
static double length_to_tell(const struct rank_item *upper, const struct rank_item *lower) {
	double gap = upper->ns - lower->ns;
	double doubt = upper->below_ns * upper->below_ns + lower->above_ns * lower->above_ns;
	double lasting = pow(upper->lasting_ns, 2) + pow(lower->lasting_ns, 2);
	return gap > sqrt(lasting) ? (doubt - lasting) / (gap * gap - lasting) : INFINITY;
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
