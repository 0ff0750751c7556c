#ifndef PROTOCOL_SETTINGS_H
#define PROTOCOL_SETTINGS_H

/* The one table behind the GLPROF_* variables, the options of `glprof run`, and their help. */

#include "gl/options.h"
#include "report/format/range.h"
#include "util/buffer.h"

#define DEFAULT_OUTPUT "glprof-%e-%t-%p.jsonl.gz"
#define MAX_TAGS 64

enum capture_option { CAPTURE_OPTION_START, CAPTURE_OPTION_MANUAL };
enum keep_option { KEEP_ALL, KEEP_HITCHES };
enum syscalls_option { SYSCALLS_ALL, SYSCALLS_BASIC };
enum arguments_option { ARGUMENTS_NAMES, ARGUMENTS_ALL };
enum log_level { LOG_QUIET, LOG_WARN, LOG_INFO, LOG_DEBUG };

enum setting_id {
	SETTING_OUTPUT,
	SETTING_PROCESS,
	SETTING_BOUNDARY,
	SETTING_DETAIL,
	SETTING_BUDGET,
	SETTING_LATENCY,
	SETTING_TIMING,
	SETTING_FRAMES,
	SETTING_CAPTURE,
	SETTING_KEEP,
	SETTING_SHADERS,
	SETTING_TAGS,
	SETTING_LOG,
	SETTING_SYSCALLS,
	SETTING_FRAGMENTS,
	SETTING_ARGUMENTS,
	SETTING_COUNT,
};

struct settings {
	char *text[SETTING_COUNT]; /* each value in force, in its normal spelling */
	struct recorder_options recorder;
	struct range frames;
	int capture, keep, log, syscalls, arguments;
};

struct setting {
	const char *variable, *option;
	const char *argument; /* for a keyword, the choices joined by '|' in their enum's order */
	const char *fallback, *help;
};

extern const struct setting setting_table[SETTING_COUNT];

/* Sets the defaults. Returns false when memory is short. */
bool settings_init(struct settings *settings);
void settings_finish(struct settings *settings);

/* Returns NULL, or what a good value looks like; the old value then stays. */
const char *settings_set(struct settings *settings, enum setting_id id, const char *value);

/* Applies every GLPROF_* variable, and adds a NUL-terminated warning for each bad one. */
void settings_read_environment(struct settings *settings, char **environment,
                               struct buffer *warnings);

/* Steps through a valid "key=value,key=value". Returns false at the end. */
bool tags_next(const char **tags, struct buffer *key, struct buffer *value);

#endif
