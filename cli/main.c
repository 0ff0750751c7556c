#include <errno.h>
#include <jansson.h>
#include <locale.h>
#include <malloc.h>
#include <unistd.h>

#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/commands/commands.h"
#include "cli/files/output.h"

static const struct command *const commands[] = {
    &run_command,     &record_command, &why_command,  &summary_command, &export_command,
    &html_command,    &tracy_command,  &diff_command, &ab_command,      &nightly_command,
    &history_command, &top_command,    &ctl_command,  &doctor_command};

static void print_commands(FILE *out) {
	fputs("usage: glprof COMMAND [OPTION...]\n\nTells where the GPU time of an OpenGL program "
	      "goes.\n\n",
	      out);
	for (size_t i = 0; i < LENGTH(commands); i++) {
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->purpose);
	}
	fputs("\nStart with: glprof run -- ./program\nFor a command's options: glprof COMMAND --help\n",
	      out);
}

static int dispatch(int argc, char **argv) {
	if (argc < 2) {
		print_commands(stderr);
		return EXIT_UNUSABLE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		printf("glprof %s (report format %d)\n", GLPROF_VERSION, REPORT_FORMAT);
		return EXIT_OK;
	}
	bool help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
	            strcmp(argv[1], "help") == 0;
	if (help && argc == 2) {
		print_commands(stdout);
		return EXIT_OK;
	}
	const char *name = argv[help ? 2 : 1];
	for (size_t i = 0; i < LENGTH(commands); i++) {
		if (strcmp(name, commands[i]->name) == 0) {
			return help ? command_run(commands[i], 2, (char *[]){argv[2], "--help", NULL})
			            : command_run(commands[i], argc - 1, argv + 1);
		}
	}
	return fail("%s is not a command; glprof --help lists them", name);
}

/* A limit on file size then only makes a write fail. A child would inherit SIG_IGN. */
static void do_nothing(int number) {
	(void)number;
}

static void exit_for_memory(void) {
	fputs("glprof: out of memory\n", stderr);
	output_discard();
	_exit(command_failure());
}

static void *allocate(size_t size) {
	return memory_checked(malloc(size));
}

#define LARGE_ARRAY_BYTES (1 << 20)

int main(int argc, char **argv) {
	/* Else glibc puts ever larger arrays on the heap, where growing them leaves holes. */
	mallopt(M_MMAP_THRESHOLD, LARGE_ARRAY_BYTES);
	/* Only for the widths of characters: numbers always have a decimal point. */
	setlocale(LC_CTYPE, "C.UTF-8");
	memory_handler = exit_for_memory;
	json_set_alloc_funcs(allocate, free);
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN) {
		signal(SIGXFSZ, SIG_IGN);
	}
	int status = dispatch(argc, argv);
	signals_release();
	if (fflush(stdout) != 0 || ferror(stdout)) {
		disk_say_failure(STANDARD_OUTPUT, errno);
		status = status != EXIT_OK && !disk_has_failed() ? status : EXIT_UNUSABLE;
	}
	return status == EXIT_UNUSABLE && disk_has_failed() ? EXIT_RUN_FAILED : status;
}
