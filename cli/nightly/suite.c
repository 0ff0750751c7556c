#include "cli/nightly/suite.h"

#include <ini.h>
#include <strings.h>

#include "cli/files/typed_text.h"
#include "util/text.h"

#define MAX_MIB 1
#define MAX_LINE 8192
#define MOST_ERRORS 10
#define BLANKS " \t"

struct parser {
	struct suite *suite;
	const char *path;
	const struct option_row *rows;
	char *rest;
	unsigned line, errors;
};

#define complain(parser, format, ...) \
	((parser)->errors++, say("%s: line %u: " format, (parser)->path, (parser)->line, __VA_ARGS__))

/* inih would cut a long name short, and does not tell of a section without keys. */
static void add_title(struct parser *parser, const char *line) {
	const char *name = line + 1 + strspn(line + 1, BLANKS);
	const char *end = strrchr(line, ']');
	while (end > name && strchr(BLANKS, end[-1]) != NULL) {
		end--;
	}
	struct suite_title title = {
	    memory_checked(strndup(name, end > name ? (size_t)(end - name) : 0)), .line = parser->line};
	if (title.name[0] == '\0') {
		complain(parser, "%s", "a title needs a name in brackets, such as [Neverball]");
	}
	ARRAY_EACH (other, parser->suite) {
		if (strcmp(other->name, title.name) == 0) {
			complain(parser, "[%s] is in line %u already", title.name, other->line);
		}
	}
	array_add(parser->suite, title);
}

static char *next_line(char *room, int size, void *data) {
	struct parser *parser = data;
	if (*parser->rest == '\0' || parser->errors >= MOST_ERRORS) {
		return NULL;
	}
	const char *line = typed_text_take_line(&parser->rest);
	line += strspn(line, BLANKS);
	parser->line++;
	if (line[0] == '[') {
		add_title(parser, line);
	} else if (strlen(line) >= (size_t)size) {
		complain(parser, "is longer than %d bytes", size - 1);
	}
	snprintf(room, (size_t)size, "%s", line[0] != '[' && strlen(line) < (size_t)size ? line : "");
	return room;
}

static void complain_of_key(struct parser *parser, const char *key) {
	SCOPED struct buffer keys = {0};
	for (const struct option_row *row = parser->rows; row->name != NULL; row++) {
		buffer_printf(&keys, "%s%s", keys.count > 0 ? ", " : "", row->name);
	}
	complain(parser, "\"%.40s\" is no key; the keys are %s", key, buffer_text(&keys));
}

static int take_value(void *data, const char *section, const char *key, const char *value) {
	struct parser *parser = data;
	struct suite *suite = parser->suite;
	struct suite_line line = {parser->rows};
	(void)section;
	while (line.row->name != NULL && strcasecmp(line.row->name, key) != 0) {
		line.row++;
	}
	if (line.row->name == NULL) {
		complain_of_key(parser, key);
		return true;
	}
	if (suite->count == 0) {
		complain(parser, "%s comes before the first title, such as [Neverball]", line.row->name);
		return true;
	}
	struct suite_title *title = &suite->items[suite->count - 1];
	ARRAY_EACH (other, &title->lines) {
		if (other->row == line.row) {
			complain(parser, "[%s] has a %s already", title->name, line.row->name);
		}
	}
	bool is_command = strcmp(line.row->name, "command") == 0; /* its quotes are the shell's */
	size_t length = strlen(value);
	bool is_quoted = !is_command && length > 2 && strchr("\"'", value[0]) != NULL &&
	                 strchr(value + 1, value[0]) == value + length - 1;
	line.value = is_quoted ? memory_checked(strndup(value + 1, length - 2)) : xstrdup(value);
	const char *expected = value[0] != '\0' ? line.row->read(line.row, line.value) : "a value";
	if (expected != NULL) {
		complain(parser, "%s = %.40s: expected %s", line.row->name, value, expected);
	}
	title->command = is_command ? line.value : title->command;
	array_add(&title->lines, line);
	return true;
}

bool suite_read(struct suite *suite, const char *path, const struct option_row *rows) {
	SCOPED struct buffer text = {0};
	*suite = (struct suite){0};
	if (!typed_text_read(&text, path, "suite", MAX_MIB)) {
		return false;
	}
	struct parser parser = {suite, path, rows, text.items};
	ini_allow_inline_comments = false; /* a command may have a semicolon */
	ini_max_line = MAX_LINE;
	int bad_line = ini_parse_stream(next_line, &parser, take_value, &parser);
	if (bad_line != 0) {
		parser.line = (unsigned)bad_line;
		complain(&parser, "%s", "expected [a title], key = value, or a comment after #");
	}
	ARRAY_EACH (title, suite) {
		parser.line = title->line;
		if (title->command == NULL && parser.errors == 0) {
			complain(&parser, "[%s] needs a line such as \"command = ./game\"", title->name);
		}
	}
	if (suite->count == 0 && parser.errors == 0) {
		say("%s: has no title, such as [Neverball]", path);
	}
	return suite->count > 0 && parser.errors == 0;
}

void suite_finish(struct suite *suite) {
	ARRAY_EACH (title, suite) {
		ARRAY_EACH (line, &title->lines) {
			free(line->value);
		}
		array_finish(&title->lines);
		free(title->name);
	}
	array_finish(suite);
}

void suite_apply(const struct suite_title *title) {
	ARRAY_EACH (line, &title->lines) {
		line->row->read(line->row, line->value);
	}
}
