#include "cli/replay/plan.h"

#include <errno.h>
#include <math.h>

#include "cli/replay/private_server.h"
#include "util/hash.h"
#include "util/path.h"

#define DEFAULT_SCREEN ((struct screen_size){1280, 720})

const char *option_fps(const struct option_row *row, char *text) {
	double *fps = row->target;
	return parse_number(text, "fps", fps) && *fps >= 1 && *fps <= MAX_FPS ? NULL : FPS_EXPECTED;
}

const char *option_screen(const struct option_row *row, char *text) {
	const char *rest = text;
	uint64_t width = 0;
	uint64_t height = 0;
	bool valid = text_take_digits(&rest, &width) > 0 && *rest++ == 'x' &&
	             text_take_digits(&rest, &height) > 0 && *rest == '\0' && width > 0 && height > 0 &&
	             width <= MAX_SCREEN_SIDE && height <= MAX_SCREEN_SIDE;
	*(struct screen_size *)row->target = (struct screen_size){(uint32_t)width, (uint32_t)height};
	return valid ? NULL : "a width and a height up to 8192, such as 1280x720";
}

/* Of what the program gets, so that a comment or a mark changes nothing. Never 0. */
static uint64_t digest_of(const struct demo *demo) {
	uint64_t digest = 0;
	ARRAY_EACH (entry, &demo->entries) {
		if (entry->line.action != DEMO_MARK) {
			digest = XXH3_64bits_withSeed(&entry->line, sizeof(entry->line), digest);
		}
	}
	return (uint32_t)digest | 1;
}

static bool has_display(const char *variable) {
	return or_empty(getenv(variable))[0] != '\0';
}

/* A program that draws off screen needs no server, so by default a missing one is no fault. */
static struct screen_size choose_screen(const struct replay_plan *plan) {
	char room[PATH_MAX];
	bool is_needed = (plan->settings.step_ns != 0 || plan->request->wants_screen) &&
	                 !has_display("DISPLAY") && !has_display("WAYLAND_DISPLAY") &&
	                 (replay_plan_has_input(plan) || path_of_program(SERVER_PROGRAM, room) == room);
	return plan->request->screen.width != 0 || !is_needed ? plan->request->screen
	       : plan->demo.screen.width != 0                 ? plan->demo.screen
	                                                      : DEFAULT_SCREEN;
}

static bool is_sound(const struct replay_plan *plan) {
	const struct replay_request *request = plan->request;
	struct stat status;
	if (request->fps != 0 && request->fps != plan->demo.fps) {
		say("%s is for %g FPS, and would go astray with --fixed-step %g", request->demo,
		    plan->demo.fps, request->fps);
	} else if (request->mark_key != 0 && !has_display("DISPLAY")) {
		say("record needs an X display to play on, and DISPLAY is not set");
	} else if (request->home != NULL && !path_is_folder(request->home)) {
		say("--home %s: %s", request->home,
		    strerror(stat(request->home, &status) != 0 ? errno : ENOTDIR));
	} else {
		return true;
	}
	return false;
}

bool replay_plan_init(struct replay_plan *plan, const struct replay_request *request) {
	*plan = (struct replay_plan){request, {.fps = request->fps, .seed = DEFAULT_SEED}};
	if ((request->demo != NULL && !demo_read(&plan->demo, request->demo)) || !is_sound(plan)) {
		return false;
	}
	/* Rounded up, a step satisfies a limiter that is set to the same rate. */
	plan->settings = (struct replay_settings){
	    plan->demo.fps != 0 ? (uint64_t)ceil(1e9 / plan->demo.fps) : 0, plan->demo.seed,
	    request->picture_period < PICTURES_BY_DRIVER ? request->picture_period : PICTURES_BY_DRIVER,
	    request->mark_key != 0  ? INPUT_RECORDED
	    : request->demo != NULL ? INPUT_DEMO
	                            : INPUT_REAL,
	    request->demo != NULL ? digest_of(&plan->demo) : 0};
	plan->screen = choose_screen(plan);
	return true;
}

void replay_plan_finish(struct replay_plan *plan) {
	demo_finish(&plan->demo);
}

const struct demo_line *replay_plan_play_mark(const struct replay_plan *plan) {
	ARRAY_EACH (entry, &plan->demo.entries) {
		if (entry->line.action == DEMO_MARK &&
		    strcmp(plan->demo.marks.items[entry->line.x], PLAY_MARK) == 0) {
			return &entry->line;
		}
	}
	return NULL;
}

bool replay_plan_has_end(const struct replay_plan *plan) {
	size_t count = plan->demo.entries.count;
	return count > 0 && plan->demo.entries.items[count - 1].line.action == DEMO_END;
}

bool replay_plan_has_input(const struct replay_plan *plan) {
	bool any = plan->settings.input == INPUT_RECORDED;
	ARRAY_EACH (entry, &plan->demo.entries) {
		any |= demo_action_is_input(entry->line.action);
	}
	return any;
}
