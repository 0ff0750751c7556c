#include "preload/track/words.h"

#include <stdio.h>

#define MOST_BYTES 8192
#define LONGEST_NAME 48
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define SPACES " \t\r\n"

static void add(struct buffer *words, char letter, const char *name, size_t length) {
	char word[LONGEST_NAME + 3] = {' ', letter};
	if (length == 0 || length > LONGEST_NAME || words->count > MOST_BYTES) {
		return;
	}
	memcpy(word + 2, name, length);
	word[length + 2] = ' ';
	if (memmem(buffer_text(words), words->count, word, length + 3) == NULL) {
		buffer_add(words, word + 1, length + 2);
	}
}

static void add_value(struct buffer *words, const char *name, size_t length, const char *value) {
	char text[LONGEST_NAME + 1];
	size_t digits = strspn(value, "0123456789");
	if (digits > 0 && strchr(SPACES "/", value[digits]) != NULL) {
		int size = snprintf(text, sizeof(text), "%.*s=%.*s", (int)length, name, (int)digits, value);
		add(words, 'v', text, (size_t)size);
	}
}

/* "highp sampler2D source;" or "Block {" */
static void add_uniform(struct buffer *words, const char *at) {
	const char *name = at;
	size_t length = 0;
	bool samples = false;
	for (at += strspn(at, SPACES); strspn(at, NAME_LETTERS) > 0; at += strspn(at, SPACES)) {
		samples |= memmem(name, length, "sampler", strlen("sampler")) != NULL;
		name = at;
		length = strspn(at, NAME_LETTERS);
		at += length;
	}
	add(words, samples ? 's' : 'u', name, length);
}

struct define {
	const char *name, *value;
	size_t length; /* of the name; 0 if the line has none */
	bool is_switch;
};

static struct define define_at(const char *line) {
	if (strncmp(line, "#define ", strlen("#define ")) != 0) {
		return (struct define){line, .value = line};
	}
	const char *name = line + strlen("#define ");
	size_t length = strspn(name, NAME_LETTERS);
	const char *value = name + length + strspn(name + length, " \t");
	return (struct define){name, value, name[length] != '(' ? length : 0,
	                       strchr("\r\n/", value[strspn(value, "01") == 1]) != NULL};
}

void words_add(struct buffer *words, const char *source) {
	for (const char *line = source; *line != '\0';) {
		line += strspn(line, SPACES);
		size_t length = strcspn(line, "\n;/");
		const char *uniform = memmem(line, length, "uniform ", strlen("uniform "));
		struct define define = define_at(line);
		if (define.length > 0) {
			add(words, define.is_switch ? 'd' : 'c', define.name, define.length);
			add_value(words, define.name, define.length, define.value);
		} else if (uniform != NULL && line[0] != '#' && line[0] != '*') {
			add_uniform(words, uniform + strlen("uniform "));
		}
		line += length + (line[length] == ';' ? 1 : strcspn(line + length, "\n"));
	}
}

void words_merge(struct buffer *words, const char *others) {
	for (others += strspn(others, " "); *others != '\0'; others += strspn(others, " ")) {
		size_t length = strcspn(others, " ");
		add(words, others[0], others + 1, length - 1);
		others += length;
	}
}

void words_select(struct buffer *out, const char *words, char letter) {
	for (words += strspn(words, " "); *words != '\0'; words += strspn(words, " ")) {
		size_t length = strcspn(words, " ");
		if (words[0] == letter) {
			buffer_add_text(out, out->count > 0 ? " " : "");
			buffer_add(out, words + 1, length - 1);
		}
		words += length;
	}
}

static bool is_asked_if_defined(const char *source, const char *name) {
	static const char *const questions[] = {"ifdef ", "defined(", "defined ("};
	bool is = false;
	for (size_t i = 0; i < LENGTH(questions); i++) {
		char text[2 * LONGEST_NAME];
		snprintf(text, sizeof(text), "%s%s", questions[i], name);
		is |= strstr(source, text) != NULL;
	}
	return is;
}

/* One such as NO_SHADOWS is off already. */
bool source_switch_off(char *source, const char *word) {
	bool had_any = false;
	for (char *line = source; (line = strstr(line, "#define ")) != NULL; line++) {
		struct define define = define_at(line);
		char name[LONGEST_NAME + 1];
		snprintf(name, sizeof(name), "%.*s", (int)define.length, define.name);
		if (!define.is_switch || strcasestr(name, word) == NULL ||
		    strcasestr(name, "no_") != NULL || strcasestr(name, "disable") != NULL) {
			continue;
		}
		if (is_asked_if_defined(source, name)) {
			line[0] = line[1] = '/';
			had_any = true;
		} else if (define.value[0] == '1') {
			line[define.value - line] = '0';
			had_any = true;
		}
	}
	return had_any;
}
