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
	return thread.enrolled &&
	       __builtin_popcountll(blocked_signals() & ~thread.blocked_signals) == 1;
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

static void on_thread_end(void *session) {
	if (session != session_get() || hook_is_nested()) {
		return;
	}
	drain_own_context();
	current_release();
	thread = (struct thread_state){0};
	/* Our thread must never be what keeps the process alive. */
	if (--session_get()->registry.threads == 0) {
		writer_park(&session_get()->writer);
	}
}

void exit_watch_main_thread(void) {
	if (syscall(SYS_gettid) == getpid()) {
		__cxa_thread_atexit_impl(on_thread_destructors, &thread_key, &__dso_handle);
	}
}

static void create_key(void) {
	pthread_key_create(&thread_key, on_thread_end);
}

void exit_watch_thread(struct session *session) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (thread.enrolled) {
		return;
	}
	thread.enrolled = true;
	thread.blocked_signals = blocked_signals();
	pthread_once(&once, create_key);
	pthread_setspecific(thread_key, session);
	__cxa_thread_atexit_impl(on_thread_destructors, NULL, &__dso_handle);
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
	if (!hook_enter_anywhere(&hook, 0, NULL, NULL)) {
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
