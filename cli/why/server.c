#include "cli/why/server.h"

#include <poll.h>
#include <signal.h>

#include "cli/base/cli.h"
#include "protocol/rendezvous.h"
#include "util/clock.h"

#define MOST_PICTURE_BYTES ((uint64_t)1 << 30)
#define BYSTANDER_FRAMES 30
#define TAKEOVER_NS (2 * NS_PER_S)
#define PATIENCE_S 10
#define LOADING_NS (120 * NS_PER_S)
#define STALL_NS (5 * NS_PER_S)
#define LOOK_MS 500

/* One thread is studied. A launcher's splash screen gives way to the game that it starts. */
static bool is_studied(struct study *study, int64_t heard_ns, uint64_t thread) {
	if (thread != study->thread && study->thread != 0) {
		if (clock_now() - heard_ns < TAKEOVER_NS + (int64_t)(20e6 * study->frame_ms)) {
			return false;
		}
		study_finish(study);
		*study = (struct study){study->folder, study->warm_up, .seconds = study->seconds,
		                        .picture_set.closed = study->picture_set.closed};
	}
	study->thread = thread;
	return true;
}

static void answer(struct study *study, int64_t *heard_ns, int client) {
	struct trial_result result;
	struct timeval patience = {.tv_sec = PATIENCE_S};
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!control_peer_is_same_user(client) ||
	    !rendezvous_receive(client, &result, sizeof(result)) ||
	    result.picture_bytes > MOST_PICTURE_BYTES) {
		return;
	}
	uint8_t *pictures = malloc((size_t)result.picture_bytes + 1);
	if (pictures != NULL && rendezvous_receive(client, pictures, (size_t)result.picture_bytes)) {
		struct trial_order order = {.arm = ARM_WATCH, .frames = BYSTANDER_FRAMES};
		if (!study->done && is_studied(study, *heard_ns, result.thread)) {
			order = study_advance(study, &result, pictures);
			*heard_ns = clock_now();
			if (study->done) {
				kill(getpid(), SIGALRM);
			}
		}
		rendezvous_send(client, &order, sizeof(order));
	}
	free(pictures);
}

static bool has_stalled(const struct study *study, int64_t heard_ns) {
	int64_t patience_ns = study->trials_began_ns == 0
	                          ? LOADING_NS + study->warm_up.ns
	                          : STALL_NS + (int64_t)(50e6 * study->frame_ms);
	return !study->done && clock_now() - heard_ns > patience_ns;
}

/* It ends when the socket is shut down. */
static void *serve(void *data) {
	const struct server *server = data;
	struct study *study = server->study;
	struct pollfd waiting = {server->listener, POLLIN, 0};
	int64_t heard_ns = clock_now();
	for (int client = 0; client >= 0;) {
		if (poll(&waiting, 1, LOOK_MS) > 0 &&
		    (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
			answer(study, &heard_ns, client);
			close(client);
		}
		if (has_stalled(study, heard_ns)) {
			study->done = study->stalled = true;
			kill(getpid(), SIGALRM);
		}
	}
	return NULL;
}

bool server_start(struct server *server, struct study *study) {
	char name[48];
	sigset_t all;
	sigset_t before;
	snprintf(name, sizeof(name), "glprof-why-%d-%lld", getpid(), (long long)clock_now());
	setenv(WHY_VARIABLE, name, true);
	*server = (struct server){study, .listener = rendezvous_listen(name)};
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	int error = server->listener < 0 ? errno : pthread_create(&server->thread, NULL, serve, server);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error != 0) {
		say("cannot listen for the program: %s", strerror(error));
	}
	return error == 0;
}

void server_stop(struct server *server) {
	signal(SIGALRM, SIG_IGN);
	shutdown(server->listener, SHUT_RDWR);
	pthread_join(server->thread, NULL);
	close(server->listener);
}
