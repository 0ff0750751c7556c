#include "preload/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preload/link/rebind.h"
#include "preload/log.h"
#include "preload/window/exit.h"
#include "report/frame.h"
#include "util/clock.h"
#include "util/text.h"

static struct process process;
static char **arguments;

static void add_command(struct buffer *out) {
	char *only_name[] = {program_invocation_name, NULL};
	char **words = arguments != NULL ? arguments : only_name;
	buffer_add_text(out, "[");
	for (char **word = words; *word != NULL; word++) {
		buffer_add_text(out, word == words ? "" : ",");
		text_add_json(out, *word);
	}
	buffer_add_text(out, "]");
}

static void read_process(void) {
	process.started_ns = clock_now() / NS_PER_MS * NS_PER_MS; /* so that round times stay round */
	process.started_wall_ns = clock_read(CLOCK_REALTIME);
	if (!settings_init(&process.settings)) {
		return;
	}
	/* A set-user-ID program must not write wherever its caller says. */
	if (getuid() == geteuid() && getgid() == getegid()) {
		settings_read_environment(&process.settings, environ, &process.warnings);
		const char *manifest = getenv(MANIFEST_VARIABLE);
		process.manifest = manifest != NULL ? strdup(manifest) : NULL;
	}
	log_init(process.settings.log);
	process.name = strdup(program_invocation_short_name);
	process.folder = getcwd(NULL, 0);
	add_command(&process.command);
	process.ready = process.name != NULL && !process.command.failed;
}

const struct process *process_get(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, read_process);
	return process.ready ? &process : NULL;
}

__attribute__((constructor)) static void on_load(int count, char **words) {
	(void)count;
	int saved_errno = errno;
	arguments = words;
	process_get();
	rebind_new_modules();
	exit_watch_main_thread();
	errno = saved_errno;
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
	struct buffer key = {0};
	struct buffer value = {0};
	bool found = false;
	while (!found && tags_next(&tags, &key, &value)) {
		found = strcmp(buffer_text(&key), wanted) == 0;
	}
	array_finish(&key);
	array_finish(&value);
	return found;
}

/* Of tags with the same key, the last one counts. */
static void add_tags(struct buffer *out, const char *tags) {
	struct buffer key = {0};
	struct buffer value = {0};
	for (bool first = true; tags_next(&tags, &key, &value);) {
		if (!has_tag(tags, buffer_text(&key))) {
			add_pair(out, first, buffer_text(&key), buffer_text(&value));
			first = false;
		}
	}
	array_finish(&key);
	array_finish(&value);
}

void process_add_run(const struct process *self, struct buffer *out) {
	struct utsname system;
	struct tm utc;
	char started[32];
	uname(&system);
	gmtime_r(&(time_t){(time_t)(self->started_wall_ns / NS_PER_S)}, &utc);
	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%S", &utc);
	buffer_printf(out, "{\"format\":%d,\"version\":\"%s\",\"command\":", REPORT_FORMAT,
	              GLPROF_VERSION);
	buffer_add(out, self->command.items, self->command.count);
	buffer_printf(out, ",\"pid\":%d,\"started\":\"%s.%03dZ\"", getpid(), started,
	              (int)(self->started_wall_ns / NS_PER_MS % 1000));
	add_pair(out, false, "host", system.nodename);
	buffer_add_text(out, ",\"settings\":{");
	for (int id = 0; id < SETTING_COUNT; id++) {
		add_pair(out, id == 0, setting_table[id].option, self->settings.text[id]);
	}
	buffer_add_text(out, "},\"tags\":{");
	add_tags(out, self->settings.text[SETTING_TAGS]);
	buffer_add_text(out, "}}");
}

void process_tell_launcher(const struct process *self, char kind, const char *text) {
	int fd = self->manifest != NULL ? open(self->manifest, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	if (fd < 0) {
		return;
	}
	struct buffer note = {0};
	buffer_printf(&note, "%c%s%c", kind, text, '\0');
	if (note.failed || write(fd, note.items, note.count) < 0) {
		log_message(LOG_DEBUG, "cannot leave a note for glprof run");
	}
	array_finish(&note);
	close(fd);
}
