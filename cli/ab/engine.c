#include "cli/ab/engine.h"

#include <math.h>

#include "cli/base/shell.h"
#include "report/render/comparison.h"
#include "util/clock.h"
#include "util/path.h"

/* The first pair is long, so that a timedemo is played to its end: its last part may change in
 * another way than its first. Once a program has not ended, more and shorter pairs tell more. Each
 * limit is a part of --max-time, and at most so many seconds. */
static const struct length {
	double part, seconds;
} first_pair = {0.5, 60}, later_pair = {0.2, 20}, lone_run = {1.0 / 6, 20};

#define SLOWER_SIDE 0.75 /* of a pair's time */
#define FEWEST_PAIRS 2   /* so that each side has started first */
/* For a close call; and since a title that does not quite repeat can seem different in two. */
#define DOUBTFUL_PAIRS 3
#define EXPLAINING_FACTOR 1.25
#define SHORTEST_EXPLAINING_S 3
#define ORDER_EFFECT 1.25
#define FEWEST_RUNS 3
#define ENOUGH_RUNS 5
#define MOST_LONE_RUNS 12

bool engine_init(struct engine *engine, const struct ab_request *request, const char *folder) {
	*engine = (struct engine){*request, .folder = folder};
	for (bool exists = true; exists; engine->rounds += exists) {
		SCOPED struct buffer path = {0};
		round_add_folder(&path, folder, 1, engine->rounds + 1);
		exists = path_is_folder(path.items);
	}
	engine->earlier_rounds = engine->rounds;
	return replay_plan_init(&engine->plan, &engine->request.replay);
}

void engine_finish(struct engine *engine) {
	sides_finish(&engine->sides);
	replay_plan_finish(&engine->plan);
	array_finish(&engine->last.failure);
}

/* Removes that round, or with 0 all of them. */
static void remove_round(const struct engine *engine, unsigned number) {
	for (int side = 0; side < 2; side++) {
		SCOPED struct buffer path = {0};
		round_add_folder(&path, engine->folder, side, number);
		folder_remove(path.items);
	}
}

void engine_restart(struct engine *engine) {
	remove_round(engine, 0);
	sides_finish(&engine->sides);
	engine->rounds = 0;
}

/* What the slower side of the last pair spent outside its play. */
static double loading_seconds(const struct engine *engine) {
	double seconds = 0;
	for (int side = 0; side < 2 && engine->sides.base.count > 0; side++) {
		const struct run_list *runs = side == 0 ? &engine->sides.base : &engine->sides.new;
		const struct run *run = &runs->items[runs->count - 1];
		seconds = fmax(seconds, engine->last.seconds[side] -
		                            (run->fps > 0 ? (double)run->counted_frames / run->fps : 0));
	}
	return seconds;
}

static struct round next_round(const struct engine *engine, struct length length) {
	const struct ab_request *request = &engine->request;
	bool is_pair = request->commands[0] != NULL;
	double seconds = fmin(length.part * request->max_seconds, length.seconds);
	if (is_pair) {
		seconds = fmin(seconds + 2 * loading_seconds(engine),
		               fmin(first_pair.part * request->max_seconds, first_pair.seconds));
	}
	struct round round = {request,
	                      &engine->plan,
	                      engine->folder,
	                      engine->rounds + 1,
	                      .first = (int)(engine->rounds % 2),
	                      .takes_turns = is_pair && !request->no_turns,
	                      .is_extra = engine->earlier_rounds > 0,
	                      .side_seconds = seconds * (!is_pair            ? 1
	                                                 : request->no_turns ? 0.5
	                                                                     : SLOWER_SIDE),
	                      .both_seconds = seconds};
	if (request->run_seconds > 0 || replay_plan_has_end(&engine->plan)) {
		round.side_seconds = request->run_seconds > 0 ? request->run_seconds : request->max_seconds;
		round.both_seconds = INFINITY;
	}
	return round;
}

static bool load(struct engine *engine, const char *base, const char *new) {
	return sides_load(&engine->sides, (const char *[]){base, new}, (struct frame_request){0},
	                  engine->request.options.gate == GATE_WORK ? SHARE_COUNTS : SHARE_IF_UNEVEN);
}

/* Adds that round, or with 0 all of them. */
static bool load_pairs(struct engine *engine, unsigned number) {
	SCOPED struct buffer base = {0};
	SCOPED struct buffer new = {0};
	round_add_folder(&base, engine->folder, 0, number);
	round_add_folder(&new, engine->folder, 1, number);
	return load(engine, base.items, new.items);
}

static bool play(struct engine *engine, struct round round) {
	bool ok = round_play(&round, &engine->last);
	engine->rounds += ok;
	return ok;
}

static double seconds_since(int64_t began) {
	return (double)(clock_now() - began) / 1e9;
}

static void say_size(const struct diff *diff, const char *noun, int64_t began) {
	SCOPED struct buffer size = {0};
	diff_add_size(&size, diff, true);
	say("%s %zu, %.0f s: %s", noun, diff->new->count, seconds_since(began),
	    size.count > 0 ? buffer_text(&size) : verdict_table[diff->verdict].name);
}

/* On a display that they share, only one window has the focus, and a game may slow down without it.
 */
static bool depends_on_order(const struct engine *engine) {
	const struct sides *sides = &engine->sides;
	double logs[FEWEST_PAIRS];
	if (sides->new.count != FEWEST_PAIRS || engine->request.no_turns ||
	    engine->plan.screen.width != 0) {
		return false;
	}
	for (size_t i = 0; i < FEWEST_PAIRS; i++) {
		logs[i] = log(sides->new.items[i].metrics[METRIC_TYPICAL].ms /
		              sides->base.items[i].metrics[METRIC_TYPICAL].ms);
	}
	bool is_capped = sides->base.items->is_capped && sides->new.items->is_capped;
	return !is_capped && logs[0] * logs[1] < 0 &&
	       fmin(fabs(logs[0]), fabs(logs[1])) > log(ORDER_EFFECT);
}

/* Runs that are added later must be of the same two builds. */
static bool has_kept_its_builds(struct engine *engine) {
	const struct run_list *lists[] = {&engine->sides.base, &engine->sides.new};
	bool same = true;
	for (int side = engine->request.commands[0] == NULL; side < 2 && engine->earlier_rounds > 0;
	     side++) {
		struct run_list earlier = {lists[side]->items, lists[side]->count - 1};
		same &= earlier.count == 0 || runs_have_one_build(&earlier, &earlier.items[earlier.count]);
	}
	if (!same) {
		remove_round(engine, engine->rounds);
		say("the program, its arguments or the driver have changed since the earlier runs, so none "
		    "can be added");
	}
	return same;
}

/* Counting and timing so much costs time, so it gets a pair of its own. */
static bool explain(struct engine *engine) {
	struct round round = next_round(engine, later_pair);
	double seconds =
	    fmax(fmax(engine->last.seconds[0], engine->last.seconds[1]), SHORTEST_EXPLAINING_S);
	round.explains = round.is_extra = true;
	round.side_seconds = fmin(round.side_seconds, EXPLAINING_FACTOR * seconds);
	say("one more pair, to find the cause");
	return play(engine, round) ? load_pairs(engine, engine->rounds) : engine->last.interrupted == 0;
}

bool engine_play_pairs(struct engine *engine) {
	int64_t began = clock_now();
	struct length length = first_pair;
	enum verdict verdict = VERDICT_NOISY;
	if (engine->rounds > 0 && !load_pairs(engine, 0)) {
		return false;
	}
	for (bool goes_on = true; goes_on;) {
		int64_t round_began = clock_now();
		if (!play(engine, next_round(engine, length)) || !load_pairs(engine, engine->rounds) ||
		    !has_kept_its_builds(engine)) {
			return false;
		}
		if (engine->earlier_rounds == 0 && depends_on_order(engine)) {
			say("which side is faster depends on which starts first, as when only one window has "
			    "the focus; "
			    "starting again with --no-turns, though --screen would tell sooner");
			engine->request.no_turns = true;
			engine_restart(engine);
			continue;
		}
		SCOPED_BY(diff_finish) struct diff diff;
		diff_init(&diff, &engine->sides, &engine->request.options);
		say_size(&diff, "pair", began);
		verdict = diff.verdict;
		double played = engine->last.seconds[0] + engine->last.seconds[1];
		length = engine->last.was_cut && !diff.stretch.is_found ? later_pair : first_pair;
		struct round next = next_round(engine, length);
		double next_seconds =
		    seconds_since(round_began) - played +
		    (engine->last.was_cut && isfinite(next.both_seconds) ? next.both_seconds : played);
		bool is_open =
		    ((verdict == VERDICT_NOISY || diff.may_be_slower) && !diff.is_hopeless) ||
		    ((verdict == VERDICT_DIFFERENT || diff.is_close) && diff.new->count < DOUBTFUL_PAIRS);
		double left = engine->request.max_seconds - seconds_since(began);
		goes_on = diff.conflict.count == 0 && verdict != VERDICT_BROKEN &&
		          (diff.new->count < FEWEST_PAIRS ? left > 0 : is_open &&next_seconds <= left);
	}
	return (verdict != VERDICT_REGRESSION && verdict != VERDICT_IMPROVEMENT) || explain(engine);
}

static bool load_alone(struct engine *engine, const char *baseline) {
	SCOPED struct buffer new = {0};
	round_add_folder(&new, engine->folder, 1, 0);
	sides_finish(&engine->sides);
	return baseline != NULL
	           ? load(engine, baseline, new.items)
	           : runs_load_folder(&engine->sides.new, new.items, &(struct load_request){0});
}

/* One slow spell of the machine can last for a few runs, so a change of time alone needs more. */
static bool wants_more_runs(const struct engine *engine, int64_t began) {
	size_t runs = engine->sides.new.count;
	if (engine->sides.base.count == 0) {
		return runs < ENOUGH_RUNS;
	}
	SCOPED_BY(diff_finish) struct diff diff;
	diff_init(&diff, &engine->sides, &engine->request.options);
	say_size(&diff, "run", began);
	bool is_change = diff.verdict == VERDICT_REGRESSION || diff.verdict == VERDICT_IMPROVEMENT;
	bool is_noisy = diff.verdict == VERDICT_NOISY;
	return diff.conflict.count == 0 &&
	       (is_noisy ? !diff.is_hopeless || runs < ENOUGH_RUNS
	                 : is_change && diff.evidence != EVIDENCE_COUNTS && runs < ENOUGH_RUNS);
}

/* The first run fills the caches of the disk and the shader compiler. Since its times do not count,
 * it can count fragments. */
bool engine_play_alone(struct engine *engine, const char *baseline) {
	int64_t began = clock_now();
	unsigned earlier = engine->earlier_rounds;
	for (bool goes_on = true; goes_on;) {
		int64_t round_began = clock_now();
		struct round round = next_round(engine, lone_run);
		round.explains = engine->rounds == 0;
		if (round.explains) {
			say("a first run, to fill the caches; its times do not count");
		} else if (baseline == NULL || engine->rounds <= FEWEST_RUNS) {
			say("starting run %u, after %.0f s", engine->rounds, seconds_since(began));
		}
		if (!play(engine, round)) {
			return false;
		}
		bool has_time =
		    seconds_since(began) + seconds_since(round_began) <= engine->request.max_seconds;
		if (round.explains || (engine->rounds <= FEWEST_RUNS && earlier == 0 && has_time)) {
			continue;
		}
		if (!load_alone(engine, baseline) || !has_kept_its_builds(engine)) {
			return false;
		}
		goes_on = wants_more_runs(engine, began) && has_time &&
		          engine->rounds - earlier <= MOST_LONE_RUNS;
	}
	return true;
}

void ab_add_command(struct buffer *out, const struct ab_request *request, const char *base,
                    const char *new) {
	const struct replay_request *replay = &request->replay;
	const struct {
		const char *name;
		double value, usual;
	} numbers[] = {{"threshold", 100 * request->options.threshold, 100 * DEFAULT_THRESHOLD},
	               {"duration", request->run_seconds, 0},
	               {"fixed-step", replay->fps, 0}};
	buffer_add_text(out, "glprof ab");
	for (size_t i = 0; i < LENGTH(numbers); i++) {
		if (numbers[i].value != numbers[i].usual) {
			buffer_printf(out, " --%s %g", numbers[i].name, numbers[i].value);
		}
	}
	shell_add_option(out, "--demo", replay->demo);
	shell_add_option(out, "--home", replay->home);
	if (replay->screen.width != 0) {
		buffer_printf(out, " --screen %ux%u", replay->screen.width, replay->screen.height);
	}
	buffer_add_text(out, request->no_turns ? " --no-turns" : "");
	shell_add_word(out, base);
	shell_add_word(out, new);
	buffer_text(out);
}
