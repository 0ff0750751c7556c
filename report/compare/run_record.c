/* A run as JSON, for the cache of `glprof history` and the nights of a store. */

#include <math.h>

#include "report/analyze/names.h"
#include "report/compare/run.h"
#include "report/format/json/value.h"

#define MEMBER(key, member) \
	{ key, offsetof(struct run, member) }

static const struct member {
	const char *key;
	size_t offset;
} texts[] = {MEMBER("source", source),
             MEMBER("gpu", gpu),
             MEMBER("driver", driver),
             MEMBER("started", started),
             MEMBER("timing", timing),
             MEMBER("detail", detail),
             MEMBER("window", window),
             MEMBER("kernel", kernel),
             MEMBER("governor", governor),
             MEMBER("driverFile", driver_file),
             MEMBER("driverBuildId", driver_build_id),
             MEMBER("arguments", arguments),
             MEMBER("argumentsKey", arguments_key),
             MEMBER("fixedStep", fixed_step),
             MEMBER("identity", identity),
             MEMBER("batch", batch)},
  numbers[] = {MEMBER("seconds", seconds), MEMBER("probeMs", probe_ms), MEMBER("waiting", waiting)},
  flags[] = {MEMBER("partial", partial), MEMBER("atMost", at_most), MEMBER("capped", is_capped),
             MEMBER("explains", role.explains)},
  counts[] = {MEMBER("frames", frames), MEMBER("countedFrames", counted_frames),
              MEMBER("firstFrame", selection.first), MEMBER("lastFrame", selection.last)},
  lists[] = {MEMBER("tags", tags), MEMBER("environment", environment), MEMBER("modules", modules)};

#define EACH_MEMBER(each, table) \
	for (const struct member *(each) = table; (each) < (table) + LENGTH(table); (each)++)
#define MEMBER_OF(type, run, member) (*(type *)((char *)(run) + (member)->offset))

json_t *machine_to_json(const struct run *run) {
	static const char *const keys[MACHINE_FIGURES] = MACHINE_KEYS;
	json_t *json = json_pack("{so}", THROTTLED_BY_KEY, json_text(run->throttled_by));
	for (int i = 0; i < MACHINE_FIGURES; i++) {
		json_object_set_new(json, keys[i], json_rounded(run->machine[i]));
	}
	return json;
}

json_t *run_to_json(const struct run *run) {
	json_t *metrics = json_object();
	json_t *work = json_object();
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		struct figure figure = run->metrics[metric];
		json_object_set_new(metrics, metric_names[metric],
		                    isnan(figure.ms) ? json_null()
		                                     : json_pack("[f f]", figure.ms, figure.variance));
	}
	for (int i = 0; i < WORK_COUNT; i++) {
		json_object_set_new(work, work_names[i], json_rounded(run->work[i]));
	}
	json_t *json = json_pack("{so so so ss? ss? ss}", "metrics", metrics, "work", work, "machine",
	                         machine_to_json(run), "ending", ending_names[run->ending.kind],
	                         "silence", stillness_names[run->ending.stillness], "basis",
	                         basis_names[run->selection.basis]);
	EACH_MEMBER(each, texts) {
		json_object_set_new(json, each->key, json_text(MEMBER_OF(const char *, run, each)));
	}
	EACH_MEMBER(each, numbers) {
		json_object_set_new(json, each->key, json_rounded(MEMBER_OF(double, run, each)));
	}
	EACH_MEMBER(each, flags) {
		json_object_set_new(json, each->key, json_boolean(MEMBER_OF(bool, run, each)));
	}
	EACH_MEMBER(each, counts) {
		json_object_set_new(json, each->key, json_count(MEMBER_OF(uint64_t, run, each)));
	}
	EACH_MEMBER(each, lists) {
		json_object_set_new(json, each->key, tags_to_json(&MEMBER_OF(struct tag_list, run, each)));
	}
	return json;
}

/* 0 for a word that is not known. */
static int word_at(const json_t *json, const char *key, const char *const *words, int count) {
	while (--count > 0 && !text_is_same(words[count], text_at(json, key))) {
	}
	return count;
}

bool run_from_json(struct run *run, json_t *json) {
	*run = (struct run){.role.threshold = NAN, .owners = {{.ms = NAN}, {.ms = NAN}}};
	EACH_MEMBER(each, texts) {
		MEMBER_OF(const char *, run, each) =
		    run_keep(run, json_string_value(json_object_get(json, each->key)));
	}
	EACH_MEMBER(each, numbers) {
		MEMBER_OF(double, run, each) = number_or_nan(json_object_get(json, each->key));
	}
	EACH_MEMBER(each, flags) {
		MEMBER_OF(bool, run, each) = json_is_true(json_object_get(json, each->key));
	}
	EACH_MEMBER(each, counts) {
		MEMBER_OF(uint64_t, run, each) =
		    (uint64_t)json_integer_value(json_object_get(json, each->key));
	}
	EACH_MEMBER(each, lists) {
		run_keep_tags(run, &MEMBER_OF(struct tag_list, run, each),
		              json_object_get(json, each->key));
	}
	run_keep_machine(run, json_object_get(json, "machine"));
	run->ending = (struct ending){word_at(json, "ending", ending_names, ENDING_COUNT),
	                              word_at(json, "silence", stillness_names, STILL_COUNT), NO_END,
	                              .silent_seconds = NAN};
	run->selection.basis = word_at(json, "basis", basis_names, BASIS_COUNT);
	for (int i = 0; i < WORK_COUNT; i++) {
		run->work[i] = number_or_nan(json_object_get(json_object_get(json, "work"), work_names[i]));
	}
	const json_t *metrics = json_object_get(json, "metrics");
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		const json_t *pair = json_object_get(metrics, metric_names[metric]);
		run->metrics[metric] = (struct figure){number_or_nan(json_array_get(pair, 0)),
		                                       json_number_value(json_array_get(pair, 1))};
	}
	return json_is_object(metrics) && json_is_object(json_object_get(json, "work"));
}
