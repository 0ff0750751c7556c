#ifndef PROTOCOL_CHANNEL_H
#define PROTOCOL_CHANNEL_H

/* How the library and the command talk. A connection carries one message, and for some kinds one
 * reply. Either side may open it: the library reaches the command that started it at a socket
 * beside the notes (see notes.h), and any command reaches a process at channel_address(). */

#include <sys/socket.h>
#include <sys/un.h>

#include "util/buffer.h"

#define CHANNEL_SUFFIX "-socket"

/* These are set, to anything, by `glprof ab` and `glprof why`. */
#define TURN_VARIABLE "_GLPROF_TURN"
#define WHY_VARIABLE "_GLPROF_WHY"

/* In a status, under --cpu: the value of STACKS_VARIABLE. */
#define STATUS_STACKS_KEY "stacks"

/* In a status, while `glprof why` is at work: the folder of MESSAGE_STUDY, or "". */
#define STATUS_STUDY_KEY "study"

enum message_kind {
	MESSAGE_REPLY,

	/* From the library. The first three hand over a descriptor that must outlive the process. */
	MESSAGE_JOURNAL, /* see journal.h */
	MESSAGE_SAMPLES, /* see samples.h */
	MESSAGE_MODULE,  /* a file that has call sites; the bytes are its path */
	MESSAGE_WINDOW,  /* an X window's id, DISPLAY and XAUTHORITY, as three strings */
	MESSAGE_TURN,    /* a bool: it renders in software. Is answered when the program may go on; if
	                    it was held up, with the frames of its next turn as a uint32_t */
	MESSAGE_TRIAL,   /* see trials.h */
	MESSAGE_DEMO,    /* is answered with the descriptor of a script; see demo.h */
	MESSAGE_DEMO_OVER,

	/* To the library. Each is answered with its status, as JSON. */
	MESSAGE_STATUS,
	MESSAGE_START,
	MESSAGE_STOP,
	MESSAGE_FLUSH,
	MESSAGE_SEAL, /* ends the reports for good */
	MESSAGE_MARK, /* the bytes are its name */
	MESSAGE_HIDDEN,
	MESSAGE_SHOWN,
	MESSAGE_STUDY, /* the bytes are a folder, with a slash at its end; see trials.h */
	MESSAGE_END_STUDY,
};

struct message {
	enum message_kind kind;
	pid_t pid, inner_pid; /* of the sender, as the receiver knows it and as it does itself */
	int fd;               /* or -1 */
	struct buffer bytes;
};

/* `attached` is a descriptor, or -1. */
bool channel_send(int fd, enum message_kind kind, const void *bytes, size_t size, int attached);

/* Refuses a message from another user, or of more than `limit` bytes. Either way, the caller
 * finishes `bytes`. */
bool channel_receive(int fd, struct message *message, size_t limit);

/* Abstract sockets have no permissions, so each side checks the other. */
bool channel_peer_is_same_user(int fd);

/* After this long, a receive or a send fails with EAGAIN. */
void channel_set_timeout(int fd, int64_t ns);

/* A process's own socket is abstract: no port, and no file to leave behind. `pid` is the one that
 * it has in its own namespace; in two sandboxes that is often the same. */
socklen_t channel_address(struct sockaddr_un *address, pid_t pid, unsigned long pid_namespace);

/* The number of the namespace behind a link in /proc, or 0. */
unsigned long namespace_at(const char *link);

/* Listens or connects at the socket beside a file of notes. Returns the descriptor, or -1. */
int channel_open_beside(const char *notes, bool listens);

#endif
