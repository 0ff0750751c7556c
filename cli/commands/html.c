#include "cli/convert/html.h"
#include "cli/commands/commands.h"
#include "cli/files/content.h"

static struct page_request request;

static int run(int count, char **operands) {
	if (count < 1 || count > MOST_PAGE_RUNS) {
		return fail_usage("html takes from 1 to %d reports", MOST_PAGE_RUNS);
	}
	return html_write(operands, count, &request) ? EXIT_OK : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"output", "OUT", option_text, &request.path,
     "Write there (default: standard output, or on a terminal NAME.html)", 'o'},
    FRAMES_OPTION(&request.frames),
    SKIP_OPTION(&request.frames),
    {"no-content", NULL, option_flag, &request.no_content, CONTENT_HELP},
    {0},
};

const struct command html_command = {
    "html",
    "Make one self-contained page of reports",
    "FILE|FOLDER...",
    options,
    "Two reports, or two folders of repeated runs, are also compared side by side.\n",
    .run = run,
};
