#include "preload/base/process.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "preload/base/log.h"
#include "protocol/channel.h"
#include "protocol/samples.h"
#include "report/format/secrets.h"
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
	const char *cache = or_empty(getenv(CACHE_VARIABLE) ?: getenv("XDG_CACHE_HOME"));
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
		process.replay = replay_settings_read();
		process.settings.recorder.has_fixed_step = process.replay.step_ns != 0;
		process.cache = cache_folder();
	}
	log_init(process.settings.log);
	process.executable = strdup(program_invocation_short_name);
	process.name = strdup(program_name());
	process.program = realpath("/proc/self/exe", NULL);
	process.folder = getcwd(NULL, 0);
	copy_words(&process.command);
	for (char **each = environ; each != NULL && *each != NULL; each++) {
		if (strchr(*each, '=') != NULL && is_driver_variable(*each, strcspn(*each, "="))) {
			buffer_add(&process.variables, *each, strlen(*each) + 1);
		}
	}
	process.batch = copy_variable(BATCH_VARIABLE);
	process.ready = process.executable != NULL && process.name != NULL && !process.command.failed &&
	                !process.variables.failed;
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
