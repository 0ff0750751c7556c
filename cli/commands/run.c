#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/processes/child.h"
#include "cli/processes/playback.h"
#include "report/render/table.h"
#include "settings/settings.h"
#include "util/path.h"

#define REPEAT_FOLDER "glprof-runs/"

enum { OPTION_REPEAT = 256, OPTION_DURATION, OPTION_NO_VSYNC, OPTION_TRACY, OPTION_SETTING = 1024 };

struct plan {
	struct settings settings;
	uint64_t repeat;
	double seconds;
	bool no_vsync;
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
	struct option options[SETTING_COUNT + 8] = {
	    [SETTING_COUNT] = {"repeat", required_argument, NULL, OPTION_REPEAT},
	    {"duration", required_argument, NULL, OPTION_DURATION},
	    {"no-vsync", no_argument, NULL, OPTION_NO_VSYNC},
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
	if (plan->repeat == 1 || (!is_default && strstr(path_name(output), "%p") != NULL)) {
		buffer_add_text(&path, output);
	} else if (is_default || output[stem] == '\0' || path_is_folder(output)) {
		buffer_printf(&path, "%s%s", is_default ? REPEAT_FOLDER : output,
		              is_default || path_name(output)[0] == '\0' ? "" : "/");
	} else {
		buffer_printf(&path, "%.*s-%%p%s", stem, output, output + stem);
	}
	setenv(setting_table[SETTING_OUTPUT].variable, buffer_text(&path), true);
	array_finish(&path);
	free(folder);
}

static void report_outcome(const struct plan *plan, struct launch *launch, bool summarise) {
	struct buffer notes = {0};
	launch_read_notes(launch, &notes, true);
	bool any_report = false;
	BUFFER_EACH_STRING (note, &notes) {
		const char *path = note + 1;
		if (note[0] == MANIFEST_REPORT && summarise && path_is_file(path)) {
			putchar('\n');
			summarise_file(path, (struct summary_request){.by = KEY_CALL, .top = DEFAULT_TOP});
			print_line(stdout, NULL, "Report: %s", path);
		}
		any_report |= note[0] == MANIFEST_REPORT;
	}
	if (!any_report && plan->settings.log >= LOG_WARN) {
		BUFFER_EACH_STRING (note, &notes) {
			say("nothing was recorded: %s", note + 1);
		}
		if (notes.count == 0) {
			launch_explain_silence(plan->command[0]);
		}
	}
	array_finish(&notes);
}

static int carry_out(struct plan *plan, struct launch *launch) {
	if (plan->no_vsync) {
		setenv("vblank_mode", "0", true);         /* Mesa */
		setenv("__GL_SYNC_TO_VBLANK", "0", true); /* NVIDIA */
	}
	place_output(plan);
	int channel = plan->tracy.follow ? playback_live_start(&plan->tracy, launch) : -1;
	bool talkative = plan->settings.log >= LOG_INFO;
	for (uint64_t round = 1;; round++) {
		if (plan->repeat > 1 && talkative) {
			say("run %" PRIu64 " of %" PRIu64, round, plan->repeat);
		}
		struct child_result result =
		    child_run(plan->command, buffer_text(&launch->preload), (int64_t)(plan->seconds * 1e9));
		bool last = round == plan->repeat || result.status != 0 || result.interrupted;
		playback_live_end(channel);
		if (result.started) {
			report_outcome(plan, launch, talkative && last);
		}
		if (last) {
			return result.status;
		}
	}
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
		struct launch launch;
		status = launch_init(&launch) ? carry_out(&plan, &launch) : EXIT_RUN_FAILED;
		launch_finish(&launch);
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
    "  --no-vsync           Set the drivers' switches that lift the cap on the frame rate\n"
    "  --tracy              Show it live in a Tracy viewer\n" PLAYBACK_HELP "\n"
    "Exits with the program's status; 125 if glprof itself fails, 126 or 127 if it cannot start "
    "it.\n",
    run,
};
