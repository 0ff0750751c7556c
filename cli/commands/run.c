#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/commands/commands.h"
#include "cli/cpu/profiler.h"
#include "cli/files/output.h"
#include "cli/process/outcome.h"
#include "cli/tracy/playback.h"
#include "protocol/settings.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"

#define REPEAT_FOLDER "glprof-runs/"

enum {
	OPTION_REPEAT = 256,
	OPTION_DURATION,
	OPTION_NO_VSYNC,
	OPTION_TRACY,
	OPTION_CPU,
	OPTION_SETTING = 1024
};

struct plan {
	struct settings settings;
	uint64_t repeat;
	double seconds;
	bool no_vsync, cpu;
	struct playback_options tracy; /* `follow` switches it on */
	char **command;
};

static void print_settings(void) {
	puts("\nSettings, each also an environment variable:");
	for (const struct setting *setting = setting_table; setting < setting_table + SETTING_COUNT;
	     setting++) {
		printf("  --%s %s  (%s%s%s)\n      %s\n", setting->option, setting->argument,
		       setting->variable, setting->fallback[0] != '\0' ? ", default " : "",
		       setting->fallback, setting->help);
	}
}

/* As with a variable, a bad value costs a warning and not the run. */
static void apply_setting(struct plan *plan, enum setting_id id, const char *value) {
	const char *expected = settings_set(&plan->settings, id, value);
	if (expected != NULL) {
		say("ignoring --%s %s: expected %s", setting_table[id].option, value, expected);
	} else {
		setenv(setting_table[id].variable, value, true);
	}
}

static bool read_option(void *data, int option) {
	struct plan *plan = data;
	if (option == 'o' || option >= OPTION_SETTING) {
		apply_setting(plan, option == 'o' ? SETTING_OUTPUT : option - OPTION_SETTING, optarg);
		return true;
	}
	switch (option) {
	case OPTION_REPEAT:
		return option_count("--repeat", &plan->repeat);
	case OPTION_DURATION:
		return option_number("--duration", "s", &plan->seconds);
	case OPTION_CPU:
		plan->cpu = true;
		return true;
	case OPTION_NO_VSYNC:
		plan->no_vsync = true;
		return true;
	default:
		plan->tracy.follow = option == OPTION_TRACY || playback_option(&plan->tracy, option);
		return plan->tracy.follow;
	}
}

/* Returns OPTION_END if the command is to be run. */
static int read_plan(const struct command *command, int argc, char **argv, struct plan *plan) {
	struct option options[SETTING_COUNT + 9] = {
	    [SETTING_COUNT] = {"repeat", required_argument, NULL, OPTION_REPEAT},
	    {"duration", required_argument, NULL, OPTION_DURATION},
	    {"no-vsync", no_argument, NULL, OPTION_NO_VSYNC},
	    {"cpu", no_argument, NULL, OPTION_CPU},
	    {"tracy", no_argument, NULL, OPTION_TRACY},
	    PLAYBACK_OPTIONS,
	};
	for (int id = 0; id < SETTING_COUNT; id++) {
		options[id] =
		    (struct option){setting_table[id].option, required_argument, NULL, OPTION_SETTING + id};
	}
	int option = read_options(command, argc, argv, "+o:", options, read_option, plan);
	if (option != OPTION_END) {
		return option;
	}
	if (optind == argc || plan->repeat == 0) {
		fail_usage(command,
		           plan->repeat == 0 ? "--repeat must be at least 1" : "run needs a command");
		return OPTION_BAD;
	}
	plan->command = argv + optind;
	return OPTION_END;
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
static void place_output(struct plan *plan) {
	const char *output = plan->settings.text[SETTING_OUTPUT];
	bool is_default = strcmp(output, DEFAULT_OUTPUT) == 0;
	char *folder = output[0] != '/' ? getcwd(NULL, 0) : NULL;
	struct buffer path = {0};
	for (const char *at = folder; at != NULL && *at != '\0'; at++) {
		buffer_add(&path, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
	}
	buffer_add_text(&path, folder != NULL && strcmp(folder, "/") != 0 ? "/" : "");
	int stem = path_stem_length(output);
	if (plan->repeat == 1 || path_is_stream(output) ||
	    (!is_default && strstr(path_name(output), "%p") != NULL)) {
		buffer_add_text(&path, output);
	} else if (is_default || output[stem] == '\0' || path_is_folder(output)) {
		buffer_printf(&path, "%s%s", is_default ? REPEAT_FOLDER : output,
		              is_default || path_name(output)[0] == '\0' ? "" : "/");
	} else {
		buffer_printf(&path, "%.*s-%%p%s", stem, output, output + stem);
	}
	reserve_stdout(&path);
	setenv(setting_table[SETTING_OUTPUT].variable, buffer_text(&path), true);
	array_finish(&path);
	free(folder);
}

static void name_batch(const struct plan *plan) {
	char name[48];
	snprintf(name, sizeof(name), "%" PRId64 "-%d", clock_read(CLOCK_REALTIME) / NS_PER_S, getpid());
	if (plan->repeat > 1) {
		setenv(BATCH_VARIABLE, name, true);
	}
}

/* A series that is cut short, or lacks a run, must not pass for a whole one. */
static int status_of_round(const struct plan *plan, struct launch *launch,
                           struct child_result result, uint64_t round) {
	if (plan->repeat == 1 || result.status != 0) {
		return result.status;
	}
	if (result.interrupted != 0) {
		say("interrupted in run %" PRIu64 " of %" PRIu64, round, plan->repeat);
		return 128 + result.interrupted;
	}
	if (launch_progress(launch) == LAUNCH_SILENT) {
		say("run %" PRIu64 " of %" PRIu64 " recorded nothing", round, plan->repeat);
		return EXIT_RUN_FAILED;
	}
	return 0;
}

/* What is left to say of the last run, once its launch is cleared away. */
struct last_run {
	struct child_result result;
	struct buffer notes;
};

static int run_all(struct plan *plan, struct launch *launch, struct last_run *last) {
	if (plan->no_vsync) {
		launch_lift_vsync();
	}
	int channel = plan->tracy.follow ? playback_live_start(&plan->tracy, launch) : -1;
	launch->talkative = plan->settings.log >= LOG_INFO;
	name_batch(plan);
	struct cpu_sampler *sampler = plan->cpu ? profiler_start(launch) : NULL;
	for (uint64_t round = 1;; round++) {
		if (plan->repeat > 1 && launch->talkative) {
			say("run %" PRIu64 " of %" PRIu64, round, plan->repeat);
		}
		last->result = child_run(plan->command, launch, (int64_t)(plan->seconds * 1e9));
		bool stored = sampler == NULL || profiler_store(sampler, launch);
		playback_live_end(channel);
		const struct buffer *notes = launch_read_notes(launch);
		stored &= !outcome_say_failures(notes) && !disk_has_failed();
		int status = stored ? status_of_round(plan, launch, last->result, round) : EXIT_RUN_FAILED;
		if (round == plan->repeat || status != 0) {
			buffer_add(&last->notes, notes->items, notes->count);
			free(sampler);
			return status;
		}
		outcome_print(notes, plan->command[0], last->result, false, plan->settings.log >= LOG_WARN);
		launch_forget_notes(launch);
	}
}

/* Only a pattern that names one file can be checked beforehand. */
static bool may_write(const char *pattern) {
	struct buffer path = {0};
	struct output unused;
	bool may = !path_add_fixed_part(&path, pattern) || !path_is_file(buffer_text(&path)) ||
	           output_plan(&unused, buffer_text(&path), KIND_REPORT, NULL, 0);
	array_finish(&path);
	return may;
}

/* The summary can take long, so it comes when a signal can no longer do any harm. */
static int carry_out(struct plan *plan) {
	struct launch launch;
	struct last_run last = {0};
	const char *pattern = or_empty(getenv(setting_table[SETTING_OUTPUT].variable));
	if (!may_write(pattern)) {
		return EXIT_RUN_FAILED;
	}
	signals_hold();
	int status = launch_init(&launch, pattern) ? run_all(plan, &launch, &last) : EXIT_RUN_FAILED;
	launch_finish(&launch);
	signals_release();
	if (last.result.started) {
		outcome_print(&last.notes, plan->command[0], last.result, plan->settings.log >= LOG_INFO,
		              plan->settings.log >= LOG_WARN);
	}
	array_finish(&last.notes);
	return status;
}

static int run(const struct command *command, int argc, char **argv) {
	struct plan plan = {.repeat = 1};
	struct buffer warnings = {0}; /* the library gives these itself */
	if (!settings_init(&plan.settings)) {
		return EXIT_RUN_FAILED;
	}
	settings_read_environment(&plan.settings, environ, &warnings);
	array_finish(&warnings);
	int option = read_plan(command, argc, argv, &plan);
	int status = EXIT_RUN_FAILED;
	if (option == OPTION_HELP) {
		print_help(command);
		print_settings();
		status = EXIT_OK;
	} else if (option == OPTION_END) {
		place_output(&plan);
		status = carry_out(&plan);
	}
	settings_finish(&plan.settings);
	return status;
}

const struct command run_command = {
    "run",
    "Profile a program, and print the summary",
    "[OPTION...] -- COMMAND [ARGUMENT...]",
    "  --duration S         End the program and its children after S seconds, with a whole report\n"
    "  --repeat N           Run it N times, into a folder; stop at the first failure\n"
    "  --cpu                Also sample the stacks of its threads\n"
    "  --no-vsync           Set the drivers' switches that lift the cap on the frame rate\n"
    "  --tracy              Show it live in a Tracy viewer\n" PLAYBACK_HELP "\n"
    "Exits with the program's status; 125 if glprof itself fails, 126 or 127 if it cannot start "
    "it.\n",
    run,
};
