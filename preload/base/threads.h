#ifndef PRELOAD_BASE_THREADS_H
#define PRELOAD_BASE_THREADS_H

/* Threads and descriptors that the program does not notice, and cannot disturb. */

#include <pthread.h>
#include <sys/stat.h>

#include "util/common.h"

/* Starts a thread with every signal blocked. */
bool thread_start_quietly(pthread_t *id, void *(*run)(void *), void *data);

/* Takes the kernel's number for a thread of this process. */
bool thread_is_alive(pid_t id);

/* Gives the calling thread an empty descriptor table of its own, where the system allows it.
 * The program then cannot close our files, and its children do not inherit them. */
void thread_leave_descriptor_table(void);

/* A descriptor that is checked before each use, for when the table is still shared. */
struct checked_fd {
	bool open;
	int fd;
	dev_t device;
	ino_t inode;
};

/* Takes `fd` over, and moves it away from the numbers that the program would get. */
void checked_fd_adopt(struct checked_fd *checked, int fd);

/* Returns -1 if it is closed, or now belongs to the program. */
int checked_fd_get(struct checked_fd *checked);
void checked_fd_close(struct checked_fd *checked);

#endif
