#include "cli/base/cli.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <strings.h>
#include <unistd.h>

#include "report/render/table.h"
#include "util/buffer.h"
#include "util/clock.h"
#include "util/text.h"

#define MAX_NUMBER 1e9

static void say_list(const char *format, va_list args) {
	char *text;
	struct buffer line = {0};
	fflush(stdout);
	line.failed = vasprintf(&text, format, args) < 0;
	if (!line.failed) {
		text_add_printable(&line, text);
		free(text);
	}
	const char *message = buffer_text(&line);
	fprintf(stderr, "glprof: %s\n", line.failed ? "out of memory" : message);
	array_finish(&line);
}

void say(const char *format, ...) {
	va_list args;
	va_start(args, format);
	say_list(format, args);
	va_end(args);
}

int fail_usage(const struct command *command, const char *format, ...) {
	va_list args;
	va_start(args, format);
	say_list(format, args);
	va_end(args);
	fprintf(stderr, "usage: glprof %s %s\n", command->name, command->usage);
	return EXIT_UNUSABLE;
}

void print_help(const struct command *command) {
	printf("usage: glprof %s %s\n\n%s.\n\n%s", command->name, command->usage, command->purpose,
	       command->help);
}

static int next_option(const struct command *command, int argc, char **argv, const char *letters,
                       const struct option *options) {
	char all[32];
	bool in_order = letters[0] == '+';
	snprintf(all, sizeof(all), "%s:h%s", in_order ? "+" : "", letters + in_order);
	opterr = 0;
	int option = getopt_long(argc, argv, all, options, NULL);
	if (option == '?' && optopt == 0 && strcmp(argv[optind - 1], "--help") == 0) {
		return OPTION_HELP;
	}
	if (option == ':') {
		fail_usage(command, "%s needs a value", argv[optind - 1]);
	} else if (option == '?' && optopt != 0 && strncmp(argv[optind - 1], "--", 2) != 0) {
		fail_usage(command, "unknown option -%c", optopt);
	} else if (option == '?') {
		fail_usage(command, "unknown option %s", argv[optind - 1]);
	}
	return option == '?' || option == ':' ? OPTION_BAD : option;
}

int read_options(const struct command *command, int argc, char **argv, const char *letters,
                 const struct option *options, option_reader *reader, void *request) {
	int option;
	do {
		option = next_option(command, argc, argv, letters, options);
	} while (option != OPTION_END && reader != NULL && reader(request, option));
	return option;
}

int finish_options(const struct command *command, int option) {
	if (option != OPTION_HELP) {
		return EXIT_UNUSABLE;
	}
	print_help(command);
	return EXIT_OK;
}

bool option_keyword(const char *option, const char *const *names, int count, int *index) {
	struct buffer choices = {0};
	for (*index = 0; *index < count && strcasecmp(optarg, names[*index]) != 0; ++*index) {
		const char *separator = *index + 1 < count ? ", " : " or ";
		buffer_printf(&choices, "%s%s", *index > 0 ? separator : "", names[*index]);
	}
	if (*index == count) {
		say("%s %s: expected %s", option, optarg, buffer_text(&choices));
	}
	array_finish(&choices);
	return *index < count;
}

static bool parse_count(const char *text, uint64_t *value) {
	char *end;
	errno = 0;
	*value = strtoull(text, &end, 10);
	return text[0] >= '0' && text[0] <= '9' && *end == '\0' && errno == 0;
}

static bool parse_number(const char *text, const char *unit, double *value) {
	char *end;
	*value = strtod(text, &end);
	return end > text && (*end == '\0' || strcasecmp(end, unit) == 0) && *value >= 0 &&
	       *value < MAX_NUMBER;
}

bool option_count(const char *option, uint64_t *value) {
	if (!parse_count(optarg, value)) {
		say("%s %s: expected a whole number", option, optarg);
		return false;
	}
	return true;
}

bool option_number(const char *option, const char *unit, double *value) {
	if (!parse_number(optarg, unit, value)) {
		say("%s %s: expected a number that is not negative, such as 5 or 2.5%s", option, optarg,
		    unit);
		return false;
	}
	return true;
}

bool option_threshold(double *fraction) {
	bool valid = option_number("--threshold", "%", fraction);
	*fraction /= 100;
	return valid;
}

bool option_range(struct frame_range *range) {
	if (!frame_range_parse(range, optarg)) {
		say("--frames %s: expected a count or a range, such as 300, 100-399 or 100-", optarg);
		return false;
	}
	return true;
}

static void skip_to(struct skip *skip, uint64_t frame) {
	skip->frames = frame > skip->frames ? frame : skip->frames;
}

bool option_skip(struct skip *skip) {
	uint64_t frames;
	double seconds;
	*skip = skip->has_range ? *skip : (struct skip){0};
	if (parse_count(optarg, &frames)) {
		skip_to(skip, frames);
		return true;
	}
	if (strpbrk(optarg, "sS") == NULL || !parse_number(optarg, "s", &seconds)) {
		say("--skip %s: expected frames or seconds, such as 100 or 2.5s", optarg);
		return false;
	}
	skip->ns = llround(seconds * 1e9);
	return true;
}

bool option_frames(struct skip *skip) {
	struct frame_range range;
	if (!option_range(&range)) {
		return false;
	}
	skip_to(skip, range.first);
	skip->end = range.last + 1; /* 0 for an open end */
	skip->has_range = true;
	return true;
}

bool wants_colour(FILE *out) {
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	return isatty(fileno(out)) && (no_colour == NULL || no_colour[0] == '\0') &&
	       (terminal == NULL || strcmp(terminal, "dumb") != 0);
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
