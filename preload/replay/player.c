#include "preload/replay/player.h"

#include <stdio.h>
#include <sys/mman.h>

#include "preload/replay/connections.h"
#include "preload/replay/recording.h"
#include "util/scope.h"

/* Of a demo's patience, for a program that is known to draw only after input; and for the release
 * of a key. */
#define SHORT_PATIENCE_PARTS 10

/* Until then, the user's input waits for the swap, which keeps a recording short. */
#define LONGEST_FRAME_NS (100 * NS_PER_MS)

#define READER_PATIENCE_FRAMES 60
#define END_PATIENCE_NS (2 * NS_PER_S)
#define EXIT_NO_DEMO 125

static struct {
	struct demo_script *script; /* NULL without one */
	uint64_t swaps;
	uint32_t play_line;     /* the one after the mark, or 0 */
	uint32_t unread_frame;  /* since which nobody has read input that was sent, plus 1; or 0 */
	int64_t quiet_since_ns; /* in this frame */
	bool awaits_answer, has_answered; /* with a swap, to the last key or button that came early */
	bool has_sent_input;
} player;

static void forget_in_child(void) {
	player.script = NULL;
	pthread_mutex_init(&input_lock, NULL);
}

static struct demo_script *fetch_script(void) {
	struct message reply = {.fd = -1};
	bool answered = host->send(MESSAGE_DEMO, &reply);
	SCOPED_FD int fd = answered ? reply.fd : -1;
	array_finish(&reply.bytes);
	void *script =
	    mmap(NULL, sizeof(struct demo_script), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (script == MAP_FAILED) {
		fputs("glprof: the demo cannot be delivered: this process cannot reach the command that "
		      "has it. If it runs in a sandbox, share the report's folder with it\n",
		      stderr);
		_exit(EXIT_NO_DEMO);
	}
	return script;
}

static const struct demo_line *next_line(void) {
	struct demo_script *script = player.script;
	return script != NULL && script->next < script->count && script->outcome == DEMO_GOES_ON
	           ? &script->lines[script->next]
	           : NULL;
}

void player_attach(void) {
	HOLD_LOCK(&input_lock);
	if (!player_has_input() || player.script != NULL) {
		return;
	}
	struct demo_script *script = player.script = fetch_script();
	pthread_atfork(NULL, NULL, forget_in_child);
	for (uint32_t i = 0; i < script->count && player.play_line == 0; i++) {
		const struct demo_line *line = &script->lines[i];
		bool is_play = line->action == DEMO_MARK && strcmp(script->marks[line->x], PLAY_MARK) == 0;
		player.play_line = is_play ? i + 1 : 0;
	}
	for (const struct demo_line *line;
	     (line = next_line()) != NULL && line->frame == 0 && line->action == DEMO_MARK;
	     script->next++) {
		host->mark(script->marks[line->x]);
	}
}

uint64_t player_swaps(void) {
	return player.script != NULL ? player.script->frames : player.swaps;
}

bool player_goes_on(void) {
	return next_line() != NULL || (player.script != NULL && player_records());
}

bool player_awaits_play(void) {
	return player.script != NULL && (player_records() ? player.script->mark_count == 0
	                                                  : player.script->next < player.play_line);
}

bool player_is_in_last_frame(void) {
	const struct demo_script *script = player.script;
	const struct demo_line *last = next_line() != NULL ? &script->lines[script->count - 1] : NULL;
	return last != NULL && last->action == DEMO_END && last->frame == script->frames + 1;
}

static enum demo_outcome apply(struct demo_line line, bool *has_window) {
	if (line.action == DEMO_MARK) {
		host->mark(player.script->marks[line.x]);
	}
	if (!demo_action_is_input(line.action)) {
		return line.action == DEMO_END ? DEMO_ENDED : DEMO_GOES_ON;
	}
	if (!(*has_window = *has_window || devices_find_window())) {
		return DEMO_NO_WINDOW;
	}
	player.unread_frame = player.unread_frame ?: player.script->frames + 1;
	player.has_sent_input = true;
	return devices_apply(line) ? DEMO_GOES_ON : DEMO_NO_KEY;
}

/* Returns whether any line was due. */
static bool play(uint32_t frame, int64_t since_swap_ns, bool has_window) {
	struct demo_script *script = player.script;
	uint32_t first = script->next;
	for (const struct demo_line *line; (line = next_line()) != NULL && line->frame <= frame &&
	                                   !(line->action == DEMO_WAIT && line->frame == frame &&
	                                     since_swap_ns < line->x * NS_PER_MS);
	     script->next += script->outcome <= DEMO_ENDED) {
		script->outcome = apply(*line, &has_window);
	}
	x_events_send();
	return script->next != first;
}

/* Input is lost on a program that has another libxcb, or none. */
static void check_reader(void) {
	struct demo_script *script = player.script;
	player.unread_frame = connection_owns_target() ? 0 : player.unread_frame;
	if (player.unread_frame != 0 && script->outcome <= DEMO_ENDED &&
	    script->frames >=
	        player.unread_frame + (script->outcome == DEMO_ENDED ? 1 : READER_PATIENCE_FRAMES)) {
		script->outcome = DEMO_NO_READER;
	}
}

bool player_swap(bool was_late) {
	struct demo_script *script = player.script;
	player.swaps++;
	if (script == NULL || script->outcome != DEMO_GOES_ON) {
		return false;
	}
	HOLD_LOCK(&input_lock);
	script->frames++;
	script->late_frames += was_late;
	player.quiet_since_ns = 0;
	player.has_answered |= player.awaits_answer;
	player.awaits_answer = player.has_sent_input = false;
	bool has_window = (x_has_new_window() || player_records()) && devices_find_window();
	if (player_records() && has_window) {
		recording_write(script, AT_SWAP);
	} else if (player_records() && script->frames >= READER_PATIENCE_FRAMES &&
	           devices.window == 0) {
		script->outcome = DEMO_NO_WINDOW;
	}
	/* A wait of 0 is for a program that blocks at once, so it is not due yet. */
	play(script->frames, -1, has_window);
	check_reader();
	return script->outcome != DEMO_GOES_ON;
}

/* The command's signal cuts the sleep short. */
void player_end(void) {
	INSIDE_REPLAY();
	if (host->send(MESSAGE_DEMO_OVER, NULL)) {
		real_sleep(END_PATIENCE_NS);
	}
}

bool player_has_sent_input(void) {
	return player.has_sent_input;
}

bool player_is_idle(int64_t since_swap_ns) {
	const struct demo_line *line = next_line();
	return since_swap_ns - player.quiet_since_ns >= FREE_WAIT_NS &&
	       !(line != NULL && line->action == DEMO_WAIT && line->frame == player.script->frames);
}

/* A menu may wait for input, and a loader for something real. Only the first answers a key. */
static void play_early_if_stuck(int64_t since_swap_ns, bool is_for_input, bool has_window) {
	const struct demo_line *line = next_line();
	if (line == NULL || !player_is_idle(since_swap_ns)) {
		connections_take_interest();
		return;
	}
	bool is_release = line->action == DEMO_UP || line->action == DEMO_RELEASE;
	bool is_soon = is_release || (player.has_answered && demo_action_is_input(line->action));
	int64_t patience_ns =
	    player.script->patience_s * NS_PER_S / (is_soon ? SHORT_PATIENCE_PARTS : 1);
	if (since_swap_ns - player.quiet_since_ns < FREE_WAIT_NS + patience_ns ||
	    !(connections_take_interest() || is_for_input)) {
		return;
	}
	player.quiet_since_ns = since_swap_ns;
	if (line->action == DEMO_DOWN || line->action == DEMO_PRESS) {
		player.has_answered = false;
		player.awaits_answer = true;
	}
	play(line->frame, line->action == DEMO_WAIT ? line->x * NS_PER_MS : -1, has_window);
}

static bool play_in_wait(int64_t since_swap_ns, bool is_for_input) {
	struct demo_script *script = player.script;
	HOLD_LOCK(&input_lock);
	bool records = player_records() && (is_for_input || since_swap_ns >= LONGEST_FRAME_NS);
	/* Before its first swap, the program may not have a window yet. */
	bool has_window = (records || devices.window == XCB_NONE) && devices_find_window();
	if (player.swaps == 0 && devices.window == XCB_NONE) {
		return false;
	}
	if (records && has_window) {
		recording_write(script, (int32_t)(since_swap_ns / NS_PER_MS));
	}
	if (play(script->frames, since_swap_ns, has_window)) {
		player.quiet_since_ns = since_swap_ns;
	}
	play_early_if_stuck(since_swap_ns, is_for_input, has_window);
	return script->outcome != DEMO_GOES_ON;
}

void player_wait(int64_t since_swap_ns, bool is_for_input) {
	if (player_goes_on() && player.script->outcome == DEMO_GOES_ON &&
	    (player.swaps > 0 || is_for_input) && play_in_wait(since_swap_ns, is_for_input)) {
		player_end();
	}
}
