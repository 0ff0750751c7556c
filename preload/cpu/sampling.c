#include "preload/cpu/sampling.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preload/base/launcher.h"
#include "preload/base/threads.h"
#include "preload/cpu/handler.h"
#include "preload/link/redirect.h"
#include "preload/link/replay.h"
#include "util/clock.h"
#include "util/text.h"

/* Only the slots in use take memory, but a 32-bit program is short of addresses. */
#define SLOT_COUNT (sizeof(void *) == 8 ? MOST_SLOTS : MOST_SLOTS / 4)
#define GOLDEN_STEP 0.6180339887

/* From which the kernel puts a timer's signal off until the thread returns to user mode. */
#if defined(__aarch64__)
#define FIRST_PATIENT_KERNEL "5.16"
#else
#define FIRST_PATIENT_KERNEL "5.10"
#endif

/* The kernel's ids for the clocks that gain a tick whenever one finds the thread running: at all,
 * or in user mode. A finer clock would also be looked at only then, and so would lose the last part
 * of each thread's life. */
enum { TICKS_RUNNING = 4, TICKS_IN_USER_MODE = 5 };
static unsigned clock_kind;
#define TICK_CLOCK_OF(thread) ((clockid_t)(~(unsigned)(thread) << 3 | clock_kind))

static struct {
	pthread_mutex_t lock;
	ARRAY(struct thread_timer {
		pid_t thread;
		int id;
	})
	list;
	size_t living; /* at the last count */
	double phase;
} timers = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void drop_ended_threads(void) {
	timers.living = 0;
	for (size_t i = 0; i < timers.list.count; i++) {
		struct thread_timer timer = timers.list.items[i];
		if (thread_is_alive(timer.thread)) {
			timers.list.items[timers.living++] = timer;
		} else {
			syscall(SYS_timer_delete, timer.id);
		}
	}
	timers.list.count = timers.living;
}

/* The first period is a part of one, so that a thread of any length gets its share on average. */
static void add_thread(pid_t thread) {
	struct thread_timer timer = {.thread = thread};
	struct sigevent event = {.sigev_value.sival_int = thread,
	                         .sigev_signo = SAMPLE_SIGNAL,
	                         .sigev_notify = SIGEV_THREAD_ID,
	                         ._sigev_un._tid = thread};
	for (size_t i = 0; i < timers.list.count; i++) {
		if (timers.list.items[i].thread == thread) {
			return;
		}
	}
	if (!array_reserve(&timers.list, timers.list.count + 1) ||
	    syscall(SYS_timer_create, TICK_CLOCK_OF(thread), &event, &timer.id) != 0) {
		return;
	}
	timers.list.items[timers.list.count++] = timer;
	timers.phase += GOLDEN_STEP - (timers.phase + GOLDEN_STEP >= 1);
	struct itimerspec times = {clock_timespec(SAMPLE_PERIOD_NS),
	                           clock_timespec(1 + (int64_t)(timers.phase * SAMPLE_PERIOD_NS))};
	syscall(SYS_timer_settime, timer.id, 0, &times, NULL);
}

static void follow_threads(void) {
	DIR *threads = opendir("/proc/self/task");
	pthread_mutex_lock(&timers.lock);
	drop_ended_threads();
	for (const struct dirent *entry; threads != NULL && (entry = readdir(threads)) != NULL;) {
		uint64_t id;
		if (text_take_digits(&(const char *){entry->d_name}, &id) > 0) {
			add_thread((pid_t)id);
		}
	}
	pthread_mutex_unlock(&timers.lock);
	if (threads != NULL) {
		closedir(threads);
	}
}

/* A thread may be gone before follow_threads() finds it, so each new one adds itself. */

struct start {
	void *(*run)(void *);
	void *data;
};

/* It ends in a jump, and so does not show in the thread's stacks. */
static void *start_thread(void *block) {
	struct start start = *(struct start *)block;
	int saved_errno = errno;
	free(block);
	pthread_mutex_lock(&timers.lock);
	if (timers.list.count > 2 * timers.living) {
		drop_ended_threads();
	}
	add_thread((pid_t)syscall(SYS_gettid));
	pthread_mutex_unlock(&timers.lock);
	errno = saved_errno;
	return start.run(start.data);
}

/* Returns `start` as it is if the thread is not to be sampled. */
static struct start wrap_start(struct start start) {
	struct samples *samples = shared_samples;
	struct start *block = samples != NULL && samples->began_ns != 0 ? malloc(sizeof(*block)) : NULL;
	if (block == NULL) {
		return start;
	}
	*block = start;
	return (struct start){start_thread, block};
}

static int after_creating(int status, struct start wrapped) {
	if (status != 0 && wrapped.run == start_thread) {
		free(wrapped.data);
	}
	return status;
}

typedef int posix_creator(void *id, const void *attributes, void *(*run)(void *), void *data);
/* Its threads return an int, in the same register. */
typedef int c11_creator(void *id, void *(*run)(void *), void *data);
static posix_creator create_posix_thread;
static c11_creator create_c11_thread;

static struct redirect posix_threads = {(void *)create_posix_thread, .list.only = "pthread_create"};
static struct redirect c11_threads = {(void *)create_c11_thread, .list.only = "thrd_create"};

static int create_posix_thread(void *id, const void *attributes, void *(*run)(void *), void *data) {
	struct start start = wrap_start((struct start){run, data});
	if (replay != NULL) {
		replay->announce_thread(run, data);
	}
	return after_creating(
	    ((posix_creator *)posix_threads.from)(id, attributes, start.run, start.data), start);
}

static int create_c11_thread(void *id, void *(*run)(void *), void *data) {
	struct start start = wrap_start((struct start){run, data});
	return after_creating(((c11_creator *)c11_threads.from)(id, start.run, start.data), start);
}

/* It has neither the timers nor the memory. */
static void drop_in_child(void) {
	shared_samples = NULL;
	timers = (__typeof__(timers)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void sampling_prepare(const struct process *process) {
	size_t size = sizeof(struct samples) + SLOT_COUNT * sizeof(struct sample_slot);
	struct samples *samples =
	    process->stacks != NULL
	        ? launcher_share_memory(process, MESSAGE_SAMPLES, sizeof(*samples), &size)
	        : NULL;
	if (samples == NULL || mprotect(samples, size, PROT_READ | PROT_WRITE) != 0) {
		return;
	}
	struct utsname kernel;
	bool is_patient = uname(&kernel) == 0 && strverscmp(kernel.release, FIRST_PATIENT_KERNEL) >= 0;
	clock_kind = is_patient ? TICKS_RUNNING : TICKS_IN_USER_MODE;
	samples->origin_ns = process->started_ns;
	samples->pid = (uint32_t)getpid();
	samples->slot_count = (uint32_t)((size - sizeof(*samples)) / sizeof(struct sample_slot));
	samples->wanted |= !process->experiments;
	pthread_atfork(NULL, NULL, drop_in_child);
	shared_samples = samples;
}

void sampling_maintain(void) {
	struct samples *samples = shared_samples;
	if (samples == NULL || !samples->wanted || !handler_install()) {
		return;
	}
	atomic_compare_exchange_strong(&samples->began_ns, &(int64_t){0}, clock_now());
	redirect_apply(&posix_threads);
	redirect_apply(&c11_threads);
	follow_threads();
}

void sampling_note_render_thread(void) {
	static atomic_uint count;
	struct samples *samples = shared_samples;
	if (samples != NULL) {
		samples->render_threads[count++ % MOST_RENDER_THREADS] = (uint32_t)syscall(SYS_gettid);
	}
}

void sampling_note_unload(void) {
	struct samples *samples = shared_samples;
	if (samples != NULL) {
		samples->unloads++;
	}
}
