#include "report/render/page/selections.h"

#include "report/analyze/finding.h"
#include "report/format/json/value.h"
#include "report/render/page/page.h"
#include "report/render/summary.h"
#include "util/number.h"

#define MOST_RANGES 700
#define RANGE_BYTES 1400 /* without its tables */
#define OWNERS_BYTES 1500
#define ROW_BYTES 62
#define USUAL_ROWS 50
#define MOST_ROWS 200 /* of one table */
#define HITCHES_OF_A_RANGE 20
#define MOST_OWNERS 8
/* Analysing a frame or a sample takes as long as so many events. */
#define FRAME_WORK 25
#define SAMPLE_WORK 40
#define MOST_WORK 3e7
#define FEWEST_COVERS 8
/* Each range may have as many items as the run. These bound memory and time. */
#define MOST_OPEN_ITEMS 30000
#define MOST_ANALYSED_ITEMS 2000000

static const int page_keys[] = {KEY_PROGRAM, KEY_GROUP, KEY_TARGET,
                                KEY_SITE,    KEY_CALL,  KEY_FUNCTION};
static const char *const columns[] = {
    "meanMs",         "lowMs",         "highMs",           "share",  "place",
    "estimatedShare", "callsPerFrame", "verticesPerFrame", "totalMs"};

/* The whole run knows an item's title and symbol, so they come from there. */
static size_t item_id(struct selections *selections, int key, const struct rank_item *item) {
	json_t *id = json_object_get(selections->item_ids[key], item->name);
	if (id != NULL) {
		return (size_t)json_integer_value(id);
	}
	const struct ranking *all = &view_whole(selections->view)->rankings[key];
	size_t i = 0;
	while (i < all->items.count && strcmp(all->items.items[i].name, item->name) != 0) {
		i++;
	}
	size_t place = json_array_size(selections->items);
	json_object_set_new_nocheck(selections->item_ids[key], item->name, json_count(place));
	json_t *identity = item_identity_to_json(selections->view, key,
	                                         i < all->items.count ? &all->items.items[i] : item);
	json_object_del(identity, "site");
	json_array_append_new(selections->items, page_freeze(identity));
	return place;
}

/* Each row is an item's id and its columns. */
static json_t *table_to_json(struct selections *selections, const struct view *view, int key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	json_t *rows = json_array();
	for (size_t i = 0; i < ranking->items.count && i < view->top; i++) {
		json_auto_t *figures = item_figures_to_json(view, key, i);
		json_t *row =
		    json_pack("[o]", json_count(item_id(selections, key, &ranking->items.items[i])));
		for (size_t column = 0; column < LENGTH(columns); column++) {
			json_array_append(row, json_object_get(figures, columns[column]));
		}
		json_array_append_new(rows, row);
	}
	struct view by_key = *view;
	struct buffer lead = {0};
	by_key.by = key;
	if (key == KEY_PROGRAM) {
		finding_add_lead(&lead, &by_key);
	}
	return json_pack(
	    "{so so so sb sb so}", "unexplainedMs",
	    json_ratio(ranking->unexplained_ns / 1e6, summary_ranked_frames(view->summary)), "rows",
	    rows, "size", json_count(ranking->items.count), "countsExact", ranking->counts_are_exact,
	    "clear", view_lead(view, key).item != NULL, "lead", json_take_text(&lead));
}

/* Their frame numbers; the hitches themselves are stored once for all selections. */
static json_t *list_hitches(struct selections *selections, const struct pacing *pacing,
                            size_t most) {
	json_t *numbers = json_array();
	for (size_t i = 0; i < pacing->hitches.count && i < most; i++) {
		const struct hitch *hitch = &pacing->hitches.items[i];
		SCOPED struct buffer key = {0};
		buffer_add_uint(&key, hitch->row->number);
		if (json_object_get(selections->hitches, buffer_text(&key)) == NULL) {
			json_t *json = hitch_to_json(hitch);
			json_object_del(json, "parts");
			json_object_set_new(selections->hitches, buffer_text(&key), json);
		}
		json_array_append_new(numbers, json_count(hitch->row->number));
	}
	return numbers;
}

static void shorten(json_t *list, size_t most) {
	while (json_array_size(list) > most) {
		json_array_remove(list, json_array_size(list) - 1);
	}
}

static json_t *choice_to_json(struct selections *selections, const struct view *view,
                              struct span span, size_t most_hitches) {
	json_t *tables = json_object();
	for (size_t i = 0; i < LENGTH(page_keys); i++) {
		json_object_set_new(tables, ranking_name(page_keys[i]),
		                    table_to_json(selections, view, page_keys[i]));
	}
	json_t *json = json_pack("{so so so so so so}", "first", json_count(span.first), "last",
	                         json_count(span.last), "step", json_count(span.step), "frames",
	                         json_count(view->summary->frames), "tables", tables, "hitches",
	                         list_hitches(selections, &view->summary->pacing, most_hitches));
	json_object_update_new(json, figures_to_json(view));
	shorten(json_object_get(json_object_get(json, "cpu"), "owners"), MOST_OWNERS);
	shorten(json_object_get(json_object_get(json, "cpu"), "entryPoints"), MOST_OWNERS);
	return json;
}

static struct span span_of(const struct summary *summary) {
	struct span all = {.first = UINT64_MAX};
	for (size_t i = 0; i < summary->briefs.count; i++) {
		uint64_t number = summary->briefs.items[i].number;
		all.first = number < all.first ? number : all.first;
		all.last = number > all.last ? number : all.last;
	}
	return all;
}

static size_t count_rows(const struct summary *summary, size_t top) {
	size_t rows = 0;
	for (size_t i = 0; i < LENGTH(page_keys); i++) {
		size_t count = summary->rankings[page_keys[i]].items.count;
		rows += count < top ? count : top;
	}
	return rows;
}

static void plan(struct selections *selections, size_t room, int runs) {
	const struct summary *whole = view_whole(selections->view);
	const struct selection *play = selections->view->selection;
	struct span all = span_of(whole);
	size_t range_bytes = RANGE_BYTES + (whole->cpu.samples.count > 0 ? OWNERS_BYTES : 0);
	size_t items = HASH_COUNT(whole->totals.items) + 1;
	size_t ranges =
	    (size_t)min64(min64(MOST_RANGES, (int64_t)(MOST_ANALYSED_ITEMS / items)),
	                  (int64_t)(room / (range_bytes + USUAL_ROWS * (size_t)ROW_BYTES))) +
	    1;
	selections->most_open = (size_t)max64((int64_t)(MOST_OPEN_ITEMS / items), 1);
	double work = (double)whole->events + FRAME_WORK * (double)whole->briefs.count +
	              SAMPLE_WORK * (double)whole->cpu.samples.count;
	array_add(&selections->spans, all);
	for (size_t i = 0; i < play->phases.count && i < ranges / 4; i++) {
		array_add(&selections->spans, ((struct span){.first = play->phases.items[i].first,
		                                             .last = play->phases.items[i].last}));
	}
	grid_add_spans(&selections->spans, all, ranges,
	               clamp(MOST_WORK / runs / work, FEWEST_COVERS,
	                     FEWEST_COVERS * (double)selections->most_open));
	selections->top = MOST_ROWS;
	while (selections->top > 1 &&
	       selections->spans.count *
	               (range_bytes + ROW_BYTES * count_rows(whole, selections->top)) >
	           room) {
		selections->top--;
	}
}

void selections_init(struct selections *selections, const struct view *view, size_t room,
                     int runs) {
	const struct summary *whole = view_whole(view);
	*selections = (struct selections){view, .ranges = json_array(), .hitches = json_object(),
	                                  .items = json_array()};
	for (int key = 0; key < RANKING_COUNT; key++) {
		selections->item_ids[key] = json_object();
	}
	size_t most_hitches = MOST_LISTED_HITCHES / (size_t)runs;
	selections->main = choice_to_json(selections, view, span_of(view->summary), most_hitches);
	json_decref(list_hitches(selections, &whole->pacing, most_hitches));
	plan(selections, room, runs);
	size_t count = selections->spans.count;
	selections->open = xcalloc(count, sizeof(struct summary *));
	selections->last_rows = xcalloc(count, sizeof(size_t));
	selections->states = xcalloc(count, sizeof(enum range_state));
	for (size_t i = 0; i < count; i++) {
		struct span span = selections->spans.items[i];
		size_t row = whole->briefs.count - 1;
		while (row > 0 && (whole->briefs.items[row].number < span.first ||
		                   whole->briefs.items[row].number > span.last)) {
			row--;
		}
		selections->last_rows[i] = row;
	}
}

static void open_range(struct selections *selections, size_t i) {
	const struct summary *whole = view_whole(selections->view);
	struct span span = selections->spans.items[i];
	if (selections->open_count >= selections->most_open) {
		selections->states[i] = RANGE_PUT_OFF;
		return;
	}
	struct summary *summary = selections->open[i] = xcalloc(1, sizeof(*summary));
	selections->states[i] = RANGE_BEGUN;
	selections->open_count++;
	summary_init(summary, (struct frame_request){.range = range_of_frames(span.first, span.last)},
	             ALL_RANKINGS);
	summary->totals = selections->idle;
	summary->in_blocks = true;
	summary->most_hitches = HITCHES_OF_A_RANGE;
	summary->times_every_call = whole->times_every_call;
}

static void drop_range(struct selections *selections, size_t i) {
	selections->open[i]->cpu.tree = (struct stack_tree){0};
	summary_finish(selections->open[i]);
	free(selections->open[i]);
	selections->open[i] = NULL;
	selections->open_count--;
}

static void close_range(struct selections *selections, size_t i) {
	struct summary *summary = selections->open[i];
	struct view view = *selections->view;
	view.summary = summary;
	view.whole = NULL;
	view.top = selections->top;
	summary->cpu.tree = selections->tree;
	summary_analyse(summary);
	json_array_append_new(selections->ranges,
	                      page_freeze(choice_to_json(selections, &view, selections->spans.items[i],
	                                                 HITCHES_OF_A_RANGE)));
	drop_range(selections, i);
}

/* A range stays open after its last frame until the tally that covers that frame has come. */
void selections_add(struct selections *selections, const struct frame *frame) {
	struct frame line = *frame;
	bool is_row = summary_has_row(view_whole(selections->view), selections->row, frame);
	line.stack_count = line.description_count = line.texture_count = 0;
	stack_tree_add(&selections->tree, frame);
	for (size_t i = 0; frame->experiment == NULL && i < selections->spans.count; i++) {
		struct span span = selections->spans.items[i];
		if (selections->states[i] == RANGE_DUE && is_row &&
		    selections->row <= selections->last_rows[i] && frame->number >= span.first &&
		    frame->number <= span.last) {
			open_range(selections, i);
		}
		struct summary *summary = selections->open[i];
		if (summary == NULL) {
			continue;
		}
		summary->cpu.tree = selections->tree;
		summary_add(summary, &line);
		if (selections->row >= selections->last_rows[i] &&
		    !item_totals_awaits_tally(&summary->totals)) {
			close_range(selections, i);
		}
	}
	if (frame->experiment == NULL) {
		item_totals_add_tally(&selections->idle, frame);
	}
	selections->row += is_row;
}

bool selections_end_pass(struct selections *selections) {
	bool done = true;
	for (size_t i = 0; i < selections->spans.count; i++) {
		if (selections->open[i] != NULL) {
			close_range(selections, i);
		} else if (selections->states[i] == RANGE_PUT_OFF) {
			selections->states[i] = RANGE_DUE;
			done = false;
		}
	}
	selections->row = selections->tree.nodes.count = 0;
	selections->idle = (struct item_totals){0};
	return done;
}

json_t *selections_to_json(struct selections *selections) {
	json_t *names = json_array();
	for (size_t i = 0; i < LENGTH(columns); i++) {
		json_array_append_new(names, json_string(columns[i]));
	}
	return json_pack("{so sO sO sO sO}", "columns", names, "main", selections->main, "ranges",
	                 selections->ranges, "hitches", selections->hitches, "items",
	                 selections->items);
}

void selections_finish(struct selections *selections) {
	for (size_t i = 0; i < selections->spans.count; i++) {
		if (selections->open[i] != NULL) {
			drop_range(selections, i);
		}
	}
	for (int key = 0; key < RANKING_COUNT; key++) {
		json_decref(selections->item_ids[key]);
	}
	json_decref(selections->main);
	json_decref(selections->ranges);
	json_decref(selections->hitches);
	json_decref(selections->items);
	array_finish(&selections->spans);
	array_finish(&selections->tree.nodes);
	free(selections->open);
	free(selections->last_rows);
	free(selections->states);
}
