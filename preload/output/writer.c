#include "preload/output/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/output/control.h"
#include "preload/session.h"
#include "util/clock.h"

/* The thread wakes by itself, so that submitting a frame costs no system call. */
#define TICK_NS (50 * NS_PER_MS)
#define WAKE_BYTES ((size_t)1 << 20)
#define HURRY_BYTES ((size_t)4 << 20)
#define MEMORY_PERIOD_NS (250 * NS_PER_MS)
#define PATIENCE_NS (2 * NS_PER_S)

/* A packed frame follows each. */
struct parcel {
	_Alignas(8) struct capture *capture;
};

void writer_init(struct writer *writer, struct session *session) {
	writer->session = session;
	pthread_mutex_init(&writer->lifecycle, NULL);
	pthread_mutex_init(&writer->lock, NULL);
	pthread_condattr_t attributes;
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&writer->wake, &attributes);
	pthread_condattr_destroy(&attributes);
}

void writer_submit(struct writer *writer, struct capture *capture, const struct frame *frame) {
	size_t size = sizeof(struct parcel) + frame_packed_size(frame);
	pthread_mutex_lock(&writer->lock);
	size_t before = writer->queue.count;
	struct parcel *parcel =
	    before + size < QUEUE_MAX_BYTES ? (void *)buffer_room(&writer->queue, size) : NULL;
	if (parcel != NULL) {
		parcel->capture = capture;
		frame_pack(parcel + 1, frame);
		frame_unpack(parcel + 1)->lost_frames += atomic_exchange(&capture->frames_lost, 0);
		writer->queue.count += size;
	}
	pthread_mutex_unlock(&writer->lock);
	if (parcel == NULL) {
		capture->frames_lost++;
		capture->frames_coming--;
		log_problem("the report cannot be written fast enough; it counts the frames that are lost");
	} else if (before < WAKE_BYTES && before + size >= WAKE_BYTES) {
		pthread_cond_signal(&writer->wake);
	}
}

static struct memory sample_memory(const struct session *session) {
	char text[128] = "";
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		return (struct memory){0};
	}
	bool got = read(fd, text, sizeof(text) - 1) > 0;
	close(fd);
	char *resident;
	uint64_t page = got ? (uint64_t)getpagesize() : 0;
	uint64_t virtual_pages = strtoull(text, &resident, 10);
	return (struct memory){(uint64_t)max64(session->gpu_bytes, 0),
	                       strtoull(resident, NULL, 10) * page, virtual_pages * page};
}

static void write_batch(struct writer *writer) {
	bool hurry = writer->batch.count >= HURRY_BYTES;
	for (size_t at = 0; at < writer->batch.count;) {
		struct parcel *parcel = (void *)(writer->batch.items + at);
		struct frame *frame = frame_unpack(parcel + 1);
		at += sizeof(*parcel) + frame_packed_size(frame);
		int64_t now = clock_now();
		if (now - writer->memory_sampled_ns >= MEMORY_PERIOD_NS ||
		    frame->boundary == BOUNDARY_EXIT) {
			frame->memory = sample_memory(writer->session);
			writer->memory_sampled_ns = now;
		}
		report_add(&parcel->capture->report, frame, &writer->session->names, now);
		report_flush(&parcel->capture->report, now, false, hurry);
		parcel->capture->frames_coming--;
		writer->progress++;
	}
	buffer_clear(&writer->batch);
}

static void explain_silence(struct session *session) {
	const struct settings *settings = &session->process->settings;
	uint64_t frames = session->captures.next_frame;
	if (frames == 0 || session->captures.main->report.frames > 0) {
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
	process_tell_launcher(session->process, MANIFEST_REASON, reason);
	bool surprising =
	    settings->capture != CAPTURE_OPTION_MANUAL && session->process->manifest == NULL;
	log_message(surprising ? LOG_INFO : LOG_DEBUG, "nothing was recorded: %s", reason);
}

static void tend_reports(struct writer *writer, enum writer_order order) {
	struct captures *captures = &writer->session->captures;
	struct capture *next;
	for (struct capture *capture = captures_list(captures); capture != NULL; capture = next) {
		next = capture->next;
		if (order == WRITER_END) {
			report_finish(&capture->report, capture->frames_lost);
		} else if (captures_retire(captures, capture)) {
			report_finish(&capture->report, capture->frames_lost);
			free(capture);
		} else {
			report_flush(&capture->report, clock_now(), order == WRITER_PARK, false);
			if (order == WRITER_PARK) {
				report_file_close(&capture->report.file);
			}
		}
	}
}

static enum writer_order take_batch(struct writer *writer) {
	pthread_mutex_lock(&writer->lock);
	if (writer->order == WRITER_WORK && writer->queue.count < WAKE_BYTES) {
		struct timespec deadline = clock_timespec(clock_now() + TICK_NS);
		pthread_cond_timedwait(&writer->wake, &writer->lock, &deadline);
	}
	struct buffer spare = writer->batch;
	writer->batch = writer->queue;
	writer->queue = spare;
	enum writer_order order = writer->order;
	pthread_mutex_unlock(&writer->lock);
	return order;
}

static void *run(void *data) {
	struct writer *writer = data;
	pthread_setname_np(pthread_self(), "glprof");
	thread_leave_descriptor_table();
	log_defer_on_this_thread();
	enum writer_order order = WRITER_WORK;
	while (order == WRITER_WORK) {
		control_serve(&writer->control, writer->session);
		order = take_batch(writer);
		write_batch(writer);
		if (order == WRITER_END) {
			explain_silence(writer->session);
		}
		tend_reports(writer, order);
		if (order == WRITER_WORK) {
			registry_knock(&writer->session->registry);
		}
	}
	checked_fd_close(&writer->control);
	return NULL;
}

static void start_locked(struct writer *writer) {
	if (writer->running || writer->ended) {
		return;
	}
	writer->order = WRITER_WORK;
	writer->running = thread_start_quietly(&writer->thread, run, writer);
	if (!writer->running) {
		log_problem("cannot start a thread to write the report");
	}
}

void writer_start(struct writer *writer) {
	if (!writer->running) {
		pthread_mutex_lock(&writer->lifecycle);
		start_locked(writer);
		pthread_mutex_unlock(&writer->lifecycle);
	}
}

void writer_resume(struct writer *writer) {
	pthread_mutex_lock(&writer->lifecycle);
	if (writer->parked) {
		start_locked(writer);
	}
	pthread_mutex_unlock(&writer->lifecycle);
}

static struct timespec patience(void) {
	return clock_timespec(clock_read(CLOCK_REALTIME) + PATIENCE_NS);
}

/* Every wait is bounded: a signal handler may call exit() while this very thread holds a lock. */
static void stop_locked(struct writer *writer, enum writer_order order) {
	struct timespec deadline = patience();
	if (!writer->running || pthread_mutex_timedlock(&writer->lock, &deadline) != 0) {
		return;
	}
	writer->order = order;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_signal(&writer->wake);
	unsigned progress;
	do {
		progress = writer->progress;
		deadline = patience();
		writer->running = pthread_timedjoin_np(writer->thread, NULL, &deadline) != 0;
	} while (writer->running && writer->progress != progress);
	if (writer->running) {
		log_problem("the disk does not answer; the end of the report is lost");
	}
}

void writer_park(struct writer *writer) {
	pthread_mutex_lock(&writer->lifecycle);
	if (writer->session->registry.threads == 0) {
		writer->parked |= writer->running;
		stop_locked(writer, WRITER_PARK);
	}
	pthread_mutex_unlock(&writer->lifecycle);
}

void writer_end(struct writer *writer) {
	struct timespec deadline = patience();
	if (pthread_mutex_timedlock(&writer->lifecycle, &deadline) != 0) {
		return;
	}
	if (writer->session->captures.next_frame > 0) {
		start_locked(writer);
	}
	stop_locked(writer, WRITER_END);
	writer->ended = true;
	pthread_mutex_unlock(&writer->lifecycle);
}
