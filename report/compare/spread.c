#include "report/compare/spread.h"

#include <math.h>

double spread_figure_of(const struct run *run, enum spread_figure figure) {
	const struct figure *metrics = run->metrics;
	return fmax((double[SPREAD_FIGURES]){run->fps, run->low_fps, metrics[METRIC_MEDIAN].ms,
	                                     metrics[METRIC_P99].ms, metrics[METRIC_GPU].ms,
	                                     run->hitches}[figure],
	            0);
}

/* Of two kinds with as many runs, that with the longer one. */
static const struct run *of_commonest_kind(const struct run_list *runs) {
	const struct run *best = runs->items;
	size_t most = 0;
	ARRAY_EACH (run, runs) {
		size_t alike = 0;
		ARRAY_EACH (other, runs) {
			alike += !runs_differ(run, other, ALL_TRAITS, NULL);
		}
		if (alike > most || (alike == most && run->counted_frames > best->counted_frames)) {
			best = run;
			most = alike;
		}
	}
	return best;
}

static int slowest_first(const void *a, const void *b) {
	const struct run *left = *(const struct run *const *)a;
	const struct run *right = *(const struct run *const *)b;
	enum spread_figure figure = left->fps != right->fps ? SPREAD_FPS : SPREAD_GPU;
	double lead = spread_figure_of(left, figure) - spread_figure_of(right, figure);
	return lead != 0 ? ORDER(lead, 0) : ORDER(left, right);
}

void spread_init(struct spread *spread, const struct run_list *runs) {
	const struct run *usual = of_commonest_kind(runs);
	struct run_list alike = {0};
	*spread = (struct spread){.runs = runs, .parting = parting_of(runs, usual)};
	ARRAY_EACH (run, runs) {
		if (runs_differ(run, usual, ALL_TRAITS, NULL)) {
			buffer_printf(&spread->left_out, "%s is left out, since ", run->file);
			runs_differ(run, usual, ALL_TRAITS, &spread->left_out);
			buffer_add(&spread->left_out, "", 1);
		} else {
			array_add(&alike, *run);
		}
	}
	struct pool *pool = &spread->pool;
	pool_init(pool, &alike, &alike);
	if (pool->runs.count == 0) {
		pool_finish(pool);
		pool->runs = alike;
	} else {
		array_finish(&alike);
	}
	BUFFER_EACH_STRING (fault, &pool->faults) {
		buffer_printf(&spread->left_out, "%s, and is left out%c", fault, '\0');
	}
	pool_drop_outlier(pool, &spread->left_out);

	SCOPED const struct run **sorted = xcalloc(pool->runs.count, sizeof(struct run *));
	for (size_t i = 0; i < pool->runs.count; i++) {
		sorted[i] = &pool->runs.items[i];
	}
	qsort(sorted, pool->runs.count, sizeof(struct run *), slowest_first);
	spread->middle = sorted[(pool->runs.count - 1) / 2];
}

void spread_finish(struct spread *spread) {
	pool_finish(&spread->pool);
	array_finish(&spread->left_out);
}

/* Of the item with that name, or with none of the figure. */
static struct distribution describe(const struct spread *spread, int figure, enum key key,
                                    const char *name) {
	const struct run_list *runs = &spread->pool.runs;
	SCOPED double *values = xcalloc(runs->count, sizeof(double));
	for (size_t i = 0; i < runs->count; i++) {
		const struct run_item *item = run_item(&runs->items[i], key, name);
		values[i] = name == NULL   ? spread_figure_of(&runs->items[i], figure)
		            : item != NULL ? item->ms
		                           : 0;
	}
	return stats_describe(values, runs->count);
}

struct distribution spread_of_figure(const struct spread *spread, enum spread_figure figure) {
	return describe(spread, figure, KEY_CALL, NULL);
}

struct distribution spread_of_item(const struct spread *spread, enum key key, const char *name) {
	return describe(spread, 0, key, name);
}
