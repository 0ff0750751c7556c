#ifndef CLI_BASE_CLI_H
#define CLI_BASE_CLI_H

/* What all subcommands share: messages, options and exit codes. */

#include <getopt.h>
#include <stdio.h>

#include "protocol/settings.h"
#include "report/analyze/summary.h"

enum { EXIT_OK = 0, EXIT_FINDING = 1, EXIT_UNUSABLE = 2 };

/* The shell's codes for a command that cannot be run, and timeout(1)'s for our own failure. */
enum { EXIT_RUN_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct command {
	const char *name, *purpose;
	const char *usage; /* what follows "glprof NAME" */
	const char *help;
	int (*run)(const struct command *command, int argc, char **argv);
};

/* Prints "glprof: ..." on stderr, with control characters made visible. */
void say(const char *format, ...) PRINTF(1, 2);

/* On a terminal, replaces the last such line; elsewhere, says one every few seconds. NULL clears
 * it. */
void say_progress(const char *format, ...) PRINTF(1, 2);

/* Both say something, and return EXIT_UNUSABLE. */
#define fail(...) (say(__VA_ARGS__), EXIT_UNUSABLE)
int fail_usage(const struct command *command, const char *format, ...) PRINTF(2, 3);

void print_help(const struct command *command);

enum { OPTION_END = -1, OPTION_BAD = -2, OPTION_HELP = 'h' };

/* Takes one option, whose value is `optarg`. Returns false if it is bad, or not the command's. */
typedef bool option_reader(void *request, int option);

/* getopt_long, with our messages. `letters` are the short options apart from -h. Returns
 * OPTION_END, or else the option that `reader` did not take. `reader` may be NULL if there are no
 * options. */
int read_options(const struct command *command, int argc, char **argv, const char *letters,
                 const struct option *options, option_reader *reader, void *request);

/* The exit code for OPTION_HELP, after printing the help, and for OPTION_BAD. */
int finish_options(const struct command *command, int option);

/* These read the current option's value. If it is bad they say so, and return false. */
bool option_keyword(const char *option, const char *const *names, int count, int *index);
bool option_count(const char *option, uint64_t *value);
bool option_number(const char *option, const char *unit, double *value);
bool option_range(struct frame_range *range);
bool option_skip(struct skip *skip);
bool option_frames(struct skip *skip); /* adds to --skip, in either order */
bool option_threshold(double *fraction);

#define FRAMES_HELP "Only those frames: 300 (the first 300), 100-399, 100- or all\n"

bool wants_colour(FILE *out);

#endif
