#include "report/compare/run.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/format/secrets.h"
#include "util/text.h"

#define MOSTLY_CAPPED 0.33 /* of the frames; in lockstep, many do not show their cap */

const char *const metric_names[] = {"compute", "render", "barrier", "other",     "gpu",
                                    "median",  "p99",    "typical", "threadCpu", "processCpu"};
const char *const metric_titles[] = {"compute",
                                     "render",
                                     "barrier",
                                     "other",
                                     "GPU total",
                                     "frame time, median",
                                     "frame time, p99",
                                     "frame time, typical",
                                     "CPU time, render thread",
                                     "CPU time, all threads"};

const char *const work_names[] = {"calls", "vertices", "workGroups", "fragments", "uploadedBytes"};
const char *const work_titles[] = {"calls", "vertices", "work groups", "fragments",
                                   "uploaded bytes"};

const char *run_keep(struct run *run, const char *text) {
	if (text == NULL) {
		return NULL;
	}
	SCOPED struct buffer valid = {0};
	text_add_utf8(&valid, text);
	return intern(&run->strings, buffer_text(&valid), valid.count, SIZE_MAX);
}

void run_keep_tags(struct run *run, struct tag_list *list, json_t *tags) {
	const char *key;
	json_t *value;
	list->known = json_is_object(tags);
	json_object_foreach (tags, key, value) {
		array_add(list, ((struct tag){run_keep(run, key),
		                              run_keep(run, or_empty(json_string_value(value)))}));
	}
}

void run_keep_machine(struct run *run, const json_t *machine) {
	static const char *const keys[MACHINE_FIGURES] = MACHINE_KEYS;
	for (int i = 0; i < MACHINE_FIGURES; i++) {
		run->machine[i] = number_or_nan(json_object_get(machine, keys[i]));
	}
	run->throttled_by =
	    run_keep(run, json_string_value(json_object_get(machine, THROTTLED_BY_KEY)));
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
		struct run_item kept = {run_keep(run, item->name),
		                        run_keep(run, item->label),
		                        run_keep(run, item->site),
		                        run_keep(run, view_symbol(view, key, item).function),
		                        item->ns / ns_a_ms,
		                        sampling_variance(item) / pow(ns_a_ms, 2),
		                        {item->calls / frames, item->vertices / frames,
		                         item->work_groups / frames, item->fragments / frames},
		                        key == KEY_SITE ? run_keep(run, build_id_of(view, item->name))
		                                        : NULL,
		                        run_keep(run, item->title),
		                        run_keep(run, item->aside),
		                        item->kind,
		                        .material = {.source = run_keep(run, what.source),
		                                     .site = run_keep(run, what.site),
		                                     .list = what.list,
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
			run->window = run_keep(run, size);
		}
	}
}

static void keep_contention(struct run *run, const struct summary *summary) {
	const struct contention *sum = &summary->contention;
	run->probe_ms = summary->probes > 0 ? to_ms(sum->probe_ns) / (double)summary->probes : NAN;
	run->waiting = summary_waiting_share(summary);
}

/* Several captures of one process have the same run key. */
static void keep_identity(struct run *run, const struct view *view) {
	const json_t *key = reader_run(view->reader);
	SCOPED struct buffer text = {0};
	if (run->started != NULL && json_is_integer(json_object_get(key, "pid"))) {
		buffer_printf(&text, "%s %s %.0f %.0f %" PRId64, run->started, text_at(key, "host"),
		              number_at(key, "pid"), number_at(key, "clockUs"),
		              view->summary->first_start_ns);
		run->identity = run_keep(run, buffer_text(&text));
	}
}

static void keep_role(struct run *run, const json_t *role) {
	run->role = (struct role){run_keep(run, json_string_value(json_object_get(role, "pair"))),
	                          number_or_nan(json_object_get(role, "threshold")),
	                          json_is_true(json_object_get(role, "lockstep")),
	                          json_is_true(json_object_get(role, "explains"))};
}

static void keep_modules(struct run *run, const struct reader *reader) {
	size_t count;
	const struct module *modules = reader_modules(reader, &count);
	run->modules.known = true;
	for (size_t i = 0; i < count; i++) {
		if (or_empty(modules[i].build_id)[0] != '\0') {
			array_add(&run->modules, ((struct tag){run_keep(run, modules[i].name),
			                                       run_keep(run, modules[i].build_id)}));
		}
	}
}

static void keep_arguments(struct run *run, const json_t *command) {
	SCOPED struct buffer text = {0};
	for (size_t i = 1; i < json_array_size(command); i++) {
		buffer_printf(&text, "%s%s", i > 1 ? " " : "",
		              or_empty(json_string_value(json_array_get(command, i))));
	}
	run->arguments = command != NULL ? run_keep(run, buffer_text(&text)) : NULL;
}

static void keep_circumstances(struct run *run, const struct reader *reader) {
	json_auto_t *key = run_shareable(reader_run(reader));
	run_keep_tags(run, &run->tags, json_object_get(key, "tags"));
	run_keep_tags(run, &run->environment, json_object_get(key, "environment"));
	run->batch = run_keep(run, json_string_value(json_object_get(key, "batch")));
	run->kernel = run_keep(run, json_string_value(json_object_get(key, "kernel")));
	run->governor = run_keep(run, json_string_value(json_object_get(key, "governor")));
	run->driver_file = run_keep(run, json_string_value(json_object_get(key, "driverFile")));
	run->driver_build_id = run_keep(run, json_string_value(json_object_get(key, "driverBuildId")));
	bool in_full = strcmp(text_at(json_object_get(key, "settings"), "arguments"), "all") == 0;
	run->arguments_key = run_keep(
	    run, in_full ? ARGUMENTS_IN_FULL : json_string_value(json_object_get(key, "argumentsKey")));
	keep_arguments(run, json_object_get(key, "command"));
	run_keep_machine(run, json_object_get(key, "machine"));
	keep_role(run, json_object_get(key, "comparison"));
	keep_modules(run, reader);
}

static int by_step_number(const void *a, const void *b) {
	return ORDER(((const struct step_row *)a)->facts.number,
	             ((const struct step_row *)b)->facts.number);
}

static void keep_steps(struct run *run, const struct view *view) {
	SCOPED struct buffer setup = {0};
	steps_add_setup(&setup, reader_run(view->reader));
	run->fixed_step = setup.count > 0 ? run_keep(run, buffer_text(&setup)) : NULL;
	run->is_recording = json_is_true(
	    json_object_get(json_object_get(reader_run(view->reader), "replay"), "recording"));
	ARRAY_EACH (each, &view->summary->steps.done) {
		struct step_row step = *each;
		step.facts.picture = run_keep(run, step.facts.picture);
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
	run->hitches = (double)summary->pacing.hitch_count;
	run->frames = status.frames;
	run->seconds = (double)(summary->last_end_ns - summary->first_start_ns) / 1e9;
	const char *range = reader_setting(view->reader, "frames");
	run->partial = summary->foreign || (range[0] != '\0' && strcasecmp(range, "all") != 0) ||
	               strcmp(reader_setting(view->reader, "capture"), "manual") == 0;
	struct bound_verdict bound = bound_of_run(summary->pacing.bound_frames);
	run->is_capped = run->fixed_step == NULL &&
	                 bound.shares[BOUND_CAPPED] + bound.shares[BOUND_VSYNC] > MOSTLY_CAPPED;
	keep_contention(run, summary);
	keep_identity(run, view);
}

static int by_texture_name(const void *a, const void *b) {
	return ORDER(((const struct texture *)a)->name, ((const struct texture *)b)->name);
}

/* Only reports that record their environment count uploads, and the work groups of every call. */
static void keep_work(struct run *run, const struct view *view) {
	const struct summary *summary = view->summary;
	const struct ranking *ranking =
	    &summary->rankings[summary->ranked_keys & 1U << KEY_PROGRAM ? KEY_PROGRAM : KEY_CALL];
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

void run_init(struct run *run, const struct view *view) {
	const struct summary *summary = view->summary;
	*run = (struct run){0};
	run->file = intern(&run->strings, view->file, strlen(view->file), SIZE_MAX);
	run->gpu = run_keep(run, summary->gpu);
	run->driver = run_keep(run, summary->driver);
	run->started =
	    run_keep(run, json_string_value(json_object_get(reader_run(view->reader), "started")));
	run->detail = run_keep(run, reader_setting(view->reader, "detail"));
	run->at_most = summary->busy.at_most;
	run->caveats = summary->caveats;
	keep_run(run, view);
	keep_work(run, view);
	if (!summary->foreign) {
		run->source = run_keep(run, summary->source);
		run->timing = timing_names[summary_timing(summary)];
	}
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (summary->ranked_keys & 1U << key &&
		    (!summary->foreign || summary->ranked_keys == 1U << key)) {
			keep_items(run, view, key);
		}
	}
}

bool run_load(struct run *run, const char *path, const struct load_request *request, int *kept_fd) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded;
	bool ok = load_report(&loaded, path, request);
	*run = (struct run){0};
	if (ok) {
		run_init(run, &loaded.view);
		run_keep_figures(run, loaded.view.summary, request->keeps_series);
		run->selection = loaded.selection;
		loaded.selection = (struct selection){0};
	}
	if (ok && request->keeps_series && run->role.explains && run->role.in_lockstep) {
		run_keep_calls(run, &loaded.input);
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
	array_finish(&run->modules);
	array_finish(&run->textures);
	array_finish(&run->series);
	for (int key = 0; key < RANKING_COUNT; key++) {
		ARRAY_EACH (item, &run->items[key]) {
			array_finish(&item->calls);
		}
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

const struct run_item *run_item(const struct run *run, enum key key, const char *name) {
	return name != NULL ? array_find(&run->items[key], &(struct run_item){.name = name}, by_name)
	                    : NULL;
}

void run_take_fragments(struct run *run, const struct run *counted) {
	run->work[WORK_FRAGMENTS] = counted->work[WORK_FRAGMENTS];
	for (int key = 0; key < RANKING_COUNT; key++) {
		ARRAY_EACH (item, &run->items[key]) {
			const struct run_item *twin = run_item(counted, key, item->name);
			item->work[WORK_FRAGMENTS] = twin != NULL ? twin->work[WORK_FRAGMENTS] : 0;
			item->material.source = twin != NULL ? run_keep(run, twin->material.source) : NULL;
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

const struct step_row *run_step(const struct run *run, int64_t number) {
	return array_find(&run->steps, &(struct step_row){.facts.number = number}, by_step_number);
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

const char *driver_name(const char *version) {
	const char *rest = version + strcspn(version, "0123456789");
	rest += strspn(rest, "0123456789. ");
	const char *profile = strstr(rest, " Profile)");
	rest = rest[0] == '(' && profile != NULL ? profile + strlen(" Profile)") : rest;
	return rest + strspn(rest, " ");
}

int gpu_name_length(const char *name) {
	const char *details = strrchr(name, '(');
	bool versions =
	    details != NULL && (strstr(details, "LLVM") != NULL || strstr(details, "DRM") != NULL);
	return (int)(versions ? (size_t)(details - name) - (details > name) : strlen(name));
}
