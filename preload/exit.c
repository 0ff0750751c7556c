#include "preload/exit.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/log.h"
#include "preload/cpu/sampling.h"
#include "preload/window/lifetime.h"
#include "preload/window/session.h"
#include "preload/window/thread.h"
#include "util/scope.h"

/* exit() runs the calling thread's destructors first, ahead of every atexit handler and static
 * destructor, and so ahead of anything that takes the driver down. */
// NOLINTNEXTLINE: glibc's name, since 2.18
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle; // NOLINT: the linker's name

static pthread_key_t thread_key;
static _Atomic pid_t live_main_thread; /* 0 once it has ended; stale in the child of a fork */
static atomic_bool stored_early;
static atomic_int exit_status;

static uint64_t bits_of(const sigset_t *set) {
	uint64_t bits = 0;
	for (int number = 1; number < 32; number++) {
		bits |= (uint64_t)(sigismember(set, number) == 1) << number;
	}
	return bits;
}

static uint64_t blocked_signals(void) {
	sigset_t set;
	pthread_sigmask(SIG_BLOCK, NULL, &set);
	return bits_of(&set);
}

/* A handler that calls exit() may have interrupted the driver, with its locks held. While a
 * handler runs, its signal is blocked. Wine blocks signals before it exits, but has a stack for its
 * handlers. */
static uint64_t signals_being_handled(void) {
	uint64_t handled = 0;
	uint64_t newly = thread.exit_watched ? blocked_signals() & ~thread.blocked_signals : 0;
	stack_t stack;
	bool off_their_stack = newly != 0 && sigaltstack(NULL, &stack) == 0 && stack.ss_flags == 0;
	for (int number = 1; number < 32; number++) {
		struct sigaction action;
		if (newly >> number & 1 && sigaction(number, NULL, &action) == 0 &&
		    action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
		    !(off_their_stack && action.sa_flags & SA_ONSTACK)) {
			handled |= UINT64_C(1) << number;
		}
	}
	return handled;
}

static bool in_signal_handler(void) {
	return signals_being_handled() != 0;
}

/* Whether the kernel would block all of `blocked` for the handlers of `signals`. */
static bool handlers_explain(uint64_t signals, uint64_t blocked) {
	for (int number = 1; number < 32; number++) {
		struct sigaction action;
		if (signals >> number & 1 && sigaction(number, NULL, &action) == 0) {
			blocked &= ~(bits_of(&action.sa_mask) | UINT64_C(1) << number);
		}
	}
	return blocked == 0;
}

/* The status does not tell all: many programs answer SIGTERM with a failure, and old ones answer
 * SIGSEGV with success. SIGILL and SIGFPE stay blocked after a probe of the CPU that leaves by
 * longjmp, so they count only with a handler. */
static enum exit_reason kind_of_exit(void) {
	const uint64_t grave = 1U << SIGSEGV | 1U << SIGBUS | 1U << SIGABRT;
	uint64_t newly = blocked_signals() & ~thread.blocked_signals;
	uint64_t handled = signals_being_handled();
	uint64_t faults = newly & (grave | (handled & (1U << SIGILL | 1U << SIGFPE)));
	if (__builtin_popcountll(faults) == 1 && (faults == newly || faults & handled)) {
		return REASON_CRASH;
	}
	/* Where all signals are blocked, only the status tells which handler runs. */
	if (handled != 0 && (faults == 0 || (exit_status == 0 && handlers_explain(handled, newly)))) {
		return REASON_HANDLER;
	}
	return exit_status != 0 ? REASON_CRASH : REASON_EXIT;
}

static void drain_at_exit(void) {
	int saved_errno;
	if (session_get() != NULL && thread_enter(ENTRY_OWN, &saved_errno)) {
		bool in_handler = in_signal_handler();
		contexts_drain(!in_handler);
		/* A thread that renders on crashes once the driver is taken down, unless the process is
		 * gone first. So none of our work may be left for then. */
		if (!in_handler && !stored_early && contexts_are_busy()) {
			contexts_deliver_busy();
			session_get()->reporter.writer.exit_reason = kind_of_exit();
			writer_store(&session_get()->reporter.writer, STORE_FOR_EXIT);
			stored_early = true;
		}
		thread_leave(saved_errno);
	}
}

static void drain_own_context(void) {
	int saved_errno;
	if (thread_enter(ENTRY_OWN, &saved_errno)) {
		if (context_recorder(thread.context) != NULL) {
			recorder_drain(thread.context->recorder, !in_signal_handler());
		}
		thread_leave(saved_errno);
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
	if (session == NULL || thread.in_hook) {
		return;
	}
	drain_own_context();
	thread_release_context();
	/* Once the main thread is gone, ours must not be what keeps the process alive. */
	writer_remove_thread(&session->reporter.writer, thread.exit_watched,
	                     live_main_thread != getpid());
	thread_reset(false);
}

static void create_key(void) {
	pthread_key_create(&thread_key, on_thread_end);
}

static void watch_end_of_thread(void *is_main) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, create_key);
	pthread_setspecific(thread_key, &thread_key);
	if (__cxa_thread_atexit_impl != NULL) {
		__cxa_thread_atexit_impl(on_thread_destructors, is_main, &__dso_handle);
	}
}

void exit_watch_main_thread(void) {
	if (syscall(SYS_gettid) == getpid()) {
		live_main_thread = getpid();
		thread.blocked_signals = blocked_signals();
		watch_end_of_thread(&thread_key);
	}
}

void exit_watch_thread(void) {
	if (thread.exit_watched) {
		return;
	}
	thread.exit_watched = true;
	sampling_note_render_thread();
	thread.blocked_signals = blocked_signals();
	watch_end_of_thread(NULL);
	writer_add_thread(&session_get()->reporter.writer);
}

static void on_exit_call(int status, void *unused) {
	(void)unused;
	exit_status = status & 0xff;
	drain_at_exit();
}

static void register_handler(void) {
	on_exit(on_exit_call, NULL);
}

void exit_watch_process(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_handler);
}

static void deliver_without_gl(void) {
	int saved_errno;
	/* From inside a hook, exit() was called by a callback of the driver or by a signal handler.
	 * The second may have interrupted us with our locks held. */
	if (!thread_enter(ENTRY_OWN, &saved_errno)) {
		if (context_recorder(thread.context) != NULL && !in_signal_handler()) {
			recorder_abandon(thread.context->recorder);
		}
		return;
	}
	contexts_drain(false);
	contexts_abandon();
	thread_leave(saved_errno);
}

void exit_end_session(void) {
	struct session *session = session_get();
	session_refuse();
	if (session == NULL) {
		return;
	}
	KEEP_ERRNO();
	session->reporter.writer.exit_reason = kind_of_exit();
	if (stored_early && !thread.in_hook && contexts_are_busy()) {
		writer_end_at_once(&session->reporter.writer);
	} else {
		deliver_without_gl();
		writer_end(&session->reporter.writer);
	}
	log_flush();
}
