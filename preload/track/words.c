#include "preload/track/words.h"

#define MOST_BYTES 4096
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

void words_add(struct buffer *words, const char *source) {
	for (const char *line = source; *line != '\0';) {
		line += strspn(line, SPACES);
		size_t length = strcspn(line, "\n;/");
		const char *uniform = memmem(line, length, "uniform ", strlen("uniform "));
		if (strncmp(line, "#define ", strlen("#define ")) == 0) {
			const char *name = line + strlen("#define ");
			size_t name_length = strspn(name, NAME_LETTERS);
			const char *value = name + name_length + strspn(name + name_length, " \t");
			bool is_switch = strchr("\r\n/", value[strspn(value, "01") == 1]) != NULL;
			add(words, is_switch ? 'd' : 'c', name, name[name_length] != '(' ? name_length : 0);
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
