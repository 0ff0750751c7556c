#include <strings.h>

#include "report/format/frame.h"
#include "report/format/secrets.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define LONGEST_NAME 40

/* A password may begin with a dash or a plus, and so look like an option. */
static bool may_precede_secret(const char *word) {
	static const char *const hints[] = {"pass", "pw",   "key", "token",  "secret",  "auth",
	                                    "cred", "rcon", "pin", "cookie", "session", "login"};
	bool hinted = strcasecmp(word, "-p") == 0;
	for (size_t i = 0; i < LENGTH(hints); i++) {
		hinted |= strcasestr(word, hints[i]) != NULL;
	}
	return hinted && strchr(word, '=') == NULL;
}

static size_t name_length(const char *text, const char *first, const char *others) {
	size_t length = strspn(text, first) > 0 ? strspn(text, others) : 0;
	return length <= LONGEST_NAME ? length : 0;
}

size_t argument_public_length(const char *previous, const char *word) {
	static const char *const setters[] = {"+set", "+seta", "+sets", "+setu"}; /* Quake's heirs */
	if (may_precede_secret(previous)) {
		return 0;
	}
	size_t length = 0;
	if (name_index(setters, LENGTH(setters), previous, strlen(previous)) >= 0) {
		length = name_length(word, LETTERS, LETTERS DIGITS "_");
	} else if (strncmp(word, "--", 2) == 0) {
		length = 2 + name_length(word + 2, LOWER, LOWER DIGITS "-_");
		if (word[length] == '=') {
			return length + 1;
		}
	} else if (word[0] == '+') {
		length = 1 + name_length(word + 1, LOWER, LOWER "_");
	} else if (word[0] == '-') {
		length = 1 + (strspn(word + 1, LETTERS) > 0); /* "-pswordfish" is an option and its value */
	}
	return word[length] == '\0' ? length : 0;
}
