#include "cli/ab/engine.h"

#include <errno.h>
#include <math.h>

#include "cli/base/command.h"
#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/files/sides.h"
#include "cli/replay/replay.h"
#include "report/render/comparison.h"
#include "util/clock.h"
#include "util/path.h"

#define LONGEST_DEFAULT_RUN_S 10
#define RUNS_IN_MAX_TIME 20
#define LOG_TAIL 1500

static const char *const side_names[] = {"base", "new"};

struct comparison {
	const struct ab_request *request;
	struct replay_plan plan;
	struct buffer folder;
	unsigned short random[3];
	unsigned pairs;              /* that were played */
	struct path_list reports[2]; /* of the last pair */
	struct sides sides;
};

struct side {
	struct supervisor supervisor;
	struct replay replay;
	struct buffer output, log;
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

static bool prepare(struct side *side, struct comparison *comparison, int index, bool counts) {
	const struct ab_request *request = comparison->request;
	struct supervisor *supervisor = &side->supervisor;
	buffer_printf(&side->output, "%s/%s/%03u/", buffer_text(&comparison->folder), side_names[index],
	              comparison->pairs);
	buffer_printf(&side->log, "%slog.txt", buffer_text(&side->output));
	bool has_folder = path_make_parents(buffer_text(&side->log));
	if (!has_folder) {
		disk_say_failure(side->output.items, errno);
	}
	bool ok = supervisor_init(supervisor, side->output.items) && has_folder;
	double seconds = request->run_seconds > 0 ? request->run_seconds
	                 : replay_plan_has_end(&comparison->plan)
	                     ? request->max_seconds
	                     : fmin(LONGEST_DEFAULT_RUN_S, request->max_seconds / RUNS_IN_MAX_TIME);
	supervisor->limit_ns = (int64_t)(seconds * 1e9);
	supervisor->log = side->log.items;
	if (counts) {
		environment_set_setting(&supervisor->environment, SETTING_FRAGMENTS, "on");
	} else if (!request->no_turns) {
		environment_set(&supervisor->environment, TURN_VARIABLE, "1");
	}
	return ok && replay_init(&side->replay, &comparison->plan, supervisor);
}

/* Returns the signal that interrupted us, or 0. */
static int take_turns(struct side sides[2], char **commands, int first) {
	int interrupted = 0;
	sigset_t stop; /* Ctrl-Z waits for the end of the pair, since it would not reach the sides */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	for (int i = 0; i < 2; i++) {
		sides[i].supervisor.other = &sides[i ^ 1].supervisor;
	}
	for (int i = first;
	     interrupted == 0 && !(sides[0].supervisor.is_over && sides[1].supervisor.is_over);
	     i ^= 1) {
		struct supervisor *supervisor = &sides[i].supervisor;
		if (!supervisor->outcome.started && !supervisor->is_over) {
			supervisor_start(supervisor, (char *[]){"/bin/sh", "-c", commands[i], NULL});
		}
		supervisor_follow(supervisor);
		interrupted = supervisor->outcome.interrupted;
	}
	for (int i = 0; i < 2; i++) {
		supervisor_end(&sides[i].supervisor, BY_USER);
	}
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	return interrupted;
}

static bool take_report(struct path_list *reports, const struct side *side, const char *name) {
	int status = side->supervisor.outcome.status;
	char *report = folder_largest_report(side->output.items);
	path_list_finish(reports);
	if (report != NULL) {
		array_add(reports, report);
	}
	if (outcome_say_failures(&side->supervisor.inbox.notes) ||
	    !replay_check(&side->replay, &side->supervisor)) {
		return false;
	}
	if (status != 0) {
		say("the %s command ended with status %d", name, status);
	} else if (report == NULL) {
		say("the %s command recorded no OpenGL frame", name);
	}
	if (status != 0 || report == NULL) {
		show_log(side->log.items);
	}
	return status == 0 && report != NULL;
}

/* Returns 0, or the status to exit with. With `counts`, it counts fragments, and takes no turns. */
static int play_pair(struct comparison *comparison, bool counts) {
	struct side sides[2] = {0};
	comparison->pairs++;
	bool ok = prepare(&sides[0], comparison, 0, counts);
	ok &= prepare(&sides[1], comparison, 1, counts);
	int interrupted =
	    ok ? take_turns(sides, comparison->request->commands, erand48(comparison->random) < 0.5)
	       : 0;
	for (int i = 0; i < 2; i++) {
		ok = ok && interrupted == 0 &&
		     take_report(&comparison->reports[i], &sides[i], side_names[i]);
		replay_finish(&sides[i].replay);
		supervisor_finish(&sides[i].supervisor);
		array_finish(&sides[i].output);
		array_finish(&sides[i].log);
	}
	return interrupted != 0 ? 128 + interrupted : ok ? 0 : EXIT_RUN_FAILED;
}

/* Unlike diff, ab accepts no crash or hang that both sides share: git bisect would call it good. */
static bool ended_well(const struct run_list *runs, const char *side) {
	const struct ending *ending = &runs->items[runs->count - 1].ending;
	SCOPED struct buffer text = {0};
	ending_add_text(&text, ending);
	if (ending_is_failure(ending)) {
		say("the %s program %s%s", side, buffer_text(&text),
		    ending->kind == ENDING_KILLED ? "; if it always ends so, give a shorter --duration"
		                                  : "");
	}
	return !ending_is_failure(ending);
}

static int add_pair(struct comparison *comparison) {
	struct sides *sides = &comparison->sides;
	int status = play_pair(comparison, false);
	bool ok = status == 0 &&
	          sides_add(sides, comparison->reports, (struct frame_request){0}, SHARE_TIMES) &&
	          ended_well(&sides->base, side_names[0]) && ended_well(&sides->new, side_names[1]);
	return ok || status != 0 ? status : EXIT_RUN_FAILED;
}

/* Plays pairs until they tell, or another would not fit. */
static int play_until_clear(struct comparison *comparison) {
	int64_t began = clock_now();
	bool clear = false;
	for (double seconds = 0; !clear && seconds + seconds / fmax(comparison->pairs, 1) <=
	                                       comparison->request->max_seconds;) {
		int status = add_pair(comparison);
		if (status != 0) {
			return status;
		}
		SCOPED_BY(diff_finish) struct diff diff;
		SCOPED struct buffer size = {0};
		seconds = (double)(clock_now() - began) / 1e9;
		diff_init(&diff, &comparison->sides.base, &comparison->sides.new,
		          &comparison->request->options);
		diff_add_size(&size, &diff, true);
		say("pair %zu, %.0f s: %s", diff.new->count, seconds, buffer_text(&size));
		clear = diff.verdict != VERDICT_NOISY || diff.conflict.count > 0;
	}
	return 0;
}

/* Counts have no noise, so one pair speaks for all. Counting fragments costs time, so it gets a
 * pair of its own. */
static int take_counts(struct comparison *comparison, bool explains) {
	if (explains && getenv(setting_table[SETTING_FRAGMENTS].variable) == NULL) {
		say("one more pair, to count fragments");
		int status = play_pair(comparison, true);
		if (status != 0) {
			return status > 128 ? status : 0;
		}
	}
	SCOPED_BY(sides_finish) struct sides counted = {0};
	bool loaded = sides_add(&counted, comparison->reports, (struct frame_request){0}, SHARE_COUNTS);
	for (size_t i = 0; loaded && i < comparison->sides.new.count; i++) {
		run_take_counts(&comparison->sides.base.items[i], counted.base.items);
		run_take_counts(&comparison->sides.new.items[i], counted.new.items);
	}
	return 0;
}

static int conclude(struct comparison *comparison) {
	const struct ab_request *request = comparison->request;
	struct sides *sides = &comparison->sides;
	struct diff diff;
	diff_init(&diff, &sides->base, &sides->new, &request->options);
	enum verdict verdict = diff.verdict;
	int status = diff.conflict.count > 0 ? fail("%s", buffer_text(&diff.conflict)) : 0;
	diff_finish(&diff);
	if (status != 0 || (status = take_counts(comparison, verdict == VERDICT_REGRESSION)) != 0) {
		return status;
	}
	diff_init(&diff, &sides->base, &sides->new, &request->options);
	diff_print(stdout, &diff, request->format, true);
	diff_finish(&diff);
	return !verdict_table[verdict].is_answer ? EXIT_RUN_FAILED
	       : verdict_table[verdict].fails    ? EXIT_FINDING
	                                         : EXIT_OK;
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
	SCOPED char *real = (wanted == NULL ? mkdtemp(path) != NULL : path_make_parents(path))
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
	return problem == NULL;
}

int ab_compare(const struct ab_request *request) {
	int64_t now = clock_read(CLOCK_REALTIME);
	struct comparison comparison = {
	    request,
	    .random = {(unsigned short)now, (unsigned short)(now >> 16), (unsigned short)getpid()}};
	int status = EXIT_RUN_FAILED;
	signals_hold();
	if (replay_plan_init(&comparison.plan, &request->replay) &&
	    make_folder(&comparison.folder, request->folder)) {
		status = play_until_clear(&comparison);
		status = status == 0 ? conclude(&comparison) : status;
		if (request->folder == NULL) {
			folder_remove(buffer_text(&comparison.folder));
		}
	}
	path_list_finish(&comparison.reports[0]);
	path_list_finish(&comparison.reports[1]);
	sides_finish(&comparison.sides);
	replay_plan_finish(&comparison.plan);
	array_finish(&comparison.folder);
	return status;
}
