#include "cli/process/inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "cli/base/disk.h"
#include "cli/files/folder.h"
#include "cli/files/rewrite.h"
#include "cli/journal/recover.h"
#include "cli/process/proc.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/scope.h"

#define NOTES_ROOM 8192
#define MOST_MESSAGE_BYTES ((size_t)1 << 30)
#define ANSWER_NS NS_PER_S /* in which a program acts on a signal */
#define SENDER_PATIENCE_NS (2 * NS_PER_S)

/* A process's memory can outlast it for a moment, if something reads it through /proc. */
#define TEARDOWN_NS (2 * NS_PER_S)

static bool make_folder(struct inbox *inbox) {
	const char *parent = getenv("TMPDIR");
	bool usable = parent != NULL && parent[0] == '/' &&
	              strpbrk(parent, PRELOAD_SEPARATORS) == NULL && access(parent, W_OK) == 0;
	snprintf(inbox->folder, sizeof(inbox->folder), "%s/glprof-XXXXXX", usable ? parent : "/tmp");
	if (mkdtemp(inbox->folder) == NULL) {
		disk_say_failure(inbox->folder, errno);
		inbox->folder[0] = '\0';
		return false;
	}
	return true;
}

/* The deepest folder that exists and that all reports of the pattern lie under. */
static void add_shared_folder(struct buffer *out, const char *pattern) {
	for (bool whole = path_add_fixed_part(out, pattern); out->count > 0; whole = true) {
		const char *path = buffer_text(out);
		if (whole && path_is_folder(path)) {
			return;
		}
		out->count = (size_t)max64(path_name(path) - path - 1, 0);
	}
}

/* A process must be able to say that a disk is full, even this one. Returns whether it has room. */
static bool open_place(struct notes_place *place, const char *folder) {
	buffer_printf(&place->path, "%s/.glprof-XXXXXX", folder);
	place->fd = mkostemp((char *)buffer_text(&place->path), O_CLOEXEC | O_APPEND);
	if (place->fd < 0) {
		return false;
	}
	place->listener = channel_open_beside(place->path.items, true);
	return fallocate(place->fd, FALLOC_FL_KEEP_SIZE, 0, NOTES_ROOM) == 0 || errno == EOPNOTSUPP;
}

bool inbox_init(struct inbox *inbox, const char *output, struct buffer *environment) {
	*inbox = (struct inbox){.places = {{.fd = -1, .listener = -1}, {.fd = -1, .listener = -1}},
	                        .ended_by = BY_PROGRAM};
	if (!make_folder(inbox)) {
		return false;
	}
	SCOPED struct buffer folder = {0};
	add_shared_folder(&folder, output);
	bool has_room = !path_is_stream(output) &&
	                open_place(&inbox->places[NOTES_BESIDE_REPORTS], buffer_text(&folder));
	has_room |= open_place(&inbox->places[NOTES_TEMPORARY], inbox->folder);
	bool ok = has_room && inbox->places[NOTES_TEMPORARY].fd >= 0;
	if (!ok) {
		disk_say_failure(inbox->folder, errno);
	}
	for (int i = 0; i < NOTES_PLACES; i++) {
		environment_set(environment, NOTES_VARIABLE(i),
		                inbox->places[i].fd >= 0 ? inbox->places[i].path.items : NULL);
	}
	return ok;
}

void inbox_stop_listening(struct inbox *inbox) {
	for (struct notes_place *place = inbox->places; place < inbox->places + NOTES_PLACES; place++) {
		if (place->listener >= 0) {
			char path[PATH_MAX];
			snprintf(path, sizeof(path), "%s" CHANNEL_SUFFIX, place->path.items);
			unlink(path);
			close(place->listener);
			place->listener = -1;
		}
	}
}

void inbox_finish(struct inbox *inbox) {
	inbox_stop_listening(inbox);
	for (struct notes_place *place = inbox->places; place < inbox->places + NOTES_PLACES; place++) {
		if (place->fd >= 0) {
			close(place->fd);
			unlink(place->path.items);
		}
		array_finish(&place->path);
	}
	if (inbox->folder[0] != '\0') {
		folder_remove(inbox->folder);
	}
	array_finish(&inbox->notes);
	array_finish(&inbox->statuses);
	array_finish(&inbox->journals);
	kept_modules_finish(&inbox->modules);
}

/* A program may live through a signal, and fail later for reasons of its own. */
void inbox_add_status(struct inbox *inbox, struct inner_id id, int status) {
	bool answers = inbox->user_signal != 0 &&
	               (status == 0 || status == W_EXITCODE(128 + inbox->user_signal, 0) ||
	                clock_now() - inbox->user_signal_ns < ANSWER_NS);
	array_add(&inbox->statuses,
	          ((struct wait_status){id, status, answers ? BY_USER : inbox->ended_by,
	                                inbox->notes.count}));
}

/* Returns what follows the id. */
static const char *read_id(const char *note, struct inner_id *id) {
	char *rest;
	id->pid = (pid_t)strtol(note + 1, &rest, 10);
	id->space = strtoul(rest, &rest, 10);
	return rest + (rest[0] == ' ');
}

const struct buffer *inbox_read_notes(struct inbox *inbox) {
	SCOPED struct buffer fresh = {0};
	for (struct notes_place *place = inbox->places; place < inbox->places + NOTES_PLACES; place++) {
		size_t before = fresh.count;
		notes_read(place->fd, place->offset, &fresh);
		while (fresh.count > before && fresh.items[fresh.count - 1] != '\0') {
			fresh.count--;
		}
		place->offset += (off_t)(fresh.count - before);
	}
	BUFFER_EACH_STRING (note, &fresh) {
		if (note[0] == NOTE_STATUS) {
			struct inner_id id;
			int status = (int)strtol(read_id(note, &id), NULL, 10);
			inbox_add_status(inbox, id, status);
		} else if (note[0] != '\0' && !notes_have(&inbox->notes, note[0], note + 1)) {
			buffer_add(&inbox->notes, note, strlen(note) + 1);
		}
	}
	return &inbox->notes;
}

/* Ids are used again. So it takes the first status after the process's own note, and failing that
 * the last. The terminal's signal may end a process before we have seen it ourselves. */
static struct process_end end_of(const struct inbox *inbox, struct inner_id id,
                                 size_t note_offset) {
	struct process_end end = NO_END;
	ARRAY_EACH (each, &inbox->statuses) {
		if (each->id.pid == id.pid &&
		    (each->id.space == id.space || each->id.space == 0 || id.space == 0)) {
			int signal = WIFSIGNALED(each->status) ? WTERMSIG(each->status) : NOT_KNOWN;
			end = (struct process_end){
			    signal == inbox->user_signal ? BY_USER : each->by,
			    WIFEXITED(each->status) ? WEXITSTATUS(each->status) : NOT_KNOWN, signal};
			if (each->notes_before > note_offset) {
				break;
			}
		}
	}
	return end;
}

int inbox_receive(struct inbox *inbox, struct message *message) {
	for (int i = 0; i < NOTES_PLACES; i++) {
		for (int client;
		     inbox->places[i].listener >= 0 &&
		     (client = accept4(inbox->places[i].listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
			channel_set_timeout(client, SENDER_PATIENCE_NS);
			if (channel_receive(client, message, MOST_MESSAGE_BYTES)) {
				return client;
			}
			array_finish(&message->bytes);
			close(client);
		}
	}
	return -1;
}

void inbox_keep(struct inbox *inbox, struct message *message) {
	if (message->kind == MESSAGE_MODULE) {
		kept_modules_add(&inbox->modules, buffer_text(&message->bytes), message->fd);
	} else if (message->kind == MESSAGE_JOURNAL) {
		struct inner_id id = {message->inner_pid, proc_namespace(message->pid, "pid")};
		array_add(&inbox->journals, ((struct held_journal){message->pid, id, message->fd}));
	} else {
		close(message->fd);
	}
}

static void recover(struct inbox *inbox, struct held_journal journal) {
	struct process_end end = end_of(inbox, journal.id, SIZE_MAX);
	struct recovery recovery = {journal.pid, journal.id,
	                            end.exit_code == 0 || end.by == BY_USER || end.by == BY_LIMIT,
	                            .notes = &inbox->notes};
	journal_recover(journal.fd, &recovery);
	for (int i = 0; i < NOTES_PLACES && recovery.new_notes.count > 0; i++) {
		(void)!write(inbox->places[i].fd, recovery.new_notes.items, recovery.new_notes.count);
	}
	array_finish(&recovery.new_notes);
	inbox_read_notes(inbox);
}

void inbox_recover_ended(struct inbox *inbox) {
	size_t kept = 0;
	inbox_read_notes(inbox);
	ARRAY_EACH (journal, &inbox->journals) {
		if (kill(journal->pid, 0) != 0 && errno == ESRCH &&
		    end_of(inbox, journal->id, SIZE_MAX).by != BY_UNKNOWN &&
		    journal_is_final(journal->fd)) {
			recover(inbox, *journal);
			close(journal->fd);
		} else {
			inbox->journals.items[kept++] = *journal;
		}
	}
	inbox->journals.count = kept;
}

void inbox_finish_reports(struct inbox *inbox) {
	int64_t deadline = clock_now() + TEARDOWN_NS;
	inbox_read_notes(inbox);
	ARRAY_EACH (journal, &inbox->journals) {
		while (!journal_is_final(journal->fd) && proc_living_thread(journal->pid) == 0 &&
		       clock_now() < deadline) {
			clock_sleep(NS_PER_MS);
		}
		if (journal_is_final(journal->fd)) {
			recover(inbox, *journal);
		}
		close(journal->fd);
	}
	inbox->journals.count = 0;
	BUFFER_EACH_STRING (note, &inbox->notes) {
		struct inner_id id = {0};
		const char *path = note[0] == NOTE_WRITER ? read_id(note, &id) : "";
		if (path_is_file(path) && !report_is_being_written(path)) {
			struct process_end end = end_of(inbox, id, (size_t)(note - inbox->notes.items));
			kept_modules_store_symbols(&inbox->modules, path);
			if (end.by != BY_UNKNOWN && !path_is_stream(path)) {
				report_add_end(path, end);
			}
		}
	}
}

enum progress inbox_progress(struct inbox *inbox) {
	const struct buffer *notes = inbox_read_notes(inbox);
	enum progress progress = PROGRESS_NONE;
	BUFFER_EACH_STRING (note, notes) {
		if (note[0] == NOTE_REPORT && progress != PROGRESS_RECORDING) {
			progress = report_is_being_written(note + 1) ? PROGRESS_RECORDING : PROGRESS_RECORDED;
		}
	}
	return progress;
}
