#include "report/render/markdown.h"

#include <ctype.h>

#include "util/text.h"

#define OPENING "(\""
#define CLOSING ".,;:)\""

/* `word` goes on after `length` with its closing marks, or else a blank, a bar or its end. */
static bool is_harmless(const char *word, size_t length, size_t at) {
	bool follows_letter = at > 0 && isalnum((unsigned char)word[at - 1]);
	unsigned char next = at + 1 < length ? (unsigned char)word[at + 1] : 0;
	switch (word[at]) {
	case '_':
		return follows_letter && isalnum(next);
	case '~': /* then it can close nothing */
		return at == 0 && isdigit(next);
	case ':': /* "file.c:12" and "Class::function", but no address or emoji */
		return (follows_letter && isdigit(next)) ||
		       (at > 0 && word[at - 1] == ':' && isalnum(next) &&
		        memchr(word + at + 1, ':', length - at - 1) == NULL) ||
		       (follows_letter && next == ':');
	case ']': /* without what makes it a link */
		return word[at + 1] == '\0' || strchr("([:", word[at + 1]) == NULL;
	default:
		return strchr("<>&\\`*#@$", word[at]) == NULL;
	}
}

static bool is_plain(const char *word, size_t length) {
	for (size_t at = 0; at < length; at++) {
		if (!is_harmless(word, length, at)) {
			return false;
		}
	}
	/* The full stop may be the first of the closing marks. */
	return memmem(word, length + 1, "www.", strlen("www.")) == NULL;
}

/* The fence is longer than any run of backticks inside. */
static void add_code(struct buffer *out, const char *word, size_t length) {
	size_t ticks = 0;
	for (size_t i = 0; i < length; i++) {
		ticks += word[i] == '`';
	}
	SCOPED char *fence = memset(xcalloc(ticks + 2, 1), '`', ticks + 1);
	const char *gap = ticks > 0 ? " " : "";
	buffer_printf(out, "%s%s%.*s%s%s", fence, gap, (int)length, word, gap, fence);
}

static void add_word(struct buffer *out, const char *word, size_t length) {
	size_t start = strspn(word, OPENING);
	size_t end = length;
	while (end > start && strchr(CLOSING, word[end - 1]) != NULL) {
		end--;
	}
	if (is_plain(word + start, end - start)) {
		buffer_add(out, word, length);
		return;
	}
	buffer_add(out, word, start);
	add_code(out, word + start, end - start);
	buffer_add(out, word + end, length - end);
}

/* Even in backticks, a bar would end a table's cell. */
static void add_words(struct buffer *out, const char *text) {
	while (*text != '\0') {
		size_t length = strcspn(text, " |");
		add_word(out, text, length);
		text += length;
		if (*text != '\0') {
			buffer_add_text(out, *text++ == '|' ? "\\|" : " ");
		}
	}
}

void markdown_add_text(struct buffer *out, const char *text) {
	SCOPED struct buffer printable = {0};
	text_add_printable(&printable, text);
	add_words(out, buffer_text(&printable));
}

void markdown_add_paragraph(struct buffer *out, const char *text) {
	text += strspn(text, " ");
	size_t digits = strspn(text, "0123456789");
	size_t length = digits + strspn(text + digits, digits > 0 ? ".)" : "-+=");
	if (length > digits && (text[length] == ' ' || text[length] == '\0')) {
		add_code(out, text, length);
		text += length;
	}
	markdown_add_text(out, text);
}
