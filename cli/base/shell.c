#include "cli/base/shell.h"

#include <strings.h>
#include <unistd.h>

#include "protocol/settings.h"
#include "report/format/secrets.h"
#include "util/path.h"
#include "util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define PLAIN_CHARACTERS NAME_CHARACTERS "+-./:,@%"
#define BLANKS " \t\n"

void shell_add_word(struct buffer *out, const char *word) {
	bool is_first = out->count == 0;
	bool is_plain = word[0] != '\0' &&
	                word[strspn(word, is_first ? PLAIN_CHARACTERS : PLAIN_CHARACTERS "=")] == '\0';
	buffer_printf(out, "%s%s", is_first ? "" : " ", is_plain ? "" : "'");
	for (; *word != '\0'; word++) {
		buffer_add(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
	}
	buffer_add_text(out, is_plain ? "" : "'");
}

void shell_add_option(struct buffer *out, const char *option, const char *value) {
	if (value != NULL) {
		shell_add_word(out, option);
		shell_add_word(out, value);
	}
}

/* The length of the first word, whose blanks may be quoted. */
static size_t word_length(const char *text) {
	size_t length = 0;
	for (char quote = '\0';
	     text[length] != '\0' && (quote != '\0' || strchr(BLANKS, text[length]) == NULL);
	     length++) {
		char each = text[length];
		length += each == '\\' && quote != '\'' && text[length + 1] != '\0';
		quote = (char)(each == quote                                    ? '\0'
		               : quote == '\0' && (each == '\'' || each == '"') ? each
		                                                                : quote);
	}
	return length;
}

/* The name of a file that is there is no password. */
static bool names_a_file(const char *word) {
	return word[0] != '\0' && strpbrk(word, "/.") != NULL && access(word, F_OK) == 0;
}

static size_t public_length(const char *previous, const char *word, bool is_program) {
	size_t name = strspn(word, NAME_CHARACTERS);
	if (name > 0 && word[name] == '=' && is_program) {
		return is_driver_variable(word, name) || names_a_file(word + name + 1) ? strlen(word)
		                                                                       : name + 1;
	}
	bool is_syntax = word[strspn(word, "&|;{}")] == '\0';
	bool is_name = is_program && word[strspn(word, PLAIN_CHARACTERS "{}~;")] == '\0';
	return is_syntax || is_name || names_a_file(word) ? strlen(word)
	                                                  : argument_public_length(previous, word);
}

char *shell_make_public(const char *command) {
	SCOPED struct buffer shown = {0};
	SCOPED char *previous = xstrdup("");
	bool in_full =
	    strcasecmp(or_empty(getenv(setting_table[SETTING_ARGUMENTS].variable)), "all") == 0;
	bool is_program = true;
	for (const char *rest = command; *(rest += strspn(rest, BLANKS)) != '\0';
	     rest += word_length(rest)) {
		char *word = memory_checked(strndup(rest, word_length(rest)));
		size_t length = public_length(previous, word, is_program);
		buffer_printf(&shown, "%s%.*s%s", shown.count > 0 ? " " : "", (int)length, word,
		              word[length] != '\0' ? "..." : "");
		is_program = strchr("&|;", word[strlen(word) - 1]) != NULL ||
		             (is_program && (word[strspn(word, NAME_CHARACTERS)] == '=' ||
		                             strcmp(word, "env") == 0 || strcmp(word, "exec") == 0));
		free(previous);
		previous = word;
	}
	return xstrdup(in_full ? command : buffer_text(&shown));
}
