#include "report/render/page/costs.h"

#include <math.h>

#include "report/format/json/value.h"
#include "report/render/page/columns.h"
#include "report/render/page/tables.h"
#include "util/intern.h"
#include "util/number.h"

#define PART_BYTES 12
#define STRETCHES 24 /* of the run, in each of which an item's calls cost the same */
#define FITTING_ROUNDS 8
#define UNITS 1000 /* in an item's mean cell */
#define NO_CELL SIZE_MAX

static const enum key page_keys[] = PAGE_KEYS;

/* One item in one cell. */
struct part {
	double timed_ns, estimated_ns;
	float own_calls, untimed_calls; /* in events of its own; those of them that need an estimate */
	float mixed_calls, covered_calls; /* in events that are mixed in other keys; with a time */
	float tallied_calls, samples;
};

/* Sums over samples, with their weights. */
struct evidence {
	double ns, calls, samples;
};

struct followed {
	const struct rank_item *item;
	bool counts; /* its figure is of the cells that count, and not of all */
	struct part *parts;
	struct evidence stretches[STRETCHES], all;
};

struct table_costs {
	ARRAY(struct followed) items;
	json_t *places; /* in `items`, by name */
	ARRAY(int32_t)
	by_index; /* the same by intern index: 0 if not looked up, -1 if none, else + 1 */
};

struct cell {
	size_t first_bar;
	double gpu_ns;
	bool counts;
};

/* Mixed calls that await their tally. */
struct untallied {
	size_t cell;
	double calls;
};

struct costs {
	const struct view *view;
	const struct chart *chart;
	struct table_costs tables[LENGTH(page_keys)];
	ARRAY(struct cell) cells;
	ARRAY(struct untallied) untallied;
	size_t row, cell;
};

double event_work_ns(const struct busy_time *busy, const struct frame *frame,
                     const struct event *event) {
	bool is_corrected =
	    busy->cost.everywhere || (event->flushed && frame_idle_time(frame) == IDLE_IN_NONE);
	double cost_ns = is_corrected ? busy->cost.event_ns * timing_share(frame, event) : 0;
	return most((double)event->duration_ns - cost_ns, 0);
}

bool event_is_upper_bound(const struct busy_time *busy, const struct frame *frame,
                          const struct event *event) {
	return busy->any_flushed && !event_is_all_work(event, frame_idle_time(frame));
}

/* What a reader can select as a whole begins and ends with a cell, as far as there is room. */
enum cut { CUT_NOWHERE_ELSE, CUT_AT_PLAY, CUT_AT_HITCHES };

static void cut_cells(struct costs *costs, size_t step, enum cut cut) {
	const struct bar *bars = costs->chart->bars.items;
	costs->cells.count = 0;
	for (size_t i = 0; i < costs->chart->bars.count; i++) {
		if (i % step == 0 || (cut >= CUT_AT_PLAY && bars[i].counts != bars[i - 1].counts) ||
		    (cut >= CUT_AT_HITCHES && bars[i].hitches + bars[i - 1].hitches > 0)) {
			array_add(&costs->cells, ((struct cell){i, .counts = bars[i].counts}));
		}
		struct cell *cell = &costs->cells.items[costs->cells.count - 1];
		cell->gpu_ns += bars[i].gpu_ns;
		cell->counts |= bars[i].counts;
	}
}

static void plan_cells(struct costs *costs, size_t most_cells) {
	size_t bars = costs->chart->bars.count;
	size_t finest = (bars + most_cells - 1) / most_cells;
	for (int cut = CUT_AT_HITCHES; cut >= CUT_NOWHERE_ELSE; cut--) {
		for (size_t step = finest; step <= 4 * finest; step *= 2) {
			cut_cells(costs, step, cut);
			if (costs->cells.count <= most_cells) {
				return;
			}
		}
	}
}

struct costs *costs_create(const struct view *view, const struct chart *chart, size_t room) {
	struct costs *costs = xcalloc(1, sizeof(*costs));
	size_t items = 1;
	costs->view = view;
	costs->chart = chart;
	for (size_t key = 0; key < LENGTH(page_keys); key++) {
		struct table_costs *table = &costs->tables[key];
		SCOPED struct item_list list = {0};
		size_t counting = tables_list_items(&list, view, page_keys[key]);
		table->places = json_object();
		for (size_t i = 0; i < list.count; i++) {
			json_object_set_new_nocheck(table->places, list.items[i]->name, json_count(i + 1));
			array_add(&table->items, ((struct followed){list.items[i], .counts = i < counting}));
		}
		items += list.count;
	}
	plan_cells(costs, room / PART_BYTES / items + 1);
	for (size_t key = 0; key < LENGTH(page_keys); key++) {
		ARRAY_EACH (followed, &costs->tables[key].items) {
			followed->parts = xcalloc(costs->cells.count, sizeof(struct part));
		}
	}
	return costs;
}

void costs_destroy(struct costs *costs) {
	for (struct table_costs *table = costs->tables; table < costs->tables + LENGTH(page_keys);
	     table++) {
		ARRAY_EACH (followed, &table->items) {
			free(followed->parts);
		}
		array_finish(&table->items);
		array_finish(&table->by_index);
		json_decref(table->places);
	}
	array_finish(&costs->cells);
	array_finish(&costs->untallied);
	free(costs);
}

/* `name` is interned, or NULL; and the calls may have several. Returns NULL if none is followed. */
static struct followed *find(struct table_costs *table, const char *name, bool is_mixed) {
	size_t index = is_mixed ? 0 : name == NULL ? 1 : (size_t)intern_index(name) + 2;
	while (table->by_index.count <= index) {
		array_add(&table->by_index, 0);
	}
	int32_t *place = &table->by_index.items[index];
	if (*place == 0) {
		name = is_mixed ? RANK_MERGED : name != NULL ? name : RANK_NONE;
		*place = (int32_t)json_integer_value(json_object_get(table->places, name)) ?: -1;
	}
	return *place > 0 ? &table->items.items[*place - 1] : NULL;
}

static size_t stretch_of(const struct costs *costs, size_t cell) {
	return costs->cells.items[cell].first_bar * STRETCHES / costs->chart->bars.count;
}

static void add_sample(struct evidence *sum, const struct event *event) {
	sum->ns += (double)event->sample_weight * (double)event->duration_ns;
	sum->calls += (double)event->sample_weight * event->calls;
	sum->samples++;
}

static void add_event(struct costs *costs, struct followed *followed, const struct frame *frame,
                      const struct event *event) {
	const struct busy_time *busy = &costs->view->summary->busy;
	struct part *part = &followed->parts[costs->cell];
	bool has_time = !event->untimed && !event_is_upper_bound(busy, frame, event);
	float calls = (float)event->calls;
	part->timed_ns += has_time ? event_work_ns(busy, frame, event) : 0;
	if (event->mixed != 0) {
		part->mixed_calls += calls;
		part->covered_calls += has_time ? calls : 0;
	} else {
		part->own_calls += calls;
		part->untimed_calls += has_time ? 0 : calls;
	}
	if (event->sample_weight > 0 && !event->first_use) {
		add_sample(&followed->all, event);
		add_sample(&followed->stretches[stretch_of(costs, costs->cell)], event);
		part->samples++;
		part->tallied_calls += frame->counted ? 0 : (float)event->sample_weight;
	}
}

static void add_entry(struct part *part, const struct tally_entry *entry, double share) {
	part->tallied_calls += (float)(share * (double)entry->calls);
	if (entry->duration_ns != NO_TIME && !entry->may_hold_idle) {
		part->timed_ns += share * (double)entry->duration_ns;
		part->covered_calls += (float)(share * (double)entry->calls);
	}
}

/* It does not say in which of its lines the calls were, so they go by all mixed calls. */
static void add_tally(struct costs *costs, const struct frame *frame) {
	double calls = 0;
	ARRAY_EACH (lines, &costs->untallied) {
		calls += lines->calls;
	}
	for (size_t i = 0; i < frame->tally_count * LENGTH(page_keys); i++) {
		const struct tally_entry *entry = &frame->tally[i / LENGTH(page_keys)];
		size_t key = i % LENGTH(page_keys);
		struct followed *followed = find(&costs->tables[key], entry->keys[page_keys[key]], false);
		ARRAY_EACH (lines, &costs->untallied) {
			if (followed != NULL && lines->cell != NO_CELL) {
				add_entry(&followed->parts[lines->cell], entry, lines->calls / calls);
			}
		}
	}
	costs->untallied.count = 0;
}

static void await_tally(struct costs *costs, size_t cell, double calls) {
	size_t count = costs->untallied.count;
	if (count > 0 && costs->untallied.items[count - 1].cell == cell) {
		costs->untallied.items[count - 1].calls += calls;
	} else if (calls > 0) {
		array_add(&costs->untallied, ((struct untallied){cell, calls}));
	}
}

void costs_add(struct costs *costs, const struct frame *frame) {
	const struct summary *whole = view_whole(costs->view);
	bool is_row = summary_has_row(whole, costs->row, frame);
	bool is_ranked = is_row && (frame->timing != TIMING_NONE || whole->timed_frames == 0);
	size_t bar = costs->row / costs->chart->stride;
	double mixed_calls = 0;
	costs->row += is_row;
	costs->cell += is_row && costs->cell + 1 < costs->cells.count &&
	               costs->cells.items[costs->cell + 1].first_bar == bar;
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		mixed_calls += event->mixed != 0 && !event->untimed && frame->counted ? event->calls : 0;
		for (size_t key = 0; is_ranked && key < LENGTH(page_keys); key++) {
			struct followed *followed = find(&costs->tables[key], event->keys[page_keys[key]],
			                                 event->mixed & 1U << page_keys[key]);
			if (followed != NULL) {
				add_event(costs, followed, frame, event);
			}
		}
	}
	await_tally(costs, is_ranked ? costs->cell : NO_CELL, mixed_calls);
	if (frame->tally_count > 0) {
		add_tally(costs, frame);
	}
}

/* What a call costs around then, against what it does in the whole run. One usual sample is added,
 * so that a stretch with few or none keeps near to that. */
static double local_price(const struct followed *followed, size_t stretch) {
	const struct evidence *all = &followed->all;
	const struct evidence *near = &followed->stretches[stretch];
	if (all->ns <= 0 || all->calls <= 0) {
		return 1;
	}
	double usual_ns = all->ns / all->samples;
	return (near->ns + usual_ns) / (near->calls * all->ns / all->calls + usual_ns);
}

static double *time_of(struct part *part, bool is_estimate) {
	return is_estimate ? &part->estimated_ns : &part->timed_ns;
}

/* Makes the parts add up to the item's figure. If there are none, it goes by the GPU's time. */
static void scale_to_figure(const struct costs *costs, struct followed *followed,
                            bool is_estimate) {
	const struct rank_item *item = followed->item;
	double wanted_ns = is_estimate ? item->estimated_ns : item->ns - item->estimated_ns;
	double sum_ns = 0;
	double gpu_ns = 0;
	for (size_t i = 0; i < costs->cells.count; i++) {
		if (costs->cells.items[i].counts || !followed->counts) {
			sum_ns += *time_of(&followed->parts[i], is_estimate);
			gpu_ns += costs->cells.items[i].gpu_ns;
		}
	}
	for (size_t i = 0; i < costs->cells.count; i++) {
		const struct cell *cell = &costs->cells.items[i];
		double *ns = time_of(&followed->parts[i], is_estimate);
		if (sum_ns > 0) {
			*ns *= wanted_ns / sum_ns;
		} else if (cell->counts || !followed->counts) {
			*ns = wanted_ns * cell->gpu_ns / most(gpu_ns, 1);
		} else if (is_estimate) {
			*ns = 0; /* nothing says what its calls cost */
		}
	}
}

/* Makes the estimates of one cell add up to the GPU time that its timed calls leave. */
static void scale_to_room(const struct costs *costs, struct table_costs *table, size_t cell) {
	double room_ns = costs->cells.items[cell].gpu_ns;
	double sum_ns = 0;
	ARRAY_EACH (followed, &table->items) {
		room_ns -= followed->parts[cell].timed_ns;
		sum_ns += followed->parts[cell].estimated_ns;
	}
	ARRAY_EACH (followed, &table->items) {
		followed->parts[cell].estimated_ns *= sum_ns > 0 ? most(room_ns, 1) / sum_ns : 0;
	}
}

/* Iterative proportional fitting, which ends with the items so that their sums are exact. */
static void fit(const struct costs *costs, struct table_costs *table) {
	ARRAY_EACH (followed, &table->items) {
		for (size_t i = 0; i < costs->cells.count; i++) {
			struct part *part = &followed->parts[i];
			double merged_calls =
			    most(part->tallied_calls, part->mixed_calls) - part->covered_calls;
			part->estimated_ns = (part->untimed_calls + most(merged_calls, 0)) *
			                     local_price(followed, stretch_of(costs, i));
		}
		scale_to_figure(costs, followed, false);
		scale_to_figure(costs, followed, true);
	}
	for (int round = 0; round < FITTING_ROUNDS; round++) {
		for (size_t i = 0; i < costs->cells.count; i++) {
			scale_to_room(costs, table, i);
		}
		ARRAY_EACH (followed, &table->items) {
			scale_to_figure(costs, followed, true);
		}
	}
}

static json_t *parts_to_json(const struct costs *costs, const struct followed *followed) {
	static const char *const names[] = {"timed", "estimated", "calls", "samples"};
	double unit_ns = most(round(followed->item->ns / (double)costs->cells.count / UNITS), 1);
	json_t *json = json_pack("{sf}", "unitNs", unit_ns);
	SCOPED struct column column = {0};
	for (size_t name = 0; name < LENGTH(names); name++) {
		double left = 0; /* by rounding, and carried on so that the sum holds */
		for (size_t i = 0; i < costs->cells.count; i++) {
			const struct part *part = &followed->parts[i];
			double value =
			    (double[]){part->timed_ns / unit_ns, part->estimated_ns / unit_ns,
			               part->own_calls + most(part->tallied_calls, part->mixed_calls),
			               part->samples}[name];
			double rounded = value > 0 ? round(clamp(value + left, 0, 0x1p53)) : 0;
			left += value - rounded;
			array_add(&column, (int64_t)rounded);
		}
		json_object_set_new(json, names[name], column_take(&column));
	}
	return json;
}

json_t *costs_store(struct costs *costs, json_t *tables) {
	for (size_t key = 0; key < LENGTH(page_keys); key++) {
		struct table_costs *table = &costs->tables[key];
		json_t *items =
		    json_object_get(json_object_get(tables, key_names[page_keys[key]]), "items");
		fit(costs, table);
		for (size_t i = 0; i < table->items.count; i++) {
			json_object_set_new(json_array_get(items, i), "costs",
			                    parts_to_json(costs, &table->items.items[i]));
		}
	}
	json_t *starts = json_array();
	ARRAY_EACH (cell, &costs->cells) {
		push_integer(starts, (int64_t)cell->first_bar);
	}
	return starts;
}
