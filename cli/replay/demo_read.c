#include <xkbcommon/xkbcommon.h>

#include "cli/base/command.h"
#include "cli/files/typed_text.h"
#include "cli/replay/demo_file.h"
#include "util/text.h"

#define MAX_MIB 64
#define MAX_FRAME 1000000000
#define MAX_WAIT_MS 86400000
#define MAX_PIXELS 16000
#define MOST_WORDS 5
#define MOST_ERRORS 10
#define SHOWN "\"%.40s\""

const char *const demo_action_names[] = {"down", "up",   "press", "release", "move",
                                         "look", "wait", "mark",  "end"};

enum { RANK_FIRST, RANK_IN_ORDER, RANK_LAST };

struct parser {
	struct demo *demo;
	const char *path;
	uint32_t number;
	unsigned errors;
	bool has_fps, has_seed, has_patience;
};

static bool PRINTF(2, 3) refuse(struct parser *parser, const char *format, ...) {
	SCOPED char *cause = NULL;
	va_list args;
	va_start(args, format);
	memory_checked(vasprintf(&cause, format, args) >= 0 ? cause : NULL);
	va_end(args);
	say("%s: line %u: %s", parser->path, parser->number, cause);
	parser->errors++;
	return false;
}

static bool read_integer(struct parser *parser, const char *word, const char *what, int64_t least,
                         int64_t most, int64_t *value) {
	char *end;
	*value = strtoll(word, &end, 10);
	return (end > word && *end == '\0' && *value >= least && *value <= most) ||
	       refuse(parser, "%s must be a whole number from %lld to %lld, not " SHOWN, what,
	              (long long)least, (long long)most, word);
}

static bool has_operands(struct parser *parser, char **words, int count, int wanted,
                         const char *what) {
	return count - 1 == wanted || refuse(parser, "%s takes %s", words[0], what);
}

static bool is_first(struct parser *parser, bool *was_given, const char *name) {
	bool is_new = !*was_given || refuse(parser, "%s is given twice", name);
	*was_given = true;
	return is_new;
}

static void read_setting(struct parser *parser, char **words, int count) {
	struct demo *demo = parser->demo;
	int64_t values[2];
	if (strcasecmp(words[0], "fps") == 0) {
		if (is_first(parser, &parser->has_fps, "fps") &&
		    !(count == 2 && parse_number(words[1], "", &demo->fps) && demo->fps >= 1 &&
		      demo->fps <= MAX_FPS)) {
			refuse(parser, "fps takes " FPS_EXPECTED ", such as 60 or 59.94");
		}
	} else if (strcasecmp(words[0], "seed") == 0) {
		if (is_first(parser, &parser->has_seed, "seed") &&
		    has_operands(parser, words, count, 1, "a number") &&
		    read_integer(parser, words[1], "the seed", 0, UINT32_MAX, values)) {
			demo->seed = (uint64_t)values[0];
		}
	} else if (strcasecmp(words[0], "patience") == 0) {
		if (is_first(parser, &parser->has_patience, "patience") &&
		    has_operands(parser, words, count, 1, "a number of seconds") &&
		    read_integer(parser, words[1], "the time", 0, MAX_WAIT_MS / 1000, values)) {
			demo->patience_s = (uint32_t)values[0];
		}
	} else if (strcasecmp(words[0], "screen") == 0) {
		if (is_first(parser, &(bool){demo->screen.width != 0}, "screen") &&
		    has_operands(parser, words, count, 2, "a width and a height") &&
		    read_integer(parser, words[1], "the width", 1, MAX_SCREEN_SIDE, &values[0]) &&
		    read_integer(parser, words[2], "the height", 1, MAX_SCREEN_SIDE, &values[1])) {
			demo->screen = (struct screen_size){(uint32_t)values[0], (uint32_t)values[1]};
		}
	} else {
		refuse(parser, "expected the number of a frame, fps, seed, screen or patience, not " SHOWN,
		       words[0]);
	}
}

uint32_t key_from_name(const char *name) {
	return xkb_keysym_from_name(name, XKB_KEYSYM_NO_FLAGS)
	           ?: xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE);
}

static bool read_mark(struct parser *parser, const char *name, int64_t *index) {
	struct demo *demo = parser->demo;
	if (!mark_is_valid(name)) {
		return refuse(parser, "a mark's name is " MARK_EXPECTED ", not " SHOWN, name);
	}
	*index = (int64_t)demo->marks.count;
	array_add(&demo->marks, xstrdup(name));
	return demo->marks.count <= DEMO_MAX_MARKS ||
	       refuse(parser, "a demo has at most %d marks", DEMO_MAX_MARKS);
}

static bool read_operands(struct parser *parser, int action, char **words, int count,
                          int64_t values[2]) {
	switch (action) {
	case DEMO_DOWN:
	case DEMO_UP:
		return has_operands(parser, words, count, 1, "the name of a key") &&
		       ((values[0] = key_from_name(words[1])) != 0 ||
		        refuse(parser,
		               "no key is called " SHOWN "; keys have X keysym names, such as a, Return, "
		               "space, Left or Shift_L",
		               words[1]));
	case DEMO_PRESS:
	case DEMO_RELEASE:
		return has_operands(parser, words, count, 1, "the number of a button") &&
		       read_integer(parser, words[1], "a button", 1, DEMO_MAX_BUTTON, values);
	case DEMO_MOVE:
	case DEMO_LOOK:
		return has_operands(parser, words, count, 2, "two numbers, x and y") &&
		       read_integer(parser, words[1], "x", -MAX_PIXELS, MAX_PIXELS, &values[0]) &&
		       read_integer(parser, words[2], "y", -MAX_PIXELS, MAX_PIXELS, &values[1]);
	case DEMO_WAIT:
		return has_operands(parser, words, count, 1, "a number of milliseconds") &&
		       read_integer(parser, words[1], "the time", 0, MAX_WAIT_MS, values);
	case DEMO_MARK:
		return has_operands(parser, words, count, 1, "a name") &&
		       read_mark(parser, words[1], values);
	default:
		return has_operands(parser, words, count, 0, "nothing after it");
	}
}

static void read_event(struct parser *parser, char **words, int count) {
	int64_t frame;
	int64_t values[2] = {0};
	if (!read_integer(parser, words[0], "a frame", 0, MAX_FRAME, &frame)) {
		return;
	}
	const char *verb = words[1];
	bool is_stroke = strcasecmp(verb, "key") == 0;
	int action = is_stroke ? DEMO_DOWN : 0;
	while (!is_stroke && action < DEMO_ACTION_COUNT &&
	       strcasecmp(verb, demo_action_names[action]) != 0) {
		action++;
	}
	if (action == DEMO_ACTION_COUNT) {
		refuse(parser,
		       "expected key, down, up, press, release, move, look, wait, mark or end, not " SHOWN,
		       verb);
		return;
	}
	if (action == DEMO_END && frame == 0) {
		refuse(parser, "a demo cannot end before its first frame");
	}
	if (!read_operands(parser, action, words + 1, count - 1, values)) {
		return;
	}
	/* Input needs a window, and a mark at the very start does not. */
	struct demo_entry entry = {
	    {(uint32_t)frame, (uint32_t)action, (int32_t)values[0], (int32_t)values[1]},
	    parser->number,
	    action == DEMO_MARK && frame == 0 ? RANK_FIRST
	    : action == DEMO_END              ? RANK_LAST
	                                      : RANK_IN_ORDER};
	array_add(&parser->demo->entries, entry);
	if (is_stroke) {
		entry.line = (struct demo_line){(uint32_t)max64(frame, 1) + 1, DEMO_UP, entry.line.x};
		entry.rank = RANK_FIRST;
		array_add(&parser->demo->entries, entry);
	}
	if (parser->demo->entries.count > DEMO_MAX_LINES) {
		refuse(parser, "a demo has at most %d events", DEMO_MAX_LINES);
		parser->errors = MOST_ERRORS;
	}
}

static void read_line(struct parser *parser, char *line) {
	*strchrnul(line, '#') = '\0';
	char *words[MOST_WORDS] = {"", "", "", "", ""};
	int count = 0;
	for (char *word; count < MOST_WORDS && (word = strsep(&line, " \t\f\v\x1a")) != NULL;) {
		words[count] = word;
		count += word[0] != '\0';
	}
	if (count > 0) {
		(strchr("+-0123456789", words[0][0]) != NULL ? read_event : read_setting)(parser, words,
		                                                                          count);
	}
}

static int in_order_of_effect(const void *a, const void *b) {
	const struct demo_entry *left = a;
	const struct demo_entry *right = b;
	return ORDER(left->line.frame, right->line.frame)
	           ?: ORDER(left->rank, right->rank) ?: ORDER(left->source, right->source);
}

/* Without its mark, play would silently take in the menus. */
static void cut_at_end(struct demo *demo, const char *path) {
	size_t kept = demo->entries.count;
	for (size_t i = 0; i < demo->entries.count; i++) {
		const struct demo_entry *entry = &demo->entries.items[i];
		const char *mark = entry->line.action == DEMO_MARK ? demo->marks.items[entry->line.x] : "";
		kept = entry->line.action == DEMO_END && i < kept ? i + 1 : kept;
		if (strcasecmp(mark, PLAY_MARK) == 0 && (i >= kept || strcmp(mark, PLAY_MARK) != 0)) {
			say("warning: %s: line %u does not mark the start of play, since %s", path,
			    entry->source,
			    i >= kept ? "it comes after the end" : "that name is all in lower case");
		}
	}
	demo->entries.count = kept;
}

bool demo_read(struct demo *demo, const char *path) {
	SCOPED struct buffer text = {0};
	struct parser parser = {demo, path};
	*demo = (struct demo){.seed = DEFAULT_SEED, .patience_s = DEFAULT_PATIENCE_S};
	if (!typed_text_read(&text, path, "demo", MAX_MIB)) {
		return false;
	}
	for (char *rest = text.items; *rest != '\0' && parser.errors < MOST_ERRORS;) {
		parser.number++;
		read_line(&parser, typed_text_take_line(&rest));
	}
	if (!parser.has_fps && parser.errors == 0) {
		say("%s: a demo needs a line such as \"fps 60\"", path);
	}
	array_sort(&demo->entries, in_order_of_effect);
	cut_at_end(demo, path);
	return parser.has_fps && parser.errors == 0;
}

void demo_finish(struct demo *demo) {
	ARRAY_EACH (name, &demo->marks) {
		free(*name);
	}
	array_finish(&demo->marks);
	array_finish(&demo->entries);
}
