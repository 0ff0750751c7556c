#ifndef CLI_WHY_SERVER_H
#define CLI_WHY_SERVER_H

/* Answers the program's requests for orders, on a thread of its own. When the study is done, it
 * sends our process SIGALRM. */

#include <pthread.h>

#include "cli/why/study.h"

struct server {
	struct study *study;
	int listener;
	pthread_t thread;
};

/* Also sets the variable that leads the program here. Says what goes wrong. */
bool server_start(struct server *server, struct study *study);
void server_stop(struct server *server);

#endif
