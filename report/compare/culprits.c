#include "report/compare/culprits.h"

#include <math.h>

#include "report/compare/interval.h"
#include "report/json/value.h"

#define MOST_CULPRITS 10
#define LEAST_SHARE 0.005 /* of the GPU time, for a change to be listed */
/* Laxer than elsewhere, since this test has two more conditions to meet. */
#define STANDOUT_CONFIDENCE 0.99

/* The runs of one side, seen by one key. */
struct side {
	const json_t *runs;
	size_t count;
	const char *key;
	json_t *all; /* every item that some run has */
	double *times, *against_rest;
};

struct culprit {
	const char *base_name, *new_name; /* either may be NULL */
	const json_t *item;
	struct difference difference;
	bool stands_out;
};

static json_t *items_of(const struct side *side, size_t run) {
	return json_object_get(json_object_get(json_array_get(side->runs, run), "items"), side->key);
}

static bool side_init(struct side *side, const json_t *runs, const char *key) {
	size_t count = json_array_size(runs);
	*side = (struct side){runs,
	                      count,
	                      key,
	                      json_object(),
	                      calloc(count, sizeof(double)),
	                      calloc(count, sizeof(double))};
	for (size_t run = 0; run < count; run++) {
		json_object_update_missing(side->all, items_of(side, run));
	}
	return side->times != NULL && side->against_rest != NULL && json_object_size(side->all) > 0;
}

static void side_finish(struct side *side) {
	json_decref(side->all);
	free(side->times);
	free(side->against_rest);
}

static struct estimate estimate_item(struct side *side, const char *name) {
	for (size_t run = 0; run < side->count; run++) {
		double ms = name != NULL ? number_at(json_object_get(items_of(side, run), name), "ms") : 0;
		side->times[run] = ms;
		double merged_ms = number_at(json_object_get(items_of(side, run), RANK_MERGED), "ms");
		side->against_rest[run] =
		    ms / (digest_metric(json_array_get(side->runs, run), METRIC_GPU) - merged_ms - ms);
	}
	return estimate_of_runs(side->times, side->count, 0);
}

/* A changed shader has a new hash. It is the one that vanished with the same label, or failing
 * that the only one that vanished from the same site. */
static const char *find_predecessor(const struct side *base, const struct side *new,
                                    const json_t *item, const json_t *taken) {
	static const char *const traits[] = {"label", "site"};
	for (size_t i = 0; i < LENGTH(traits); i++) {
		const char *wanted = text_at(item, traits[i]);
		const char *found = NULL;
		int candidates = 0;
		const char *name;
		json_t *old;
		json_object_foreach (base->all, name, old) {
			if (wanted[0] != '\0' && strcmp(text_at(old, traits[i]), wanted) == 0 &&
			    json_object_get(new->all, name) == NULL && json_object_get(taken, name) == NULL) {
				found = name;
				candidates++;
			}
		}
		if (candidates == 1) {
			return found;
		}
	}
	return NULL;
}

/* Drift of the machine slows all programs alike, so it cancels out of one's cost against the
 * rest. Call right after estimate_item() on both sides. */
static bool stands_out(const struct side *base, const struct side *new, double threshold) {
	if (base->count < 3 || new->count < 3) {
		return false;
	}
	struct difference d =
	    difference_of(estimate_of_runs(base->against_rest, base->count, 0),
	                  estimate_of_runs(new->against_rest, new->count, 0), STANDOUT_CONFIDENCE);
	return d.low > 0 && d.base < 20 && (d.new - d.base) / (1 + d.base) > threshold;
}

static int by_size_of_change(const void *a, const void *b) {
	const struct difference *left = &((const struct culprit *)a)->difference;
	const struct difference *right = &((const struct culprit *)b)->difference;
	double gap = fabs(right->new - right->base) - fabs(left->new - left->base);
	return (gap > 0) - (gap < 0);
}

static json_t *culprit_to_json(const struct culprit *culprit) {
	const char *before = culprit->base_name;
	const char *after = culprit->new_name;
	bool edited = before != NULL && after != NULL && strcmp(before, after) != 0;
	const struct difference *d = &culprit->difference;
	json_t *row = json_pack("{ss so ss sO? sO? sb}", "name", after != NULL ? after : before,
	                        "baseName", json_text(edited ? before : NULL), "status",
	                        before == NULL  ? "appeared"
	                        : after == NULL ? "vanished"
	                        : edited        ? "edited"
	                                        : "kept",
	                        "label", json_object_get(culprit->item, "label"), "function",
	                        json_object_get(culprit->item, "function"), "significant",
	                        d->low > 0 || d->high < 0 || culprit->stands_out);
	json_object_update_new(row, difference_to_json(*d));
	return row;
}

/* The same name, owned by a digest, which outlives the side. */
static const char *name_in_run(const struct side *side, const char *name) {
	void *entry = NULL;
	for (size_t run = 0; entry == NULL && run < side->count; run++) {
		entry = json_object_iter_at(items_of(side, run), name);
	}
	return json_object_iter_key(entry);
}

static json_t *compare_sides(struct side *base, struct side *new, double threshold,
                             const char **standout) {
	bool programs = strcmp(base->key, key_names[KEY_PROGRAM]) == 0;
	double least_ms = LEAST_SHARE * digest_metric(json_array_get(base->runs, 0), METRIC_GPU);
	ARRAY(struct culprit) found = {0};
	json_t *taken = json_object();
	const char *name;
	json_t *item;
	for (int pass = 0; pass < 2; pass++) {
		json_object_foreach (pass == 0 ? new->all : base->all, name, item) {
			struct culprit culprit = {name, pass == 0 ? name : NULL, .item = item};
			if (pass == 0 && json_object_get(base->all, name) == NULL) {
				culprit.base_name = programs ? find_predecessor(base, new, item, taken) : NULL;
			}
			if (pass == 1 && json_object_get(taken, name) != NULL) {
				continue;
			}
			json_object_set_new(taken, culprit.base_name != NULL ? culprit.base_name : name,
			                    json_true());
			struct estimate before = estimate_item(base, culprit.base_name);
			struct estimate after = estimate_item(new, culprit.new_name);
			bool alone = strcmp(name, RANK_NONE) == 0 && json_object_size(new->all) == 1;
			if (alone || !(fabs(after.mean - before.mean) > least_ms) ||
			    array_push(&found) == NULL) {
				continue;
			}
			culprit.difference = difference_of(before, after, CONFIDENCE);
			culprit.stands_out =
			    programs && pass == 0 && name[0] != '(' && stands_out(base, new, threshold);
			found.items[found.count - 1] = culprit;
			if (culprit.stands_out && *standout == NULL) {
				*standout = text_at(item, "label")[0] != '\0' ? text_at(item, "label")
				                                              : name_in_run(new, name);
			}
		}
	}
	json_t *list = json_array();
	if (found.items != NULL) {
		qsort(found.items, found.count, sizeof(*found.items), by_size_of_change);
	}
	for (size_t i = 0; found.items != NULL && i < found.count && i < MOST_CULPRITS; i++) {
		json_array_append_new(list, culprit_to_json(&found.items[i]));
	}
	array_finish(&found);
	json_decref(taken);
	return list;
}

json_t *culprits_find(const json_t *base_runs, const json_t *new_runs, double threshold,
                      const char **standout) {
	json_t *result = json_object();
	*standout = NULL;
	for (int key = 0; key < KEY_COUNT; key++) {
		if (DIGEST_KEYS & 1U << key) {
			struct side base;
			struct side new;
			bool has_base = side_init(&base, base_runs, key_names[key]);
			bool has_new = side_init(&new, new_runs, key_names[key]);
			json_object_set_new(result, key_names[key],
			                    has_base && has_new
			                        ? compare_sides(&base, &new, threshold, standout)
			                        : json_array());
			side_finish(&base);
			side_finish(&new);
		}
	}
	return result;
}
