#ifndef PRELOAD_BASE_LOG_H
#define PRELOAD_BASE_LOG_H

/* Owns every message of the library. Safe from any thread. */

#include <stdatomic.h>

#include "protocol/settings.h"

/* Notes what stderr is: if the program later puts a file of its own there, we stay silent. */
void log_init(enum log_level level);

/* One line, "glprof: ...", with control characters made visible. Leaves errno alone. */
void log_message(enum log_level level, const char *format, ...) PRINTF(2, 3);

/* Says each static text only once. */
void log_problem(const char *text);

#define LOG_ONCE(...) \
	do { \
		static atomic_flag said = ATOMIC_FLAG_INIT; \
		if (!atomic_flag_test_and_set(&said)) { \
			log_message(__VA_ARGS__); \
		} \
	} while (0)

/* The writer thread has no stderr: its messages wait for a thread of the program to flush. */
void log_defer_on_this_thread(void);
void log_flush(void);
void log_flush_in_handler(void); /* frees nothing */

/* In the child of a fork. */
void log_forget_deferred(void);

#endif
