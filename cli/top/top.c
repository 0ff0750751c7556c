#include "cli/top/top.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files/rewrite.h"
#include "cli/process/remote.h"
#include "cli/top/board.h"
#include "cli/top/terminal.h"
#include "protocol/channel.h"
#include "report/analyze/load.h"
#include "report/finding/finding.h"
#include "report/format/json/value.h"
#include "report/format/read/input.h"
#include "report/render/status_text.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/path.h"

#define REDRAW_MS 250
#define STATUS_PERIOD_NS NS_PER_S
#define STALLED_NS (2 * NS_PER_S)
#define MESSAGE_NS (4 * NS_PER_S)

struct top {
	pid_t pid;            /* 0 if no process is known to write the report */
	json_t *status;       /* its last one */
	bool follows_process; /* to whichever report it writes */
	bool ended, quits;
	bool behind; /* the report has more than has been read */
	struct buffer path, message;
	struct input input;
	struct recent recent;
	struct symbols symbols;
	json_t *conclusion; /* the finding of the whole report, while it has no more to come */
	int by;             /* KEY_COUNT for the one that tells most */
	int64_t asked_ns, drawn_ns, message_ns, grown_ns;
	int64_t advanced_ns; /* when the status last told of a new frame */
};

static bool is_same_file(const char *a, const char *b) {
	struct stat file;
	return stat(b, &file) == 0 && path_leads_to(a, &file);
}

static pid_t writer_of(const char *path) {
	SCOPED struct pid_list pids = {0};
	pid_t writer = 0;
	proc_list(&pids, remote_listens);
	for (size_t i = 0; writer == 0 && i < pids.count; i++) {
		json_auto_t *status = remote_ask(pids.items[i], MESSAGE_STATUS);
		writer = is_same_file(text_at(status, "path"), path) ? pids.items[i] : 0;
	}
	return writer;
}

/* A process that has let go of OpenGL for a while does not answer either. */
static void take_status(struct top *top, json_t *status) {
	top->asked_ns = clock_now();
	if (status != NULL) {
		if (top->advanced_ns == 0 ||
		    number_at(status, "frames") != number_at(top->status, "frames")) {
			top->advanced_ns = top->asked_ns;
		}
		json_decref(top->status);
		top->status = status;
	} else if (proc_living_thread(top->pid) == 0) {
		top->ended = true;
		top->pid = 0;
	}
}

static struct view view_of(struct top *top) {
	struct view view = {buffer_text(&top->path), top->input.reader, &top->recent.latest,
	                    &top->symbols, .by = top->by};
	view.why = top->input.reader != NULL ? reader_why(top->input.reader) : NULL;
	view.awaits_stacks = text_at(top->status, STATUS_STACKS_KEY)[0] != '\0';
	if (top->by == KEY_COUNT) {
		view_choose_key(&view);
	}
	return view;
}

/* Why the figures on the screen are not those of the present, if they are not. */
static void add_notice(struct buffer *out, const struct top *top) {
	int64_t stalled_ns = top->asked_ns - top->advanced_ns;
	if (clock_now() - top->message_ns < MESSAGE_NS) {
		buffer_add(out, top->message.items, top->message.count);
	} else if (top->behind) {
		buffer_add_text(out, "Catching up with the report");
	} else if (top->pid != 0 && top->advanced_ns != 0 && stalled_ns >= STALLED_NS) {
		buffer_printf(out, "No frame for %.0f s", (double)stalled_ns / 1e9);
	} else if (top->pid != 0 && !json_is_true(json_object_get(top->status, "recording"))) {
		buffer_add_text(out, "Capture is off");
		status_add_pace(out, top->status);
	}
}

static void draw(struct top *top) {
	const struct summary *latest = &top->recent.latest;
	struct view view = view_of(top);
	SCOPED struct buffer heading = {0};
	SCOPED struct buffer state = {0};
	SCOPED struct buffer notice = {0};
	if (latest->rows.count > 0) {
		buffer_printf(&heading, "%s on %s", latest->source, latest->gpu);
	} else {
		buffer_add_text(&heading,
		                top->status != NULL ? text_at(top->status, "program") : view.file);
	}
	if (top->pid != 0) {
		status_add_text(&state, top->status);
	} else {
		buffer_printf(&state, "%s%s",
		              top->ended ? "The program has ended. Its report is " : "Following ",
		              view.file);
	}
	add_notice(&notice, top);
	top->drawn_ns = clock_now();
	bool has_frames = latest->rows.count > 0;
	json_auto_t *finding = json_is_object(top->conclusion) ? json_incref(top->conclusion)
	                       : has_frames                    ? finding_of(&view)
	                                                       : NULL;
	board_draw(&(struct board){buffer_text(&heading), buffer_text(&state), buffer_text(&notice),
	                           top->pid != 0, &top->recent, has_frames ? &view : NULL, finding});
}

/* What it prints stays on the terminal, for when top has ended. */
static void take_snapshot(struct top *top) {
	SCOPED struct buffer name = {0};
	if (top->pid != 0) {
		take_status(top, remote_ask(top->pid, MESSAGE_FLUSH));
	}
	terminal_leave();
	bool ok = top->path.count > 0 &&
	          snapshot_write(buffer_text(&top->path), text_at(top->status, STATUS_STACKS_KEY),
	                         &name, SNAPSHOT_SECONDS);
	buffer_clear(&top->message);
	buffer_printf(&top->message, "%s%s", ok ? "Wrote " : "No snapshot could be taken",
	              ok ? buffer_text(&name) : "");
	top->message_ns = clock_now();
}

static void obey(struct top *top, int key) {
	static const enum key next_keys[KEY_COUNT] = {[KEY_PROGRAM] = KEY_TARGET,
	                                              [KEY_TARGET] = KEY_GROUP,
	                                              [KEY_GROUP] = KEY_SITE,
	                                              [KEY_SITE] = KEY_CALL,
	                                              [KEY_CALL] = KEY_PROGRAM};
	if (key == PRESSED_QUIT) {
		top->quits = true;
	} else if (key == 'b') {
		top->by = next_keys[view_of(top).by];
	} else if (key == 's') {
		take_snapshot(top);
	} else if (key == 'c' && top->pid != 0) {
		bool records = json_is_true(json_object_get(top->status, "recording"));
		take_status(top, records ? remote_stop(top->pid) : remote_ask(top->pid, MESSAGE_START));
	}
}

/* The report that the followed process writes now, if that is not the one being shown; or NULL. */
static const char *other_path(struct top *top) {
	const char *path = text_at(top->status, "path");
	bool differs = path[0] != '\0' && strcmp(path, buffer_text(&top->path)) != 0;
	return top->follows_process && differs ? path : NULL;
}

/* Returns whether to go on with this report. */
static bool attend(struct top *top, int wait_ms) {
	if (top->pid != 0 && clock_now() - top->asked_ns > STATUS_PERIOD_NS) {
		take_status(top, remote_ask(top->pid, MESSAGE_STATUS));
	}
	draw(top);
	obey(top, terminal_key(wait_ms));
	return !top->quits && other_path(top) == NULL;
}

/* JSON's null if it cannot be read. */
static json_t *conclude(const char *path) {
	SCOPED_BY(loaded_run_finish) struct loaded_run run;
	struct load_request request = {.more_keys = FINDING_KEYS, .warned = true, .quiet = true};
	return load_report(&run, path, &request) ? finding_of(&run.view) : json_null();
}

/* At the end of the file. A report that says how its run ended has no more to come. */
static bool await_frames(void *data) {
	struct top *top = data;
	enum exit_reason reason = reader_status(top->input.reader).exit_reason;
	top->behind = false;
	bool is_over = (reason != REASON_NONE && reason != REASON_SILENT) || top->ended;
	if (is_over) {
		recent_end(&top->recent, top->input.reader);
	}
	/* A copy of a report may not say that it is whole. */
	bool is_still = top->pid == 0 && clock_now() - top->grown_ns > STALLED_NS;
	if ((is_over || is_still) && top->conclusion == NULL) {
		top->conclusion = conclude(buffer_text(&top->path));
	}
	return attend(top, REDRAW_MS);
}

static void forget_conclusion(struct top *top) {
	json_decref(top->conclusion);
	top->conclusion = NULL;
}

static bool follow_report(struct top *top) {
	bool ok = input_open_following(&top->input, buffer_text(&top->path), await_frames, top);
	bool goes_on = true;
	top->behind = true;
	for (const struct frame *frame; ok && goes_on && (frame = input_next(&top->input)) != NULL;) {
		forget_conclusion(top);
		top->grown_ns = clock_now();
		recent_add(&top->recent, frame, top->input.reader);
		goes_on = clock_now() - top->drawn_ns < 2 * NS_PER_MS * REDRAW_MS || attend(top, 0);
	}
	const char *error = ok ? reader_status(top->input.reader).error : "it cannot be read";
	if (error != NULL) {
		terminal_leave();
		say("%s: %s", top->input.name, error);
	}
	forget_conclusion(top);
	recent_finish(&top->recent);
	recent_init(&top->recent);
	symbols_finish(&top->symbols);
	top->symbols = (struct symbols){0};
	input_close(&top->input);
	return error == NULL;
}

static bool show(struct top *top) {
	bool ok = true;
	while (ok && !top->quits) {
		const char *path = other_path(top);
		if (path != NULL) {
			buffer_clear(&top->path);
			buffer_add_text(&top->path, path);
		}
		if (top->path.count > 0) {
			ok = follow_report(top);
		} else {
			attend(top, REDRAW_MS);
		}
	}
	if (ok) {
		terminal_leave();
	}
	return ok;
}

/* A file whose name is a number goes before a process. `word` may be NULL. */
static bool find_subject(struct top *top, const char *word) {
	top->follows_process =
	    word == NULL || (!path_is_file(word) && remote_parse_pid(word, &top->pid));
	if (!top->follows_process && !path_is_file(word)) {
		say("%s: is neither a report nor a process id", word);
		return false;
	}
	if (!top->follows_process) {
		buffer_add_text(&top->path, word);
		top->pid = writer_of(word);
	} else if (word == NULL && !remote_choose(&top->pid, isatty(STDIN_FILENO))) {
		return false;
	}
	if (top->pid != 0 && (top->status = remote_ask(top->pid, MESSAGE_STATUS)) == NULL) {
		remote_say_failure(top->pid, errno);
		return false;
	}
	return true;
}

bool top_show(const char *subject) {
	struct top top = {.by = KEY_COUNT};
	recent_init(&top.recent);
	bool ok = find_subject(&top, subject) && terminal_open() && show(&top);
	recent_finish(&top.recent);
	json_decref(top.status);
	array_finish(&top.path);
	array_finish(&top.message);
	return ok;
}
