#include "preload/base/process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preload/base/command.h"
#include "preload/base/log.h"
#include "preload/base/surroundings.h"
#include "protocol/channel.h"
#include "protocol/samples.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"

static struct process process;
static char **arguments;

static void copy_words(struct buffer *out) {
	char *only_name[] = {program_invocation_name, NULL};
	for (char **word = arguments != NULL ? arguments : only_name; *word != NULL; word++) {
		buffer_add(out, *word, strlen(*word) + 1);
	}
}

/* Wine's loader is given the Windows program as its first argument. */
static const char *program_name(void) {
	static const char *const loaders[] = {"wine", "wine64", "wine-preloader", "wine64-preloader"};
	const char *name = program_invocation_short_name;
	if (arguments == NULL || arguments[0] == NULL || arguments[1] == NULL ||
	    name_index(loaders, LENGTH(loaders), name, strlen(name)) < 0) {
		return name;
	}
	name = path_name(arguments[1]);
	const char *backslash = strrchr(name, '\\');
	return backslash != NULL ? backslash + 1 : name;
}

static char *cache_folder(void) {
	const char *cache = or_empty(getenv("XDG_CACHE_HOME"));
	const char *home = or_empty(getenv("HOME"));
	struct buffer path = {0};
	if (cache[0] == '/' || home[0] == '/') {
		buffer_printf(&path, "%s%s/glprof%c", cache[0] == '/' ? cache : home,
		              cache[0] == '/' ? "" : "/.cache", '\0');
	}
	return path.items;
}

static char *copy_variable(const char *name) {
	const char *value = getenv(name);
	return value != NULL ? strdup(value) : NULL;
}

static void read_process(void) {
	process.started_ns = clock_now();
	process.started_wall_ns = clock_read(CLOCK_REALTIME);
	if (!settings_init(&process.settings)) {
		return;
	}
	/* A set-user-ID program must not write wherever its caller says. */
	if (getuid() == geteuid() && getgid() == getegid()) {
		settings_read_environment(&process.settings, environ, &process.warnings);
		for (int place = 0; place < NOTES_PLACES; place++) {
			process.notes[place] = copy_variable(NOTES_VARIABLE(place));
		}
		process.lookups = copy_variable(LOOKUPS_VARIABLE);
		process.stacks = copy_variable(STACKS_VARIABLE);
		process.takes_turns = getenv(TURN_VARIABLE) != NULL;
		process.experiments = getenv(WHY_VARIABLE) != NULL;
		process.cache = cache_folder();
	}
	log_init(process.settings.log);
	process.executable = strdup(program_invocation_short_name);
	process.name = strdup(program_name());
	process.program = realpath("/proc/self/exe", NULL);
	process.folder = getcwd(NULL, 0);
	copy_words(&process.command);
	surroundings_add_environment(&process.origin, environ);
	if (getenv(BATCH_VARIABLE) != NULL) {
		buffer_add_text(&process.origin, ",\"batch\":");
		text_add_json(&process.origin, getenv(BATCH_VARIABLE));
	}
	process.ready = process.executable != NULL && process.name != NULL && !process.command.failed &&
	                !process.origin.failed;
}

const struct process *process_get(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, read_process);
	return process.ready ? &process : NULL;
}

void process_load(char **words) {
	arguments = words;
	process_get();
}

void process_add_path(const struct process *self, struct buffer *out, const char *path) {
	if (path[0] != '/' && self->folder != NULL) {
		buffer_add_text(out, self->folder);
		buffer_add_text(out, strcmp(self->folder, "/") != 0 ? "/" : "");
	}
	buffer_add_text(out, path);
}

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
	buffer_add(out, self->origin.items, self->origin.count);
	surroundings_add_machine(out);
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
