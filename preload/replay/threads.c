#include "preload/replay/threads.h"

#include <fcntl.h>
#include <stdio.h>
#include <threads.h>

#include "util/scope.h"

#define MOST_WORKERS 256
#define STARTING (-1)
#define NAP_NS (100 * NS_PER_US)

/* A thread that loads takes page faults. One that takes none for so long may never be done. */
#define PATIENCE_NS (2 * NS_PER_S)
#define LONGEST_HOLD_NS (30 * NS_PER_S) /* over the frames in a row that wait for one thread */
#define LONG_HOLD_NS (3 * NS_PER_S)
#define MOST_SPINS 100000

#define FAULTS_FIELD 7 /* of /proc's stat, after the state */

struct worker {
	_Atomic pid_t id; /* 0 for a free place */
	atomic_uint spins;
	atomic_bool timed_out;
	_Atomic int64_t wakes_ns; /* from its last sleep, in real time */

	/* The pacer's. */
	bool plays_sound;
	bool is_restless; /* nobody waits for it any more */
	unsigned first_spins;
	uint64_t faults;
	int64_t progress_ns, held_ns;
};

static struct worker workers[MOST_WORKERS]; /* the first is the main thread */
static atomic_uint worker_count;            /* up to the last place that was ever taken */
static atomic_bool has_sound_thread;
static pthread_key_t end_key;

/* The lock keeps a pacer's state alive while another thread looks at it. */
static pthread_mutex_t pacer_lock = PTHREAD_MUTEX_INITIALIZER;
static struct replay_thread *_Atomic pacer, *main_thread;

static void adopt_main_thread(void) {
	memset(workers, 0, sizeof(workers));
	pthread_mutex_init(&pacer_lock, NULL);
	workers[0].id = real_thread_id();
	worker_count = 1;
	self.worker = workers;
	pacer = main_thread = &self;
	pthread_setspecific(end_key, &self);
}

static void end_thread(void *unused) {
	(void)unused;
	HOLD_LOCK(&pacer_lock);
	main_thread = main_thread == &self ? NULL : main_thread;
	pacer = pacer == &self ? main_thread : pacer;
	if (self.worker != NULL) {
		self.worker->id = 0;
		self.worker = NULL;
	}
}

void threads_prepare(void) {
	static bool is_prepared;
	if (!is_prepared) {
		is_prepared = true;
		pthread_key_create(&end_key, end_thread);
		adopt_main_thread();
		pthread_atfork(NULL, NULL, adopt_main_thread);
	}
}

bool thread_is_pacer(void) {
	return pacer == &self || worker_count == 0;
}

void thread_become_pacer(void) {
	if (pacer != &self) {
		HOLD_LOCK(&pacer_lock);
		pthread_setspecific(end_key, &self);
		pacer = &self;
	}
}

struct thread_status {
	bool is_busy, plays_sound;
	uint64_t faults;
};

/* Only the kernel knows of a thread that has been woken, and has not run yet. */
static struct thread_status status_of(pid_t id) {
	struct thread_status status = {.is_busy = id == STARTING};
	char text[256];
	snprintf(text, sizeof(text), "/proc/self/task/%d/stat", id);
	SCOPED_FD int fd = id > 0 ? open(text, O_RDONLY | O_CLOEXEC) : -1;
	text[fd >= 0 ? max64(read(fd, text, sizeof(text) - 1), 0) : 0] = '\0';
	const char *field = strrchr(text, ')');
	if (field == NULL || strlen(field) < strlen(") R")) {
		return status;
	}
	field += strlen(") ");
	status.plays_sound = strstr(text, "(SDLAudio") != NULL;
	status.is_busy = *field == 'R' || *field == 'D';
	for (int i = 0; i < FAULTS_FIELD && strchr(field, ' ') != NULL; i++) {
		field = strchr(field, ' ') + 1;
	}
	text_take_digits(&field, &status.faults);
	return status;
}

enum pacer_state pacer_state(void) {
	INSIDE_REPLAY();
	NO_CANCELLING();
	KEEP_ERRNO();
	HOLD_LOCK(&pacer_lock);
	const struct replay_thread *other = pacer;
	if (other == NULL || other->worker == NULL) {
		return PACER_BLOCKED;
	}
	return other->is_inside || is_in_gl_call(other) ? PACER_IN_GL
	       : status_of(other->worker->id).is_busy   ? PACER_BUSY
	                                                : PACER_BLOCKED;
}

bool threads_exist(void) {
	return worker_count > 1;
}

void thread_note_timeout(void) {
	if (self.worker != NULL) {
		self.worker->timed_out = true;
	}
}

void thread_note_spin(unsigned readings) {
	if (self.worker != NULL) {
		self.worker->spins += readings;
	}
}

void thread_note_sleep(int64_t ns) {
	if (self.worker != NULL) {
		self.worker->wakes_ns = real_now() + ns;
	}
}

bool threads_wake_within(int64_t ns) {
	int64_t now = real_now();
	bool any = false;
	for (const struct worker *worker = workers; worker < workers + worker_count; worker++) {
		any |= worker->id != 0 && !worker->plays_sound && worker->wakes_ns > now &&
		       worker->wakes_ns < now + ns;
	}
	return any;
}

bool thread_is_main(void) {
	return main_thread == &self;
}

/* Settling. */

static bool is_other(const struct worker *worker) {
	return worker->id != 0 && worker != self.worker;
}

bool threads_note_swap(void) {
	INSIDE_REPLAY();
	bool any = false;
	influences |= has_sound_thread ? INFLUENCE_SOUND : 0;
	for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
		struct thread_status status =
		    is_other(worker) ? status_of(worker->id) : (struct thread_status){0};
		if (atomic_exchange(&worker->timed_out, false) || status.is_busy || status.plays_sound) {
			influences |= status.plays_sound ? INFLUENCE_SOUND : INFLUENCE_THREADS;
		}
		worker->plays_sound = status.plays_sound;
		worker->held_ns = status.is_busy ? worker->held_ns : 0;
		any |= status.is_busy && !status.plays_sound && !worker->is_restless;
	}
	return any;
}

/* `waited_ns` is the time since the look before this one, or 0 for the first. */
static bool must_wait_for(struct worker *worker, int64_t waited_ns) {
	struct thread_status status = status_of(worker->id);
	if (waited_ns == 0) {
		worker->first_spins = worker->spins;
		worker->progress_ns = worker->held_ns;
	}
	if (!status.is_busy || status.plays_sound) {
		return false;
	}
	worker->held_ns += waited_ns;
	worker->progress_ns = status.faults != worker->faults ? worker->held_ns : worker->progress_ns;
	worker->faults = status.faults;
	worker->is_restless |= worker->held_ns - worker->progress_ns > PATIENCE_NS ||
	                       worker->held_ns > LONGEST_HOLD_NS ||
	                       worker->spins - worker->first_spins > MOST_SPINS;
	return !worker->is_restless;
}

int64_t threads_settle(void) {
	if (!threads_exist()) {
		return 0;
	}
	INSIDE_REPLAY();
	NO_CANCELLING();
	KEEP_ERRNO();
	int64_t held_ns = 0;
	int64_t waited_ns = 0;
	/* A thread may hand its work to one that has just been looked at, so a hold ends with two
	 * quiet rounds. */
	for (int quiet_rounds = 1; quiet_rounds < 2 && thread_is_pacer();) {
		int64_t began = real_now();
		bool any = false;
		for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
			any |= is_other(worker) && must_wait_for(worker, waited_ns);
		}
		quiet_rounds = any ? 0 : quiet_rounds + 1;
		if (any) {
			real_sleep(min64(max64(held_ns / 8, NAP_NS), 10 * NAP_NS));
		}
		/* Under glprof ab, the process may have been stopped in between. */
		waited_ns = max64(min64(real_now() - began, PATIENCE_NS / 8), 1);
		if (any && held_ns < LONG_HOLD_NS && held_ns + waited_ns >= LONG_HOLD_NS) {
			host->say(
			    "the fixed step is holding the program, for at most 30 s, while another of its "
			    "threads seems to be loading");
		}
		held_ns += any || held_ns > 0 ? waited_ns : 0;
	}
	return held_ns;
}

/* Starting. */

struct start {
	void *(*run)(void *);
	void *data;
	struct replay_thread state;
};

static struct worker *take_worker(void) {
	for (unsigned i = 0; i < MOST_WORKERS; i++) {
		if (atomic_compare_exchange_strong(&workers[i].id, &(pid_t){0}, STARTING)) {
			workers[i].is_restless = false;
			workers[i].plays_sound = false;
			workers[i].wakes_ns = 0;
			workers[i].held_ns = 0;
			for (unsigned count = worker_count;
			     count <= i && !atomic_compare_exchange_weak(&worker_count, &count, i + 1);) {
			}
			return &workers[i];
		}
	}
	return NULL;
}

/* It ends in a jump, and so does not show in the thread's stacks. */
static void *start_thread(void *block) {
	struct start start = *(struct start *)block;
	self = start.state;
	free(block);
	if (self.worker != NULL) {
		self.worker->id = real_thread_id();
		pthread_setspecific(end_key, &self);
	}
	return start.run(start.data);
}

/* Every std::thread starts in libstdc++, with an object whose table of methods shows its owner. */
static const void *code_of(void *(*run)(void *), void *data) {
	bool is_std_thread = data != NULL && is_code_of("libstdc++ ", (const void *)run);
	return is_std_thread ? *(const void **)data : (const void *)run;
}

void thread_announce(void *(*run)(void *), void *data) {
	self.announced_code = code_of(run, data);
}

/* NULL when memory is short. Each thread has seeds of its own, which follow from its parent's. */
static struct start *plan_start(void *(*run)(void *), void *data) {
	threads_prepare();
	enum owner owner = owner_of(self.announced_code ?: code_of(run, data));
	self.announced_code = NULL;
	struct start *start = malloc(sizeof(*start));
	if (start == NULL) {
		return NULL;
	}
	has_sound_thread |= owner == OWNER_SOUND;
	*start = (struct start){run, data, {.is_real = owner != OWNER_PROGRAM || self.is_real}};
	if (!start->state.is_real) {
		start->state.worker = take_worker();
		start->state.random = (self.random + ++self.children) << 32 | self.random >> 32;
		start->state.floor_ns = self.floor_ns;
	}
	return start;
}

static int after_start(struct start *start, int status) {
	if (status != 0 && start->state.worker != NULL) {
		start->state.worker->id = 0;
	}
	if (status != 0) {
		free(start);
	}
	return status;
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *data) {
	struct start *start = replay_settings()->step_ns != 0 ? plan_start(run, data) : NULL;
	return start != NULL
	           ? after_start(start, NEXT(pthread_create)(id, attributes, start_thread, start))
	           : NEXT(pthread_create)(id, attributes, run, data);
}

/* Its threads return an int, in the same register. */
EXPORT int thrd_create(thrd_t *id, thrd_start_t run, void *data) {
	struct start *start = replay_settings()->step_ns != 0 ? plan_start((void *)run, data) : NULL;
	return start != NULL ? after_start(start, NEXT(thrd_create)(id, (void *)start_thread, start))
	                     : NEXT(thrd_create)(id, run, data);
}
