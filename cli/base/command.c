#include "cli/base/command.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <unistd.h>

#define MAX_NUMBER 1e9
#define MAX_OPTIONS 40
#define FIRST_ROW 256 /* above all letters */

static const struct command *current;
static struct buffer public_options;

const char *option_flag(const struct option_row *row, char *text) {
	(void)text;
	*(bool *)row->target = true;
	return NULL;
}

const char *option_text(const struct option_row *row, char *text) {
	*(const char **)row->target = text;
	return NULL;
}

const char *option_count(const struct option_row *row, char *text) {
	char *end;
	errno = 0;
	*(uint64_t *)row->target = strtoull(text, &end, 10);
	return text[0] >= '0' && text[0] <= '9' && *end == '\0' && errno == 0 ? NULL : "a whole number";
}

bool parse_number(const char *text, const char *unit, double *value) {
	char *end;
	*value = strtod(text, &end);
	return end > text && (*end == '\0' || strcasecmp(end, unit) == 0) && *value >= 0 &&
	       *value < MAX_NUMBER;
}

const char *option_seconds(const struct option_row *row, char *text) {
	return parse_number(text, "s", row->target)
	           ? NULL
	           : "a number that is not negative, such as 5 or 2.5s";
}

const char *option_percent(const struct option_row *row, char *text) {
	bool valid = parse_number(text, "%", row->target);
	*(double *)row->target /= 100;
	return valid ? NULL : "a number that is not negative, such as 5 or 2.5%";
}

const char *option_keyword(const struct option_row *row, char *text) {
	int index = 0;
	for (const char *choice = row->value; *choice != '\0'; choice += *choice == '|', index++) {
		size_t length = strcspn(choice, "|");
		if (length == strlen(text) && strncasecmp(choice, text, length) == 0) {
			*(int *)row->target = index;
			return NULL;
		}
		choice += length;
	}
	return row->value;
}

/* Play is what a command takes anyway, with a mark or without. */
const char *option_frames(const struct option_row *row, char *text) {
	struct frame_request *request = row->target;
	request->is_exact = strcmp(text, PLAY_MARK) != 0;
	return range_parse(&request->range, request->is_exact ? text : "all") ? NULL : RANGE_EXPECTED;
}

const char *option_skip(const struct option_row *row, char *text) {
	struct frame_request *request = row->target;
	return range_end_parse(&request->skip.from, text)
	           ? NULL
	           : "frames, seconds or a mark, such as 100, 2.5s or boss";
}

int command_failure(void) {
	return current != NULL && current->starts_programs ? EXIT_RUN_FAILED : EXIT_UNUSABLE;
}

static void print_usage(FILE *out) {
	fprintf(out, "usage: glprof %s%s %s\n", current->name,
	        current->options != NULL ? " [OPTION...]" : "", current->operands);
}

int command_show_usage(void) {
	print_usage(stderr);
	return command_failure();
}

static void print_help(const struct option_row *rows, size_t count, size_t own) {
	print_usage(stdout);
	printf("\n%s.\n%s", current->purpose, count > 0 ? "\n" : "");
	for (size_t i = 0; i < count; i++) {
		const struct option_row *row = &rows[i];
		fputs(i == own ? "\nSettings, each also an environment variable:\n" : "", stdout);
		printf("  --%s%s%s", row->name, row->value != NULL ? " " : "",
		       row->value != NULL ? row->value : "");
		if (row->letter != 0) {
			printf(", -%c %s", row->letter, row->value);
		}
		if (i >= own) {
			const struct setting *setting = &setting_table[i - own];
			printf("  (%s%s%s)", setting->variable,
			       setting->fallback[0] != '\0' ? ", default " : "", setting->fallback);
		}
		printf("\n      %s\n", row->help);
	}
	if (current->notes != NULL) {
		printf("\n%s", current->notes);
	}
}

static int refuse(int option, const char *word) {
	if (option == ':') {
		return fail_usage("%s needs a value", word);
	}
	return optopt != 0 && strncmp(word, "--", 2) != 0 ? fail_usage("unknown option -%c", optopt)
	                                                  : fail_usage("unknown option %s", word);
}

/* Options may follow a process's id, so that moves to the end. */
static int next_option(int argc, char **argv, const char *letters, const struct option *options) {
	char *word = optind < argc - 1 ? argv[optind] : "";
	if (current->takes_pid && word[0] != '\0' && word[strspn(word, "0123456789")] == '\0' &&
	    argv[optind + 1][0] == '-') {
		memmove(argv + optind, argv + optind + 1, (size_t)(argc - optind - 1) * sizeof(*argv));
		argv[argc - 1] = word;
	}
	return getopt_long(argc, argv, letters + !current->takes_command, options, NULL);
}

/* Those that decide what a run shows, and are no settings. A path may hold a user's name. */
static void note_option(const struct option_row *row, const char *value) {
	static const char *const names[] = {"duration",   "skip", "by",   "cpu",
	                                    "fixed-step", "demo", "home", "screen"};
	if (name_index(names, LENGTH(names), row->name, strlen(row->name)) < 0) {
		return;
	}
	buffer_printf(&public_options, "--%s%c", row->name, '\0');
	if (row->value != NULL) {
		SCOPED char *copy = xstrdup(value);
		buffer_printf(&public_options, "%s%c", row->read == option_text ? basename(copy) : copy,
		              '\0');
	}
}

const struct buffer *command_public_options(void) {
	return &public_options;
}

int command_run(const struct command *command, int argc, char **argv) {
	struct option_row rows[MAX_OPTIONS];
	struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
	char letters[2 * MAX_OPTIONS] = "+:h";
	size_t count = 0;
	current = command;
	for (; command->options != NULL && command->options[count].name != NULL; count++) {
		rows[count] = command->options[count];
	}
	size_t own = count;
	for (int id = 0; command->settings != NULL && id < SETTING_COUNT; id++) {
		const struct setting *setting = &setting_table[id];
		rows[count++] = (struct option_row){setting->option, setting->argument,
		                                    option_text,     &command->settings[id],
		                                    setting->help,   id == SETTING_OUTPUT ? 'o' : 0};
	}
	for (size_t i = 0; i < count; i++) {
		options[i + 1] = (struct option){rows[i].name, rows[i].value != NULL, NULL,
		                                 rows[i].letter != 0 ? rows[i].letter : FIRST_ROW + (int)i};
		if (rows[i].letter != 0) {
			sprintf(strchr(letters, '\0'), "%c:", rows[i].letter);
		}
	}
	opterr = 0;
	for (int option; (option = next_option(argc, argv, letters, options)) != -1;) {
		size_t i = 0;
		while (i < count && options[i + 1].val != option) {
			i++;
		}
		if (option == 'h') {
			print_help(rows, count, own);
			return EXIT_OK;
		}
		if (i == count) {
			return refuse(option, argv[optind - 1]);
		}
		note_option(&rows[i], optarg);
		const char *expected = rows[i].read(&rows[i], optarg);
		if (expected != NULL) {
			return fail("--%s %s: expected %s", rows[i].name, optarg, expected);
		}
	}
	return command->run(argc - optind, argv + optind);
}
