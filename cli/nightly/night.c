#include "cli/nightly/night.h"

#include <ctype.h>
#include <math.h>

#include "cli/ab/engine.h"
#include "cli/base/shell.h"
#include "cli/files/middle_run.h"
#include "cli/nightly/creep.h"
#include "cli/nightly/pages.h"
#include "report/format/json/value.h"
#include "report/format/secrets.h"
#include "report/render/comparison.h"
#include "report/render/nights.h"
#include "util/clock.h"
#include "util/path.h"

#define SAME_COUNTS 0.005

struct night {
	const struct night_request *request;
	char *title_folder, *folder;
	char *baseline;      /* its folder, or NULL */
	char *baseline_runs; /* NULL also if those are gone */
	json_t *earlier;     /* the records from the baseline on */
	json_t *record;
	struct buffer tags, old_command, note;
	struct engine engine;
};

static void night_finish(struct night *night) {
	free(night->title_folder);
	free(night->folder);
	free(night->baseline);
	free(night->baseline_runs);
	json_decref(night->earlier);
	json_decref(night->record);
	array_finish(&night->tags);
	array_finish(&night->old_command);
	array_finish(&night->note);
	engine_finish(&night->engine);
}

static void set_outcome(struct night *night, const char *verdict, int status, const char *cause) {
	SCOPED char *sentence = xstrdup(cause);
	sentence[0] = (char)toupper((unsigned char)sentence[0]);
	json_update(night->record, "{ss si so}", "verdict", verdict, "status", status, "cause",
	            json_text(cause[0] != '\0' ? sentence : NULL));
}

/* A prefix has to apply to all of a command that has several parts. */
static void add_old_command(struct buffer *out, const char *against, const char *command) {
	SCOPED struct buffer whole = {0};
	if (strpbrk(command, ";&|(\n") != NULL || command[strcspn(command, "= ")] == '=') {
		buffer_add_text(&whole, "sh -c");
		shell_add_word(&whole, command);
		command = buffer_text(&whole);
	}
	for (const char *place; (place = strstr(against, "{}")) != NULL;
	     against = place + strlen("{}")) {
		buffer_printf(out, "%.*s%s", (int)(place - against), against, command);
	}
	buffer_add_text(out, against);
}

static json_t *make_tags(struct night *night) {
	const char *own = night->request->ab.tags != NULL
	                      ? night->request->ab.tags
	                      : or_empty(getenv(setting_table[SETTING_TAGS].variable));
	SCOPED struct buffer key = {0};
	SCOPED struct buffer value = {0};
	json_t *tags = json_object();
	buffer_printf(&night->tags, "%s,title=", own);
	for (const char *each = night->request->title; *each != '\0'; each++) {
		buffer_add(&night->tags, *each == ',' ? " " : each, 1);
	}
	while (tags_next(&own, &key, &value)) {
		json_object_set_new(tags, buffer_text(&key), json_text(buffer_text(&value)));
	}
	return tags;
}

/* The reports of a night that `glprof run` has recorded lie in its own folder. */
static void find_baseline(struct night *night) {
	SCOPED_BY(path_list_finish) struct path_list reports = {0};
	night->baseline = title_baseline(night->title_folder);
	while (json_array_size(night->earlier) > 0 &&
	       strcmp(text_at(json_array_get(night->earlier, 0), "folder"), or_empty(night->baseline)) <
	           0) {
		json_array_remove(night->earlier, 0);
	}
	if (night->baseline == NULL || !path_is_folder(night->baseline)) {
		return;
	}
	SCOPED struct buffer own = {0};
	round_add_folder(&own, night->baseline, 1, 0);
	const char *runs = path_is_folder(own.items) ? own.items : night->baseline;
	folder_find_reports(&reports, runs);
	night->baseline_runs = reports.count > 0 ? xstrdup(runs) : NULL;
}

/* Until it is replaced, the record is that of a night which was killed; so CI is never shown
 * the result of the night before. */
static bool begin(struct night *night, json_t *tags) {
	char started[40];
	int64_t now = clock_read(CLOCK_REALTIME);
	time_t seconds = now / NS_PER_S;
	size_t length = strftime(started, sizeof(started), "%FT%T", gmtime(&seconds));
	snprintf(started + length, sizeof(started) - length, ".%03dZ", (int)(now / NS_PER_MS % 1000));
	night->folder = title_add_night(night->title_folder, seconds);
	night->record = json_pack("{si so ss sO}", "format", STORE_FORMAT, "title",
	                          json_text(night->request->title), "started", started, "tags", tags);
	set_outcome(night, NIGHT_KILLED, EXIT_RUN_FAILED,
	            "the command was killed or interrupted before the night was over");
	return night->folder != NULL && night_write(night->folder, night->record);
}

/* Returns whether the last night wants more runs. */
static bool resume(struct night *night) {
	size_t last = json_array_size(night->earlier) - 1;
	night->record = json_incref(json_array_get(night->earlier, last));
	night->folder = xstrdup(text_at(night->record, "folder"));
	json_array_remove(night->earlier, last);
	bool is_open =
	    text_is_same(text_at(night->record, "verdict"), verdict_table[VERDICT_NOISY].name) &&
	    number_at(night->record, "status") != EXIT_OK &&
	    !text_is_same(night->baseline, night->folder);
	if (!is_open) {
		say("%s: the last night needs no more runs: %s", night->request->title,
		    text_at(night->record, "verdict"));
	}
	return is_open;
}

static bool play(struct night *night) {
	struct engine *engine = &night->engine;
	if (engine->request.commands[0] != NULL) {
		bool ok = engine_play_pairs(engine);
		if (ok || night->request->adds_runs || engine->last.failure.count == 0 ||
		    engine->last.failed_side == 1) {
			return ok;
		}
		buffer_printf(&night->note, "the old build is not at hand: %s",
		              buffer_text(&engine->last.failure));
		say("the old build is not at hand, so the night is judged against the baseline");
		json_object_set_new(
		    night->record, "oldBuild",
		    json_string(engine->last.failed_status == EXIT_NOT_FOUND ? "missing" : "broken"));
		engine->request.commands[0] = NULL;
		engine_restart(engine);
	}
	return engine_play_alone(engine, night->baseline_runs);
}

static void record_comparison(struct night *night, const struct diff *diff) {
	const struct verdict_row *verdict = &verdict_table[diff->verdict];
	const struct culprit *culprit = diff_shown_culprit(diff, NULL);
	struct diff_size size = diff_size_of(diff);
	SCOPED struct buffer cause = {0};
	struct buffer texts[2] = {0};
	json_t *changes = json_array();
	diff_add_cause(&cause, diff);
	diff_add_size(&texts[0], diff, true);
	if (culprit != NULL) {
		culprit_add_title(&texts[1], culprit);
	}
	ARRAY_EACH (change, &diff->changes) {
		struct buffer text = {0};
		change_add_text(&text, change);
		json_array_append_new(changes, json_take_text(&text));
	}
	set_outcome(night, verdict->name,
	            verdict->fails       ? EXIT_FINDING
	            : verdict->is_answer ? EXIT_OK
	                                 : EXIT_RUN_FAILED,
	            buffer_text(&cause));
	json_update(night->record, "{ss? so so so so so so sb sb}", "figure", size.title, "size",
	            json_take_text(&texts[0]), "change", json_rounded(size.change), "low",
	            json_rounded(size.low), "high", json_rounded(size.high), "culprit",
	            json_take_text(&texts[1]), "changes", changes, "lockstep", diff->in_lockstep,
	            "throttled", diff->throttled[1] != NULL);
}

static void forget_comparison(struct night *night) {
	static const char *const keys[] = {"figure", "size",    "change", "low",
	                                   "high",   "culprit", "runs",   "finding"};
	for (size_t i = 0; i < LENGTH(keys); i++) {
		json_object_del(night->record, keys[i]);
	}
}

static void note_match(struct night *night, const struct diff *against_baseline) {
	enum verdict verdict = against_baseline->verdict;
	json_object_set_new(
	    night->record, "matchesBaseline",
	    json_boolean(verdict == VERDICT_UNCHANGED || verdict == VERDICT_IMPROVEMENT));
}

/* Whether a night was slower, and none since has been shown to be as fast as the baseline. */
static bool may_still_be_slower(const struct night *night) {
	bool is_slower = false;
	for (size_t i = 0; i < json_array_size(night->earlier); i++) {
		const json_t *record = json_array_get(night->earlier, i);
		is_slower &= !json_is_true(json_object_get(record, "matchesBaseline"));
		is_slower |=
		    number_at(record, "status") == EXIT_FINDING &&
		    text_is_same(text_at(record, "verdict"), verdict_table[VERDICT_REGRESSION].name);
	}
	return is_slower && !json_is_true(json_object_get(night->record, "matchesBaseline"));
}

/* Times that were not taken together are no match for those that were. But the old build may have
 * the same fault, as when it is last night's. */
static bool baseline_overrules(const struct night *night, const struct diff *paired,
                               struct diff *lasting) {
	bool has_other_counts = false;
	for (int work = WORK_CALLS; work <= WORK_VERTICES; work++) {
		has_other_counts |=
		    fabs(log(runs_mean_work(paired->base, work) / runs_mean_work(lasting->base, work))) >
		    SAME_COUNTS;
	}
	if (verdict_table[paired->verdict].fails || lasting->conflict.count > 0) {
		return false;
	}
	if (lasting->verdict == VERDICT_BROKEN) {
		return paired->new->items->ending.kind == ENDING_EXIT; /* and was not cut short by us */
	}
	bool by_counts = lasting->evidence == EVIDENCE_COUNTS && has_other_counts && lasting->repeats;
	if (lasting->verdict == VERDICT_REGRESSION && (by_counts || may_still_be_slower(night))) {
		return true;
	}
	lasting->verdict = VERDICT_DIFFERENT;
	return lasting->likeness.kind != UNLIKE_NOT;
}

/* A baseline that followed every night which passes would let small steps add up unseen. */
static bool deserves_baseline(const struct night *night, const struct diff *diff) {
	if (diff == NULL || diff->verdict == VERDICT_BROKEN) {
		return diff == NULL;
	}
	if (night->request->accepts || verdict_table[diff->verdict].fails || diff->conflict.count > 0) {
		return night->request->accepts;
	}
	bool is_cooler = diff->throttled[0] != NULL && diff->throttled[1] == NULL &&
	                 diff_size_of(diff).change <= diff->options.threshold;
	bool is_better = diff->verdict == VERDICT_IMPROVEMENT && !may_still_be_slower(night);
	return night->baseline == NULL ? verdict_table[diff->verdict].is_answer
	                               : is_better || is_cooler;
}

/* The driver's variables that a run had, and the other side's had not. */
static void add_own_variables(struct buffer *out, const struct run *run, const struct run *other) {
	ARRAY_EACH (variable, &run->environment) {
		SCOPED struct buffer value = {0};
		if (is_driver_variable(variable->key, strlen(variable->key)) &&
		    !text_is_same(variable->value, tag_find(&other->environment, variable->key))) {
			shell_add_word(&value, variable->value);
			buffer_printf(out, "%s=%s ", variable->key, buffer_text(&value));
		}
	}
}

/* With a suite, a second command needs none of the values that the first has to leave out. */
static void add_repetition(struct buffer *out, const struct night *night, const struct diff *diff) {
	const struct night_request *request = night->request;
	SCOPED char *new = shell_make_public(request->ab.commands[1]);
	SCOPED char *against = request->against != NULL ? shell_make_public(request->against) : NULL;
	SCOPED struct buffer base = {0};
	SCOPED struct buffer tonight = {0};
	if (!diff->method.paired) {
		add_own_variables(&base, diff->base->items, diff->new->items);
		add_own_variables(&tonight, diff->new->items, diff->base->items);
	}
	add_old_command(&base, against != NULL ? against : "OLD_BUILD", new);
	buffer_add_text(&tonight, new);
	ab_add_command(out, &night->engine.request, buffer_text(&base), buffer_text(&tonight));
	if (against == NULL) {
		buffer_add_text(out,
		                "\n# OLD_BUILD stands for the command as it was in the baseline's night");
		buffer_text(out);
	}
	if (request->suite != NULL) {
		buffer_add_text(out, "\n# or, in the same folder:\nglprof nightly --store DIR");
		shell_add_option(out, "--suite", path_name(request->suite));
		shell_add_option(out, "--title", request->title);
		shell_add_option(out, "--against", against);
		buffer_text(out);
	}
}

/* `diff` is NULL if there is nothing to compare with. */
static bool conclude(struct night *night, struct diff *diff) {
	const struct run_list *runs = &night->engine.sides.new;
	SCOPED struct buffer repeat = {0};
	bool becomes_baseline = deserves_baseline(night, diff);
	json_object_set_new(night->record, "finding", middle_run_finding(runs));
	if (diff != NULL) {
		diff->options.finding = json_object_get(night->record, "finding");
		add_repetition(&repeat, night, diff);
		diff->options.repeat = repeat.items;
	}
	if (night->request->accepts && becomes_baseline) {
		json_update(night->record, "{si sb}", "status", EXIT_OK, "accepted", true);
	}
	if (becomes_baseline) {
		json_object_del(night->record, "sinceBaseline");
	}
	json_object_set_new(night->record, "becameBaseline", json_boolean(becomes_baseline));
	night_set_runs(night->record, night->folder, runs);
	const struct diff *shown = diff != NULL && diff->conflict.count == 0 ? diff : NULL;
	if (shown != NULL) {
		diff_print(stdout, shown, DIFF_TEXT, false);
	} else {
		night_print(stdout, night->record, false);
	}
	if (becomes_baseline) {
		puts("\nThis night is the baseline from now on.");
	}
	bool has_pages = pages_write_night(night->folder, night->record, shown, runs,
	                                   night->request->ab.options.no_content);
	return night_write(night->folder, night->record) &&
	       (!becomes_baseline || title_set_baseline(night->title_folder, night->folder)) &&
	       has_pages;
}

static bool judge_first_night(struct night *night) {
	SCOPED struct buffer cause = {0};
	buffer_printf(&cause, "there is no baseline yet%s%s", night->note.count > 0 ? ", and " : "",
	              buffer_text(&night->note));
	bool is_unanswered = text_is_same(text_at(night->record, "oldBuild"), "broken");
	set_outcome(night, is_unanswered ? NIGHT_UNJUDGED : NIGHT_FIRST,
	            is_unanswered ? EXIT_RUN_FAILED : EXIT_OK, buffer_text(&cause));
	return conclude(night, NULL);
}

static bool judge(struct night *night) {
	const struct engine *engine = &night->engine;
	SCOPED_BY(sides_finish) struct sides lasting = {0};
	SCOPED_BY(diff_finish) struct diff against_baseline = {0};
	SCOPED_BY(diff_finish) struct diff own = {0};
	struct diff *diff = &own;
	if (engine->sides.base.count == 0) {
		return judge_first_night(night);
	}
	diff_init(&own, &engine->sides, &engine->request.options);
	if (engine->request.commands[0] == NULL) {
		creep_judge_trend(&own, night->earlier);
		note_match(night, &own);
	} else {
		SCOPED struct buffer new = {0};
		round_add_folder(&new, night->folder, 1, 0);
		json_object_set_new(night->record, "sinceBaseline",
		                    creep_judge_chain(&own, night->earlier));
		if (night->baseline_runs != NULL &&
		    sides_load(&lasting, (const char *[]){night->baseline_runs, new.items},
		               (struct frame_request){0}, SHARE_IF_UNEVEN)) {
			diff_init(&against_baseline, &lasting, &engine->request.options);
			note_match(night, &against_baseline);
			diff = baseline_overrules(night, &own, &against_baseline) ? &against_baseline : diff;
		}
	}
	if (!diff->method.paired && night->baseline != NULL) {
		diff_note(diff, "the base is the baseline, %s",
		          night->baseline + strlen(night->title_folder) + 1);
	}
	if (night->note.count > 0) {
		diff_note(diff, "%s", buffer_text(&night->note));
	}
	record_comparison(night, diff);
	if (diff->conflict.count > 0) {
		buffer_add_text(&diff->conflict,
		                diff->method.paired ? "" : "; --accept makes a night the baseline");
		set_outcome(night, NIGHT_UNJUDGED, EXIT_RUN_FAILED, buffer_text(&diff->conflict));
		forget_comparison(night);
	}
	return conclude(night, diff);
}

static bool give_up(struct night *night, const char *verdict, int status, const char *cause) {
	forget_comparison(night);
	set_outcome(night, verdict, status, cause);
	night_print(stdout, night->record, false);
	return pages_write_night(night->folder, night->record, NULL, NULL, true) &&
	       night_write(night->folder, night->record);
}

static bool run(struct night *night) {
	const struct night_request *request = night->request;
	struct round_result *last = &night->engine.last;
	struct ab_request ab = request->ab;
	SCOPED struct buffer pairs = {0};
	round_add_folder(&pairs, night->folder, 0, 0);
	if (request->adds_runs && path_is_folder(pairs.items) && request->against == NULL) {
		say("%s: the last night was played with --against, which more runs need too",
		    request->title);
		return false;
	}
	if (request->against != NULL && (!request->adds_runs || path_is_folder(pairs.items))) {
		add_old_command(&night->old_command, request->against, ab.commands[1]);
		ab.commands[0] = buffer_text(&night->old_command);
	}
	ab.options.title = request->title;
	ab.tags = buffer_text(&night->tags);
	if (!request->accepts && night->baseline_runs == NULL &&
	    (night->baseline != NULL || (request->requires_baseline && !request->adds_runs))) {
		return give_up(night, NIGHT_UNJUDGED, EXIT_RUN_FAILED,
		               night->baseline != NULL
		                   ? "the baseline's reports are gone; --accept makes a night the baseline"
		                   : "the store has no baseline, and may have been lost; --accept makes a "
		                     "night the baseline");
	}
	if (engine_init(&night->engine, &ab, night->folder) && play(night)) {
		return judge(night);
	}
	if (last->interrupted != 0 || request->adds_runs) {
		return false;
	}
	if (last->failure.count > 0 && last->failed_side == 1) {
		return give_up(night, verdict_table[VERDICT_BROKEN].name, EXIT_FINDING,
		               buffer_text(&last->failure));
	}
	return give_up(night, NIGHT_UNJUDGED, EXIT_RUN_FAILED,
	               "the runs could not be recorded or read; the messages say why");
}

int night_run(const struct store *store, const struct night_request *request) {
	SCOPED_BY(night_finish)
	struct night night = {request, store_title_folder(store, request->title)};
	json_auto_t *tags = make_tags(&night);
	night.earlier = title_nights(night.title_folder, false);
	find_baseline(&night);
	if (request->adds_runs && json_array_size(night.earlier) == 0) {
		return fail("%s: has no night to add runs to", request->title);
	}
	if (request->adds_runs && !resume(&night)) {
		return (int)number_at(night.record, "status");
	}
	bool is_stored =
	    (request->adds_runs || (begin(&night, tags) && pages_write_index(store, SHOW_NOTHING))) &&
	    run(&night);
	title_trim(night.title_folder, (uint64_t)(request->most_megabytes * 1e6));
	is_stored &= night.folder != NULL &&
	             pages_write_history(night.title_folder, request->ab.options.threshold);
	int status = (int)number_at(night.record, "status");
	return night.engine.last.interrupted != 0    ? 128 + night.engine.last.interrupted
	       : is_stored || status == EXIT_FINDING ? status
	                                             : EXIT_RUN_FAILED;
}
