#include "preload/base/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "preload/base/log.h"
#include "protocol/rendezvous.h"
#include "util/cancel.h"

bool launcher_listens(const struct process *process) {
	bool listens = false;
	for (int place = 0; place < NOTES_PLACES; place++) {
		listens |= process->notes[place] != NULL && access(process->notes[place], W_OK) == 0;
	}
	return listens;
}

bool launcher_tell(const struct process *process, enum note_kind kind, const char *text) {
	char note[PATH_MAX + 256];
	snprintf(note, sizeof(note), "%c%s", kind, text);
	bool left = false;
	for (int place = 0; place < NOTES_PLACES; place++) {
		left |= process->notes[place] != NULL &&
		        file_save(process->notes[place], O_APPEND, note, strlen(note) + 1);
	}
	return left;
}

void launcher_say_loss(const struct process *process, const char *text) {
	if (!launcher_tell(process, NOTE_LOSS, text)) {
		log_message(LOG_WARN, "%s", text);
	}
}

/* The path may be longer than an address can be. */
static int connect_beside(const char *notes) {
	struct buffer path = {0};
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	buffer_printf(&path, "%s" HANDOVER_SUFFIX, notes);
	int place = open(buffer_text(&path), O_PATH | O_CLOEXEC);
	array_finish(&path);
	if (place < 0) {
		return -1;
	}
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/thread-self/fd/%d", place);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	fd = rendezvous_keep(fd,
	                     fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0);
	close(place);
	return fd;
}

bool launcher_takes_handovers(const struct process *process) {
	return process->notes[NOTES_TEMPORARY] != NULL && process->settings.syscalls == SYSCALLS_ALL;
}

bool launcher_hand_over(const struct process *process, enum handover_kind kind, const char *text,
                        int fd) {
	NO_CANCELLING();
	int channel = -1;
	for (int place = 0; launcher_takes_handovers(process) && place < NOTES_PLACES && channel < 0;
	     place++) {
		channel = process->notes[place] != NULL ? connect_beside(process->notes[place]) : -1;
	}
	if (channel < 0) {
		return false;
	}
	union one_descriptor control = {.room = {0}};
	control.header = (struct cmsghdr){
	    .cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	struct iovec parts[] = {{&(char){(char)kind}, 1}, {(char *)text, strlen(text)}};
	struct msghdr message = {.msg_iov = parts,
	                         .msg_iovlen = LENGTH(parts),
	                         .msg_control = &control,
	                         .msg_controllen = sizeof(control)};
	bool sent = sendmsg(channel, &message, MSG_NOSIGNAL) > 0;
	close(channel);
	return sent;
}

/* Growing past the limit on file size would raise a signal. */
void *launcher_share_memory(const struct process *process, enum handover_kind kind, size_t least,
                            size_t *wanted) {
	NO_CANCELLING();
	struct rlimit limit;
	if (!launcher_takes_handovers(process) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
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
	                             !launcher_hand_over(process, kind, "", fd))) {
		munmap(memory, size);
		memory = MAP_FAILED;
	}
	close(fd);
	return memory != MAP_FAILED ? memory : NULL;
}

void launcher_tell_failure(const struct process *process, int cause, const char *path) {
	struct buffer note = {0};
	buffer_printf(&note, "%d %s", cause, path);
	launcher_tell(process, NOTE_FAILURE, buffer_text(&note));
	array_finish(&note);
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
	may_own |= notes_have(&notes, NOTE_REPORT, path);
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
