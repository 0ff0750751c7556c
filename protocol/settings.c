#include "protocol/settings.h"

#include <stdio.h>

#include "report/format/frame.h"
#include "util/text.h"

#define PREFIX "GLPROF_"
#define SPACES " \t\r\n"

const struct setting setting_table[SETTING_COUNT] = {
    {"GLPROF_OUTPUT", "output", "PATH", DEFAULT_OUTPUT,
     "Report file or folder. %e program, %t time, %d date, %h host, %p pid"},
    {"GLPROF_PROCESS", "process", "GLOB", "*", "Record only programs whose name fits this pattern"},
    {"GLPROF_BOUNDARY", "boundary", "auto|swap|finish|flush", "auto", "What ends a frame"},
    {"GLPROF_DETAIL", "detail", "auto|call|pass|frame", "auto", "How finely calls are timed"},
    {"GLPROF_BUDGET", "budget", "PERCENT", "2", "Share of frame time that auto detail may spend"},
    {"GLPROF_LATENCY", "latency", "FRAMES", "4", "Frames before results are first polled"},
    {"GLPROF_TIMING", "timing", "auto|async|sync", "auto",
     "How times are taken; auto picks sync on software renderers"},
    {"GLPROF_FRAMES", "frames", "RANGE", "all",
     "Frames to record: 300 (the first 300), 100-399, 2s-10s, play or boss-"},
    {"GLPROF_CAPTURE", "capture", "start|manual", "start",
     "With manual, record nothing until glprof ctl or the API says so"},
    {"GLPROF_KEEP", "keep", "all|hitches", "all",
     "With hitches, keep full events only around slow frames"},
    {"GLPROF_SHADERS", "shaders", "FOLDER", "",
     "Save each shader's source there, under its program's hash"},
    {"GLPROF_TAGS", "tags", "KEY=VALUE,...", "",
     "Stored in the report, such as commit=abc123,scene=docks"},
    {"GLPROF_LOG", "log", "quiet|warn|info|debug", "info", "How much glprof says on stderr"},
    {"GLPROF_SYSCALLS", "syscalls", "all|basic", "all",
     "With basic, for a strict seccomp filter, use no sockets; glprof ctl then cannot work"},
    {"GLPROF_FRAGMENTS", "fragments", "off|on", "off", "Count the fragments of each item"},
    {"GLPROF_ARGUMENTS", "arguments", "names|all", "names",
     "With all, store the program's arguments as they are, secrets too"},
};

static void add_trimmed(struct buffer *out, const char *text, size_t length) {
	while (length > 0 && strchr(SPACES, text[length - 1]) != NULL) {
		length--;
	}
	size_t start = length > 0 ? strspn(text, SPACES) : 0;
	buffer_clear(out);
	buffer_add(out, text + start, length - start);
}

/* Keywords and numbers: no outer spaces, and lower case whatever the locale. */
static void normalise(struct buffer *out, const char *text) {
	add_trimmed(out, text, strlen(text));
	for (size_t i = 0; i < out->count; i++) {
		if (out->items[i] >= 'A' && out->items[i] <= 'Z') {
			out->items[i] += 'a' - 'A';
		}
	}
}

static bool parse_keyword(int *index, const char *choices, const char *text) {
	for (int i = 0; *choices != '\0'; i++) {
		size_t length = strcspn(choices, "|");
		if (strlen(text) == length && strncmp(choices, text, length) == 0) {
			*index = i;
			return true;
		}
		choices += length + (choices[length] == '|');
	}
	return false;
}

static bool parse_latency(unsigned *latency, const char *text) {
	uint64_t value;
	if (text_take_digits(&text, &value) == 0 || *text != '\0' || value > MAX_LATENCY) {
		return false;
	}
	*latency = (unsigned)value;
	return true;
}

/* strtod() would follow the program's locale. */
static bool parse_budget(double *budget, const char *text) {
	uint64_t whole;
	uint64_t fraction = 0;
	int decimals = 0;
	text_take_digits(&text, &whole);
	if (*text == '.') {
		text++;
		decimals = text_take_digits(&text, &fraction);
	}
	double value = (double)fraction;
	while (decimals-- > 0) {
		value /= 10;
	}
	value += (double)whole;
	text += strspn(text, SPACES);
	if (text[*text == '%'] != '\0' || value <= 0 || value > 100) {
		return false;
	}
	*budget = value;
	return true;
}

bool tags_next(const char **tags, struct buffer *key, struct buffer *value) {
	const char *tag = *tags + strspn(*tags, "," SPACES);
	size_t length = strcspn(tag, ",");
	size_t key_length = strcspn(tag, "=,");
	*tags = tag + length;
	add_trimmed(key, tag, key_length < length ? key_length : 0);
	add_trimmed(value, tag + key_length + 1, key_length < length ? length - key_length - 1 : 0);
	return length > 0;
}

static bool tags_are_valid(const char *tags) {
	SCOPED struct buffer key = {0};
	SCOPED struct buffer value = {0};
	bool valid = true;
	for (int count = 1; valid && tags_next(&tags, &key, &value); count++) {
		valid = key.count > 0 && count <= MAX_TAGS;
	}
	return valid;
}

static const char *parse(struct settings *settings, enum setting_id id, const char *text) {
	int *keywords[SETTING_COUNT] = {
	    [SETTING_BOUNDARY] = &settings->recorder.boundary,
	    [SETTING_DETAIL] = &settings->recorder.detail,
	    [SETTING_TIMING] = &settings->recorder.timing,
	    [SETTING_CAPTURE] = &settings->capture,
	    [SETTING_KEEP] = &settings->keep,
	    [SETTING_LOG] = &settings->log,
	    [SETTING_SYSCALLS] = &settings->syscalls,
	    [SETTING_FRAGMENTS] = &settings->recorder.fragments,
	    [SETTING_ARGUMENTS] = &settings->arguments,
	};
	const char *choices = setting_table[id].argument;
	switch (id) {
	case SETTING_BUDGET:
		return parse_budget(&settings->recorder.budget, text)
		           ? NULL
		           : "a percentage above 0 and up to 100, such as 2 or 0.5";
	case SETTING_LATENCY:
		return parse_latency(&settings->recorder.latency, text)
		           ? NULL
		           : "a number of frames from 0 to 256";
	case SETTING_FRAMES:
		return range_parse(&settings->frames, text) ? NULL : RANGE_EXPECTED;
	case SETTING_TAGS:
		return tags_are_valid(text) ? NULL : "up to 64 pairs, such as commit=abc123,scene=docks";
	default:
		return keywords[id] == NULL || parse_keyword(keywords[id], choices, text) ? NULL : choices;
	}
}

const char *settings_set(struct settings *settings, enum setting_id id, const char *value) {
	struct buffer text = {0};
	if (id == SETTING_OUTPUT || id == SETTING_PROCESS || id == SETTING_SHADERS ||
	    id == SETTING_TAGS || id == SETTING_FRAMES) {
		buffer_add_text(&text, value);
	} else {
		normalise(&text, value);
	}
	if (text.count == 0) {
		buffer_add_text(&text, setting_table[id].fallback);
	}
	const char *normal = buffer_text(&text);
	const char *expected =
	    text.failed ? "a value that fits in memory" : parse(settings, id, normal);
	if (expected != NULL) {
		array_finish(&text);
		return expected;
	}
	free(settings->text[id]);
	settings->text[id] = text.items;
	return NULL;
}

bool settings_init(struct settings *settings) {
	*settings = (struct settings){0};
	for (int id = 0; id < SETTING_COUNT; id++) {
		if (settings_set(settings, id, "") != NULL) {
			settings_finish(settings);
			return false;
		}
	}
	return true;
}

void settings_finish(struct settings *settings) {
	for (int id = 0; id < SETTING_COUNT; id++) {
		free(settings->text[id]);
		settings->text[id] = NULL;
	}
}

void settings_read_environment(struct settings *settings, char **environment,
                               struct buffer *warnings) {
	for (; environment != NULL && *environment != NULL; environment++) {
		const char *entry = *environment;
		size_t length = strcspn(entry, "=");
		if (strncmp(entry, PREFIX, strlen(PREFIX)) != 0 || entry[length] == '\0') {
			continue;
		}
		int id = 0;
		while (id < SETTING_COUNT &&
		       name_index(&setting_table[id].variable, 1, entry, length) < 0) {
			id++;
		}
		const char *expected =
		    id < SETTING_COUNT ? settings_set(settings, id, entry + length + 1) : NULL;
		if (id == SETTING_COUNT) {
			buffer_printf(warnings, "%.*s is not a setting; glprof run --help lists them%c",
			              (int)length, entry, '\0');
		} else if (expected != NULL) {
			buffer_printf(warnings, "ignoring %.200s: expected %s%c", entry, expected, '\0');
		}
	}
}
