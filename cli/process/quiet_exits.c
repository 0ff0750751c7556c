#include "cli/process/quiet_exits.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/base/cli.h"
#include "report/format/json/value.h"
#include "report/format/read/reader.h"
#include "report/format/write/members.h"

/* This spares nearly every report a reading. */
static bool is_ended(int fd) {
	char tail[EMPTY_MEMBER_SIZE];
	off_t size = lseek(fd, 0, SEEK_END);
	return pread(fd, tail, sizeof(tail), size - EMPTY_MEMBER_SIZE) == EMPTY_MEMBER_SIZE &&
	       memmem(tail, sizeof(tail), EXTRA_LAST, EXTRA_SIZE) != NULL;
}

static bool is_of_any(const struct reader *reader, const struct pid_list *pids) {
	return pid_list_has(pids, (pid_t)number_at(reader_run(reader), "pid"));
}

/* The silence before the end stays, since it tells of a hang. */
static void add_last_member(struct buffer *member, int fd, const struct pid_list *succeeded) {
	struct reader *reader = lseek(fd, 0, SEEK_SET) == 0 ? reader_create(fd, NULL, NULL) : NULL;
	if (reader != NULL && reader_next(reader) != NULL && is_of_any(reader, succeeded)) {
		while (reader_next(reader) != NULL) {
		}
		struct reader_status status = reader_status(reader);
		if (status.error == NULL && !status.torn &&
		    (status.exit_reason == REASON_NONE || status.exit_reason == REASON_SILENT)) {
			member_add(member, "", 0, state_field(REASON_EXIT, status.silent_ns).text, true);
		}
	}
	reader_destroy(reader);
}

void quiet_exit_note(const char *path, const struct pid_list *succeeded) {
	struct buffer member = {0};
	int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
	if (fd < 0) {
		return;
	}
	if (!is_ended(fd)) {
		add_last_member(&member, fd, succeeded);
	}
	if (member.count > 0 && !member.failed &&
	    write(fd, member.items, member.count) != (ssize_t)member.count) {
		say("cannot note in %s that its program ended well: %s", path, strerror(errno));
	}
	array_finish(&member);
	close(fd);
}
