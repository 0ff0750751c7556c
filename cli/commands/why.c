#include "report/render/why.h"

#include <errno.h>
#include <fcntl.h>

#include "cli/base/signals.h"
#include "cli/commands/commands.h"
#include "cli/cpu/profiler.h"
#include "cli/files/content.h"
#include "cli/files/runs.h"
#include "cli/process/outcome.h"
#include "cli/why/record.h"
#include "cli/why/server.h"
#include "protocol/settings.h"
#include "report/format/json/value.h"
#include "report/render/table.h"
#include "util/clock.h"
#include "util/path.h"

#define LOOK_NS (100 * NS_PER_MS)
#define WARM_UP_NS (2 * NS_PER_S)
#define LONGEST_RUN_NS (NS_PER_S * 3600 * 24) /* the study ends it much sooner */

struct request {
	struct study study;
	const char *path;
	struct output output;
	bool json;
	char **command;
	struct cpu_sampler *sampler;
};

static void set_settings(const char *folder, bool no_content) {
	static const struct {
		enum setting_id id;
		const char *value;
	} fixed[] = {{SETTING_FRAGMENTS, "on"}, {SETTING_BUDGET, "25"},     {SETTING_DETAIL, "auto"},
	             {SETTING_FRAMES, "all"},   {SETTING_CAPTURE, "start"}, {SETTING_KEEP, "all"},
	             {SETTING_LOG, "warn"},     {SETTING_SYSCALLS, "all"}};
	for (size_t i = 0; i < LENGTH(fixed); i++) {
		setenv(setting_table[fixed[i].id].variable, fixed[i].value, true);
	}
	struct buffer output = {0};
	buffer_printf(&output, "%s%%p/", folder);
	setenv(setting_table[SETTING_OUTPUT].variable, buffer_text(&output), true);
	array_finish(&output);
	setenv(setting_table[SETTING_SHADERS].variable, no_content ? "" : folder, true);
	launch_lift_vsync();
}

static int64_t sample_if_wanted(void *data) {
	struct request *request = data;
	return clock_now() < request->study.stacks_end_ns ? cpu_sampler_tick(request->sampler)
	                                                  : clock_now() + LOOK_NS;
}

/* With --json, what the program prints must not mix with the answer. */
static struct child_result run_program(struct request *request, struct launch *launch) {
	int out = request->json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
	if (out >= 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
	}
	say("this alters the program's frames, so its picture will flicker; it is ended afterwards");
	request->sampler = profiler_start(launch);
	launch->tick = request->sampler != NULL ? sample_if_wanted : NULL;
	launch->tick_data = request;
	struct child_result result = child_run(request->command, launch, LONGEST_RUN_NS);
	if (out >= 0) {
		dup2(out, STDOUT_FILENO);
		close(out);
	}
	return result;
}

static bool conclude(struct request *request, struct launch *launch, struct child_result result) {
	struct study *study = &request->study;
	say_progress(NULL);
	if (request->sampler != NULL) {
		profiler_store(request->sampler, launch);
	}
	launch_read_notes(launch);
	if (study->trials_began_ns != 0 && (study->stalled || result.signal != 0)) {
		say("the program %s in a trial of the kind \"%s\", which may be the cause",
		    study->stalled ? "stopped swapping" : "was ended by a signal",
		    arm_names[study->order.arm]);
	}
	if (study->trials_began_ns == 0 || !study_review(study)) {
		if (outcome_say_failures(&launch->notes_so_far)) {
			return false;
		}
		outcome_print(&launch->notes_so_far, request->command[0], result, false, true);
		say("%s", study->trials_began_ns != 0 ? "too few frames were stored for an answer"
		          : study->began_ns != 0
		              ? "the program ended in its warm-up; give it a scene that "
		                "lasts, or a shorter --skip"
		              : "no experiment was made: why needs a program that swaps, "
		                "and is in no sandbox without a network");
		return false;
	}
	bool written = record_write(study, &request->output);
	const char *path = request->output.name;
	if (request->json) {
		json_t *json = why_to_json(&study->answer, false);
		json_object_set_new(json, "report", json_text(written ? path : NULL));
		json_print(stdout, json);
	} else {
		putchar('\n');
		why_print(stdout, &study->answer, wants_colour(stdout));
	}
	if (written && !request->json) {
		print_line(stdout, NULL, "To see the %s: glprof html -o why.html %s",
		           study->picture_set.closed ? "page" : "pictures", path);
	}
	if (written && !study->picture_set.closed) {
		content_say("report", CONTENT_OPTION);
	}
	return !outcome_say_failures(&launch->notes_so_far) && written;
}

static int carry_out(struct request *request) {
	struct buffer folder = {0};
	struct launch launch;
	struct server server;
	int status = EXIT_RUN_FAILED;
	signals_hold();
	if (!runs_make_temporary(&folder, request->path)) {
		array_finish(&folder);
		return status;
	}
	request->study.folder = buffer_text(&folder);
	set_settings(request->study.folder, request->study.picture_set.closed);
	if (launch_init(&launch, request->study.folder) && server_start(&server, &request->study)) {
		struct child_result result = run_program(request, &launch);
		server_stop(&server);
		bool answered = result.started && conclude(request, &launch, result);
		status = result.status != 0 || answered ? result.status : EXIT_RUN_FAILED;
	}
	launch_finish(&launch);
	runs_remove_folder(request->study.folder);
	free(request->sampler);
	study_finish(&request->study);
	array_finish(&folder);
	return status;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 'd':
		return option_number("--duration", "s", &request->study.seconds);
	case 's':
		return option_skip(&request->study.warm_up);
	case 'n':
		request->study.picture_set.closed = true;
		return true;
	case 'j':
		request->json = true;
		return true;
	case 'o':
		request->path = optarg;
		return true;
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"duration", required_argument, NULL, 'd'}, {"skip", required_argument, NULL, 's'},
	    {"json", no_argument, NULL, 'j'},           {"no-content", no_argument, NULL, 'n'},
	    {"output", required_argument, NULL, 'o'},   {0}};
	char name[48];
	snprintf(name, sizeof(name), "glprof-why-%d.jsonl.gz", getpid());
	struct request request = {.study.warm_up.ns = WARM_UP_NS, .path = name};
	int option = read_options(command, argc, argv, "+o:", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option) == EXIT_OK ? EXIT_OK : EXIT_RUN_FAILED;
	}
	if (optind == argc) {
		fail_usage(command, "why needs a command");
		return EXIT_RUN_FAILED;
	}
	request.command = argv + optind;
	return output_plan(&request.output, request.path, KIND_REPORT, NULL, 0) ? carry_out(&request)
	                                                                        : EXIT_RUN_FAILED;
}

const struct command why_command = {
    "why",
    "Experiment on a running program, and say what would make it faster",
    "[OPTION...] -- COMMAND [ARGUMENT...]",
    "  --duration S         Experiment for at most S seconds (default 15, more for a slow "
    "program)\n"
    "  --skip N             The warm-up, in frames or as 2.5s (default 2s): leave time to load a "
    "scene\n"
    "  --json               Print JSON\n"
    "  --no-content         " CONTENT_HELP
    "  -o, --output REPORT  The report, with its pictures (default glprof-why-PID.jsonl.gz)\n\n"
    "It leaves out parts of randomly chosen frames, and ends the program when it has its answer.\n"
    "Exits as run does.\n",
    run,
};
