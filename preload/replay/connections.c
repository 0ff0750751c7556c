#include "preload/replay/connections.h"

#include "preload/replay/threads.h"

#define MOST_CONNECTIONS 16

static struct {
	xcb_connection_t *_Atomic connection;
	atomic_int fd;
	_Atomic uint32_t resource_base;
	struct replay_thread *_Atomic reader;
} known[MOST_CONNECTIONS];

static atomic_bool has_interest;

static int place_of(const xcb_connection_t *connection) {
	int place = 0;
	while (place < MOST_CONNECTIONS && known[place].connection != connection) {
		place++;
	}
	return place;
}

void connection_note(xcb_connection_t *connection) {
	if (self.is_real || is_in_gl_call(&self)) {
		return;
	}
	int place = place_of(connection);
	has_interest = true;
	if (place == MOST_CONNECTIONS) {
		place = place_of(NULL);
		if (place == MOST_CONNECTIONS || NEXT(xcb_connection_has_error)(connection) ||
		    !atomic_compare_exchange_strong(&known[place].connection, &(xcb_connection_t *){NULL},
		                                    connection)) {
			return;
		}
		known[place].fd = NEXT(xcb_get_file_descriptor)(connection);
		known[place].resource_base = NEXT(xcb_get_setup)(connection)->resource_id_base;
	}
	known[place].reader = &self;
}

void connection_forget(xcb_connection_t *connection) {
	int place = place_of(connection);
	if (place < MOST_CONNECTIONS) {
		known[place].connection = NULL;
	}
}

#define ANY_CONNECTION(condition) \
	({ \
		bool any = false; \
		for (int i = 0; i < MOST_CONNECTIONS; i++) { \
			any = any || (known[i].connection != NULL && (condition)); \
		} \
		any; \
	})

bool connection_has_fd(int fd) {
	return ANY_CONNECTION(known[i].fd == fd);
}

bool connections_exist(void) {
	return ANY_CONNECTION(true);
}

bool connections_are_read_elsewhere(void) {
	return ANY_CONNECTION(known[i].reader != &self);
}

bool connection_owns_target(void) {
	return ANY_CONNECTION(x_owns_target(known[i].resource_base));
}

bool connections_take_interest(void) {
	return atomic_exchange(&has_interest, false);
}
