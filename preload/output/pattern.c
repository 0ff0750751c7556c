#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "preload/output/file.h"
#include "util/path.h"

static void add_field(const struct process *process, struct buffer *out, char letter) {
	char text[32];
	struct tm utc;
	struct utsname system;
	if (letter == 'e') {
		buffer_add_text(out, process->name);
	} else if (letter == 'p') {
		buffer_add_uint(out, (uint64_t)getpid());
	} else if (letter == 'h' && uname(&system) == 0) {
		buffer_add_text(out, system.nodename);
	} else if (letter == 't' || letter == 'd') {
		gmtime_r(&(time_t){(time_t)(process->started_wall_ns / NS_PER_S)}, &utc);
		buffer_add(
		    out, text,
		    strftime(text, sizeof(text), letter == 't' ? "%Y%m%d-%H%M%S" : "%Y-%m-%d", &utc));
	} else {
		buffer_add(out, (char[]){'%', letter}, letter == '%' ? 1 : 2);
	}
}

/* Returns whether the pattern has the pid. */
static bool add_expanded(const struct process *process, struct buffer *out, const char *pattern) {
	bool has_pid = false;
	for (; *pattern != '\0'; pattern++) {
		if (pattern[0] == '%' && pattern[1] != '\0') {
			add_field(process, out, *++pattern);
			has_pid |= *pattern == 'p';
		} else {
			buffer_add(out, pattern, 1);
		}
	}
	return has_pid;
}

bool pattern_expand(const struct process *process, const char *pattern, struct buffer *path) {
	buffer_clear(path);
	process_add_path(process, path, pattern[0] == '/' ? "/" : "");
	bool unique = add_expanded(process, path, pattern + (pattern[0] == '/'));
	bool slash = path->count > 0 && path->items[path->count - 1] == '/';
	if (slash || path_is_folder(buffer_text(path))) {
		buffer_add_text(path, slash ? "" : "/");
		unique = add_expanded(process, path, DEFAULT_OUTPUT);
	}
	return unique;
}
