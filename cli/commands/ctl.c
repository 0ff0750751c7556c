#include <errno.h>

#include "cli/commands/commands.h"
#include "cli/files/rewrite.h"
#include "cli/process/remote.h"
#include "report/format/json/value.h"
#include "report/render/status_text.h"
#include "report/render/table.h"
#include "util/text.h"

static const char *output;
static double seconds = SNAPSHOT_SECONDS;
static bool as_json;

static void print_status(const json_t *status) {
	SCOPED struct buffer text = {0};
	status_add_text(&text, status);
	status_add_pace(&text, status);
	print_line(stdout, NULL, "%s", buffer_text(&text));
}

static bool take_snapshot(pid_t pid, const json_t *status) {
	if (text_at(status, "path")[0] == '\0') {
		say("process %d has recorded nothing yet; use glprof ctl start first", pid);
		return false;
	}
	SCOPED struct buffer name = {0};
	buffer_add_text(&name, or_empty(output));
	return snapshot_write(text_at(status, "path"), text_at(status, STATUS_STACKS_KEY), &name,
	                      seconds);
}

static int act(pid_t pid, enum message_kind kind, const char *text) {
	json_auto_t *status = kind == MESSAGE_STOP ? remote_stop(pid) : remote_send(pid, kind, text);
	if (status == NULL) {
		remote_say_failure(pid, errno);
		return EXIT_UNUSABLE;
	}
	bool ok = true;
	if (kind == MESSAGE_FLUSH) {
		ok = take_snapshot(pid, status);
	} else if (as_json) {
		json_object_del(status, STATUS_STACKS_KEY);
		ok = json_print(stdout, json_incref(status));
	} else {
		print_status(status);
	}
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

/* In JSON, one process is an object, and several are a list of them. */
static int list_all(void) {
	json_auto_t *list = remote_list();
	size_t count = json_array_size(list);
	for (size_t i = 0; i < count; i++) {
		json_object_del(json_array_get(list, i), STATUS_STACKS_KEY);
		if (!as_json) {
			print_status(json_array_get(list, i));
		}
	}
	bool ok =
	    count > 0 &&
	    (!as_json || json_print(stdout, json_incref(count > 1 ? list : json_array_get(list, 0))));
	return ok ? EXIT_OK : EXIT_UNUSABLE;
}

static int run(int count, char **operands) {
	static const char *const names[] = {"start", "stop", "snapshot", "status", "mark"};
	static const enum message_kind kinds[] = {MESSAGE_START, MESSAGE_STOP, MESSAGE_FLUSH,
	                                          MESSAGE_STATUS, MESSAGE_MARK};
	bool has_pid = count > 1 && strcmp(operands[0], "mark") != 0;
	const char *word = count > has_pid ? operands[has_pid] : "";
	int action = name_index(names, LENGTH(names), word, strlen(word));
	bool marks = action >= 0 && kinds[action] == MESSAGE_MARK;
	if (action < 0 || count != has_pid + 1 + marks) {
		return fail_usage("ctl takes one of start, stop, snapshot, status and mark NAME");
	}
	const char *mark = marks ? operands[count - 1] : "";
	if (marks && !mark_is_valid(mark)) {
		return fail("mark %s: expected " MARK_EXPECTED, mark);
	}
	if (!has_pid && kinds[action] == MESSAGE_STATUS) {
		return list_all();
	}
	pid_t pid;
	if (has_pid && !remote_parse_pid(operands[0], &pid)) {
		return fail_usage("%s is not a process id", operands[0]);
	}
	return has_pid || remote_choose(&pid, false) ? act(pid, kinds[action], mark) : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"seconds", "S", option_seconds, &seconds, "The length of a snapshot (default 10)"},
    {"output", "OUT", option_text, &output, "Where the snapshot goes (default: beside the report)",
     'o'},
    {"json", NULL, option_flag, &as_json, "Print the status as JSON"},
    {0},
};

const struct command ctl_command = {
    "ctl",
    "Control the capture of a running program",
    "[PID] start|stop|snapshot|status|mark NAME",
    options,
    "  start, stop  Switch recording on or off, from the next frame\n"
    "  snapshot     Copy the last seconds of the report to a file of their own\n"
    "  status       Say what is being recorded, with the frame rate and the GPU time\n"
    "  mark NAME    Name the present frame, for ranges. Every command counts from the mark play\n\n"
    "PID can be left out when only one of your processes runs under glprof.\n",
    .run = run,
};
