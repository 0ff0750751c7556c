#include "cli/cpu/sampler.h"

#include <errno.h>

#include "cli/processes/remote.h"
#include "util/clock.h"

#define PERIOD_NS (8 * NS_PER_MS)
#define LONGEST_WEIGHT_NS (4 * PERIOD_NS)
#define FIRST_SEARCH_NS (50 * NS_PER_MS)
#define SEARCH_NS NS_PER_S
#define REFRESH_NS (250 * NS_PER_MS)
#define EARLY_REFRESH_NS (20 * NS_PER_MS)
#define MOST_SLEEPING_PLACES 1024
#define WAKING_NS (100 * NS_PER_US)
#define PLACE_DEPTH 2

struct sleeping_place {
	uint64_t place, sleeps;
};

/* The first thread may end before the others, and then shows nothing of the process. */
static void refresh_image(struct sampled_process *process) {
	struct image *image = &process->image;
	process->refreshed_ns = clock_now();
	for (size_t i = 0; i < process->threads.count && proc_is_ending(image->thread); i++) {
		image->thread = process->threads.items[i].id;
	}
	image_refresh(image);
}

static void release(struct sampled_process *process) {
	thread_list_finish(&process->threads);
	image_finish(&process->image);
	process->image = (struct image){.pid = process->image.pid};
	process->gone = true;
}

static void refresh(struct cpu_sampler *sampler, struct sampled_process *process) {
	int failure = thread_list_refresh(&process->threads, process->image.pid);
	if (failure == ENOENT) {
		release(process);
		return;
	}
	sampler->refusal = failure != 0 && failure != ESRCH ? failure : sampler->refusal;
	if (clock_now() - process->refreshed_ns > REFRESH_NS) {
		thread_list_read_names(&process->threads);
		refresh_image(process);
	}
}

/* Each thread takes two descriptors. The program has begun by now, and so keeps the lower limit. */
static void raise_file_limit(struct cpu_sampler *sampler) {
	struct rlimit *limit = &sampler->file_limit;
	if (limit->rlim_max == 0 && getrlimit(RLIMIT_NOFILE, limit) == 0) {
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit->rlim_max, limit->rlim_max});
	}
}

static void search(struct cpu_sampler *sampler, int64_t now) {
	struct pid_list pids = {0};
	raise_file_limit(sampler);
	proc_list(&pids, remote_is_profiled_descendant);
	for (size_t i = 0; i < pids.count; i++) {
		size_t at = 0;
		while (at < sampler->processes.count &&
		       (sampler->processes.items[at]->gone ||
		        sampler->processes.items[at]->image.pid != pids.items[i])) {
			at++;
		}
		struct sampled_process *process =
		    at == sampler->processes.count ? calloc(1, sizeof(*process)) : NULL;
		if (process == NULL || !array_append(&sampler->processes, process)) {
			free(process);
			continue;
		}
		*process = (struct sampled_process){.image = {pids.items[i], .thread = pids.items[i]},
		                                    .tree = {&process->image, .lookups = sampler->lookups},
		                                    .inner_pid = proc_inner_pid(pids.items[i]),
		                                    .spool = tmpfile(),
		                                    .first_ns = now};
	}
	array_finish(&pids);
	sampler->searched_ns = clock_now();
}

/* On i386 all system calls are made from one address, so the callers count too. */
static uint64_t place_of(const struct trace *trace) {
	uint64_t place = 0;
	for (size_t i = 0; i < trace->count && i < PLACE_DEPTH; i++) {
		place = place * 31 + trace->addresses[i];
	}
	return place;
}

static struct sleeping_place *find_place(const struct sampled_process *process, uint64_t place) {
	for (size_t i = 0; i < process->sleeping_places.count; i++) {
		if (process->sleeping_places.items[i].place == place) {
			return &process->sleeping_places.items[i];
		}
	}
	return NULL;
}

static void note_sleep(struct sampled_process *process, const struct trace *trace) {
	struct sleeping_place *known = find_place(process, place_of(trace));
	if (known != NULL) {
		known->sleeps++;
	} else if (process->sleeping_places.count < MOST_SLEEPING_PLACES) {
		(void)array_append(&process->sleeping_places,
		                   ((struct sleeping_place){place_of(trace), .sleeps = 1}));
	}
}

/* A call that has slept once, such as a read, may well work the next time. So each sleep that was
 * seen accounts for one waking only. */
static bool take_sleep(struct sampled_process *process, const struct trace *trace) {
	struct sleeping_place *known = find_place(process, place_of(trace));
	bool has_one = known != NULL && known->sleeps > 0;
	if (has_one) {
		known->sleeps--;
	}
	return has_one;
}

/* Returns false if the process's code is unknown. */
static bool unwind(struct sampled_process *process, const struct snapshot *snapshot,
                   struct trace *trace) {
	if (!image_has_code(&process->image, snapshot->pc) &&
	    clock_now() - process->refreshed_ns > EARLY_REFRESH_NS) {
		refresh_image(process);
	}
	if (process->image.dwfl != NULL) {
		image_unwind(&process->image, snapshot, trace);
	}
	return process->image.dwfl != NULL;
}

/* A thread that is ready to run looks like one that runs. But it can only stop once it has a core,
 * and the kernel then adds its whole wait to a total. If that began before this round of samples,
 * it was not running. Nor was one that had no core, and stands where threads sleep: it has only
 * just been woken. */
static uint32_t sample_running(struct cpu_sampler *sampler, struct sampled_process *process,
                               const struct sampled_thread *thread, enum activity *activity) {
	struct trace trace;
	if (!snapshot_of_running(&sampler->snapshot, process->image.pid, thread->id,
	                         thread->schedule_fd)) {
		sampler->refusal = errno == EPERM ? EPERM : sampler->refusal;
		return 0;
	}
	struct schedule needed = sampler->snapshot.until_stop;
	bool queued = needed.queued_ns > clock_now() - sampler->last_ns + WAKING_NS;
	if (!unwind(process, &sampler->snapshot, &trace)) {
		return 0;
	}
	bool woken = needed.turns > 0 && take_sleep(process, &trace);
	*activity = queued ? ACTIVITY_QUEUED : woken ? ACTIVITY_ASLEEP : ACTIVITY_RUNNING;
	return call_tree_add(&process->tree, thread->name, &trace, *activity);
}

/* Its stack is as before if it has not had a core since. */
static uint32_t sample_sleeping(struct cpu_sampler *sampler, struct sampled_process *process,
                                struct sampled_thread *thread, const char state[STATE_SIZE]) {
	struct trace trace;
	int64_t turns = thread_schedule_read(thread->schedule_fd).turns;
	if (turns == thread->turns && strcmp(state, thread->state) == 0) {
		return thread->sleeping_stack;
	}
	if (!snapshot_of_sleeping(&sampler->snapshot, thread->id, thread->state_fd, state) ||
	    !unwind(process, &sampler->snapshot, &trace)) {
		return 0;
	}
	if (state[0] != '-') { /* in a system call, and not in a page fault */
		note_sleep(process, &trace);
	}
	memcpy(thread->state, state, STATE_SIZE);
	thread->turns = turns;
	thread->sleeping_stack = call_tree_add(&process->tree, thread->name, &trace, ACTIVITY_ASLEEP);
	return thread->sleeping_stack;
}

static struct spooled_sample sample_thread(struct cpu_sampler *sampler,
                                           struct sampled_process *process,
                                           struct sampled_thread *thread) {
	struct cpu_sample sample = {clock_now(), .thread = (uint32_t)thread->inner_id};
	enum activity activity = ACTIVITY_ASLEEP;
	char state[STATE_SIZE];
	errno = 0;
	switch (thread_state_read(thread->state_fd, state)) {
	case THREAD_GONE:
		sampler->refusal = errno == EPERM || errno == EACCES ? errno : sampler->refusal;
		sampled_thread_close(thread);
		break;
	case THREAD_RUNNING:
		sample.stack = sample_running(sampler, process, thread, &activity);
		break;
	case THREAD_ASLEEP:
		sample.stack = sample_sleeping(sampler, process, thread, state);
		break;
	}
	return (struct spooled_sample){sample, activity != ACTIVITY_RUNNING};
}

int64_t cpu_sampler_tick(struct cpu_sampler *sampler) {
	int64_t now = clock_now();
	int64_t weight_ns = min64(now - sampler->last_ns, LONGEST_WEIGHT_NS);
	bool any = false;
	sampler->last_ns = now;
	for (size_t i = 0; i < sampler->processes.count; i++) {
		struct sampled_process *process = sampler->processes.items[i];
		if (!process->gone) {
			refresh(sampler, process);
			any = true;
		}
		for (size_t j = 0; process->spool != NULL && j < process->threads.count; j++) {
			struct spooled_sample taken =
			    sample_thread(sampler, process, &process->threads.items[j]);
			taken.sample.ns = weight_ns;
			if (taken.sample.stack != 0) {
				fwrite(&taken, sizeof(taken), 1, process->spool);
			}
		}
	}
	if (now - sampler->searched_ns > (any ? SEARCH_NS : FIRST_SEARCH_NS)) {
		search(sampler, now);
	}
	/* A steady beat could fall in step with the frames. */
	return now + (int64_t)((0.5 + erand48(sampler->random)) * PERIOD_NS);
}

void cpu_sampler_finish(struct cpu_sampler *sampler) {
	for (size_t i = 0; i < sampler->processes.count; i++) {
		struct sampled_process *process = sampler->processes.items[i];
		release(process);
		if (process->spool != NULL) {
			fclose(process->spool);
		}
		call_tree_finish(&process->tree);
		array_finish(&process->sleeping_places);
		free(process);
	}
	array_finish(&sampler->processes);
	if (sampler->file_limit.rlim_max != 0) {
		setrlimit(RLIMIT_NOFILE, &sampler->file_limit);
	}
	sampler->file_limit = (struct rlimit){0};
}
