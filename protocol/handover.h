#ifndef PROTOCOL_HANDOVER_H
#define PROTOCOL_HANDOVER_H

/* A process hands `glprof run` descriptors of things that must outlive it. Beside each file of
 * notes lies a socket. A connection to it carries one packet, with one descriptor: a kind, and a
 * text. Nothing is answered, so the process never waits. */

#include <sys/socket.h>

#define HANDOVER_SUFFIX "-socket"
#define HANDOVER_MAX_SIZE 8192

enum handover_kind {
	HANDOVER_JOURNAL = 'J', /* see journal.h */
	HANDOVER_SAMPLES = 'S', /* see samples.h */
	HANDOVER_MODULE = 'M',  /* a file that has call sites; the text is its path */
};

union one_descriptor {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

#endif
