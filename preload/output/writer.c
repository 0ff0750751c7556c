#include "preload/output/writer.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/output/file.h"
#include "report/format/pack.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/scope.h"

/* The thread wakes by itself, so that submitting a frame costs no system call. */
#define TICK_NS (50 * NS_PER_MS)
#define WAKE_BYTES ((size_t)1 << 20)
#define BEHIND_BYTES ((size_t)4 << 20)
#define MEMORY_PERIOD_NS (250 * NS_PER_MS)
#define TIMEOUT_NS (2 * NS_PER_S)
#define MAX_YIELDS 10000

/* A packed frame follows each. */
struct queued_frame {
	_Alignas(8) struct capture *capture;
};

void writer_init(struct writer *writer, struct writer_sources sources) {
	const struct process *process = sources.captures->process;
	SCOPED struct buffer path = {0};
	pattern_expand(process, process->settings.text[SETTING_OUTPUT], &path);
	writer->writes_stream = path_is_stream(buffer_text(&path));
	writer->sources = sources;
	writer->exit_reason = REASON_EXIT;
	pthread_mutex_init(&writer->lifecycle, NULL);
	pthread_mutex_init(&writer->lock, NULL);
	pthread_mutex_init(&writer->working, NULL);
	pthread_condattr_t attributes;
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&writer->wake, &attributes);
	pthread_condattr_destroy(&attributes);
}

void writer_submit(struct writer *writer, struct capture *capture, const struct frame *frame) {
	size_t size = sizeof(struct queued_frame) + frame_packed_size(frame);
	pthread_mutex_lock(&writer->lock);
	size_t before = writer->queue.count;
	struct queued_frame *queued =
	    before + size < QUEUE_MAX_BYTES ? (void *)buffer_room(&writer->queue, size) : NULL;
	if (queued != NULL) {
		queued->capture = capture;
		frame_pack(queued + 1, frame);
		frame_unpack(queued + 1)->lost_frames +=
		    atomic_exchange(&capture->report.frames_refused, 0);
		writer->queue.count += size;
	}
	pthread_mutex_unlock(&writer->lock);
	if (queued == NULL) {
		report_refuse(&capture->report, frame);
		capture->frames_coming--;
		log_problem("the report cannot be written fast enough; it counts the frames that are lost");
	} else if (before < WAKE_BYTES && before + size >= WAKE_BYTES) {
		pthread_cond_signal(&writer->wake);
	}
}

static void write_batch(struct writer *writer) {
	bool fast = writer->batch.count >= BEHIND_BYTES;
	for (size_t at = 0; at < writer->batch.count;) {
		struct queued_frame *queued = (void *)(writer->batch.items + at);
		struct frame *frame = frame_unpack(queued + 1);
		at += sizeof(*queued) + frame_packed_size(frame);
		int64_t now = clock_now();
		if (now - writer->memory_sampled_ns >= MEMORY_PERIOD_NS ||
		    frame->boundary == BOUNDARY_EXIT) {
			frame->memory = machine_sample_memory(*writer->sources.gpu_bytes,
			                                      writer->sources.captures->journal->size);
			frame->contention = machine_sample_contention(&writer->machine);
			writer->memory_sampled_ns = now;
		}
		activity_flag_absence(&writer->sources.captures->activity, frame);
		report_add(&queued->capture->report, frame, writer->sources.names, *writer->sources.run,
		           now);
		report_flush(&queued->capture->report, now, false, fast);
		queued->capture->frames_coming--;
		writer->progress++;
	}
	buffer_clear(&writer->batch);
}

static void explain_silence(const struct captures *captures) {
	const struct settings *settings = &captures->process->settings;
	uint64_t frames = captures->next_frame;
	if (frames == 0 || captures->main->report.frames > 0) {
		return;
	}
	char reason[256];
	if (settings->capture == CAPTURE_OPTION_MANUAL) {
		snprintf(reason, sizeof(reason),
		         "capture is manual, and was not started for the run's own report");
	} else {
		snprintf(reason, sizeof(reason),
		         "the program made %" PRIu64 " frames, and none is in the range %s", frames,
		         settings->text[SETTING_FRAMES]);
	}
	bool told = launcher_tell(captures->process, NOTE_SILENCE, reason);
	bool surprising = settings->capture != CAPTURE_OPTION_MANUAL && !told;
	log_message(surprising ? LOG_INFO : LOG_DEBUG, "nothing was recorded: %s", reason);
}

static void maintain_reports(struct writer *writer, enum writer_order order, bool pauses) {
	struct captures *captures = writer->sources.captures;
	struct capture *next;
	struct silent_time silent = captures_silence(captures);
	captures_measure_pace(captures);
	for (struct capture *capture = captures_list(captures); capture != NULL; capture = next) {
		next = capture->next;
		if (order == WRITER_END) {
			report_finish(&capture->report, writer->exit_reason, silent);
		} else if (captures_remove_if_over(captures, capture)) {
			report_finish(&capture->report, REASON_EXIT, silent);
			journal_release(captures->journal, capture->report.file.journaled);
			free(capture);
		} else if (order == WRITER_PARK) {
			report_pause(&capture->report, REASON_EXIT, silent);
			report_file_close(&capture->report.file);
		} else if (pauses) {
			report_pause(&capture->report, writer->exit_reason, silent);
		} else {
			report_flush(&capture->report, clock_now(), false, false);
			report_note_silence(&capture->report,
			                    capture == captures->current ? silent : (struct silent_time){0});
		}
	}
}

/* Also finds out whether the process has been stopped, which is no silence of the program's. */
static void wait_for_frames(struct writer *writer) {
	struct captures *captures = writer->sources.captures;
	int64_t began = clock_now();
	pthread_mutex_lock(&writer->lock);
	if (writer->order == WRITER_WORK && writer->queue.count < WAKE_BYTES) {
		struct timespec deadline = clock_timespec(began + TICK_NS);
		pthread_cond_timedwait(&writer->wake, &writer->lock, &deadline);
	}
	pthread_mutex_unlock(&writer->lock);
	writer->waited_ns += min64(clock_now() - began, TICK_NS);
	captures->seen_ns +=
	    activity_find_stop(&captures->activity, writer->waited_ns + report_file_time_ns());
}

static enum writer_order take_batch(struct writer *writer) {
	HOLD_LOCK(&writer->lock);
	struct buffer spare = writer->batch;
	writer->batch = writer->queue;
	writer->queue = spare;
	return writer->order;
}

/* An order to park is taken back if carrying it out takes too long. */
static bool may_stop(struct writer *writer, enum writer_order done) {
	HOLD_LOCK(&writer->lock);
	bool stops = done == WRITER_END || (done == WRITER_PARK && writer->order == WRITER_PARK);
	writer->stopping = stops;
	return stops;
}

static void resume_reports(struct captures *captures, enum exit_reason reason) {
	for (struct capture *each = captures_list(captures); each != NULL; each = each->next) {
		report_resume(&each->report, reason);
	}
}

/* Writes one batch, and returns the order that came with it. */
static enum writer_order work(struct writer *writer) {
	struct writer_sources sources = writer->sources;
	enum writer_store store = writer->store;
	if (store == STORED_FOR_EXEC) {
		clock_sleep(NS_PER_MS);
		return WRITER_WORK;
	}
	if (store == STORE_FOR_EXEC) {
		sources.submit_pending(sources.data);
	} else if (store == STORE_NONE) {
		resume_reports(sources.captures, REASON_NONE);
	}
	bool wanted = store == STORE_FOR_EXIT || store == STORE_FOR_EXEC;
	uint64_t frames = sources.captures->next_frame;
	if (store == STORE_FOR_EXIT || store == STORED_FOR_EXIT) {
		wait_for_frames(writer);
	}
	enum writer_order order = take_batch(writer);
	pthread_mutex_lock(&writer->working);
	write_batch(writer);
	if (order == WRITER_END) {
		explain_silence(sources.captures);
	}
	maintain_reports(writer, order, store != STORE_NONE);
	/* Of a thread that renders on, the last frames will be missing. */
	if (store != STORE_NONE && store != STORE_FOR_EXEC && order == WRITER_WORK &&
	    sources.captures->next_frame != frames) {
		resume_reports(sources.captures, writer->exit_reason);
	}
	pthread_mutex_unlock(&writer->working);
	if (wanted) {
		atomic_compare_exchange_strong(&writer->store, &store,
		                               store == STORE_FOR_EXIT ? STORED_FOR_EXIT : STORED_FOR_EXEC);
	} else if (order == WRITER_WORK) {
		sources.tick(sources.data);
	}
	return order;
}

/* A program that hangs never reads the times of its last frames. */
static void write_frames_in_flight(void *data) {
	struct writer *writer = data;
	writer->sources.submit_pending(writer->sources.data);
	take_batch(writer);
	HOLD_LOCK(&writer->working);
	write_batch(writer);
}

static void *run(void *data) {
	struct writer *writer = data;
	struct captures *captures = writer->sources.captures;
	bool all_syscalls = captures->process->settings.syscalls == SYSCALLS_ALL;
	writer->thread_id = (pid_t)syscall(SYS_gettid);
	if (all_syscalls) {
		pthread_setname_np(pthread_self(), "glprof");
		thread_leave_descriptor_table();
	}
	log_defer_on_this_thread();
	machine_sample_contention(&writer->machine);
	captures->activity.checked_ns = 0;
	enum writer_order order;
	do {
		if (writer->store == STORE_NONE) {
			wait_for_frames(writer);
		}
		if (all_syscalls) {
			control_serve(&writer->control, captures, write_frames_in_flight, writer);
		}
		order = work(writer);
	} while (!may_stop(writer, order));
	checked_fd_close(&writer->control);
	return NULL;
}

static void start_locked(struct writer *writer) {
	if (writer->running || writer->ended) {
		return;
	}
	writer->order = WRITER_WORK;
	writer->stopping = false;
	writer->running = thread_start_quietly(&writer->thread, run, writer);
	if (!writer->running) {
		log_problem("cannot start a thread to write the report");
	}
}

void writer_start(struct writer *writer) {
	HOLD_LOCK(&writer->lifecycle);
	start_locked(writer);
}

void writer_add_thread(struct writer *writer) {
	HOLD_LOCK(&writer->lifecycle);
	writer->threads++;
	if (writer->parked) {
		start_locked(writer);
	}
}

static struct timespec next_deadline(void) {
	return clock_timespec(clock_read(CLOCK_REALTIME) + TIMEOUT_NS);
}

/* Returns false if the thread has stopped making progress. */
static bool join(struct writer *writer) {
	NO_CANCELLING();
	unsigned progress;
	do {
		progress = writer->progress;
		struct timespec deadline = next_deadline();
		writer->running = pthread_timedjoin_np(writer->thread, NULL, &deadline) != 0;
	} while (writer->running && writer->progress != progress);
	return !writer->running;
}

/* Every wait is bounded: a signal handler may call exit() while this very thread holds a lock. */
static bool give_order(struct writer *writer, enum writer_order order) {
	struct timespec deadline = next_deadline();
	if (pthread_mutex_timedlock(&writer->lock, &deadline) != 0) {
		return false;
	}
	bool heard = !writer->stopping;
	writer->order = order;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_signal(&writer->wake);
	return heard;
}

static void say_stuck(const struct writer *writer) {
	const struct capture *main = writer->sources.captures->main;
	const struct process *process = writer->sources.captures->process;
	SCOPED struct buffer path = {0};
	SCOPED struct buffer text = {0};
	struct stat status;
	pattern_expand(process, process->settings.text[SETTING_OUTPUT], &path);
	/* Asking about a file on a disk that has hung would hang too. */
	bool is_pipe =
	    writer->writes_stream && stat(buffer_text(&path), &status) == 0 && S_ISFIFO(status.st_mode);
	buffer_printf(&text, "%s %s; %" PRIu64 " of %" PRIu64 " frames were lost", buffer_text(&path),
	              is_pipe ? "is a FIFO with no reader, or too slow a one" : "does not answer",
	              main->frames_admitted - main->report.frames_stored,
	              (uint64_t)main->frames_admitted);
	launcher_say_loss(process, buffer_text(&text));
}

/* Returns false if the thread is stuck, and goes on. */
static bool park_locked(struct writer *writer) {
	if (!writer->running || !give_order(writer, WRITER_PARK)) {
		return !writer->running;
	}
	if (!join(writer) && (give_order(writer, WRITER_WORK) || !join(writer))) {
		return false;
	}
	writer->parked = true;
	/* The kernel counts a thread for a moment after it was joined. */
	for (int i = 0; i < MAX_YIELDS && thread_is_alive(writer->thread_id); i++) {
		sched_yield();
	}
	return true;
}

void writer_remove_thread(struct writer *writer, bool was_added, bool may_park) {
	HOLD_LOCK(&writer->lifecycle);
	writer->threads -= was_added;
	if (may_park && writer->threads == 0 && !park_locked(writer)) {
		give_order(writer, WRITER_PARK); /* whenever the disk answers, the process can end */
	}
}

void writer_rest(struct writer *writer, bool (*is_idle)(void *data)) {
	HOLD_LOCK(&writer->lifecycle);
	/* Closing a pipe would tell its reader that the report has ended. */
	if (!writer->writes_stream && is_idle(writer->sources.data)) {
		park_locked(writer);
	}
}

void writer_store(struct writer *writer, enum writer_store reason) {
	NO_CANCELLING();
	writer->store = reason;
	unsigned progress = writer->progress;
	int64_t deadline = clock_now() + TIMEOUT_NS;
	while (writer->running && writer->store == reason && clock_now() < deadline) {
		clock_sleep(NS_PER_MS / 4);
		deadline = writer->progress != progress ? clock_now() + TIMEOUT_NS : deadline;
		progress = writer->progress;
	}
}

void writer_go_on(struct writer *writer) {
	writer->store = STORE_NONE;
}

void writer_end(struct writer *writer) {
	struct timespec deadline = next_deadline();
	if (pthread_mutex_timedlock(&writer->lifecycle, &deadline) != 0) {
		return;
	}
	/* A program that had closed OpenGL was not hung, however long ago its last frame is. */
	if (!writer->running && writer->exit_reason == REASON_HANDLER) {
		writer->exit_reason = REASON_EXIT;
	}
	if (writer->sources.captures->next_frame > 0) {
		start_locked(writer);
	}
	if (writer->running && !writer->ended && give_order(writer, WRITER_END) && !join(writer)) {
		say_stuck(writer);
	}
	writer->ended = true;
	pthread_mutex_unlock(&writer->lifecycle);
}

void writer_end_at_once(struct writer *writer) {
	struct timespec deadline = next_deadline();
	if (writer->store == STORED_FOR_EXIT &&
	    pthread_mutex_timedlock(&writer->working, &deadline) == 0) {
		report_say_summary(&writer->sources.captures->main->report);
	} else {
		writer_end(writer);
	}
}
