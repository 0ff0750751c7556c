#include "cli/replay/recording.h"

#include "util/clock.h"

#define LOOK_NS (100 * NS_PER_MS)
#define LATE_SHARE 10 /* one frame in so many */

static int64_t say_new_marks(void *data) {
	static uint32_t said;
	const struct demo_script *script = data;
	for (; said < script->mark_count && said < DEMO_MAX_MARKS; said++) {
		say("marked \"%.*s\"", MARK_SIZE - 1, script->marks[said]);
	}
	return clock_now() + LOOK_NS;
}

void recording_watch(struct replay *replay, struct supervisor *supervisor) {
	SCOPED struct buffer key = {0};
	key_add_name(&key, replay->script->mark_key);
	say("recording every key that the program gets: press %s where play begins, and quit when you "
	    "are done",
	    buffer_text(&key));
	supervisor->hooks = (struct supervisor_hooks){say_new_marks, .data = replay->script};
}

bool recording_store(const struct replay *replay, const char *program, struct output *output) {
	const struct demo_script *script = replay->script;
	const struct demo *demo = &replay->plan->demo;
	if (script->frames == 0) {
		say("no demo was written, since the program never swapped");
		return false;
	}
	if (!output_begin(output)) {
		return false;
	}
	demo_write(output->file, demo, script, program);
	if (!output_close(output, true)) {
		return false;
	}
	if (script->late_frames > script->frames / LATE_SHARE) {
		say("this machine did not reach %g FPS, so the game ran slowly; the demo is right all the "
		    "same, and a lower --fixed-step records at full speed",
		    demo->fps);
	}
	say("wrote %s: %u frames, %.1f s of the program's time%s", output->name, script->frames,
	    script->frames / demo->fps,
	    script->mark_count == 0 ? ". Add a line \"N mark play\" where play begins; up to there, a "
	                              "replay waits for other threads as the recording did"
	                            : "");
	return true;
}
