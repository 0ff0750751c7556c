#ifndef PRELOAD_REPLAY_CONNECTIONS_H
#define PRELOAD_REPLAY_CONNECTIONS_H

/* The program's X connections, as far as it reads events from them. Safe from any thread. */

#include "preload/replay/x_server.h"

/* Whenever events are asked for. */
void connection_note(xcb_connection_t *connection);
void connection_forget(xcb_connection_t *connection);

bool connection_has_fd(int fd);
bool connections_exist(void);

/* Some toolkits read events on a thread of their own, and wait for that thread. */
bool connections_are_read_elsewhere(void);

/* With `input_lock` held. */
bool connection_owns_target(void);

/* Whether the program has asked for events since the last call. */
bool connections_take_interest(void);

#endif
