#include "report/analyze/spread.h"

#include "util/buffer.h"

static double per_second(double ms) {
	return ms > 0 ? 1000 / ms : 0;
}

bool run_list_add(struct run_list *runs, const struct view *view) {
	const struct summary *summary = view->summary;
	const struct distribution *times = &summary->frame_time;
	const struct ranking *ranking = &summary->rankings[view->by];
	struct buffer kind = {0};
	buffer_printf(&kind, "%s on %s, with %s timing at %s detail", summary->source, summary->gpu,
	              timing_names[summary_timing(summary)], reader_setting(view->reader, "detail"));
	struct run_figures run = {strdup(view->file),
	                          strdup(buffer_text(&kind)),
	                          ending_of(reader_status(view->reader), view_whole(view)),
	                          false,
	                          summary->frames,
	                          {per_second(times->mean), per_second(times->worst_mean),
	                           times->median, times->p99, summary->gpu_time.mean,
	                           (double)summary->pacing.hitches.count},
	                          json_object()};
	array_finish(&kind);
	for (size_t i = 0; i < ranking->items.count; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		json_object_set_new_nocheck(run.items, item->name,
		                            json_real(item->ns / 1e6 / view_ranked_frames(view)));
	}
	if (run.path != NULL && run.kind != NULL && array_append(runs, run)) {
		return true;
	}
	free(run.path);
	free(run.kind);
	json_decref(run.items);
	return false;
}

void run_list_close(struct run_list *runs) {
	for (struct run_figures *run = runs->items; run < runs->items + runs->count; run++) {
		size_t endings[ENDING_COUNT] = {0};
		size_t count = 0;
		for (size_t i = 0; i < runs->count; i++) {
			bool alike = runs_are_alike(&runs->items[i], run);
			endings[runs->items[i].ending] += alike;
			count += alike;
		}
		bool any_sound = false;
		for (enum ending ending = 0; ending < ENDING_COUNT; ending++) {
			any_sound |= endings[ending] > 0 && !ending_is_broken(ending, endings[ending], count);
		}
		run->broken = any_sound && ending_is_broken(run->ending, endings[run->ending], count);
	}
}

void run_list_finish(struct run_list *runs) {
	for (size_t i = 0; i < runs->count; i++) {
		free(runs->items[i].path);
		free(runs->items[i].kind);
		json_decref(runs->items[i].items);
	}
	array_finish(runs);
}

static bool is_before(const struct run_figures *a, const struct run_figures *b) {
	int figure = a->values[SPREAD_FPS] != b->values[SPREAD_FPS] ? SPREAD_FPS : SPREAD_GPU;
	return a->values[figure] != b->values[figure] ? a->values[figure] < b->values[figure] : a < b;
}

const struct run_figures *run_list_middle(const struct run_list *runs) {
	const struct run_figures *middle = NULL;
	size_t most = 0;
	for (const struct run_figures *run = runs->items; run < runs->items + runs->count; run++) {
		size_t alike = 0;
		size_t pooled = 0;
		size_t before = 0;
		for (size_t i = 0; i < runs->count; i++) {
			alike += runs_are_alike(&runs->items[i], run);
			pooled += run_is_pooled(&runs->items[i], run);
			before += run_is_pooled(&runs->items[i], run) && is_before(&runs->items[i], run);
		}
		if (!run->broken && before == (pooled - 1) / 2 &&
		    (middle == NULL || alike > most || (alike == most && run->frames > middle->frames))) {
			middle = run;
			most = alike;
		}
	}
	return middle;
}

/* Of the item with that name, or with none of the figure. */
static struct distribution describe(const struct spread *spread, double *values, int figure,
                                    const char *name) {
	size_t count = 0;
	for (size_t i = 0; i < spread->runs->count; i++) {
		const struct run_figures *run = &spread->runs->items[i];
		if (run_is_pooled(run, spread->middle)) {
			values[count++] = name != NULL ? json_number_value(json_object_get(run->items, name))
			                               : run->values[figure];
		}
	}
	return stats_describe(values, count);
}

bool spread_init(struct spread *spread, const struct run_list *runs,
                 const struct run_figures *middle, const struct view *view) {
	const struct ranking *ranking = &view->summary->rankings[view->by];
	double *values = calloc(runs->count, sizeof(double));
	*spread = (struct spread){.runs = runs, .middle = middle};
	if (values == NULL) {
		return false;
	}
	for (int figure = 0; figure < SPREAD_FIGURES; figure++) {
		spread->figures[figure] = describe(spread, values, figure, NULL);
	}
	for (size_t i = 0;
	     i < ranking->items.count && i < SPREAD_ITEMS && ranking->items.items[i].ns > 0; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		spread->items[spread->item_count++] =
		    (struct item_spread){item, describe(spread, values, 0, item->name)};
	}
	free(values);
	return true;
}
