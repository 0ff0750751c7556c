#include "cli/tracy/playback.h"

#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/signals.h"
#include "report/compare/run.h"
#include "report/format/json/value.h"
#include "report/format/read/input.h"
#include "report/render/trace/tracy.h"
#include "util/clock.h"
#include "util/message.h"

#define POLL_NS (20 * NS_PER_MS)
/* A growing report comes in bursts; playing this much late smooths them out. */
#define LIVE_DELAY_NS (700 * NS_PER_MS)
/* How much of a live run is kept for a viewer that has yet to connect. */
#define BACKLOG_NS (5 * NS_PER_S)

struct playback {
	const struct playback_options *options;
	struct input input;
	int channel; /* closes when the program has ended; -1 if we did not start it */
};

/* The client reads its strings until the process ends. */
static struct tracy_player player;

const char *option_port(const struct option_row *row, char *text) {
	uint64_t port;
	bool valid = option_count(&(struct option_row){.target = &port}, text) == NULL && port >= 1 &&
	             port <= UINT16_MAX;
	return valid ? option_text(row, text) : "a port from 1 to 65535";
}

static bool load_client(const struct playback_options *options) {
	setenv("TRACY_ONLY_LOCALHOST", options->everywhere ? "0" : "1", true);
	setenv("TRACY_ONLY_IPV4", "1", false);    /* else loopback would be ::1 alone */
	setenv("TRACY_NO_SYS_TRACE", "1", false); /* it would sample glprof, not the program */
	if (options->port != NULL) {
		setenv("TRACY_PORT", options->port, true);
	}
	const char *problem =
	    tracy_player_load(&player, options->client != NULL ? options->client : "libTracyClient.so");
	if (problem != NULL) {
		say("no Tracy client (%s). Install the one that matches your viewer, such as conda-forge's "
		    "tracy-profiler-client, or build Tracy with -DBUILD_SHARED_LIBS=ON -DTRACY_ENABLE=ON; "
		    "then name it with --tracy-client",
		    problem);
		return false;
	}
	say("waiting for a Tracy viewer on %s", options->everywhere ? "all interfaces" : "127.0.0.1");
	return true;
}

static bool program_has_ended(const struct playback *playback) {
	return playback->channel >= 0 && poll(&(struct pollfd){playback->channel, POLLIN, 0}, 1, 0) > 0;
}

/* The library holds a lock on its report for as long as it writes. */
static bool is_growing(const struct playback *playback) {
	return playback->options->follow && !program_has_ended(playback) &&
	       (flock(playback->input.fd, LOCK_SH | LOCK_NB) != 0 ||
	        flock(playback->input.fd, LOCK_UN) != 0);
}

static bool wait_for_more(void *data) {
	const struct playback *playback = data;
	bool growing = is_growing(playback);
	if (growing) {
		clock_sleep(POLL_NS);
	}
	struct stat status;
	return growing || (fstat(playback->input.fd, &status) == 0 && S_ISREG(status.st_mode) &&
	                   lseek(playback->input.fd, 0, SEEK_CUR) < status.st_size);
}

/* Returns the first frame to play. Until a viewer comes, a live run moves on. */
static const struct frame *wait_for_viewer(struct playback *playback) {
	const struct frame *frame = input_next(&playback->input);
	int64_t began = clock_now() - (frame != NULL ? frame->start_ns : 0);
	int64_t started = started_ns(text_at(reader_run(playback->input.reader), "started"));
	if (started != 0) {
		began = clock_now() - (clock_read(CLOCK_REALTIME) - started);
	}
	while (frame != NULL) {
		if (is_growing(playback) &&
		    began + frame->start_ns + frame->frame_ns < clock_now() - BACKLOG_NS) {
			frame = input_next(&playback->input);
		} else if (player.client.connected()) {
			return frame;
		} else if (program_has_ended(playback)) {
			break;
		} else {
			clock_sleep(POLL_NS);
		}
	}
	return NULL;
}

static int play(struct playback *playback, const char *path) {
	struct input *input = &playback->input;
	if (!input_open_following(input, path, wait_for_more, playback)) {
		input_close(input);
		return EXIT_UNUSABLE;
	}
	struct timeline timeline = {.sink = &tracy_sink, .data = &player, .reader = input->reader};
	const struct frame *frame = wait_for_viewer(playback);
	bool viewed = frame != NULL;
	player.origin_ns = clock_now() + (is_growing(playback) ? LIVE_DELAY_NS : POLL_NS) -
	                   (viewed ? frame->start_ns : 0);
	for (; frame != NULL && player.client.connected(); frame = input_next(input)) {
		for (int64_t early; (early = player.origin_ns + frame->start_ns - clock_now()) > 0 &&
		                    player.client.connected();) {
			clock_sleep(min64(early, NS_PER_S));
		}
		timeline_add(&timeline, frame);
	}
	bool usable = input_check(input);
	if (usable && (frame != NULL || !viewed)) {
		say("%s; to play the whole report, run: glprof tracy %s",
		    viewed ? "the Tracy viewer left" : "no Tracy viewer connected", path);
	}
	if (player.contexts_left_out) {
		say("Tracy takes %d GPU contexts; the others were left out", TRACY_MAX_CONTEXTS);
	}
	timeline_finish(&timeline);
	input_close(input);
	return usable ? EXIT_OK : EXIT_UNUSABLE;
}

int playback_file(const struct playback_options *options, const char *path) {
	struct playback playback = {options, .channel = -1};
	return load_client(options) ? play(&playback, path) : EXIT_UNUSABLE;
}

static int play_first_report(struct playback *playback, struct inbox *inbox) {
	for (bool last_look = false; !last_look; clock_sleep(POLL_NS)) {
		last_look = program_has_ended(playback);
		const struct buffer *notes = inbox_read_notes(inbox);
		BUFFER_EACH_STRING (note, notes) {
			if (note[0] == NOTE_REPORT) {
				return play(playback, note + 1);
			}
		}
	}
	return EXIT_OK;
}

int playback_live_start(const struct playback_options *options, struct inbox *inbox) {
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
		return -1;
	}
	fflush(NULL);
	if (fork() == 0) {
		close(ends[0]);
		signals_release();
		struct playback playback = {options, .channel = ends[1]};
		exit(load_client(options) ? play_first_report(&playback, inbox) : EXIT_UNUSABLE);
	}
	close(ends[1]);
	return ends[0];
}

void playback_live_end(int channel) {
	char byte;
	if (channel >= 0 && shutdown(channel, SHUT_WR) == 0) {
		while (read(channel, &byte, 1) > 0) {
		}
	}
}
