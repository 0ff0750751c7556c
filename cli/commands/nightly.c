#include <errno.h>
#include <libgen.h>
#include <strings.h>
#include <unistd.h>

#include "cli/base/shell.h"
#include "cli/base/signals.h"
#include "cli/commands/commands.h"
#include "cli/nightly/night.h"
#include "cli/nightly/pages.h"
#include "cli/nightly/suite.h"
#include "report/render/table.h"
#include "util/path.h"

static struct night_request request = {AB_DEFAULTS, .most_megabytes = 200};
static const char *folder;

static const char *option_megabytes(const struct option_row *row, char *text) {
	return parse_number(text, "MB", row->target) ? NULL : "a number of megabytes, such as 200";
}

static const char *option_tags(const struct option_row *row, char *text) {
	SCOPED_BY(settings_finish) struct settings settings;
	settings_init(&settings);
	return settings_set(&settings, SETTING_TAGS, text) ?: option_text(row, text);
}

static const char *option_yes(const struct option_row *row, char *text) {
	*(bool *)row->target = strcasecmp(text, "yes") == 0;
	return *(bool *)row->target || strcasecmp(text, "no") == 0 ? NULL : "yes or no";
}

static const struct option_row suite_keys[] = {
    {"command", .read = option_text, &request.ab.commands[1]},
    {"demo", .read = option_text, &request.ab.replay.demo},
    {"home", .read = option_text, &request.ab.replay.home},
    {"against", .read = option_text, &request.against},
    {"fixed-step", .read = option_fps, &request.ab.replay.fps},
    {"screen", .read = option_screen, &request.ab.replay.screen},
    {"duration", .read = option_seconds, &request.ab.run_seconds},
    {"threshold", .read = option_percent, &request.ab.options.threshold},
    {"gate", "time|work", option_keyword, &request.ab.options.gate},
    {"no-turns", .read = option_yes, &request.ab.no_turns},
    {0},
};

/* A signal ends the suite; a title that is slower outweighs one that cannot tell. */
static int worse(int a, int b) {
	return a > 128 || b > 128 ? (a > b ? a : b) : a == EXIT_FINDING || b == EXIT_OK ? a : b;
}

static int run_titles(const struct store *store, const struct suite *suite,
                      struct night_request common) {
	int status = EXIT_OK;
	bool has_any = false;
	ARRAY_EACH (title, suite) {
		if (status <= 128 && (common.title == NULL || strcmp(common.title, title->name) == 0)) {
			request = common;
			request.title = title->name;
			suite_apply(title);
			say("%s, title %zu of %zu", title->name, (size_t)(title - suite->items) + 1,
			    suite->count);
			status = worse(status, night_run(store, &request));
			putchar('\n');
			has_any = true;
		}
	}
	return has_any ? status : fail("%s: has no title [%s]", request.suite, common.title);
}

static int run_suite(void) {
	const struct night_request common = request;
	SCOPED_BY(suite_finish) struct suite suite;
	SCOPED_BY(store_close) struct store store = {.lock = -1};
	SCOPED char *place = xstrdup(request.suite);
	if (!suite_read(&suite, request.suite, suite_keys) || !store_open(&store, folder)) {
		return EXIT_RUN_FAILED;
	}
	if (!path_is_stream(request.suite) && chdir(dirname(place)) != 0) {
		return fail("%s: %s", place, strerror(errno));
	}
	signals_hold();
	int status = run_titles(&store, &suite, common);
	return worse(status, pages_write_index(&store, SHOW_OVERVIEW) ? EXIT_OK : EXIT_RUN_FAILED);
}

static int run_one(char **words) {
	SCOPED struct buffer command = {0};
	SCOPED_BY(store_close) struct store store = {.lock = -1};
	request.title = request.title != NULL ? request.title : path_name(words[0]);
	for (; *words != NULL; words++) {
		shell_add_word(&command, *words);
	}
	request.ab.commands[1] = buffer_text(&command);
	if (!store_open(&store, folder)) {
		return EXIT_RUN_FAILED;
	}
	signals_hold();
	int status = night_run(&store, &request);
	return worse(status, pages_write_index(&store, SHOW_PATH) ? EXIT_OK : EXIT_RUN_FAILED);
}

static int run(int count, char **operands) {
	const char *problem =
	    or_empty(folder)[0] == '\0'               ? "nightly needs --store"
	    : (count == 0) == (request.suite == NULL) ? "nightly takes either a command or --suite"
	    : request.ab.max_seconds <= 0             ? "--max-time must be above 0"
	    : request.title != NULL && request.title[0] == '\0' ? "--title needs a name"
	    : request.accepts && request.adds_runs ? "--accept and --more exclude each other"
	                                           : NULL;
	return problem != NULL         ? fail_usage("%s", problem)
	       : request.suite != NULL ? run_suite()
	                               : run_one(operands);
}

static const struct option_row options[] = {
    {"store", "DIR", option_text, &folder, "The folder that keeps the nights and their pages"},
    {"title", "NAME", option_text, &request.title,
     "The title's name (default: the program's); with a suite, run only that one"},
    {"suite", "FILE", option_text, &request.suite,
     "Run each title of that file, in the file's folder"},
    {"against", "'BASE CMD'", option_text, &request.against,
     "Play the old build in lockstep; {} stands for the title's own command"},
    {"accept", NULL, option_flag, &request.accepts,
     "Make tonight the baseline, unless it is broken"},
    {"gate", "time|work", option_keyword, &request.ab.options.gate,
     "Judge by time (the default), or by counts alone, for a demo or a timedemo"},
    {"more", NULL, option_flag, &request.adds_runs,
     "Add runs to the last night, if it was too noisy to tell"},
    {"require-baseline", NULL, option_flag, &request.requires_baseline,
     "Exit with 125 if there is none, as when the store was lost"},
    {"tags", "KEY=VALUE,...", option_tags, &request.ab.tags,
     "Label the night, as with commit=abc123"},
    {"max-size", "MB", option_megabytes, &request.most_megabytes,
     "Remove old reports to keep each title within that size (default 200)"},
    AB_OPTIONS(request.ab),
    {0},
};

const struct command nightly_command = {
    "nightly",
    "Record and judge one night of a title or a suite, and write its pages",
    "--store DIR {-- COMMAND [ARGUMENT...] | --suite FILE}",
    options,
    "Exits with 0 if the night passes or is the first; with 1 if a title is slower, different or\n"
    "broken; and with 125 if it cannot tell.\n",
    run,
    .starts_programs = true,
    .takes_command = true,
};
