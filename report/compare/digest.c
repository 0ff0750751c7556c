#include "report/compare/digest.h"

#include <math.h>

#include "report/json/value.h"

#define BLOCKS 8

const char *const metric_names[] = {"compute", "render", "barrier", "other",
                                    "gpu",     "median", "p99"};
const char *const metric_titles[] = {
    "compute", "render", "barrier", "other", "GPU total", "frame time, median", "frame time, p99"};

double digest_metric(const json_t *digest, enum metric metric) {
	const json_t *value = json_array_get(
	    json_object_get(json_object_get(digest, "metrics"), metric_names[metric]), 0);
	return json_is_number(value) ? json_number_value(value) : NAN;
}

void digest_add_gpu(struct buffer *out, const json_t *digest) {
	const char *name = text_at(digest, "gpu");
	const char *details = strrchr(name, '(');
	bool versions =
	    details != NULL && (strstr(details, "LLVM") != NULL || strstr(details, "DRM") != NULL);
	buffer_add(out, name, versions ? (size_t)(details - name) - (details > name) : strlen(name));
}

/* The metric over some of the rows, or NAN. */
static double measure(const struct frame_row *rows, size_t count, int metric, double *scratch) {
	size_t used = 0;
	for (const struct frame_row *row = rows; row < rows + count; row++) {
		if (metric > METRIC_GPU ? row->paced : row->timed) {
			scratch[used++] = to_ms(metric > METRIC_GPU    ? row->frame_ns
			                        : metric == METRIC_GPU ? row->gpu_ns
			                                               : row->category_ns[metric]);
		}
	}
	struct distribution times = stats_describe(scratch, used);
	return used == 0                 ? NAN
	       : metric == METRIC_MEDIAN ? times.median
	       : metric == METRIC_P99    ? times.p99
	                                 : times.mean;
}

/* Neighbouring frames are alike, so the spread comes from a few long blocks, not from frames. */
static json_t *metric_to_json(const struct summary *summary, int metric, double *scratch) {
	size_t count = summary->rows.count;
	double value = measure(summary->rows.items, count, metric, scratch);
	double blocks[BLOCKS];
	size_t used = 0;
	for (size_t i = 0; i < BLOCKS; i++) {
		size_t first = count * i / BLOCKS;
		blocks[used] =
		    measure(summary->rows.items + first, count * (i + 1) / BLOCKS - first, metric, scratch);
		used += !isnan(blocks[used]);
	}
	return isnan(value)
	           ? json_null()
	           : json_pack("[f f]", value, used > 1 ? stats_estimate(blocks, used).variance : 0.0);
}

static json_t *items_to_json(const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	json_t *items = json_object();
	for (size_t i = 0; i < ranking->items.count; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		json_t *name = json_text(item->name);
		json_object_set_new(
		    items, json_string_value(name),
		    json_pack("{sf so so so}", "ms", item->ns / 1e6 / view_ranked_frames(view), "label",
		              json_text(item->label), "site", json_text(item->site), "function",
		              json_text(view_symbol(view, key, item).function)));
		json_decref(name);
	}
	return items;
}

json_t *digest_of(const struct view *view) {
	const struct summary *summary = view->summary;
	double *scratch = calloc(summary->rows.count, sizeof(*scratch));
	if (scratch == NULL) {
		return NULL;
	}
	json_t *metrics = json_object();
	json_t *items = json_object();
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		json_object_set_new(metrics, metric_names[metric],
		                    metric_to_json(summary, metric, scratch));
	}
	free(scratch);
	for (int key = 0; key < KEY_COUNT; key++) {
		if (summary->ranked_keys & 1U << key && !summary->foreign) {
			json_object_set_new(items, key_names[key], items_to_json(view, key));
		}
	}
	json_t *run = reader_run(view->reader);
	return json_pack(
	    "{so so so so sO? so so sO? sI so so}", "file", json_text(view->file), "source",
	    json_text(summary->foreign ? NULL : summary->source), "gpu", json_text(summary->gpu),
	    "driver", json_text(summary->driver), "started", json_object_get(run, "started"), "timing",
	    json_text(summary->foreign ? NULL : timing_names[summary_timing(summary)]), "detail",
	    json_text(view_setting(view, "detail")), "tags", json_object_get(run, "tags"), "frames",
	    (json_int_t)summary->rows.count, "metrics", metrics, "items", items);
}
