#include "cli/journal/recover.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/journal/view.h"
#include "report/format/write/claim.h"
#include "util/io.h"
#include "util/message.h"
#include "util/path.h"

struct job {
	struct recovery *recovery;
	struct journal_view *view;
	const struct journal_report *report;
	const struct journal_progress *progress;
	struct buffer path;
	int fd;
	off_t size;
	int failure; /* an errno, or 0 */
};

/* The kernel refuses this seal for as long as a process has the memory mapped. */
bool journal_is_final(int fd) {
	return fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK) == 0;
}

static bool must_stay(const void *notes, const char *path) {
	return !file_is_report(path) || notes_have(notes, NOTE_REPORT, path);
}

static int claim_anew(struct job *job) {
	struct claim claim = {&job->path, job->recovery->pid, job->report->unique ? NULL : must_stay,
	                      job->recovery->notes, false};
	int fd = claim_file(&claim);
	if (claim.replaced_old) {
		say(REPLACED_OLD_FORMAT, buffer_text(&job->path));
	}
	return fd;
}

/* A file loses what was written after the journal last heard of it: half a member, or frames that
 * the journal still has. */
static int open_again(struct job *job) {
	const char *path = buffer_text(&job->path);
	bool is_stream = path_is_stream(path);
	struct stat status = {0};
	int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0) {
		return -1;
	}
	fstat(fd, &status);
	bool same = status.st_ino == job->progress->inode || (is_stream && job->progress->inode == 0);
	errno = ESTALE;
	if (same &&
	    (is_stream ? fcntl(fd, F_SETFL, O_APPEND) == 0
	               : status.st_size >= job->size && (job->size == 0 || file_is_report(path)) &&
	                     claim_lock(fd) && ftruncate(fd, job->size) == 0)) {
		return fd;
	}
	close(fd);
	return -1;
}

static bool append(void *data, const void *bytes, size_t size) {
	struct job *job = data;
	if (job->fd < 0 && job->failure == 0) {
		job->fd = job->progress->inode != 0 || path_is_stream(buffer_text(&job->path))
		              ? open_again(job)
		              : claim_anew(job);
		job->failure = job->fd < 0 ? errno : 0;
	}
	if (job->failure == 0 && !write_all(job->fd, bytes, size)) {
		job->failure = errno;
	}
	if (job->failure == 0) {
		job->size += (off_t)size;
	} else if (job->fd >= 0 && !path_is_stream(buffer_text(&job->path))) {
		(void)!ftruncate(job->fd, job->size);
	}
	return job->failure == 0;
}

static bool is_missing(const struct job *job, const struct journal_frame *frame) {
	return journal_view_owns(job->view, job->report, frame) &&
	       (frame->serial == 0 || frame->serial > job->progress->encoder.frames_settled);
}

/* Returns how many frames the report lacked. */
static uint64_t add_frames(const struct job *job, struct encoder *encoder) {
	const struct record_list *frames = &job->view->frames;
	const struct encoder_progress *stored = &job->progress->encoder;
	uint64_t missing = 0;
	for (size_t i = 0; i < frames->count; i++) {
		missing += is_missing(job, (const void *)frames->items[i]);
	}
	uint64_t lost =
	    (uint64_t)max64((int64_t)(job->report->frames_ended - stored->frames_counted - missing), 0);
	encoder_add_lost(encoder, lost);
	for (size_t i = 0; i < frames->count; i++) {
		const struct journal_frame *record = (const void *)frames->items[i];
		struct frame frame;
		if (!is_missing(job, record)) {
			continue;
		}
		if (!journal_view_read(job->view, record, &frame)) {
			encoder_add_lost(encoder, 1);
			continue;
		}
		frame.module_count *= frame.module_count > stored->modules;
		frame.description_count *= frame.description_count > stored->descriptions;
		encoder_add(encoder, &frame);
	}
	return missing + lost;
}

/* The silence before the end stays, since it tells of a hang. */
static void add_ending(const struct job *job, struct encoder *encoder, bool has_grown) {
	const struct encoder_progress *stored = &job->progress->encoder;
	bool was_silent = stored->exit_reason == REASON_SILENT;
	bool had_ended = stored->exit_reason != REASON_NONE && !was_silent;
	enum silence silence = was_silent ? (enum silence)stored->silence : SILENCE_UNEXPLAINED;
	if (job->report->sealed) {
		encoder_add_state(encoder, stored->exit_reason, silence, stored->silent_ns);
		encoder_end(encoder);
	} else if (job->recovery->ended_well && (has_grown || stored->open)) {
		encoder_add_state(encoder, had_ended && stored->open ? stored->exit_reason : REASON_EXIT,
		                  silence, was_silent ? stored->silent_ns : 0);
		encoder_end(encoder);
	} else if (has_grown && (was_silent || (had_ended && stored->open))) {
		encoder_add_state(encoder, stored->exit_reason, silence, stored->silent_ns);
	} else {
		encoder_flush_in_mid_run(encoder);
	}
}

static void add_notes(struct job *job, uint64_t missing) {
	struct buffer *notes = &job->recovery->new_notes;
	const char *path = buffer_text(&job->path);
	if (job->fd >= 0 && job->size > 0) {
		buffer_printf(notes, "%c%s%c%c" ABOUT_FORMAT "%c", NOTE_REPORT, path, '\0', NOTE_WRITER,
		              job->recovery->writer.pid, job->recovery->writer.space, path, '\0');
	}
	bool is_gone = job->failure == ENOENT || job->failure == ESTALE || job->failure == ENXIO;
	if (is_gone && missing > 0) {
		buffer_printf(notes, "%cthe last %" PRIu64 " frames were lost, since %s is gone%c",
		              NOTE_LOSS, missing, path, '\0');
	} else if (!is_gone && job->failure != 0 && job->failure != EPIPE) {
		buffer_printf(notes, "%c%d %s%c", NOTE_FAILURE, job->failure, path, '\0');
	}
}

static void recover_report(struct job *job) {
	struct encoder *encoder = memory_checked(encoder_create(job->view->run, append, job));
	buffer_add(&job->path, job->progress->path, strnlen(job->progress->path, PATH_MAX));
	job->size = (off_t)job->progress->size;
	encoder_go_on_from(encoder, job->progress->encoder);
	uint64_t missing = add_frames(job, encoder);
	if (missing > 0 || !job->report->sealed) {
		add_ending(job, encoder, missing > 0);
		add_notes(job, missing);
	}
	encoder_destroy(encoder);
	if (job->fd >= 0) {
		close(job->fd);
	}
	array_finish(&job->path);
}

void journal_recover(int fd, struct recovery *recovery) {
	SCOPED_BY(journal_view_finish) struct journal_view view;
	bool usable = journal_view_init(&view, fd) && view.run != NULL;
	for (size_t i = 0; usable && i < view.reports.count; i++) {
		const struct journal_report *report = (const void *)view.reports.items[i];
		const struct journal_progress *progress = &report->progress[report->current & 1];
		/* The frames after a time limit are not wanted. */
		if (!report->sealed || progress->encoder.exit_reason != REASON_DURATION) {
			recover_report(&(struct job){recovery, &view, report, progress, .fd = -1});
		}
	}
}
