#include "util/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

void say(const char *format, ...) {
	SCOPED struct buffer line = {0};
	va_list arguments;
	va_start(arguments, format);
	text_format_printable(&line, format, arguments);
	va_end(arguments);
	fflush(stdout);
	fprintf(stderr, "glprof: %s\n", buffer_text(&line));
}

void say_progress(const char *format, ...) {
	static int64_t said_ns;
	char text[160] = "";
	va_list arguments;
	va_start(arguments, format);
	if (format != NULL) {
		vsnprintf(text, sizeof(text), format, arguments);
	}
	va_end(arguments);
	if (isatty(STDERR_FILENO)) {
		fprintf(stderr, "\r\033[K%s%s", format != NULL ? "glprof: " : "", text);
	} else if (format != NULL && clock_now() - said_ns > 5 * NS_PER_S) {
		said_ns = clock_now();
		say("%s", text);
	}
}
