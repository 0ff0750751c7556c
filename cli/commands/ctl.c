#include <errno.h>

#include "cli/commands/commands.h"
#include "cli/files/snapshot.h"
#include "cli/process/remote.h"
#include "protocol/control.h"
#include "report/format/json/value.h"
#include "report/render/status_text.h"
#include "report/render/table.h"
#include "util/text.h"

enum action { ACTION_START, ACTION_STOP, ACTION_SNAPSHOT, ACTION_STATUS, ACTION_COUNT };
static const char *const action_names[ACTION_COUNT] = {"start", "stop", "snapshot", "status"};

struct request {
	enum action action;
	const char *output;
	double seconds;
	bool json;
};

static void print_status(const json_t *status) {
	struct buffer text = {0};
	status_add_text(&text, status);
	status_add_pace(&text, status);
	print_line(stdout, NULL, "%s", buffer_text(&text));
	array_finish(&text);
}

static int act(pid_t pid, const struct request *request) {
	enum action action = request->action;
	json_t *status =
	    action == ACTION_STOP
	        ? remote_stop(pid)
	        : remote_ask(pid, action == ACTION_SNAPSHOT ? "flush" : action_names[action]);
	if (status == NULL) {
		remote_say_failure(pid, errno);
		return EXIT_UNUSABLE;
	}
	bool ok = true;
	if (action != ACTION_SNAPSHOT && request->json) {
		json_object_del(status, CONTROL_STACKS_KEY);
		ok = json_print(stdout, json_incref(status));
	} else if (action != ACTION_SNAPSHOT) {
		print_status(status);
	} else if (text_at(status, "path")[0] != '\0') {
		struct buffer name = {0};
		buffer_add_text(&name, or_empty(request->output));
		ok = snapshot_write(text_at(status, "path"), text_at(status, CONTROL_STACKS_KEY), &name,
		                    request->seconds);
		array_finish(&name);
	} else {
		say("process %d has recorded nothing yet; use glprof ctl start first", pid);
		ok = false;
	}
	json_decref(status);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

/* In JSON, one process is an object, and several are a list of them. */
static int list_all(const struct request *request) {
	json_t *list = remote_list();
	size_t count = json_array_size(list);
	for (size_t i = 0; i < count; i++) {
		json_object_del(json_array_get(list, i), CONTROL_STACKS_KEY);
		if (!request->json) {
			print_status(json_array_get(list, i));
		}
	}
	bool ok =
	    count > 0 && (!request->json ||
	                  json_print(stdout, json_incref(count > 1 ? list : json_array_get(list, 0))));
	json_decref(list);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 'o':
		request->output = optarg;
		return true;
	case 'j':
		request->json = true;
		return true;
	case 's':
		return option_number("--seconds", "s", &request->seconds);
	default:
		return false;
	}
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"output", required_argument, NULL, 'o'},
	    {"seconds", required_argument, NULL, 's'},
	    {"json", no_argument, NULL, 'j'},
	    {0},
	};
	struct request request = {.seconds = SNAPSHOT_SECONDS};
	int option = read_options(command, argc, argv, "o:", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	int words = argc - optind;
	int action = words == 1 || words == 2 ? name_index(action_names, ACTION_COUNT, argv[argc - 1],
	                                                   strlen(argv[argc - 1]))
	                                      : -1;
	if (action < 0) {
		return fail_usage(command, "ctl takes one of start, stop, snapshot and status");
	}
	request.action = action;
	if (words == 1 && action == ACTION_STATUS) {
		return list_all(&request);
	}
	pid_t pid;
	if (words == 2 && !remote_parse_pid(argv[optind], &pid)) {
		return fail_usage(command, "%s is not a process id", argv[optind]);
	}
	return words == 2 || remote_choose(&pid, false) ? act(pid, &request) : EXIT_UNUSABLE;
}

const struct command ctl_command = {
    "ctl",
    "Control the capture of a running program",
    "[PID] start|stop|snapshot|status [OPTION...]",
    "  start, stop       Switch recording on or off, from the next frame\n"
    "  snapshot          Copy the last seconds of the report to a file of their own\n"
    "  status            Say what is being recorded, with the frame rate and the GPU time\n"
    "  --seconds S       The length of a snapshot (default 10)\n"
    "  -o, --output OUT  Where the snapshot goes (default: beside the report)\n"
    "  --json            Print the status as JSON\n\n"
    "PID can be left out when only one of your processes runs under glprof.\n",
    run,
};
