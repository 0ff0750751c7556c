#include "report/compare/run.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/format/secrets.h"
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
	{ #member, offsetof(struct run, member) }

static const struct {
	const char *key;
	size_t offset;
} texts[] = {TEXT(file),      TEXT(source),        TEXT(gpu),         TEXT(driver),
             TEXT(started),   TEXT(timing),        TEXT(detail),      TEXT(window),
             TEXT(kernel),    TEXT(governor),      TEXT(driver_file), TEXT(driver_build_id),
             TEXT(arguments), TEXT(arguments_key), TEXT(fixed_step)};

/* Returns the run's own copy, as valid UTF-8. */
static const char *keep(struct run *run, const char *text) {
	if (text == NULL) {
		return NULL;
	}
	SCOPED struct buffer valid = {0};
	text_add_utf8(&valid, text);
	return intern(&run->strings, buffer_text(&valid), valid.count, SIZE_MAX);
}

static void keep_tags(struct run *run, struct tag_list *list, json_t *tags) {
	const char *key;
	json_t *value;
	list->known = json_is_object(tags);
	json_object_foreach (tags, key, value) {
		array_add(list,
		          ((struct tag){keep(run, key), keep(run, or_empty(json_string_value(value)))}));
	}
}

static double pick(const struct distribution *times, int metric) {
	return times->count == 0         ? NAN
	       : metric == METRIC_MEDIAN ? times->median
	       : metric == METRIC_P99    ? times->p99
	                                 : times->mean;
}

/* The metric over some of the rows, or NAN. */
static double measure(const struct frame_row *rows, size_t count, int metric, double *scratch) {
	size_t used = 0;
	for (const struct frame_row *row = rows; row < rows + count; row++) {
		if (metric_is_frame_time(metric) ? row->paced : row->timed) {
			double ms = to_ms(metric_is_frame_time(metric) ? row->frame_ns
			                  : metric == METRIC_GPU       ? row->gpu_ns
			                                               : row->category_ns[metric]);
			scratch[used++] = metric == METRIC_TYPICAL ? log(fmax(ms, 1e-6)) : ms;
		}
	}
	struct distribution times = stats_describe(scratch, used);
	return metric == METRIC_TYPICAL ? exp(pick(&times, metric)) : pick(&times, metric);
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
	const struct distribution *times = metric_is_frame_time(metric) ? &summary->frame_time
	                                   : metric == METRIC_GPU       ? &summary->gpu_time
	                                                                : &summary->categories[metric];
	double ms = metric == METRIC_TYPICAL ? measure(summary->rows.items, count, metric, scratch)
	                                     : pick(times, metric);
	return (struct figure){ms, used > 1 ? stats_estimate(blocks, used).variance : 0};
}

static int by_name(const void *a, const void *b) {
	return strcmp(((const struct run_item *)a)->name, ((const struct run_item *)b)->name);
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

static void keep_items(struct run *run, const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	double frames = summary_ranked_frames(view->summary);
	double ns_a_ms = 1e6 * frames;
	ARRAY_EACH (item, &ranking->items) {
		struct description what = key == KEY_PROGRAM
		                              ? titles_describe(&view->summary->titles, item->name, key)
		                              : (struct description){0};
		struct run_item kept = {keep(run, item->name),
		                        keep(run, item->label),
		                        keep(run, item->site),
		                        keep(run, view_symbol(view, key, item).function),
		                        item->ns / ns_a_ms,
		                        sampling_variance(item) / pow(ns_a_ms, 2),
		                        {item->calls / frames, item->vertices / frames,
		                         item->work_groups / frames, item->fragments / frames},
		                        key == KEY_SITE ? keep(run, build_id_of(view, item->name)) : NULL,
		                        keep(run, item->title),
		                        keep(run, item->aside),
		                        item->kind,
		                        {.site = keep(run, what.site),
		                         what.list,
		                         what.texture,
		                         what.width,
		                         what.height,
		                         what.kind,
		                         what.short_lived}};
		array_add(&run->items[key], kept);
	}
	array_sort(&run->items[key], by_name);
}

/* The size of the window that most calls went to. */
static void keep_window(struct run *run, const struct summary *summary) {
	char size[32];
	double most = 0;
	EACH_ITEM(stats, &summary->totals) {
		struct description target =
		    titles_describe(&summary->titles, or_empty(stats->id.keys[KEY_TARGET]), KEY_TARGET);
		if (target.kind == DESCRIBES_WINDOW && item_stats_calls(stats) > most) {
			most = item_stats_calls(stats);
			snprintf(size, sizeof(size), "%ux%u", target.width, target.height);
			run->window = keep(run, size);
		}
	}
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

static void keep_arguments(struct run *run, const json_t *command) {
	SCOPED struct buffer text = {0};
	for (size_t i = 1; i < json_array_size(command); i++) {
		buffer_printf(&text, "%s%s", i > 1 ? " " : "",
		              or_empty(json_string_value(json_array_get(command, i))));
	}
	run->arguments = command != NULL ? keep(run, buffer_text(&text)) : NULL;
}

static void keep_circumstances(struct run *run, const struct reader *reader) {
	json_auto_t *key = run_shareable(reader_run(reader));
	keep_tags(run, &run->tags, json_object_get(key, "tags"));
	keep_tags(run, &run->environment, json_object_get(key, "environment"));
	run->batch = keep(run, json_string_value(json_object_get(key, "batch")));
	run->kernel = keep(run, json_string_value(json_object_get(key, "kernel")));
	run->governor = keep(run, json_string_value(json_object_get(key, "governor")));
	run->driver_file = keep(run, json_string_value(json_object_get(key, "driverFile")));
	run->driver_build_id = keep(run, json_string_value(json_object_get(key, "driverBuildId")));
	bool in_full = strcmp(text_at(json_object_get(key, "settings"), "arguments"), "all") == 0;
	run->arguments_key = keep(
	    run, in_full ? ARGUMENTS_IN_FULL : json_string_value(json_object_get(key, "argumentsKey")));
	keep_arguments(run, json_object_get(key, "command"));
}

static int by_step_number(const void *a, const void *b) {
	return ORDER(((const struct step_row *)a)->facts.number,
	             ((const struct step_row *)b)->facts.number);
}

static void keep_steps(struct run *run, const struct view *view) {
	SCOPED struct buffer setup = {0};
	steps_add_setup(&setup, reader_run(view->reader));
	run->fixed_step = setup.count > 0 ? keep(run, buffer_text(&setup)) : NULL;
	run->is_recording = json_is_true(
	    json_object_get(json_object_get(reader_run(view->reader), "replay"), "recording"));
	ARRAY_EACH (each, &view->summary->steps.done) {
		struct step_row step = *each;
		step.facts.picture = keep(run, step.facts.picture);
		array_add(&run->steps, step);
	}
	array_sort(&run->steps, by_step_number);
}

static void keep_run(struct run *run, const struct view *view) {
	const struct summary *summary = view->summary;
	struct reader_status status = reader_status(view->reader);
	keep_circumstances(run, view->reader);
	keep_window(run, summary);
	keep_steps(run, view);
	run->ending = view->ending;
	run->counted_frames = summary->frames;
	run->fps = summary->frame_time.mean > 0 ? 1000 / summary->frame_time.mean : 0;
	run->low_fps = summary->frame_time.mean > 0 ? 1000 / summary->frame_time.worst_mean : 0;
	run->hitches = (double)summary->pacing.hitches.count;
	run->frames = status.frames;
	run->seconds = (double)(summary->last_end_ns - summary->first_start_ns) / 1e9;
	const char *range = reader_setting(view->reader, "frames");
	run->partial = summary->foreign || (range[0] != '\0' && strcasecmp(range, "all") != 0) ||
	               strcmp(reader_setting(view->reader, "capture"), "manual") == 0;
	run->slowness = slowness_of(summary);
}

static int by_texture_name(const void *a, const void *b) {
	return ORDER(((const struct texture *)a)->name, ((const struct texture *)b)->name);
}

/* Only reports that record their environment count uploads, and the work groups of every call. */
static void keep_work(struct run *run, const struct view *view) {
	const struct summary *summary = view->summary;
	const struct ranking *ranking = &summary->rankings[KEY_PROGRAM];
	double frames = summary_ranked_frames(view->summary);
	double *work = run->work;
	for (size_t i = 0; i < ranking->items.count; i++) {
		work[WORK_VERTICES] += ranking->items.items[i].vertices / frames;
		work[WORK_GROUPS] += ranking->items.items[i].work_groups / frames;
		work[WORK_FRAGMENTS] += ranking->items.items[i].fragments / frames;
	}
	bool known = run->environment.known;
	work[WORK_CALLS] = summary->foreign ? NAN : (double)summary->calls / (double)summary->frames;
	work[WORK_VERTICES] = summary->totals.has_vertices ? work[WORK_VERTICES] : NAN;
	work[WORK_GROUPS] = known ? work[WORK_GROUPS] : NAN;
	work[WORK_FRAGMENTS] = summary->totals.has_fragments ? work[WORK_FRAGMENTS] : NAN;
	work[WORK_UPLOADS] = known ? (double)summary->uploaded_bytes / (double)summary->frames : NAN;

	for (size_t i = 0; summary->ranked_keys != 0 && i < summary->textures.count; i++) {
		array_add(&run->textures, summary->textures.items[i]);
	}
	array_sort(&run->textures, by_texture_name);
}

static void run_init(struct run *run, const struct view *view) {
	const struct summary *summary = view->summary;
	*run = (struct run){0};
	run->file = intern(&run->strings, view->file, strlen(view->file), SIZE_MAX);
	run->gpu = keep(run, summary->gpu);
	run->driver = keep(run, summary->driver);
	run->started =
	    keep(run, json_string_value(json_object_get(reader_run(view->reader), "started")));
	run->detail = keep(run, reader_setting(view->reader, "detail"));
	run->at_most = summary->busy.at_most;
	run->caveats = summary->caveats;
	keep_run(run, view);
	keep_work(run, view);
	if (!summary->foreign) {
		run->source = keep(run, summary->source);
		run->timing = timing_names[summary_timing(summary)];
	}
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (summary->ranked_keys & 1U << key &&
		    (!summary->foreign || summary->ranked_keys == 1U << key)) {
			keep_items(run, view, key);
		}
	}
	SCOPED double *scratch = xcalloc(summary->rows.count, sizeof(*scratch));
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		run->metrics[metric] = figure_of(summary, metric, scratch);
	}
}

bool run_load(struct run *run, const char *path, const struct load_request *request, int *kept_fd) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded;
	bool ok = load_report(&loaded, path, request);
	*run = (struct run){0};
	if (ok) {
		run_init(run, &loaded.view);
		run->selection = loaded.selection;
		loaded.selection = (struct selection){0};
	}
	if (ok && kept_fd != NULL) {
		*kept_fd = dup(loaded.input.fd);
	}
	return ok;
}

void run_finish(struct run *run) {
	selection_finish(&run->selection);
	array_finish(&run->steps);
	array_finish(&run->tags);
	array_finish(&run->environment);
	array_finish(&run->textures);
	for (int key = 0; key < RANKING_COUNT; key++) {
		array_finish(&run->items[key]);
	}
	intern_table_finish(&run->strings);
}

void run_list_finish(struct run_list *list) {
	for (size_t i = 0; i < list->count; i++) {
		run_finish(&list->items[i]);
	}
	array_finish(list);
}

json_t *tags_to_json(const struct tag_list *list) {
	json_t *tags = list->known ? json_object() : json_null();
	for (size_t i = 0; i < list->count; i++) {
		json_object_set_new(tags, list->items[i].key, json_text(list->items[i].value));
	}
	return tags;
}

json_t *run_to_json(const struct run *run) {
	json_t *metrics = json_object();
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		struct figure figure = run->metrics[metric];
		json_object_set_new(metrics, metric_names[metric],
		                    isnan(figure.ms) ? json_null()
		                                     : json_pack("[f f]", figure.ms, figure.variance));
	}
	json_t *json = json_pack(
	    "{so so so s[i i] s[i I I I] sb}", "metrics", metrics, "tags", tags_to_json(&run->tags),
	    "environment", tags_to_json(&run->environment), "ending", run->ending.kind,
	    run->ending.stillness, "selection", run->selection.basis, (json_int_t)run->selection.first,
	    (json_int_t)run->selection.last, (json_int_t)run->counted_frames, "atMost", run->at_most);
	json_object_set_new(json, "length",
	                    json_pack("[I f b]", (json_int_t)run->frames, run->seconds, run->partial));
	for (size_t i = 0; i < LENGTH(texts); i++) {
		const char *const *text = (const void *)((const char *)run + texts[i].offset);
		json_object_set_new(json, texts[i].key, json_text(*text));
	}
	return json;
}

bool run_from_json(struct run *run, json_t *json) {
	*run = (struct run){0};
	for (size_t i = 0; i < LENGTH(texts); i++) {
		const char **text = (void *)((char *)run + texts[i].offset);
		*text = keep(run, json_string_value(json_object_get(json, texts[i].key)));
	}
	keep_tags(run, &run->tags, json_object_get(json, "tags"));
	keep_tags(run, &run->environment, json_object_get(json, "environment"));
	int partial;
	if (json_unpack(json, "{s[i i] s[i I I I] s[I F b]}", "ending", &run->ending.kind,
	                &run->ending.stillness, "selection", &run->selection.basis,
	                &run->selection.first, &run->selection.last, &run->counted_frames, "length",
	                &run->frames, &run->seconds, &partial) != 0 ||
	    run->ending.kind >= ENDING_COUNT || run->ending.stillness >= STILL_COUNT ||
	    run->selection.basis >= BASIS_COUNT) {
		return false;
	}
	run->partial = partial;
	run->at_most = json_is_true(json_object_get(json, "atMost"));
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		json_t *pair = json_object_get(json_object_get(json, "metrics"), metric_names[metric]);
		struct figure *figure = &run->metrics[metric];
		*figure = (struct figure){NAN, 0};
		if (!json_is_null(pair) &&
		    json_unpack(pair, "[F F]", &figure->ms, &figure->variance) != 0) {
			return false;
		}
	}
	return true;
}

const struct run_item *run_item(const struct run *run, enum key key, const char *name) {
	return name != NULL ? array_find(&run->items[key], &(struct run_item){.name = name}, by_name)
	                    : NULL;
}

void run_take_counts(struct run *run, const struct run *counted) {
	memcpy(run->work, counted->work, sizeof(run->work));
	for (int key = 0; key < RANKING_COUNT; key++) {
		ARRAY_EACH (item, &run->items[key]) {
			const struct run_item *twin = run_item(counted, key, item->name);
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

const struct texture *run_texture(const struct run *run, unsigned long name) {
	return array_find(&run->textures, &(struct texture){.name = (uint32_t)name}, by_texture_name);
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
