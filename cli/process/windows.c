#include "cli/process/windows.h"

#include <poll.h>
#include <signal.h>
#include <xcb/xcbext.h>

#include "cli/process/remote.h"

#define MOST_CONNECTIONS 16 /* an X server takes 256 clients */
#define REPLY_PATIENCE_MS 2 /* a later reply is taken the next time */

struct watched_window {
	pid_t pid;
	uint32_t id;
	xcb_connection_t *connection; /* NULL once the window is lost */
	unsigned question;            /* the sequence number of the one that is open, or 0 */
	bool is_shown, was_shown;
	bool told_hidden; /* what its process knows; the same in all windows of one */
};

/* libxcb takes the authority's file from the environment alone. */
static xcb_connection_t *connect_as(const char *display, const char *authority) {
	const char *own = getenv("XAUTHORITY");
	if (authority[0] != '\0') {
		setenv("XAUTHORITY", authority, true);
	}
	xcb_connection_t *connection = xcb_connect(display, NULL);
	(void)(own != NULL ? setenv("XAUTHORITY", own, true) : unsetenv("XAUTHORITY"));
	return connection;
}

void windows_add(struct windows *windows, struct message *message) {
	buffer_add(&message->bytes, "\0\0", 3);
	const char *id = message->bytes.items;
	const char *display = id + strlen(id) + 1;
	struct watched_window window = {message->pid, .id = (uint32_t)strtoul(id, NULL, 10)};
	size_t connections = 0;
	ARRAY_EACH (other, windows) {
		connections += other->connection != NULL;
		window.told_hidden |= other->pid == window.pid && other->told_hidden;
	}
	if (connections < MOST_CONNECTIONS) {
		window.connection = connect_as(display, display + strlen(display) + 1);
		array_add(windows, window);
	}
}

/* A drawable that is no window, such as a pbuffer, is lost at the first look. */
static void look_at(struct watched_window *window) {
	xcb_connection_t *connection = window->connection;
	SCOPED xcb_get_window_attributes_reply_t *reply = NULL;
	SCOPED xcb_generic_error_t *error = NULL;
	if (window->question == 0) {
		window->question = xcb_get_window_attributes(connection, window->id).sequence;
		xcb_flush(connection);
		poll(&(struct pollfd){xcb_get_file_descriptor(connection), POLLIN, 0}, 1,
		     REPLY_PATIENCE_MS);
	}
	if (!xcb_poll_for_reply(connection, window->question, (void **)&reply, &error)) {
		return;
	}
	window->question = 0;
	window->is_shown = reply != NULL && reply->map_state == XCB_MAP_STATE_VIEWABLE;
	window->was_shown |= window->is_shown;
	if (reply == NULL) {
		xcb_disconnect(connection);
		window->connection = NULL;
	}
}

/* A program draws off screen, and is not hidden, if it has never shown a window, or has taken a
 * drawable that is none since it lost one. */
static bool is_hidden(const struct windows *windows, pid_t pid) {
	bool has_lost = false;
	bool has_hidden = false;
	ARRAY_EACH (window, windows) {
		if (window->pid == pid && window->is_shown) {
			return false;
		}
		has_hidden |= window->pid == pid && window->connection != NULL && window->was_shown;
		has_lost = window->pid == pid && window->connection == NULL ? window->was_shown : has_lost;
	}
	return has_lost || has_hidden;
}

void windows_check(struct windows *windows) {
	ARRAY_EACH (window, windows) {
		if (window->connection != NULL) {
			look_at(window);
		}
	}
	ARRAY_EACH (window, windows) {
		bool hidden = is_hidden(windows, window->pid);
		if (hidden == window->told_hidden || kill(window->pid, 0) != 0) {
			continue;
		}
		json_auto_t *status = remote_ask(window->pid, hidden ? MESSAGE_HIDDEN : MESSAGE_SHOWN);
		ARRAY_EACH (other, windows) {
			other->told_hidden =
			    status != NULL && other->pid == window->pid ? hidden : other->told_hidden;
		}
	}
}

void windows_finish(struct windows *windows) {
	ARRAY_EACH (window, windows) {
		xcb_disconnect(window->connection);
	}
	array_finish(windows);
}
