#include "cli/replay/replay.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "cli/replay/home.h"
#include "cli/replay/private_server.h"

static bool share_script(struct replay *replay) {
	const struct demo *demo = &replay->plan->demo;
	int fd = memfd_create("glprof-demo", MFD_CLOEXEC);
	struct demo_script *script =
	    fd >= 0 && ftruncate(fd, sizeof(*script)) == 0
	        ? mmap(NULL, sizeof(*script), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
	        : MAP_FAILED;
	if (script == MAP_FAILED) {
		say("cannot share the demo with the program: %s", strerror(errno));
		close(fd);
		return false;
	}
	replay->script = script;
	replay->script_fd = fd;
	script->patience_s = demo->patience_s;
	script->mark_key = replay->plan->request->mark_key;
	ARRAY_EACH (entry, &demo->entries) {
		script->lines[script->count++] = entry->line;
	}
	ARRAY_EACH (name, &demo->marks) {
		snprintf(script->marks[script->mark_count++], MARK_SIZE, "%s", *name);
	}
	return true;
}

/* Toolkits prefer Wayland where there is one. An input method would take keys away, and give them
 * back in its own time. */
static void steer_to_x(struct buffer *environment) {
	static const char *const choices[][2] = {{"SDL_VIDEODRIVER", "x11"},
	                                         {"GDK_BACKEND", "x11"},
	                                         {"QT_QPA_PLATFORM", "xcb"},
	                                         {"XDG_SESSION_TYPE", "x11"}};
	for (size_t i = 0; i < LENGTH(choices); i++) {
		const char *own = getenv(choices[i][0]);
		if (own == NULL || strstr(own, "wayland") != NULL) {
			environment_set(environment, choices[i][0], choices[i][1]);
		}
	}
	environment_set(environment, "XMODIFIERS", "@im=none");
	environment_set(environment, "SDL_IM_MODULE", "none");
}

static void set_fixed_step(struct supervisor *supervisor, const struct replay_settings *settings) {
	SCOPED struct buffer text = {0};
	buffer_printf(&text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
	              settings->step_ns, settings->seed, settings->picture_period, settings->input,
	              settings->demo);
	environment_set(&supervisor->environment, REPLAY_VARIABLE, buffer_text(&text));
	environment_lift_vsync(&supervisor->environment);
	supervisor->fixes_addresses = true;
}

static bool can_reach_library(const struct buffer *environment) {
	bool can =
	    strcasecmp(or_empty(environment_get(environment, setting_table[SETTING_SYSCALLS].variable)),
	               "basic") != 0;
	if (!can) {
		say("a demo reaches the program through a socket, which --syscalls basic forbids");
	}
	return can;
}

bool replay_init(struct replay *replay, const struct replay_plan *plan,
                 struct supervisor *supervisor) {
	struct buffer *environment = &supervisor->environment;
	const char *folder = supervisor->inbox.folder;
	const char *home = plan->request->home;
	*replay = (struct replay){plan};
	if ((plan->settings.input != INPUT_REAL &&
	     !(can_reach_library(environment) && share_script(replay))) ||
	    ((plan->settings.step_ns != 0 || home != NULL) &&
	     !environment_preload(environment, folder, true)) ||
	    (home != NULL && !home_copy(home, folder, environment)) ||
	    (plan->screen.width != 0 &&
	     (replay->server = private_server_start(plan->screen, folder, environment)) == 0)) {
		return false;
	}
	if (plan->settings.step_ns != 0) {
		set_fixed_step(supervisor, &plan->settings);
	}
	bool has_x = or_empty(environment_get(environment, "DISPLAY"))[0] != '\0';
	if (has_x && (replay_plan_has_input(plan) || plan->request->screen.width != 0)) {
		steer_to_x(environment);
	}
	supervisor->server = replay->server;
	supervisor->demo_fd = replay->script != NULL ? replay->script_fd : -1;
	return true;
}

void replay_finish(struct replay *replay) {
	private_server_end(replay->server);
	if (replay->script != NULL) {
		munmap(replay->script, sizeof(*replay->script));
		close(replay->script_fd);
	}
	*replay = (struct replay){0};
}

static void add_obstacle(struct buffer *out, uint32_t outcome, const struct demo_entry *next) {
	if (outcome == DEMO_NO_KEY && next != NULL) {
		buffer_add_text(out, "this keyboard's layout has no key ");
		key_add_name(out, (uint32_t)next->line.x);
	} else if (outcome == DEMO_NO_READER) {
		buffer_add_text(out, "the program reads no events through the system's libxcb");
	} else if (outcome == DEMO_NO_WINDOW) {
		buffer_add_text(out, "the program draws into no X window; it may use Wayland, or draw off "
		                     "screen");
	} else {
		buffer_add_text(out, "the program never swapped with glprof's libraries loaded");
	}
}

/* Such a run is not the one that the demo describes, unless the program draws only after input. */
static void warn_of_early_end(const struct replay_plan *plan, const struct demo_script *script) {
	const struct demo *demo = &plan->demo;
	uint32_t last =
	    replay_plan_has_end(plan) ? demo->entries.items[demo->entries.count - 1].line.frame : 0;
	if (script->frames < last) {
		say("warning: %s ends at frame %u, but the program stopped drawing after %u swaps, and "
		    "waited for input. If it was loading, give the demo a line such as \"patience 60\"",
		    plan->request->demo, last, script->frames);
	}
}

bool replay_check(const struct replay *replay, const struct supervisor *supervisor) {
	const struct demo_script *script = replay->script;
	if (script == NULL || !supervisor->outcome.started) {
		return true;
	}
	const struct replay_plan *plan = replay->plan;
	if (script->outcome == DEMO_ENDED) {
		warn_of_early_end(plan, script);
		return true;
	}
	const struct demo_entry *next =
	    script->next < plan->demo.entries.count ? &plan->demo.entries.items[script->next] : NULL;
	bool ended_itself =
	    supervisor->inbox.ended_by == BY_PROGRAM && supervisor->outcome.interrupted == 0;
	SCOPED struct buffer cause = {0};
	if (script->outcome == DEMO_FULL) {
		say("the recording stops here, since a demo has at most %d events", DEMO_MAX_LINES);
	} else if (script->outcome != DEMO_GOES_ON ||
	           (script->frames == 0 && replay_plan_has_input(plan) &&
	            supervisor->outcome.status == 0 && supervisor->outcome.interrupted == 0)) {
		add_obstacle(&cause, script->outcome, next);
		if (next != NULL && script->outcome != DEMO_NO_READER) {
			say("%s: line %u cannot be delivered: %s", plan->request->demo, next->source,
			    buffer_text(&cause));
		} else {
			say("input cannot be %s: %s", plan->request->demo != NULL ? "delivered" : "recorded",
			    buffer_text(&cause));
		}
		return false;
	} else if (next != NULL && ended_itself && next->line.frame > script->frames + 1) {
		say("warning: the program ended after %u swaps, before line %u of %s", script->frames,
		    next->source, plan->request->demo);
	}
	return true;
}
