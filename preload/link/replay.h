#ifndef PRELOAD_LINK_REPLAY_H
#define PRELOAD_LINK_REPLAY_H

/* How libglprof.so and libglprof-replay.so work together. The first knows of GL, frames and the
 * command; the second of clocks, seeds and input. */

#include "protocol/channel.h"
#include "protocol/replay.h"
#include "report/format/frame.h"

/* What libglprof.so offers. Each is safe from any thread. */
struct replay_host {
	/* Where the calling thread notes that it is inside a hooked GL call. */
	const bool *(*gl_flag)(void);
	/* As launcher_send(), without any bytes. */
	bool (*send)(enum message_kind kind, struct message *reply);
	void (*mark)(const char *name);
	void (*say)(const char *text);
};

struct step_result {
	int64_t held_ns; /* for which the thread has waited for the others */
	bool has_slept;  /* to keep a recording at its pace */
	bool ends_demo;
};

struct replay_library {
	/* When the process first uses GL. */
	void (*attach)(const struct replay_host *host);

	/* What `caller` is to get in place of `found`, which it has looked up in a library. */
	void *(*wrap)(const char *name, void *found, const void *caller);

	/* The next thread that this one starts will run that function, whatever it seems to run. */
	void (*announce_thread)(void *(*run)(void *), void *data);

	/* GL may draw into this X window. */
	void (*add_window)(uint32_t window);

	/* Around a swap. The first fills in all but the picture and the time held, and returns whether
	 * the frame is a demo's last. */
	bool (*describe_step)(struct step_facts *facts);
	struct step_result (*step)(void);

	/* After `ends_demo`, once the frames are safe. */
	void (*end_demo)(void);
};

#define REPLAY_TABLE glprof_replay_1

/* NULL unless a fixed step was asked for. Is set when libglprof.so is loaded. */
extern const struct replay_library *replay __attribute__((visibility("hidden")));

#endif
