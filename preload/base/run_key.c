/* Writes the key "run" of a report's first line. */

#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "preload/base/process.h"
#include "util/scope.h"
#include "util/text.h"

static void add_pair(struct buffer *out, bool first, const char *key, const char *value) {
	buffer_add_text(out, first ? "" : ",");
	text_add_json(out, key);
	buffer_add_text(out, ":");
	text_add_json(out, value);
}

static bool has_tag(const char *tags, const char *wanted) {
	SCOPED struct buffer key = {0};
	SCOPED struct buffer value = {0};
	bool found = false;
	while (!found && tags_next(&tags, &key, &value)) {
		found = strcmp(buffer_text(&key), wanted) == 0;
	}
	return found;
}

/* Of tags with the same key, the last one counts. */
static void add_tags(struct buffer *out, const char *tags) {
	SCOPED struct buffer key = {0};
	SCOPED struct buffer value = {0};
	for (bool first = true; tags_next(&tags, &key, &value);) {
		if (!has_tag(tags, buffer_text(&key))) {
			add_pair(out, first, buffer_text(&key), buffer_text(&value));
			first = false;
		}
	}
}

static void add_environment(struct buffer *out, const struct buffer *variables) {
	buffer_add_text(out, ",\"environment\":{");
	BUFFER_EACH_STRING (variable, variables) {
		SCOPED struct buffer name = {0};
		buffer_add(&name, variable, strcspn(variable, "="));
		add_pair(out, variable == variables->items, buffer_text(&name), variable + name.count + 1);
	}
	buffer_add_text(out, "}");
}

static void add_governor(struct buffer *out) {
	char governor[32] = "";
	SCOPED_FD int fd =
	    open("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && read(fd, governor, sizeof(governor) - 1) > 0) {
		governor[strcspn(governor, "\n")] = '\0';
		add_pair(out, false, "governor", governor);
	}
}

static void add_replay(struct buffer *out, const struct replay_settings *settings) {
	buffer_add_text(out, ",\"replay\":{\"stepMs\":");
	buffer_add_ms(out, (int64_t)settings->step_ns);
	buffer_printf(out, ",\"seed\":%" PRIu64, settings->seed);
	if (settings->demo != 0) {
		buffer_printf(out, ",\"demo\":\"%08" PRIx64 "\"", settings->demo);
	}
	buffer_add_text(out, settings->input == INPUT_RECORDED ? ",\"recording\":true}" : "}");
}

void process_add_run(const struct process *self, const struct module *driver, struct buffer *out) {
	struct utsname system;
	struct tm utc;
	char started[32];
	uname(&system);
	gmtime_r(&(time_t){(time_t)(self->started_wall_ns / NS_PER_S)}, &utc);
	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%S", &utc);
	buffer_printf(out, "{\"format\":%d,\"version\":\"%s\"", REPORT_FORMAT, GLPROF_VERSION);
	command_add(out, &self->command, self->settings.arguments == ARGUMENTS_ALL);
	buffer_printf(out, ",\"pid\":%d,\"started\":\"%s.%03dZ\"", getpid(), started,
	              (int)(self->started_wall_ns / NS_PER_MS % 1000));
	buffer_add_text(out, ",\"clockUs\":");
	buffer_add_uint(out, (uint64_t)(self->started_ns / NS_PER_US));
	add_pair(out, false, "host", system.nodename);
	add_environment(out, &self->variables);
	if (self->batch != NULL) {
		add_pair(out, false, "batch", self->batch);
	}
	if (self->replay.step_ns != 0) {
		add_replay(out, &self->replay);
	}
	add_pair(out, false, "kernel", system.release);
	add_governor(out);
	if (driver != NULL) {
		add_pair(out, false, "driverFile", driver->path);
		add_pair(out, false, "driverBuildId", driver->build_id);
	}
	buffer_add_text(out, ",\"settings\":{");
	for (int id = 0; id < SETTING_COUNT; id++) {
		add_pair(out, id == 0, setting_table[id].option, self->settings.text[id]);
	}
	buffer_add_text(out, "},\"tags\":{");
	add_tags(out, self->settings.text[SETTING_TAGS]);
	buffer_add_text(out, "}}");
}
