#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/ab/pair.h"
#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/commands/commands.h"
#include "cli/files/runs.h"
#include "cli/process/inbox.h"
#include "cli/process/outcome.h"
#include "protocol/settings.h"
#include "report/render/comparison.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"

#define DEFAULT_MAX_SECONDS 300
#define LONGEST_DEFAULT_RUN_S 10
#define RUNS_IN_MAX_TIME 20
#define GPU_TURN_NS (60 * NS_PER_MS)
#define SOFTWARE_TURN_NS (10 * NS_PER_MS)
#define FRAMES_A_TURN 12
#define LOG_TAIL 1500

static const char *const side_names[] = {"base", "new"};

struct request {
	struct diff_options options;
	double max_seconds, run_seconds;
	const char *folder; /* NULL for a temporary one */
	int format;
	bool no_turns;
	char **commands;
};

struct comparison {
	const struct request *request;
	struct buffer folder;
	struct launch launch;
	struct turn_rules rules;
	unsigned short random[3];
	unsigned pairs; /* that were played */
	struct sides sides;
	struct player players[2]; /* of the last pair */
	struct buffer outputs[2], logs[2];
};

static void show_log(const char *path) {
	FILE *log = fopen(path, "re");
	char line[LOG_TAIL];
	if (log != NULL && fseek(log, -LOG_TAIL, SEEK_END) != 0) {
		rewind(log);
	}
	while (log != NULL && fgets(line, sizeof(line), log) != NULL) {
		line[strcspn(line, "\n")] = '\0';
		say("  %s", line);
	}
	if (log != NULL) {
		fclose(log);
	}
}

static bool accept_run(const struct player *player, const char *side) {
	char *report = runs_find_largest(player->output);
	bool ran = player->status == 0 && report != NULL;
	if (player->status != 0) {
		say("the %s command ended with status %d", side, player->status);
	} else if (!ran) {
		say("the %s command recorded no OpenGL frame", side);
	}
	if (!ran) {
		show_log(player->log);
	}
	free(report);
	return ran;
}

/* Returns 0, or the status to exit with. */
static int play_pair(struct comparison *comparison) {
	comparison->pairs++;
	for (int i = 0; i < 2; i++) {
		buffer_clear(&comparison->outputs[i]);
		buffer_clear(&comparison->logs[i]);
		buffer_printf(&comparison->outputs[i], "%s/%s/%03u/", buffer_text(&comparison->folder),
		              side_names[i], comparison->pairs);
		buffer_printf(&comparison->logs[i], "%slog.txt", buffer_text(&comparison->outputs[i]));
		player_finish(&comparison->players[i]);
		comparison->players[i] =
		    (struct player){comparison->request->commands[i], buffer_text(&comparison->outputs[i]),
		                    .log = buffer_text(&comparison->logs[i])};
		if (!path_make_parents(comparison->players[i].log)) {
			disk_say_failure(comparison->players[i].output, errno);
			return EXIT_RUN_FAILED;
		}
	}
	comparison->rules.first = erand48(comparison->random) < 0.5;
	struct pid_list succeeded = {0};
	launch_forget_notes(&comparison->launch);
	int interrupted = turns_play(comparison->players, comparison->rules, &succeeded);
	inbox_finish(&(struct inbox){0}, &comparison->launch, &succeeded);
	array_finish(&succeeded);
	if (interrupted != 0) {
		return 128 + interrupted;
	}
	return !outcome_say_failures(launch_read_notes(&comparison->launch)) &&
	               accept_run(&comparison->players[0], side_names[0]) &&
	               accept_run(&comparison->players[1], side_names[1])
	           ? 0
	           : EXIT_RUN_FAILED;
}

/* The shorter the turns, the more alike the machine is for both. But a turn has to hold some frames
 * that no pause spoils. */
static int64_t fitting_turn(const struct comparison *comparison) {
	const struct digest *base = &comparison->sides.base.items[comparison->sides.base.count - 1];
	const struct digest *new = &comparison->sides.new.items[comparison->sides.new.count - 1];
	size_t neat = 0;
	const struct player *player = &comparison->players[1];
	for (size_t i = 0; i < player->pauses.count; i++) {
		neat += player->pauses.items[i].between_frames;
	}
	if (2 * neat > player->pauses.count &&
	    strcmp(or_empty(new->timing), timing_names[TIMING_SYNC]) == 0) {
		return SOFTWARE_TURN_NS;
	}
	double frame_ms = fmax(base->metrics[METRIC_MEDIAN].ms, new->metrics[METRIC_MEDIAN].ms);
	return (int64_t)fmax(GPU_TURN_NS, FRAMES_A_TURN * frame_ms * 1e6);
}

/* Unlike diff, ab accepts no crash or hang that both sides share: git bisect would call it good. */
static bool ended_well(const struct digest_list *runs, const char *side) {
	enum ending ending = runs->items[runs->count - 1].ending;
	if (ending == ENDING_HANG) {
		say("the %s program hung", side);
	} else if (ending == ENDING_KILLED) {
		say("the %s program crashed or was killed; if it always ends so, give a shorter "
		    "--duration, or if it leaves by _exit, put exec before it",
		    side);
	}
	return ending < ENDING_KILLED;
}

static int add_pair(struct comparison *comparison) {
	int status = play_pair(comparison);
	enum pair_result result =
	    status == 0 ? pair_load(&comparison->sides, comparison->players, true) : PAIR_UNUSABLE;
	if (result == PAIR_ADDED && !(ended_well(&comparison->sides.base, side_names[0]) &&
	                              ended_well(&comparison->sides.new, side_names[1]))) {
		return EXIT_RUN_FAILED;
	}
	if (result == PAIR_ALL_PAUSED) {
		comparison->rules.turn_ns *= 4;
	} else if (result == PAIR_ADDED && comparison->rules.turn_ns > 0) {
		comparison->rules.turn_ns = fitting_turn(comparison);
	}
	return status != 0 ? status : result == PAIR_UNUSABLE ? EXIT_RUN_FAILED : 0;
}

static void show_progress(const struct diff *diff, double seconds) {
	struct buffer text = {0};
	buffer_printf(&text, "pair %zu, %.0f s: ", diff->new->count, seconds);
	diff_add_size(&text, diff, true);
	say("%s", buffer_text(&text));
	array_finish(&text);
}

/* Plays pairs until they tell, or another would not fit. */
static int play_until_clear(struct comparison *comparison) {
	int64_t began = clock_now();
	for (double seconds = 0;
	     seconds + seconds / fmax(comparison->pairs, 1) <= comparison->request->max_seconds;) {
		int status = add_pair(comparison);
		seconds = (double)(clock_now() - began) / 1e9;
		if (status != 0) {
			return status;
		}
		struct diff diff = {.verdict = VERDICT_NOISY};
		bool judged = comparison->sides.new.count > 0 &&
		              diff_init(&diff, &comparison->sides.base, &comparison->sides.new,
		                        &comparison->request->options);
		if (judged) {
			show_progress(&diff, seconds);
		}
		bool clear = diff.verdict != VERDICT_NOISY || diff.conflict.count > 0;
		diff_finish(&diff);
		if (clear) {
			break;
		}
	}
	if (comparison->sides.new.count == 0) {
		say("the frames are too long for turns; try --no-turns");
	}
	return comparison->sides.new.count > 0 ? 0 : EXIT_RUN_FAILED;
}

/* Counts have no noise, so one pair speaks for all. Counting fragments costs time, so it gets a
 * pair of its own. */
static int take_counts(struct comparison *comparison, bool explains) {
	const char *variable = setting_table[SETTING_FRAGMENTS].variable;
	if (explains && getenv(variable) == NULL) {
		say("one more pair, to count fragments");
		setenv(variable, "on", true);
		comparison->rules.turn_ns = 0;
		int status = play_pair(comparison);
		if (status != 0) {
			return status > 128 ? status : 0;
		}
	}
	struct sides counted = {0};
	bool loaded = pair_load(&counted, comparison->players, false) == PAIR_ADDED;
	for (size_t i = 0; loaded && i < comparison->sides.new.count; i++) {
		digest_take_counts(&comparison->sides.base.items[i], counted.base.items);
		digest_take_counts(&comparison->sides.new.items[i], counted.new.items);
	}
	sides_finish(&counted);
	return 0;
}

static int conclude(struct comparison *comparison) {
	const struct request *request = comparison->request;
	struct diff diff;
	bool ok = diff_init(&diff, &comparison->sides.base, &comparison->sides.new, &request->options);
	enum verdict verdict = diff.verdict;
	bool comparable = ok && diff.conflict.count == 0;
	if (!comparable) {
		say("%s", ok ? buffer_text(&diff.conflict) : "out of memory");
	}
	diff_finish(&diff);
	int status =
	    comparable ? take_counts(comparison, verdict == VERDICT_REGRESSION) : EXIT_RUN_FAILED;
	if (status != 0) {
		return status;
	}
	if (diff_init(&diff, &comparison->sides.base, &comparison->sides.new, &request->options)) {
		diff_print(stdout, &diff, request->format, true, wants_colour(stdout));
	}
	diff_finish(&diff);
	return verdict == VERDICT_REGRESSION ? EXIT_FINDING
	       : verdict < VERDICT_NOISY     ? EXIT_OK
	                                     : EXIT_RUN_FAILED;
}

/* It is made absolute, since a command may change folder. */
static bool make_folder(struct buffer *folder, const char *wanted) {
	if (wanted == NULL) {
		buffer_printf(folder, "%s/glprof-ab-XXXXXX",
		              getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp");
	} else {
		buffer_printf(folder, "%s/", wanted);
	}
	char *path = (char *)buffer_text(folder);
	char *real = (wanted == NULL ? mkdtemp(path) != NULL : path_make_parents(path))
	                 ? realpath(path, NULL)
	                 : NULL;
	if (real == NULL) {
		disk_say_failure(path, errno);
		return false;
	}
	bool used = false;
	for (int i = 0; i < 2; i++) {
		buffer_clear(folder);
		buffer_printf(folder, "%s/%s", real, side_names[i]);
		used |= path_is_folder(buffer_text(folder));
	}
	const char *problem = used ? "holds an earlier comparison; name another folder"
	                      : strchr(real, '%') != NULL
	                          ? "has a % in its name, which a report's path cannot"
	                          : NULL;
	if (problem != NULL) {
		say("%s: %s", real, problem);
	}
	folder->count = strlen(real);
	free(real);
	return problem == NULL;
}

static int carry_out(const struct request *request) {
	int64_t now = clock_read(CLOCK_REALTIME);
	struct comparison comparison = {
	    request,
	    .random = {(unsigned short)now, (unsigned short)(now >> 16), (unsigned short)getpid()}};
	signals_hold();
	if (!make_folder(&comparison.folder, request->folder)) {
		array_finish(&comparison.folder);
		return EXIT_RUN_FAILED;
	}
	int status = EXIT_RUN_FAILED;
	if (launch_init(&comparison.launch, buffer_text(&comparison.folder))) {
		double seconds = request->run_seconds > 0
		                     ? request->run_seconds
		                     : fmin(LONGEST_DEFAULT_RUN_S, request->max_seconds / RUNS_IN_MAX_TIME);
		comparison.rules = (struct turn_rules){buffer_text(&comparison.launch.preload),
		                                       request->no_turns ? 0 : GPU_TURN_NS,
		                                       .limit_ns = (int64_t)(seconds * 1e9)};
		status = play_until_clear(&comparison);
		status = status == 0 ? conclude(&comparison) : status;
	}
	launch_finish(&comparison.launch);
	if (request->folder == NULL) {
		runs_remove_folder(buffer_text(&comparison.folder));
	}
	for (int i = 0; i < 2; i++) {
		player_finish(&comparison.players[i]);
		array_finish(&comparison.outputs[i]);
		array_finish(&comparison.logs[i]);
	}
	sides_finish(&comparison.sides);
	array_finish(&comparison.folder);
	return status;
}

static bool read_option(void *data, int option) {
	struct request *request = data;
	switch (option) {
	case 'm':
		return option_number("--max-time", "s", &request->max_seconds);
	case 'd':
		return option_number("--duration", "s", &request->run_seconds);
	case 't':
		return option_threshold(&request->options.threshold);
	case 'f':
		return option_keyword("--format", diff_format_names, DIFF_FORMAT_COUNT, &request->format);
	case 'o':
		request->folder = optarg;
		return true;
	case 'n':
		request->no_turns = true;
		return true;
	default:
		return false;
	}
}

/* git bisect would take any other failure for a bad commit. */
static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"max-time", required_argument, NULL, 'm'},
	    {"duration", required_argument, NULL, 'd'},
	    {"threshold", required_argument, NULL, 't'},
	    {"format", required_argument, NULL, 'f'},
	    {"output", required_argument, NULL, 'o'},
	    {"no-turns", no_argument, NULL, 'n'},
	    {0},
	};
	struct request request = {{DEFAULT_THRESHOLD, .paired = true},
	                          .max_seconds = DEFAULT_MAX_SECONDS};
	int option = read_options(command, argc, argv, "o:", options, read_option, &request);
	if (option != OPTION_END) {
		return finish_options(command, option) == EXIT_OK ? EXIT_OK : EXIT_RUN_FAILED;
	}
	if (argc - optind != 2 || request.max_seconds <= 0) {
		fail_usage(command, request.max_seconds > 0 ? "ab takes two commands, each in quotes"
		                                            : "--max-time must be above 0");
		return EXIT_RUN_FAILED;
	}
	request.commands = argv + optind;
	return carry_out(&request);
}

const struct command ab_command = {
    "ab",
    "Run two commands in turn until it is clear whether the new one is slower",
    "[OPTION...] 'BASE COMMAND' 'NEW COMMAND'",
    "  --max-time S      Give up after S seconds (default 300)\n"
    "  --duration S      End each run after S seconds (default 10, less for a short --max-time)\n"
    "  --threshold PCT   The smallest change that counts (default 5)\n"
    "  --format FORMAT   text, json, markdown or junit\n"
    "  --no-turns        Run one after the other, for a program that cannot run twice at once\n"
    "  -o, --output DIR  Keep the reports and the commands' output there\n\n"
    "Exits with 1 for a regression, and with 125 if it cannot tell or a command does not run, as\n"
    "git bisect run expects.\n",
    run,
};
