#include "cli/ab/round.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "cli/base/disk.h"
#include "cli/cpu/profiler.h"
#include "cli/files/rewrite.h"
#include "cli/files/sides.h"
#include "cli/replay/replay.h"
#include "util/clock.h"
#include "util/path.h"

#define LOG_TAIL 1500
#define UNFINISHED ".round" /* hidden, so that no reader takes half a round for runs */

/* The shorter the turns, the more alike the machine is for both sides. But on a GPU, the four
 * frames around each pause are lost. With 12 frames, OpenArena on NVIDIA's threaded driver was as
 * much slower as in whole runs. */
static const struct {
	double ns, frames;
} software_turn = {8 * NS_PER_MS, 1}, gpu_turn = {30 * NS_PER_MS, 16};

static const char *const side_names[] = SIDE_NAMES;

struct side {
	struct supervisor supervisor;
	struct replay replay;
	struct profiler *profiler;
	struct buffer output, log;
	bool plays;
};

void round_add_folder(struct buffer *out, const char *folder, int side, unsigned number) {
	buffer_printf(out, number > 0 ? "%s/%s/%03u" : "%s/%s", folder, side_names[side], number);
	buffer_text(out);
}

void round_tidy(const char *folder) {
	SCOPED char *path = path_join(folder, UNFINISHED);
	folder_remove(path);
}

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

static void measure_more(struct side *side, const struct round *round) {
	struct buffer *environment = &side->supervisor.environment;
	if (round->takes_turns) {
		environment_set_setting(environment, SETTING_DETAIL, "call");
	}
	if (round->takes_turns && replay_plan_play_mark(round->plan) != NULL) {
		environment_set_setting(environment, SETTING_FRAMES, PLAY_MARK);
	}
	if (!round->request->options.no_content &&
	    environment_get(environment, setting_table[SETTING_SHADERS].variable) == NULL) {
		environment_set_setting(environment, SETTING_SHADERS, side->supervisor.inbox.folder);
	}
	side->profiler = profiler_start(&side->supervisor);
}

static bool prepare(struct side *side, const struct round *round, int index) {
	struct supervisor *supervisor = &side->supervisor;
	SCOPED struct buffer pattern = {0};
	buffer_printf(&side->output, "%s/" UNFINISHED "/%s/", round->folder, side_names[index]);
	buffer_printf(&side->log, "%slog.txt", buffer_text(&side->output));
	path_add_as_pattern(&pattern, side->output.items);
	bool has_folder = path_make_parents(buffer_text(&side->log));
	if (!has_folder) {
		disk_say_failure(side->output.items, errno);
	}
	side->plays = true;
	if (!supervisor_init(supervisor, buffer_text(&pattern)) || !has_folder) {
		return false;
	}
	supervisor->limit_ns = (int64_t)(round->side_seconds * 1e9);
	supervisor->log = side->log.items;
	environment_lift_vsync(&supervisor->environment);
	if (round->request->tags != NULL) {
		environment_set_setting(&supervisor->environment, SETTING_TAGS, round->request->tags);
	}
	if (round->takes_turns) {
		environment_set(&supervisor->environment, TURN_VARIABLE, "1");
	}
	if (round->explains || round->request->options.gate == GATE_WORK) {
		environment_set_setting(&supervisor->environment, SETTING_FRAGMENTS, "on");
	}
	if (round->explains) {
		measure_more(side, round);
	}
	return replay_init(&side->replay, round->plan, supervisor);
}

/* From how long the slower side took for the last one. It grows by steps, as a loading screen is no
 * guide to play. */
static uint32_t next_turn(uint32_t frames, int64_t turn_ns, bool in_software) {
	double wanted =
	    (in_software ? software_turn.ns : gpu_turn.ns) * frames / (double)max64(turn_ns, 1);
	return (uint32_t)fmax(fmin(round(wanted), 2.0 * frames),
	                      in_software ? software_turn.frames : gpu_turn.frames);
}

static void play_turn(struct supervisor *supervisor, const char *command, uint32_t frames) {
	if (!supervisor->outcome.started && !supervisor->is_over) {
		supervisor_start(supervisor, (char *[]){"/bin/sh", "-c", (char *)command, NULL});
	}
	supervisor->turn_frames = frames;
	supervisor_follow(supervisor);
}

static double drawing_seconds(const struct supervisor *supervisor) {
	return (double)(supervisor->used_ns - supervisor->first_turn_ns) / 1e9;
}

/* Frames that one side draws alone are of no use, so they reach a limit together. */
static void take_turns(struct side sides[2], const struct round *round,
                       struct round_result *result) {
	struct supervisor *both[] = {&sides[round->first].supervisor, &sides[!round->first].supervisor};
	both[0]->other = both[1];
	both[1]->other = both[0];
	for (uint32_t frames = 1;
	     result->interrupted == 0 && !(both[0]->is_over && both[1]->is_over);) {
		int64_t turn_ns = 0;
		bool is_at_limit =
		    drawing_seconds(both[0]) + drawing_seconds(both[1]) > round->both_seconds;
		for (int i = 0; i < 2 && result->interrupted == 0; i++) {
			int64_t before_ns = both[i]->used_ns;
			if (both[i]->turns > 0 && (is_at_limit || both[!i]->used_ns >= both[!i]->limit_ns)) {
				result->was_cut |= !both[i]->is_over;
				supervisor_end(both[i], BY_LIMIT);
			}
			play_turn(both[i], round->request->commands[i ^ round->first], frames);
			turn_ns = max64(turn_ns, both[i]->used_ns - before_ns);
			result->interrupted = both[i]->outcome.interrupted;
		}
		frames = next_turn(frames, turn_ns, both[0]->in_software && both[1]->in_software);
	}
}

static void play(struct side sides[2], const struct round *round, struct round_result *result) {
	sigset_t stop; /* Ctrl-Z waits for the end of the round, since it would not reach the sides */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	if (sides[0].plays) {
		take_turns(sides, round, result);
	} else {
		play_turn(&sides[1].supervisor, round->request->commands[1], 0);
		result->interrupted = sides[1].supervisor.outcome.interrupted;
	}
	for (int i = !sides[0].plays; i < 2; i++) {
		struct supervisor *supervisor = &sides[i].supervisor;
		supervisor_end(supervisor, BY_USER);
		result->seconds[i] = (double)supervisor->used_ns / 1e9;
		result->was_cut |= supervisor->used_ns >= supervisor->limit_ns;
	}
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
}

/* Unlike diff, this accepts no crash or hang that both sides share: git bisect would call it good.
 */
static void add_failure(struct buffer *out, const char *report, int status, const char *name) {
	SCOPED_BY(loaded_run_finish) struct loaded_run loaded = {0};
	if (status != 0) {
		buffer_printf(out, "the %s command ended with status %d", name, status);
		if (status > 128 && status < 128 + SIGRTMIN) {
			buffer_printf(out, " (%s)", strsignal(status - 128));
		}
	} else if (report == NULL ||
	           !load_report(&loaded, report,
	                        &(struct load_request){.frames.is_exact = true, .warned = true})) {
		buffer_printf(out, "the %s command recorded no OpenGL frame", name);
	} else if (ending_is_failure(&loaded.view.ending)) {
		buffer_printf(out, "the %s program ", name);
		ending_add_text(out, &loaded.view.ending);
	}
}

/* A launcher may draw too, but less than its game. Of several that are about as large, it is always
 * the first, so that the sides agree. The caller frees it. */
static char *choose_report(const char *folder, bool warns) {
	SCOPED_BY(path_list_finish) struct path_list reports = {0};
	SCOPED char *largest = folder_largest_report(folder);
	char *chosen = NULL;
	folder_find_reports(&reports, folder);
	ARRAY_EACH (report, &reports) {
		if (largest == NULL || 2 * folder_size(*report) < folder_size(largest)) {
			continue;
		}
		if (chosen != NULL && warns) {
			say("warning: several processes drew; %s is compared, and %s is not. GLPROF_PROCESS "
			    "chooses one by its name",
			    path_name(chosen), path_name(*report));
		}
		chosen = chosen != NULL ? chosen : xstrdup(*report);
	}
	return chosen;
}

static void check(struct side *side, int index, const struct round *round, json_t *role,
                  struct round_result *result) {
	const struct supervisor *supervisor = &side->supervisor;
	SCOPED char *report = choose_report(side->output.items, round->number == 1 && index == 1);
	SCOPED struct buffer failure = {0};
	if (report != NULL) {
		report_add_to_run(report, json_pack("{sO}", "comparison", role));
	}
	if (outcome_say_failures(&supervisor->inbox.notes) || disk_has_failed() ||
	    !replay_check(&side->replay, supervisor)) {
		result->has_failed = true;
		return;
	}
	add_failure(&failure, report, supervisor->outcome.status, side_names[index]);
	if (failure.count == 0) {
		return;
	}
	bool was_slow = report == NULL && supervisor->used_ns >= supervisor->limit_ns;
	if (was_slow) {
		buffer_printf(&failure, " in %.3g s; if it loads for longer, give a --duration",
		              round->side_seconds);
	}
	say("%s", buffer_text(&failure));
	show_log(side->log.items);
	if (round->takes_turns && !was_slow && index != round->first && !result->has_failed &&
	    supervisor->outcome.status != EXIT_NOT_FOUND) {
		say("the other side was running too; if the program cannot run twice at once, use "
		    "--no-turns");
	}
	buffer_clear(&result->failure);
	buffer_add_text(&result->failure, failure.items);
	result->has_failed = true;
	result->failed_side = index;
	result->failed_status = supervisor->outcome.status;
}

static json_t *role_of(const struct side sides[2], const struct round *round) {
	char pair[48];
	snprintf(pair, sizeof(pair), "%" PRId64 "-%d", clock_read(CLOCK_REALTIME) / NS_PER_MS,
	         getpid());
	return json_pack("{ss* sf sb sb}", "pair", sides[0].plays ? pair : NULL, "threshold",
	                 round->request->options.threshold, "lockstep",
	                 sides[0].supervisor.turns > 0 && sides[1].supervisor.turns > 0, "explains",
	                 round->explains);
}

static bool store(const struct side *side, int index, const struct round *round) {
	SCOPED struct buffer folder = {0};
	round_add_folder(&folder, round->folder, index, round->number);
	if (!round->request->keeps_logs) {
		unlink(side->log.items);
	}
	bool stored = path_make_parents(folder.items) && rename(side->output.items, folder.items) == 0;
	if (!stored) {
		disk_say_failure(folder.items, errno);
	}
	return stored;
}

bool round_play(const struct round *round, struct round_result *result) {
	struct side sides[2] = {0};
	int first = round->request->commands[0] == NULL;
	bool is_ready = true;
	buffer_clear(&result->failure);
	*result = (struct round_result){.failure = result->failure};
	round_tidy(round->folder);
	for (int i = first; i < 2 && is_ready; i++) {
		is_ready = prepare(&sides[i], round, i);
	}
	if (is_ready) {
		play(sides, round, result);
	}
	json_auto_t *role = role_of(sides, round);
	result->has_failed = !is_ready;
	for (int i = first; i < 2 && sides[i].plays; i++) {
		if (sides[i].profiler != NULL) {
			profiler_finish(sides[i].profiler, &sides[i].supervisor);
		}
		if (is_ready && result->interrupted == 0) {
			check(&sides[i], i, round, role, result);
		}
		replay_finish(&sides[i].replay);
		supervisor_finish(&sides[i].supervisor);
	}
	bool is_kept = is_ready && result->interrupted == 0 && !(result->has_failed && round->is_extra);
	for (int i = first; i < 2; i++) {
		result->has_failed |= is_kept && !store(&sides[i], i, round);
		array_finish(&sides[i].output);
		array_finish(&sides[i].log);
	}
	round_tidy(round->folder);
	return result->interrupted == 0 && !result->has_failed;
}
