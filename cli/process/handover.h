#ifndef CLI_PROCESS_HANDOVER_H
#define CLI_PROCESS_HANDOVER_H

/* Receives the descriptors that a program's processes hand over (see protocol/handover.h).
 */

#include <sys/types.h>

#include "protocol/handover.h"
#include "util/buffer.h"

struct handover {
	enum handover_kind kind;
	pid_t pid; /* as we know it, whatever sandbox it is in */
	int fd;
	char text[HANDOVER_MAX_SIZE];
};

/* Makes the socket beside a file of notes. Returns it, or -1. */
int handover_listen(const char *notes);
void handover_close(int listener, const char *notes);

/* Takes the next one that waits. Returns false if there is none. */
bool handover_receive(int listener, struct handover *handover);

#endif
