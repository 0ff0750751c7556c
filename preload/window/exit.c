#include "preload/window/exit.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

#include "preload/session.h"
#include "preload/window/current.h"
#include "preload/window/lifetime.h"

/* exit() runs the calling thread's destructors first, ahead of every atexit handler and static
 * destructor, and so ahead of anything that takes the driver down. */
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *); // NOLINT: glibc's name
extern void *__dso_handle;                                             // NOLINT: the linker's name

static pthread_key_t thread_key;
static _Atomic pid_t live_main_thread; /* 0 once it has ended; stale in the child of a fork */

static uint64_t blocked_signals(void) {
	sigset_t set;
	uint64_t bits = 0;
	pthread_sigmask(SIG_BLOCK, NULL, &set);
	for (int number = 1; number < 32; number++) {
		bits |= (uint64_t)(sigismember(&set, number) == 1) << number;
	}
	return bits;
}

/* A handler that calls exit() may have interrupted the driver, with its locks held. While a
 * handler runs, its signal is blocked. */
static bool in_signal_handler(void) {
	uint64_t newly = thread.enrolled ? blocked_signals() & ~thread.blocked_signals : 0;
	for (int number = 1; number < 32; number++) {
		struct sigaction action;
		if (newly >> number & 1 && sigaction(number, NULL, &action) == 0 &&
		    action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
			return true;
		}
	}
	return false;
}

static void drain_at_exit(void) {
	struct hook hook;
	if (session_get() != NULL && hook_enter_anywhere(&hook, 0, NULL, NULL)) {
		contexts_drain(!in_signal_handler());
		hook_leave(&hook);
	}
}

static void drain_own_context(void) {
	struct hook hook;
	if (hook_enter_anywhere(&hook, 0, NULL, NULL)) {
		if (hook.context != NULL && hook.context->recorder != NULL) {
			recorder_drain(hook.context->recorder, !in_signal_handler());
		}
		hook_leave(&hook);
	}
}

/* Another thread cannot tell its own end from the process's; the main thread's is the latter. */
static void on_thread_destructors(void *is_main) {
	if (is_main != NULL) {
		drain_at_exit();
	} else {
		drain_own_context();
	}
}

static void on_thread_end(void *unused) {
	(void)unused;
	if (syscall(SYS_gettid) == getpid()) {
		live_main_thread = 0;
	}
	struct session *session = session_get();
	if (session == NULL || hook_is_nested()) {
		return;
	}
	drain_own_context();
	current_release();
	session->registry.threads -= thread.enrolled;
	hook_reset_thread();
	/* Once the main thread is gone, ours must not be what keeps the process alive. */
	if (live_main_thread != getpid()) {
		writer_park(&session->writer);
	}
}

static void create_key(void) {
	pthread_key_create(&thread_key, on_thread_end);
}

static void watch_end_of_thread(void *is_main) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, create_key);
	pthread_setspecific(thread_key, &thread_key);
	__cxa_thread_atexit_impl(on_thread_destructors, is_main, &__dso_handle);
}

void exit_watch_main_thread(void) {
	if (syscall(SYS_gettid) == getpid()) {
		live_main_thread = getpid();
		watch_end_of_thread(&thread_key);
	}
}

void exit_watch_thread(struct session *session) {
	if (thread.enrolled) {
		return;
	}
	thread.enrolled = true;
	thread.blocked_signals = blocked_signals();
	watch_end_of_thread(NULL);
	session->registry.threads++;
	writer_resume(&session->writer);
}

static void register_handler(void) {
	atexit(drain_at_exit);
}

void exit_watch_process(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_handler);
}

void exit_deliver_without_gl(void) {
	struct registry *registry = &session_get()->registry;
	struct context *context;
	struct hook hook;
	/* From inside a hook, exit() was called by a callback of the driver or by a signal handler.
	 * The second may have interrupted us with our locks held. */
	if (!hook_enter_anywhere(&hook, 0, NULL, NULL)) {
		if (thread.context != NULL && thread.context->recorder != NULL && !in_signal_handler()) {
			recorder_abandon(thread.context->recorder);
		}
		return;
	}
	contexts_drain(false);
	pthread_mutex_lock(&registry->lock);
	DL_FOREACH (registry->contexts, context) {
		context->gone = true;
		if (context->recorder != NULL) {
			recorder_abandon(context->recorder);
		}
	}
	pthread_mutex_unlock(&registry->lock);
	hook_leave(&hook);
}
