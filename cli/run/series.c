#include "cli/run/series.h"

#include <fcntl.h>
#include <inttypes.h>

#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/cpu/profiler.h"
#include "cli/files/output.h"
#include "cli/files/summarise.h"
#include "cli/process/supervisor.h"
#include "cli/replay/recording.h"
#include "util/clock.h"
#include "util/path.h"

#define REPEAT_FOLDER "glprof-runs/"

struct series {
	const struct run_request *request;
	struct settings settings;
	struct buffer environment;
	struct buffer output;
	struct replay_plan plan;
	struct output demo;
	struct path_list reports; /* of all runs */
	/* What is left to say of the last run, once its supervisor is cleared away. */
	struct outcome outcome;
	struct buffer notes;
};

static bool wants_no_report(const struct run_request *request) {
	return request->demo_path != NULL && request->settings[SETTING_OUTPUT] == NULL;
}

/* As with a variable, a bad value costs a warning and not the run. The library gives the warnings
 * about variables itself. */
static void apply_settings(struct series *series) {
	SCOPED struct buffer warnings = {0};
	settings_init(&series->settings);
	settings_read_environment(&series->settings, environ, &warnings);
	for (int id = 0; id < SETTING_COUNT; id++) {
		const char *value = series->request->settings[id];
		const char *expected = value != NULL ? settings_set(&series->settings, id, value) : NULL;
		if (expected != NULL) {
			say("ignoring --%s %s: expected %s", setting_table[id].option, value, expected);
		} else if (value != NULL && id != SETTING_OUTPUT) {
			environment_set_setting(&series->environment, id, value);
		}
	}
}

/* A report on standard output must have it to itself, so all else goes to stderr. */
static void reserve_stdout(struct buffer *path) {
	struct stat out;
	if (fstat(STDOUT_FILENO, &out) != 0 || !path_leads_to(buffer_text(path), &out) ||
	    S_ISCHR(out.st_mode)) {
		return;
	}
	buffer_clear(path);
	buffer_printf(path, "/proc/%d/fd/%d", getpid(), fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
	dup2(STDERR_FILENO, STDOUT_FILENO);
}

/* The path becomes absolute, since a launcher may change folder. Repeated runs get a folder,
 * so that none replaces another. */
static void place_output(struct buffer *path, const char *output, bool repeats) {
	bool is_default = strcmp(output, DEFAULT_OUTPUT) == 0;
	SCOPED char *folder = output[0] != '/' ? getcwd(NULL, 0) : NULL;
	path_add_as_pattern(path, or_empty(folder));
	buffer_add_text(path, folder != NULL && strcmp(folder, "/") != 0 ? "/" : "");
	int stem = path_stem_length(output);
	if (!repeats || path_is_stream(output) ||
	    (!is_default && strstr(path_name(output), "%p") != NULL)) {
		buffer_add_text(path, output);
	} else if (is_default || output[stem] == '\0' || path_is_folder(output)) {
		buffer_printf(path, "%s%s", is_default ? REPEAT_FOLDER : output,
		              is_default || path_name(output)[0] == '\0' ? "" : "/");
	} else {
		buffer_printf(path, "%.*s-%%p%s", stem, output, output + stem);
	}
	reserve_stdout(path);
}

/* Only a pattern that names one file can be checked beforehand. */
static bool may_write(const char *pattern) {
	SCOPED struct buffer path = {0};
	struct output unused;
	return !path_add_fixed_part(&path, pattern) || !path_is_file(buffer_text(&path)) ||
	       output_plan(&unused, buffer_text(&path), KIND_REPORT, NULL, 0);
}

/* A series that is cut short, or lacks a run, must not pass for a whole one. */
static int status_of_round(struct supervisor *supervisor, uint64_t round, uint64_t rounds) {
	struct outcome outcome = supervisor->outcome;
	if (rounds == 1 || outcome.status != 0) {
		return outcome.status;
	}
	if (outcome.interrupted != 0) {
		say("interrupted in run %" PRIu64 " of %" PRIu64, round, rounds);
		return 128 + outcome.interrupted;
	}
	return inbox_progress(&supervisor->inbox) == PROGRESS_NONE
	           ? fail("run %" PRIu64 " of %" PRIu64 " recorded nothing", round, rounds)
	           : 0;
}

static int run_once(struct series *series, struct supervisor *supervisor, uint64_t round) {
	const struct run_request *request = series->request;
	buffer_add(&supervisor->environment, series->environment.items, series->environment.count);
	supervisor->limit_ns = (int64_t)(request->seconds * 1e9);
	supervisor->waits_for_all = request->seconds > 0;
	supervisor->talkative = series->settings.log >= LOG_INFO;
	SCOPED_BY(replay_finish) struct replay replay;
	if (!replay_init(&replay, &series->plan, supervisor)) {
		return EXIT_RUN_FAILED;
	}
	if (request->demo_path != NULL) {
		recording_watch(&replay, supervisor);
	}
	if (request->repeat > 1 && supervisor->talkative) {
		say("run %" PRIu64 " of %" PRIu64, round, request->repeat);
	}
	int viewer = request->tracy.follow && round == 1
	                 ? playback_live_start(&request->tracy, &supervisor->inbox)
	                 : -1;
	struct profiler *profiler = request->cpu ? profiler_start(supervisor) : NULL;
	supervisor_start(supervisor, request->command);
	supervisor_follow(supervisor);
	bool stored = profiler == NULL || profiler_finish(profiler, supervisor);
	playback_live_end(viewer);
	series->outcome = supervisor->outcome;
	buffer_add(&series->notes, supervisor->inbox.notes.items, supervisor->inbox.notes.count);
	stored &= !outcome_say_failures(&series->notes) && !disk_has_failed();
	bool delivered = replay_check(&replay, supervisor);
	if (request->demo_path != NULL && delivered && series->outcome.started) {
		stored &= recording_store(&replay, request->command[0], &series->demo) ||
		          series->outcome.status != 0;
	}
	series->outcome.started &= delivered && !wants_no_report(request);
	BUFFER_EACH_STRING (note, &series->notes) {
		if (note[0] == NOTE_REPORT) {
			array_add(&series->reports, xstrdup(note + 1));
		}
	}
	return stored && delivered ? status_of_round(supervisor, round, request->repeat)
	                           : EXIT_RUN_FAILED;
}

static void print_outcome(struct series *series, bool summarises) {
	int log = series->settings.log;
	if (series->outcome.started) {
		outcome_print(&series->notes, series->request->command[0], series->outcome,
		              summarises && log >= LOG_INFO, log >= LOG_WARN);
	}
	series->outcome.started = false;
	array_finish(&series->notes);
}

int record_runs(const struct run_request *request) {
	struct series series = {.request = request};
	apply_settings(&series);
	place_output(&series.output, series.settings.text[SETTING_OUTPUT], request->repeat > 1);
	if (request->no_vsync) {
		environment_lift_vsync(&series.environment);
	}
	if (request->repeat > 1) {
		char batch[48];
		snprintf(batch, sizeof(batch), "%" PRId64 "-%d", clock_read(CLOCK_REALTIME) / NS_PER_S,
		         getpid());
		environment_set(&series.environment, BATCH_VARIABLE, batch);
	}
	if (wants_no_report(request)) {
		environment_set_setting(&series.environment, SETTING_CAPTURE, "manual");
	}
	bool is_ready = replay_plan_init(&series.plan, &request->replay) &&
	                may_write(buffer_text(&series.output)) &&
	                (request->demo_path == NULL ||
	                 output_plan(&series.demo, request->demo_path, KIND_DEMO, NULL, 0));
	int status = is_ready ? 0 : EXIT_RUN_FAILED;
	signals_hold();
	for (uint64_t round = 1; round <= request->repeat && status == 0; round++) {
		SCOPED_BY(supervisor_finish) struct supervisor supervisor;
		print_outcome(&series, false);
		status = supervisor_init(&supervisor, series.output.items)
		             ? run_once(&series, &supervisor, round)
		             : EXIT_RUN_FAILED;
	}
	/* The summary can take long, so it comes when a signal can no longer do any harm. */
	signals_release();
	print_outcome(&series, request->repeat == 1);
	if (request->repeat > 1 && series.settings.log >= LOG_INFO) {
		summarise_series(&series.reports);
	}
	path_list_finish(&series.reports);
	replay_plan_finish(&series.plan);
	array_finish(&series.environment);
	settings_finish(&series.settings);
	array_finish(&series.output);
	return status;
}
