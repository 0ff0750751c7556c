#include "cli/ab/round.h"
#include "cli/base/shell.h"
#include "cli/commands/commands.h"
#include "cli/files/content.h"
#include "cli/files/sides.h"
#include "report/render/comparison.h"
#include "util/path.h"

static struct diff_options question = {.threshold = -1};
static struct frame_request frames;
static int format;
static bool strict, force;

static const char *option_limit(const struct option_row *row, char *text) {
	double *limits = row->target;
	const char *value = strchr(text, '=');
	int metric =
	    value != NULL ? name_index(metric_names, METRIC_COUNT, text, (size_t)(value - text)) : -1;
	if (metric < 0 || !parse_number(value + 1, "ms", &limits[metric])) {
		return "FIGURE=MS, such as p99=16.6; the figures are compute, render, barrier, other, gpu, "
		       "median and p99";
	}
	limits[metric] = limits[metric] > 0 ? limits[metric] : 1e-9;
	return NULL;
}

static int compare(const struct sides *sides) {
	SCOPED_BY(diff_finish) struct diff diff;
	question.threshold = question.threshold < 0 ? sides_threshold(sides) : question.threshold;
	diff_init(&diff, sides, &question);
	if (diff.conflict.count > 0 && !force && diff.verdict != VERDICT_BROKEN) {
		return fail("%s; --force compares them anyway", buffer_text(&diff.conflict));
	}
	diff_print(stdout, &diff, format, strict);
	content_say_of_diff(&diff, format);
	return diff_fails(&diff, strict) ? EXIT_FINDING : EXIT_OK;
}

static int run(int count, char **operands) {
	SCOPED struct buffer base = {0};
	SCOPED struct buffer new = {0};
	SCOPED struct buffer repeat = {0};
	if (count == 1) {
		round_add_folder(&base, operands[0], 0, 0);
		round_add_folder(&new, operands[0], 1, 0);
	}
	if (count != 2 && !(count == 1 && path_is_folder(base.items) && path_is_folder(new.items))) {
		return fail_usage(
		    "diff takes two reports, two folders of them, or the folder that ab has kept");
	}
	const char *paths[] = {count == 1 ? base.items : operands[0],
	                       count == 1 ? new.items : operands[1]};
	buffer_printf(&repeat, "glprof diff%s", question.gate == GATE_WORK ? " --gate work" : "");
	if (question.threshold >= 0) {
		buffer_printf(&repeat, " --threshold %g", 100 * question.threshold);
	}
	shell_add_word(&repeat, paths[0]);
	shell_add_word(&repeat, paths[1]);
	question.repeat = buffer_text(&repeat);
	SCOPED_BY(sides_finish) struct sides sides = {0};
	return sides_load(&sides, paths, frames,
	                  question.gate == GATE_WORK ? SHARE_COUNTS : SHARE_IF_UNEVEN)
	           ? compare(&sides)
	           : EXIT_UNUSABLE;
}

static const struct option_row options[] = {
    {"threshold", "PCT", option_percent, &question.threshold,
     "The smallest change that counts (default 5, or what ab or nightly used)"},
    {"gate", "time|work", option_keyword, &question.gate,
     "Judge by time (the default), or by counts alone, for a timedemo"},
    {"format", DIFF_FORMATS, option_keyword, &format, "How to print the comparison"},
    {"max", "FIGURE=MS", option_limit, question.limits,
     "Fail if NEW exceeds this: compute, render, barrier, other, gpu, median or p99"},
    FRAMES_OPTION(&frames),
    SKIP_OPTION(&frames),
    {"strict", NULL, option_flag, &strict, "Fail too if the runs are too noisy to tell"},
    {"force", NULL, option_flag, &force,
     "Compare runs of other titles or GPUs, or with another timing or detail"},
    {"no-content", NULL, option_flag, &question.no_content, CONTENT_HELP},
    {0},
};

const struct command diff_command = {
    "diff",
    "Say whether, and where, new runs are slower",
    "BASE NEW",
    options,
    "Each side is a report or a folder of repeated runs. Exits with 1 for a regression, or if the\n"
    "new side draws something else, crashed, hung or recorded next to nothing.\n",
    .run = run,
};
