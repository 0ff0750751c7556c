#include <errno.h>
#include <limits.h>

#include "cli/commands/commands.h"
#include "cli/files/snapshot.h"
#include "cli/processes/remote.h"
#include "report/json/value.h"
#include "report/render/table.h"

#define DEFAULT_SECONDS 10

enum action { ACTION_START, ACTION_STOP, ACTION_SNAPSHOT, ACTION_STATUS, ACTION_COUNT };
static const char *const action_names[ACTION_COUNT] = {"start", "stop", "snapshot", "status"};

struct request {
	enum action action;
	const char *output;
	double seconds;
	bool json, listing;
};

static void print_status(pid_t pid, const json_t *status) {
	const char *path = text_at(status, "path");
	print_line(stdout, NULL, "%d %s: %s at frame %lld; %lld frames recorded%s%s", pid,
	           text_at(status, "program"),
	           json_is_true(json_object_get(status, "recording")) ? "recording" : "not recording",
	           json_integer_value(json_object_get(status, "frames")),
	           json_integer_value(json_object_get(status, "recordedFrames")),
	           path[0] != '\0' ? " in " : "", path);
}

static const char *describe_failure(int cause) {
	switch (cause) {
	case ECONNREFUSED:
		return "it is not running under glprof, or has not used OpenGL yet";
	case EPERM:
		return "it belongs to another user";
	case EAGAIN:
		return "it does not answer";
	default:
		return strerror(cause);
	}
}

static int act(pid_t pid, const struct request *request) {
	enum action action = request->action;
	json_t *status =
	    action == ACTION_STOP
	        ? remote_stop(pid)
	        : remote_ask(pid, action == ACTION_SNAPSHOT ? "flush" : action_names[action]);
	if (status == NULL && request->listing && errno != EAGAIN) {
		return EXIT_OK; /* it has ended since the list was made */
	}
	if (status == NULL) {
		return fail("process %d: %s", pid, describe_failure(errno));
	}
	bool ok = true;
	if (action != ACTION_SNAPSHOT && request->json) {
		ok = json_print(stdout, json_incref(status));
	} else if (action != ACTION_SNAPSHOT) {
		print_status(pid, status);
	} else if (text_at(status, "path")[0] != '\0') {
		ok = snapshot_write(text_at(status, "path"), request->output, request->seconds);
	} else {
		say("process %d has recorded nothing yet; use glprof ctl start first", pid);
		ok = false;
	}
	json_decref(status);
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

/* Without a pid, status is for every process, and the rest for the only one. */
static int act_on_any(const struct request *request) {
	struct pid_list pids = {0};
	remote_list(&pids);
	int status = pids.count > 0
	                 ? EXIT_OK
	                 : fail("none of your processes is running under glprof and using OpenGL");
	if (pids.count > 1 && request->action != ACTION_STATUS) {
		status = fail("%zu processes are running under glprof; name one by its pid, which glprof "
		              "ctl status shows",
		              pids.count);
	}
	for (size_t i = 0; i < pids.count && status == EXIT_OK; i++) {
		status = act(pids.items[i], request);
	}
	array_finish(&pids);
	return status;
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
	struct request request = {.seconds = DEFAULT_SECONDS};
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
	if (words == 1) {
		request.listing = action == ACTION_STATUS;
		return act_on_any(&request);
	}
	char *end;
	long pid = strtol(argv[optind], &end, 10);
	return pid > 0 && pid <= INT_MAX && *end == '\0'
	           ? act((pid_t)pid, &request)
	           : fail_usage(command, "%s is not a process id", argv[optind]);
}

const struct command ctl_command = {
    "ctl",
    "Control the capture of a running program",
    "[PID] start|stop|snapshot|status [OPTION...]",
    "  start, stop       Switch recording on or off, from the next frame\n"
    "  snapshot          Copy the last seconds of the report to a file of their own\n"
    "  status            Say what is being recorded\n"
    "  --seconds S       The length of a snapshot (default 10)\n"
    "  -o, --output OUT  Where the snapshot goes (default: beside the report)\n"
    "  --json            Print the status as JSON\n\n"
    "PID can be left out when only one of your processes runs under glprof.\n",
    run,
};
