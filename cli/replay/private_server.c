#include "cli/replay/private_server.h"

#include <X11/Xauth.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>

#include "cli/base/signals.h"
#include "cli/process/environment.h"
#include "cli/process/proc.h"
#include "util/message.h"
#include "util/scope.h"

#define COOKIE_KIND "MIT-MAGIC-COOKIE-1"
#define COOKIE_BYTES 16
#define START_PATIENCE_MS 30000
#define SHOWN_LOG_BYTES 400

/* Without one, any user of the machine could watch the screen. */
static bool write_authority(const char *path) {
	char cookie[COOKIE_BYTES];
	Xauth entry = {.family = FamilyWild,
	               .address = "",
	               .number = "",
	               .name_length = strlen(COOKIE_KIND),
	               .name = COOKIE_KIND,
	               .data_length = sizeof(cookie),
	               .data = cookie};
	FILE *file = getentropy(cookie, sizeof(cookie)) == 0 ? fopen(path, "wxe") : NULL;
	bool written = file != NULL && XauWriteAuth(file, &entry) != 0;
	return file != NULL && fclose(file) == 0 && written;
}

/* The terminal's signals are for the program, which needs its server to the last. */
static _Noreturn void become_server(struct screen_size size, const char *authority, const char *log,
                                    int ready) {
	char screen[32];
	char fd[16];
	snprintf(screen, sizeof(screen), "%ux%ux24", size.width, size.height);
	snprintf(fd, sizeof(fd), "%d", dup(ready));
	int out = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	dup2(out, STDOUT_FILENO);
	dup2(out, STDERR_FILENO);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signals_release();
	execlp(SERVER_PROGRAM, SERVER_PROGRAM, "-displayfd", fd, "-screen", "0", screen, "-auth",
	       authority, "-nolisten", "tcp", "-noreset", NULL);
	dprintf(STDERR_FILENO, SERVER_PROGRAM ": %s (Debian: xvfb)", strerror(errno));
	_exit(EXIT_FAILURE);
}

/* The server writes its number and a newline once it listens. */
static bool read_display(int fd, struct buffer *display) {
	char digit = '\0';
	buffer_add_text(display, ":");
	while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, START_PATIENCE_MS) > 0 &&
	       read(fd, &digit, 1) == 1 && digit != '\n') {
		buffer_add(display, &digit, 1);
	}
	return digit == '\n';
}

pid_t private_server_start(struct screen_size size, const char *folder,
                           struct buffer *environment) {
	SCOPED struct buffer authority = {0};
	SCOPED struct buffer log = {0};
	SCOPED struct buffer text = {0};
	buffer_printf(&authority, "%s/Xauthority", folder);
	buffer_printf(&log, "%s/server.log", folder);
	int ends[2];
	if (!write_authority(buffer_text(&authority)) || pipe2(ends, O_CLOEXEC) != 0) {
		say("cannot start a private X server: %s", strerror(errno));
		return 0;
	}
	fflush(NULL);
	pid_t server = fork();
	if (server == 0) {
		become_server(size, authority.items, buffer_text(&log), ends[1]);
	}
	close(ends[1]);
	SCOPED_FD int ready = ends[0];
	if (!read_display(ready, &text)) {
		private_server_end(server);
		file_read(&text, buffer_text(&log));
		say("cannot start a private X server: %s",
		    text.items + max64((int64_t)text.count - SHOWN_LOG_BYTES, 0));
		return 0;
	}
	environment_set(environment, "DISPLAY", buffer_text(&text));
	environment_set(environment, "XAUTHORITY", authority.items);
	environment_set(environment, "WAYLAND_DISPLAY", NULL);
	return server;
}

void private_server_end(pid_t server) {
	if (server > 0) {
		kill(server, SIGTERM);
		kill(server, SIGCONT);
		waitpid(server, NULL, 0);
	}
}
