#include "preload/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "util/scope.h"
#include "util/text.h"

#define MAX_DEFERRED 16
#define MAX_PROBLEMS 32

static enum log_level threshold = LOG_INFO;
static struct stat first_stderr;
static bool stderr_noted;
static _Atomic(char *) deferred[MAX_DEFERRED];
static atomic_bool any_deferred;
static __thread __attribute__((tls_model("initial-exec"))) bool defers;

void log_init(enum log_level level) {
	threshold = level;
	stderr_noted = true;
	fstat(STDERR_FILENO, &first_stderr);
}

static bool stderr_is_ours_to_use(void) {
	struct stat now;
	return !stderr_noted || (fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
	                         now.st_ino == first_stderr.st_ino);
}

static void write_line(const char *line) {
	if (stderr_is_ours_to_use()) {
		file_write(STDERR_FILENO, line, strlen(line));
	}
}

static bool defer(char *line) {
	for (int i = 0; i < MAX_DEFERRED; i++) {
		char *empty = NULL;
		if (atomic_compare_exchange_strong(&deferred[i], &empty, line)) {
			any_deferred = true;
			return true;
		}
	}
	return false;
}

void log_message(enum log_level level, const char *format, ...) {
	if (level > threshold) {
		return;
	}
	KEEP_ERRNO();
	char text[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	struct buffer line = {0};
	buffer_add_text(&line, "glprof: ");
	text_add_printable(&line, text);
	buffer_add(&line, "\n", 2);
	if (!line.failed && !defers) {
		log_flush();
		write_line(line.items);
	}
	if (line.failed || !defers || !defer(line.items)) {
		array_finish(&line);
	}
}

void log_problem(const char *text) {
	static _Atomic(const char *) said[MAX_PROBLEMS];
	for (int i = 0; i < MAX_PROBLEMS && said[i] != text; i++) {
		const char *held = NULL;
		if (atomic_compare_exchange_strong(&said[i], &held, text)) {
			log_message(LOG_WARN, "%s", text);
		}
		if (held == NULL || held == text) {
			return;
		}
	}
}

void log_defer_on_this_thread(void) {
	defers = true;
}

static void flush(bool frees) {
	if (!atomic_load_explicit(&any_deferred, memory_order_relaxed) ||
	    !atomic_exchange(&any_deferred, false)) {
		return;
	}
	for (int i = 0; i < MAX_DEFERRED; i++) {
		char *line = atomic_exchange(&deferred[i], NULL);
		if (line != NULL) {
			write_line(line);
		}
		if (frees) {
			free(line);
		}
	}
}

void log_flush(void) {
	flush(true);
}

void log_flush_in_handler(void) {
	flush(false);
}

void log_forget_deferred(void) {
	for (int i = 0; i < MAX_DEFERRED; i++) {
		deferred[i] = NULL;
	}
}
