#ifndef CLI_BASE_COMMAND_H
#define CLI_BASE_COMMAND_H

/* A subcommand, and its options. One table gives the parser, the usage and the help. */

#include <stdio.h>

#include "protocol/settings.h"
#include "report/analyze/select.h"
#include "util/message.h"

enum { EXIT_OK = 0, EXIT_FINDING = 1, EXIT_UNUSABLE = 2 };

/* The shell's codes for a command that cannot be run, and timeout(1)'s for our own failure. */
enum { EXIT_RUN_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct option_row {
	const char *name;
	const char *value; /* as the help shows it, or NULL. A keyword's choices are joined by '|' */
	/* Returns NULL, or what a good value looks like. */
	const char *(*read)(const struct option_row *row, char *text);
	void *target;
	const char *help;
	char letter;
};

/* These read into a bool, a string, a uint64_t, a double (two of them), an int, and a struct
 * frame_request (two of them). */
const char *option_flag(const struct option_row *row, char *text);
const char *option_text(const struct option_row *row, char *text);
const char *option_count(const struct option_row *row, char *text);
const char *option_seconds(const struct option_row *row, char *text);
const char *option_percent(const struct option_row *row, char *text);
const char *option_keyword(const struct option_row *row, char *text);
const char *option_frames(const struct option_row *row, char *text);
const char *option_skip(const struct option_row *row, char *text);

/* Reads a number that is not negative. `unit` may follow it. */
bool parse_number(const char *text, const char *unit, double *value);

#define FRAMES_OPTION(request) \
	{ \
		"frames", "RANGE", option_frames, request, \
		    "Only those frames: 300 (the first 300), 100-399, 2s-10s, 8s-, play, boss- or all", 0 \
	}
#define SKIP_OPTION(request) \
	{ \
		"skip", "N", option_skip, request, \
		    "Also leave out what comes before frame N, a time such as 2.5s, or a mark", 0 \
	}

struct command {
	const char *name, *purpose, *operands;
	const struct option_row *options; /* ends with a row that has no name */
	const char *notes;
	int (*run)(int count, char **operands);
	bool starts_programs;  /* so its own failures exit with EXIT_RUN_FAILED */
	bool takes_command;    /* the first operand ends its options */
	bool takes_pid;        /* unless it is a number */
	const char **settings; /* if each setting is an option too: their values, by id */
};

int command_run(const struct command *command, int argc, char **argv);

/* The words of its options that a report keeps as `run.options`, each ended by a NUL. */
const struct buffer *command_public_options(void);

/* The status with which the command that runs fails. */
int command_failure(void);

/* Both say something, and return that status. */
#define fail(...) (say(__VA_ARGS__), command_failure())
#define fail_usage(...) (say(__VA_ARGS__), command_show_usage())
int command_show_usage(void);

#endif
