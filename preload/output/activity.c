#include "preload/output/activity.h"

#include <stdio.h>
#include <sys/syscall.h>

#include "preload/base/files.h"
#include "preload/base/launcher.h"
#include "preload/base/usage.h"
#include "util/clock.h"

#define SHORTEST_STOP_NS (200 * NS_PER_MS) /* twice the period by which a cgroup throttles */

bool activity_turn_is_ending(const struct activity *activity, const struct process *process) {
	return process->takes_turns && activity->frames_left <= 1 &&
	       clock_now() >= activity->unheld_until_ns;
}

bool activity_end_frame(struct activity *activity, const struct process *process,
                        bool in_software) {
	if (!activity_turn_is_ending(activity, process)) {
		activity->frames_left -= activity->frames_left > 1;
		return false;
	}
	struct message reply = {0};
	uint32_t frames;
	int64_t asked_ns = clock_now();
	bool answered =
	    launcher_send(process, MESSAGE_TURN, &in_software, sizeof(in_software), -1, &reply);
	if (reply.bytes.count == sizeof(frames)) {
		memcpy(&frames, reply.bytes.items, sizeof(frames));
		activity->frames_left = frames;
		activity->paused_ns = asked_ns;
		activity->resumed_ns = clock_now();
		activity->turn_began = true;
	} else {
		activity->unheld_until_ns = clock_now() + NS_PER_S;
	}
	array_finish(&reply.bytes);
	return answered;
}

/* Only the frame of another context can hold the pause itself. */
void activity_flag_turn(struct activity *activity, struct frame *frame) {
	if (frame->start_ns < activity->paused_ns - (activity->resumed_ns - activity->paused_ns) / 2 &&
	    frame->boundary == BOUNDARY_SWAP) {
		frame->interruption = INTERRUPTION_STOPPED;
	} else if (activity->turn_began) {
		activity->turn_began = false;
		frame->interruption = INTERRUPTION_TURN;
	}
}

void activity_flag_absence(struct activity *activity, struct frame *frame) {
	int64_t end_ns = frame->start_ns + frame->frame_ns;
	if (frame->gap_ns > 0 && activity->hidden_ns != 0 && activity->shown_ns == 0) {
		activity->shown_ns =
		    frame->start_ns - 1; /* a new window has taken the place of a lost one */
	}
	bool was_shown = activity->shown_ns != 0 && frame->start_ns > activity->shown_ns;
	if (activity->hidden_ns != 0 && end_ns > activity->hidden_ns && !was_shown) {
		frame->interruption = INTERRUPTION_HIDDEN;
	}
	if (min64(end_ns, activity->continued_ns) - max64(frame->start_ns, activity->stopped_ns) >
	    (activity->continued_ns - activity->stopped_ns) / 2) {
		frame->interruption = INTERRUPTION_STOPPED;
	}
}

/* No handler may be installed for SIGCONT. But time in which this thread neither ran, nor waited
 * for a core, nor waited as it had asked to, is time in which no thread could run. */
int64_t activity_find_stop(struct activity *activity, int64_t waited_ns) {
	int64_t now = clock_now();
	int64_t explained_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + usage_queue_wait_ns() + waited_ns;
	int64_t lost_ns = now - activity->checked_ns - (explained_ns - activity->explained_ns);
	bool stopped = activity->checked_ns != 0 && lost_ns >= SHORTEST_STOP_NS;
	if (stopped) {
		activity->stopped_ns = activity->checked_ns;
		activity->continued_ns = now;
	}
	activity->checked_ns = now;
	activity->explained_ns = explained_ns;
	return stopped ? lost_ns : 0;
}

static bool waits_for_events(pid_t thread) {
	static const uint64_t calls[] = {
	    SYS_ppoll,      SYS_pselect6,     SYS_epoll_pwait,
#ifndef __aarch64__
	    SYS_poll,       SYS_select,       SYS_epoll_wait,
#endif
#ifdef __i386__
	    SYS__newselect, SYS_ppoll_time64, SYS_pselect6_time64,
#endif
	};
	char path[64];
	uint64_t call;
	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", thread);
	file_read_numbers(path, &call, 1);
	bool found = false;
	for (size_t i = 0; i < LENGTH(calls); i++) {
		found |= call == calls[i];
	}
	return found;
}

/* A swap that never returns waits for events too. */
enum silence activity_silence(const struct activity *activity) {
	if (activity->hidden_ns != 0 && activity->shown_ns == 0) {
		return SILENCE_HIDDEN;
	}
	return !activity->in_swap && waits_for_events(activity->thread) ? SILENCE_IDLE
	                                                                : SILENCE_UNEXPLAINED;
}
