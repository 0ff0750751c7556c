#include "preload/base/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/memfd.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "preload/base/log.h"
#include "util/scope.h"
#include "util/text.h"

#define MOST_REPLY_BYTES 4096
#define ID_ROOM 40

bool launcher_listens(const struct process *process) {
	bool listens = false;
	for (int place = 0; place < NOTES_PLACES; place++) {
		listens |= process->notes[place] != NULL && access(process->notes[place], W_OK) == 0;
	}
	return listens;
}

bool launcher_tell(const struct process *process, enum note_kind kind, const char *text) {
	char note[2 + strnlen(text, PATH_MAX + 256)];
	snprintf(note, sizeof(note), "%c%s", kind, text);
	bool left = false;
	for (int place = 0; place < NOTES_PLACES; place++) {
		left |= process->notes[place] != NULL &&
		        file_save(process->notes[place], O_APPEND, note, strlen(note) + 1);
	}
	return left;
}

bool launcher_tell_about(const struct process *process, enum note_kind kind, pid_t pid,
                         const char *text) {
	if (process->notes[NOTES_TEMPORARY] == NULL && process->notes[NOTES_BESIDE_REPORTS] == NULL) {
		return false;
	}
	char note[ID_ROOM + strnlen(text, PATH_MAX)];
	snprintf(note, sizeof(note), ABOUT_FORMAT, pid, namespace_at(OWN_PID_SPACE), text);
	return launcher_tell(process, kind, note);
}

bool launcher_tell_report(const struct process *process, const char *path) {
	return launcher_tell_about(process, NOTE_WRITER, getpid(), path) &&
	       launcher_tell(process, NOTE_REPORT, path);
}

void launcher_say_loss(const struct process *process, const char *text) {
	if (!launcher_tell(process, NOTE_LOSS, text)) {
		log_message(LOG_WARN, "%s", text);
	}
}

bool launcher_takes_messages(const struct process *process) {
	return process->notes[NOTES_TEMPORARY] != NULL && process->settings.syscalls == SYSCALLS_ALL;
}

static int connect_to_launcher(const struct process *process) {
	int fd = -1;
	for (int place = 0; launcher_takes_messages(process) && place < NOTES_PLACES && fd < 0;
	     place++) {
		fd = process->notes[place] != NULL ? channel_open_beside(process->notes[place], false) : -1;
	}
	return fd;
}

bool launcher_send(const struct process *process, enum message_kind kind, const void *bytes,
                   size_t size, int attached, struct message *reply) {
	NO_CANCELLING();
	int fd = connect_to_launcher(process);
	if (fd < 0) {
		return false;
	}
	bool sent = channel_send(fd, kind, bytes, size, attached) &&
	            (reply == NULL || channel_receive(fd, reply, MOST_REPLY_BYTES));
	close(fd);
	return sent;
}

void launcher_note_window(const struct process *process, uint32_t window) {
	SCOPED struct buffer text = {0};
	if (process != NULL && launcher_takes_messages(process) && getenv("DISPLAY") != NULL) {
		buffer_printf(&text, "%u%c%s%c%s", window, '\0', getenv("DISPLAY"), '\0',
		              or_empty(getenv("XAUTHORITY")));
		launcher_send(process, MESSAGE_WINDOW, text.items, text.count, -1, NULL);
	}
}

/* Growing past the limit on file size would raise a signal. */
void *launcher_share_memory(const struct process *process, enum message_kind kind, size_t least,
                            size_t *wanted) {
	NO_CANCELLING();
	struct rlimit limit;
	if (!launcher_takes_messages(process) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
	    limit.rlim_cur < least) {
		return NULL;
	}
	size_t size = *wanted = limit.rlim_cur < *wanted ? (size_t)limit.rlim_cur : *wanted;
	int fd = (int)syscall(SYS_memfd_create, "glprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0) {
		return NULL;
	}
	void *memory = ftruncate(fd, (off_t)size) == 0 ? mmap(NULL, size, PROT_NONE, MAP_SHARED, fd, 0)
	                                               : MAP_FAILED;
	if (memory != MAP_FAILED) {
		madvise(memory, size, MADV_DONTFORK);
		madvise(memory, size, MADV_DONTDUMP);
	}
	if (memory != MAP_FAILED && (mprotect(memory, least, PROT_READ | PROT_WRITE) != 0 ||
	                             !launcher_send(process, kind, NULL, 0, fd, NULL))) {
		munmap(memory, size);
		memory = MAP_FAILED;
	}
	close(fd);
	return memory != MAP_FAILED ? memory : NULL;
}

void launcher_tell_failure(const struct process *process, int cause, const char *path) {
	SCOPED struct buffer note = {0};
	buffer_printf(&note, "%d %s", cause, path);
	launcher_tell(process, NOTE_FAILURE, buffer_text(&note));
}

bool launcher_may_own(const struct process *process, const char *path) {
	SCOPED struct buffer notes = {0};
	bool may_own = process->notes[NOTES_TEMPORARY] != NULL && !launcher_listens(process);
	for (int place = 0; place < NOTES_PLACES; place++) {
		int fd =
		    process->notes[place] != NULL ? open(process->notes[place], O_RDONLY | O_CLOEXEC) : -1;
		if (fd >= 0) {
			may_own |= !notes_read(fd, 0, &notes);
			close(fd);
		}
	}
	may_own |= notes_have(&notes, NOTE_REPORT, path);
	return may_own;
}

void launcher_note_lookup(const struct process *process, const char *name, const void *address) {
	if (process == NULL || process->lookups == NULL || name == NULL || address == NULL) {
		return;
	}
	NO_CANCELLING();
	KEEP_ERRNO();
	char line[128];
	snprintf(line, sizeof(line), "\n%d %lx %s", getpid(), (unsigned long)address, name);
	file_save(process->lookups, O_APPEND, line, strlen(line));
}
