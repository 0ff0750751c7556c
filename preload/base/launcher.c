#include "preload/base/launcher.h"

#include <fcntl.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "preload/base/log.h"
#include "preload/settings/rendezvous.h"
#include "util/cancel.h"

bool launcher_listens(const struct process *process) {
	bool listens = false;
	for (int place = 0; place < NOTES_PLACES; place++) {
		listens |= process->notes[place] != NULL && access(process->notes[place], W_OK) == 0;
	}
	return listens;
}

bool launcher_tell(const struct process *process, enum note_kind kind, const char *text) {
	struct buffer note = {0};
	buffer_printf(&note, "%c%s%c", kind, text, '\0');
	bool left = false;
	for (int place = 0; place < NOTES_PLACES && !note.failed; place++) {
		left |= process->notes[place] != NULL &&
		        file_save(process->notes[place], O_APPEND, note.items, note.count);
	}
	array_finish(&note);
	return left;
}

void launcher_say_loss(const struct process *process, const char *text) {
	if (!launcher_tell(process, NOTE_LOSS, text)) {
		log_message(LOG_WARN, "%s", text);
	}
}

bool launcher_may_own(const struct process *process, const char *path) {
	struct buffer notes = {0};
	bool may_own = process->notes[NOTES_TEMPORARY] != NULL && !launcher_listens(process);
	for (int place = 0; place < NOTES_PLACES; place++) {
		int fd =
		    process->notes[place] != NULL ? open(process->notes[place], O_RDONLY | O_CLOEXEC) : -1;
		if (fd >= 0) {
			may_own |= !notes_read(fd, &notes);
			close(fd);
		}
	}
	BUFFER_EACH_STRING (note, &notes) {
		may_own |= note[0] == NOTE_REPORT && strcmp(note + 1, path) == 0;
	}
	array_finish(&notes);
	return may_own;
}

bool launcher_await_turn(const struct process *process) {
	if (process->turn == NULL || process->settings.syscalls == SYSCALLS_BASIC) {
		return false;
	}
	NO_CANCELLING();
	int fd = rendezvous_connect(process->turn);
	if (fd >= 0) {
		(void)rendezvous_receive(fd, &(char){0}, 1);
		close(fd);
	}
	return fd >= 0;
}

void launcher_note_lookup(const struct process *process, const char *name, const void *address) {
	if (process == NULL || process->lookups == NULL || name == NULL || address == NULL) {
		return;
	}
	NO_CANCELLING();
	int saved_errno = errno;
	char line[128];
	snprintf(line, sizeof(line), "\n%d %lx %s", getpid(), (unsigned long)address, name);
	file_save(process->lookups, O_APPEND, line, strlen(line));
	errno = saved_errno;
}
