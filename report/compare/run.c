#include "report/compare/run.h"

#include <math.h>
#include <time.h>

#include "report/format/arguments.h"
#include "report/format/json/value.h"
#include "report/format/read/shareable.h"
#include "util/text.h"

#define BLOCKS 8

const char *const metric_names[] = {"compute", "render", "barrier", "other",
                                    "gpu",     "median", "p99",     "typical"};
const char *const metric_titles[] = {"compute",         "render",
                                     "barrier",         "other",
                                     "GPU total",       "frame time, median",
                                     "frame time, p99", "frame time, typical"};

const char *const work_names[] = {"calls", "vertices", "workGroups", "fragments", "uploadedBytes"};
const char *const work_titles[] = {"calls", "vertices", "work groups", "fragments",
                                   "uploaded bytes"};

#define TEXT(member) \
	{ #member, offsetof(struct digest, member) }

static const struct {
	const char *key;
	size_t offset;
} texts[] = {TEXT(file),      TEXT(source),       TEXT(gpu),         TEXT(driver),
             TEXT(started),   TEXT(timing),       TEXT(detail),      TEXT(window),
             TEXT(kernel),    TEXT(governor),     TEXT(driver_file), TEXT(driver_build_id),
             TEXT(arguments), TEXT(arguments_key)};

/* Returns the digest's own copy, as valid UTF-8. */
static const char *keep(struct digest *digest, const char *text) {
	if (text == NULL) {
		return NULL;
	}
	struct buffer valid = {0};
	text_add_utf8(&valid, text);
	const char *copy = intern(&digest->strings, buffer_text(&valid), valid.count, SIZE_MAX);
	digest->failed |= valid.failed || copy == NULL;
	array_finish(&valid);
	return copy;
}

static void keep_tags(struct digest *digest, struct tag_list *list, json_t *tags) {
	const char *key;
	json_t *value;
	list->known = json_is_object(tags);
	json_object_foreach (tags, key, value) {
		struct tag *tag = array_push(list);
		if (tag == NULL) {
			digest->failed = true;
			return;
		}
		*tag = (struct tag){keep(digest, key), keep(digest, or_empty(json_string_value(value)))};
	}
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
	double logs = 0;
	for (size_t i = 0; metric == METRIC_TYPICAL && i < used; i++) {
		logs += log(fmax(scratch[i], 1e-6));
	}
	struct distribution times = stats_describe(scratch, used);
	return used == 0                  ? NAN
	       : metric == METRIC_TYPICAL ? exp(logs / (double)used)
	       : metric == METRIC_MEDIAN  ? times.median
	       : metric == METRIC_P99     ? times.p99
	                                  : times.mean;
}

/* Neighbouring frames are alike, so the spread comes from a few long blocks, not from frames. */
static struct figure figure_of(const struct summary *summary, int metric, double *scratch) {
	size_t count = summary->rows.count;
	double blocks[BLOCKS];
	size_t used = 0;
	for (size_t i = 0; i < BLOCKS; i++) {
		size_t first = count * i / BLOCKS;
		blocks[used] =
		    measure(summary->rows.items + first, count * (i + 1) / BLOCKS - first, metric, scratch);
		used += !isnan(blocks[used]);
	}
	return (struct figure){measure(summary->rows.items, count, metric, scratch),
	                       used > 1 ? stats_estimate(blocks, used).variance : 0};
}

static int by_name(const void *a, const void *b) {
	return strcmp(((const struct digest_item *)a)->name, ((const struct digest_item *)b)->name);
}

/* A 95% interval is about four deviations wide. */
static double sampling_variance(const struct rank_item *item) {
	return item->estimated_ns > 0 ? pow((item->below_ns + item->above_ns) / 4, 2) : 0;
}

static const char *build_id_of(const struct view *view, const char *site) {
	size_t count;
	const struct module *modules = reader_modules(view->reader, &count);
	const char *plus = strrchr(site, '+');
	for (size_t i = 0; plus != NULL && i < count; i++) {
		if (name_index(&modules[i].name, 1, site, (size_t)(plus - site)) == 0) {
			return modules[i].build_id;
		}
	}
	return NULL;
}

static void keep_items(struct digest *digest, const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	double frames = view_ranked_frames(view);
	double ns_a_ms = 1e6 * frames;
	digest->failed |= !array_reserve(&digest->items[key], ranking->items.count);
	for (size_t i = 0; i < ranking->items.count && !digest->failed; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		digest->items[key].items[digest->items[key].count++] = (struct digest_item){
		    keep(digest, item->name),
		    keep(digest, item->label),
		    keep(digest, item->site),
		    keep(digest, view_symbol(view, key, item).function),
		    item->ns / ns_a_ms,
		    sampling_variance(item) / pow(ns_a_ms, 2),
		    {item->calls / frames, item->vertices / frames, item->work_groups / frames,
		     item->fragments / frames},
		    key == KEY_SITE ? keep(digest, build_id_of(view, item->name)) : NULL,
		    keep(digest, item->title)};
	}
	if (digest->items[key].count > 1 && !digest->failed) {
		qsort(digest->items[key].items, digest->items[key].count, sizeof(struct digest_item),
		      by_name);
	}
}

/* The size of the window that most calls went to. */
static const char *window_of(const struct item_totals *totals) {
	static const char prefix[] = "window ";
	const char *window = NULL;
	double most = 0;
	EACH_ITEM(stats, totals) {
		const char *target = or_empty(stats->id.keys[KEY_TARGET]);
		double calls = item_stats_calls(stats);
		if (strncmp(target, prefix, strlen(prefix)) == 0 && calls > most) {
			window = target + strlen(prefix);
			most = calls;
		}
	}
	return window;
}

/* Fixed work took this long, had it waited for a core as the program did. Waiting behind its own
 * threads is the program's affair, so no more counts than other processes can explain. */
static double slowness_of(const struct summary *summary) {
	const struct contention *sum = &summary->contention;
	if (summary->probes == 0) {
		return NAN;
	}
	int64_t queued_ns = min64(sum->queue_wait_ns, 2 * sum->others_ran_ns);
	double waiting =
	    (double)add_ns(queued_ns, sum->stolen_ns) / (double)max64(sum->ran_ns, NS_PER_MS);
	return to_ms(sum->probe_ns) / (double)summary->probes * (1 + waiting);
}

static void keep_arguments(struct digest *digest, const json_t *command) {
	struct buffer text = {0};
	for (size_t i = 1; i < json_array_size(command); i++) {
		buffer_printf(&text, "%s%s", i > 1 ? " " : "",
		              or_empty(json_string_value(json_array_get(command, i))));
	}
	digest->arguments = command != NULL ? keep(digest, buffer_text(&text)) : NULL;
	array_finish(&text);
}

static void keep_circumstances(struct digest *digest, const struct reader *reader) {
	json_t *run = run_shareable(reader_run(reader));
	keep_tags(digest, &digest->tags, json_object_get(run, "tags"));
	keep_tags(digest, &digest->environment, json_object_get(run, "environment"));
	digest->batch = keep(digest, json_string_value(json_object_get(run, "batch")));
	digest->kernel = keep(digest, json_string_value(json_object_get(run, "kernel")));
	digest->governor = keep(digest, json_string_value(json_object_get(run, "governor")));
	digest->driver_file = keep(digest, json_string_value(json_object_get(run, "driverFile")));
	digest->driver_build_id =
	    keep(digest, json_string_value(json_object_get(run, "driverBuildId")));
	bool in_full = strcmp(text_at(json_object_get(run, "settings"), "arguments"), "all") == 0;
	digest->arguments_key =
	    keep(digest,
	         in_full ? ARGUMENTS_IN_FULL : json_string_value(json_object_get(run, "argumentsKey")));
	keep_arguments(digest, json_object_get(run, "command"));
	json_decref(run);
}

static void keep_run(struct digest *digest, const struct view *view) {
	const struct summary *summary = view->summary;
	struct reader_status status = reader_status(view->reader);
	keep_circumstances(digest, view->reader);
	digest->window = keep(digest, window_of(&summary->totals));
	digest->ending = ending_of(status, summary);
	digest->frames = status.frames;
	digest->seconds = (double)(summary->last_end_ns - summary->first_start_ns) / 1e9;
	digest->silent_seconds = (double)status.silent_ns / 1e9;
	const char *range = reader_setting(view->reader, "frames");
	digest->partial = summary->foreign || (range[0] != '\0' && strcmp(range, "all") != 0) ||
	                  strcmp(reader_setting(view->reader, "capture"), "manual") == 0;
	digest->slowness = slowness_of(summary);
}

static int by_texture_name(const void *a, const void *b) {
	uint32_t left = ((const struct texture *)a)->name;
	uint32_t right = ((const struct texture *)b)->name;
	return (left > right) - (left < right);
}

/* Only the reports that record their environment count uploads, and the work groups of every call.
 */
static void keep_work(struct digest *digest, const struct view *view) {
	const struct summary *summary = view->summary;
	const struct ranking *ranking = &summary->rankings[KEY_PROGRAM];
	double frames = view_ranked_frames(view);
	double *work = digest->work;
	for (size_t i = 0; i < ranking->items.count; i++) {
		work[WORK_VERTICES] += ranking->items.items[i].vertices / frames;
		work[WORK_GROUPS] += ranking->items.items[i].work_groups / frames;
		work[WORK_FRAGMENTS] += ranking->items.items[i].fragments / frames;
	}
	bool known = digest->environment.known;
	work[WORK_CALLS] = summary->foreign ? NAN : (double)summary->calls / (double)summary->frames;
	work[WORK_VERTICES] = summary->totals.has_vertices ? work[WORK_VERTICES] : NAN;
	work[WORK_GROUPS] = known ? work[WORK_GROUPS] : NAN;
	work[WORK_FRAGMENTS] = summary->totals.has_fragments ? work[WORK_FRAGMENTS] : NAN;
	work[WORK_UPLOADS] = known ? (double)summary->uploaded_bytes / (double)summary->frames : NAN;

	for (size_t i = 0; summary->ranked_keys != 0 && i < summary->textures.count; i++) {
		digest->failed |= !array_append(&digest->textures, summary->textures.items[i]);
	}
	if (digest->textures.count > 1) {
		qsort(digest->textures.items, digest->textures.count, sizeof(struct texture),
		      by_texture_name);
	}
}

bool digest_init(struct digest *digest, const struct view *view) {
	const struct summary *summary = view->summary;
	json_t *run = reader_run(view->reader);
	*digest = (struct digest){0};
	digest->file = keep(digest, view->file);
	digest->gpu = keep(digest, summary->gpu);
	digest->driver = keep(digest, summary->driver);
	digest->started = keep(digest, json_string_value(json_object_get(run, "started")));
	digest->detail = keep(digest, reader_setting(view->reader, "detail"));
	digest->at_most = summary->busy.at_most;
	digest->caveats = summary->caveats;
	keep_run(digest, view);
	keep_work(digest, view);
	if (!summary->foreign) {
		digest->source = keep(digest, summary->source);
		digest->timing = timing_names[summary_timing(summary)];
	}
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (summary->ranked_keys & 1U << key && !summary->foreign) {
			keep_items(digest, view, key);
		}
	}
	double *scratch = calloc(summary->rows.count, sizeof(*scratch));
	digest->failed |= scratch == NULL;
	for (int metric = 0; metric < FIGURE_COUNT && scratch != NULL; metric++) {
		digest->metrics[metric] = figure_of(summary, metric, scratch);
	}
	free(scratch);
	return !digest->failed;
}

void digest_finish(struct digest *digest) {
	array_finish(&digest->tags);
	array_finish(&digest->environment);
	array_finish(&digest->textures);
	for (int key = 0; key < RANKING_COUNT; key++) {
		array_finish(&digest->items[key]);
	}
	intern_table_finish(&digest->strings);
}

void digest_list_finish(struct digest_list *list) {
	for (size_t i = 0; i < list->count; i++) {
		digest_finish(&list->items[i]);
	}
	array_finish(list);
}

static json_t *tags_to_json(const struct tag_list *list) {
	json_t *tags = list->known ? json_object() : json_null();
	for (size_t i = 0; i < list->count; i++) {
		json_object_set_new(tags, list->items[i].key, json_text(list->items[i].value));
	}
	return tags;
}

json_t *digest_tags_to_json(const struct digest *digest) {
	return tags_to_json(&digest->tags);
}

json_t *digest_to_json(const struct digest *digest) {
	json_t *metrics = json_object();
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		struct figure figure = digest->metrics[metric];
		json_object_set_new(metrics, metric_names[metric],
		                    isnan(figure.ms) ? json_null()
		                                     : json_pack("[f f]", figure.ms, figure.variance));
	}
	json_t *json = json_pack(
	    "{so so so si sb}", "metrics", metrics, "tags", digest_tags_to_json(digest), "environment",
	    tags_to_json(&digest->environment), "ending", digest->ending, "atMost", digest->at_most);
	for (size_t i = 0; i < LENGTH(texts); i++) {
		const char *const *text = (const void *)((const char *)digest + texts[i].offset);
		json_object_set_new(json, texts[i].key, json_text(*text));
	}
	return json;
}

bool digest_from_json(struct digest *digest, json_t *json) {
	*digest = (struct digest){0};
	for (size_t i = 0; i < LENGTH(texts); i++) {
		const char **text = (void *)((char *)digest + texts[i].offset);
		*text = keep(digest, json_string_value(json_object_get(json, texts[i].key)));
	}
	keep_tags(digest, &digest->tags, json_object_get(json, "tags"));
	keep_tags(digest, &digest->environment, json_object_get(json, "environment"));
	int ending;
	if (json_unpack(json, "{si}", "ending", &ending) != 0 || ending < 0 || ending >= ENDING_COUNT) {
		return false;
	}
	digest->ending = ending;
	digest->at_most = json_is_true(json_object_get(json, "atMost"));
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		json_t *pair = json_object_get(json_object_get(json, "metrics"), metric_names[metric]);
		struct figure *figure = &digest->metrics[metric];
		*figure = (struct figure){NAN, 0};
		if (!json_is_null(pair) &&
		    json_unpack(pair, "[F F]", &figure->ms, &figure->variance) != 0) {
			return false;
		}
	}
	return !digest->failed;
}

const struct digest_item *digest_item(const struct digest *digest, enum key key, const char *name) {
	if (name == NULL || digest->items[key].count == 0) {
		return NULL;
	}
	return bsearch(&(struct digest_item){.name = name}, digest->items[key].items,
	               digest->items[key].count, sizeof(struct digest_item), by_name);
}

void digest_take_counts(struct digest *digest, const struct digest *counted) {
	memcpy(digest->work, counted->work, sizeof(digest->work));
	for (int key = 0; key < RANKING_COUNT; key++) {
		for (size_t i = 0; i < digest->items[key].count; i++) {
			struct digest_item *item = &digest->items[key].items[i];
			const struct digest_item *twin = digest_item(counted, key, item->name);
			if (twin != NULL) {
				memcpy(item->work, twin->work, sizeof(item->work));
			}
		}
	}
}

int64_t started_ns(const char *started) {
	struct tm utc = {0};
	const char *rest = strptime(or_empty(started), "%Y-%m-%dT%H:%M:%S", &utc);
	uint64_t ms = 0;
	if (rest == NULL || utc.tm_year < 70 || utc.tm_year > 300) {
		return 0;
	}
	if (*rest++ == '.' && text_take_digits(&rest, &ms) != 3) {
		ms = 0;
	}
	return timegm(&utc) * NS_PER_S + (int64_t)ms * NS_PER_MS;
}

const struct texture *digest_texture(const struct digest *digest, unsigned long name) {
	return digest->textures.count == 0
	           ? NULL
	           : bsearch(&(struct texture){.name = (uint32_t)name}, digest->textures.items,
	                     digest->textures.count, sizeof(struct texture), by_texture_name);
}

const char *tag_find(const struct tag_list *tags, const char *key) {
	for (size_t i = 0; i < tags->count; i++) {
		if (strcmp(tags->items[i].key, key) == 0) {
			return tags->items[i].value;
		}
	}
	return NULL;
}

int gpu_name_length(const char *name) {
	const char *details = strrchr(name, '(');
	bool versions =
	    details != NULL && (strstr(details, "LLVM") != NULL || strstr(details, "DRM") != NULL);
	return (int)(versions ? (size_t)(details - name) - (details > name) : strlen(name));
}
