#include "cli/cpu/sampler.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cpu/calls.h"
#include "cli/cpu/sleepers.h"
#include "cli/files/spool.h"
#include "cli/process/proc.h"
#include "util/clock.h"

#define PERIOD_NS (8 * NS_PER_MS)
#define LONGEST_WEIGHT_NS (4 * PERIOD_NS)
#define REFRESH_NS (250 * NS_PER_MS)
#define EARLY_REFRESH_NS (20 * NS_PER_MS)

struct sampled_process {
	struct samples *shared;
	size_t shared_size;
	struct image image;
	struct call_tree tree;
	struct sleeper sleepers[MOST_RENDER_THREADS];
	FILE *spool; /* NULL until sampling has begun */
	size_t nodes_spooled;
	uint64_t unloads; /* that the image knows of */
	int64_t refreshed_ns;
	bool gone;
};

void cpu_sampler_add(struct cpu_sampler *sampler, pid_t pid, int fd) {
	off_t size = lseek(fd, 0, SEEK_END);
	void *shared = size > (off_t)sizeof(struct samples)
	                   ? mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
	                   : MAP_FAILED;
	close(fd);
	for (size_t i = 0; i < sampler->processes.count; i++) {
		sampler->processes.items[i]->gone |=
		    sampler->processes.items[i]->image.pid == pid; /* an exec */
	}
	if (shared == MAP_FAILED) {
		return;
	}
	struct sampled_process *process = xcalloc(1, sizeof(*process));
	array_add(&sampler->processes, process);
	*process = (struct sampled_process){shared, (size_t)size, .image.pid = pid,
	                                    .tree = {&process->image, .lookups = sampler->lookups}};
}

static void refresh(struct sampled_process *process) {
	process->refreshed_ns = clock_now();
	process->gone = process->gone || !image_refresh(&process->image);
}

/* Returns the id of its last node, or 0 if the process's code is unknown. */
static uint32_t unwind(struct sampled_process *process, const struct snapshot *snapshot,
                       const char *thread_name, bool asleep) {
	struct trace trace;
	if (!image_has_code(&process->image, snapshot->pc) &&
	    clock_now() - process->refreshed_ns > EARLY_REFRESH_NS) {
		refresh(process);
	}
	if (process->image.dwfl == NULL) {
		return 0;
	}
	image_unwind(&process->image, snapshot, &trace);
	return call_tree_add(&process->tree, thread_name, &trace, asleep);
}

static void spool(struct sampled_process *process, struct cpu_sample sample) {
	while (process->nodes_spooled < process->tree.nodes.count) {
		spool_add_node(process->spool, &process->tree.nodes.items[process->nodes_spooled++]);
	}
	if (sample.stack != 0) {
		spool_add_sample(process->spool, &sample);
	}
}

/* The code of a sample from before an unload may be gone, or another's. */
static void take_slot(struct cpu_sampler *sampler, struct sampled_process *process,
                      const struct sample_slot *slot) {
	char name[sizeof(slot->thread_name) + 1] = "";
	memcpy(name, slot->thread_name, sizeof(slot->thread_name));
	struct cpu_sample sample = {slot->at_ns, (int64_t)slot->periods * SAMPLE_PERIOD_NS,
	                            .thread = slot->thread};
	if (slot->unloads == process->unloads && slot->snapshot.stack_size <= STACK_COPY_SIZE &&
	    slot->snapshot.register_count <= MOST_REGISTERS) {
		sample.stack = unwind(process, &slot->snapshot, name, false);
	}
	++*(sample.stack != 0 ? &sampler->taken : &sampler->missed);
	spool(process, sample);
}

static int by_time(const void *a, const void *b) {
	return ORDER((*(const struct sample_slot *const *)a)->at_ns,
	             (*(const struct sample_slot *const *)b)->at_ns);
}

static void take_running(struct cpu_sampler *sampler, struct sampled_process *process,
                         int64_t until_ns) {
	struct samples *shared = process->shared;
	const struct sample_slot *ready[MOST_SLOTS];
	size_t count = 0;
	for (size_t i = 0;
	     i < MOST_SLOTS && i < (process->shared_size - sizeof(*shared)) / sizeof(*shared->slots);
	     i++) {
		if (shared->states[i] == SLOT_READY && shared->slots[i].at_ns <= until_ns) {
			ready[count++] = &shared->slots[i];
		}
	}
	if (process->unloads != shared->unloads) {
		process->unloads = shared->unloads;
		image_forget(&process->image);
		refresh(process);
	}
	qsort(ready, count, sizeof(*ready), by_time);
	for (size_t i = 0; i < count; i++) {
		take_slot(sampler, process, ready[i]);
		shared->states[ready[i] - shared->slots] = SLOT_FREE;
	}
	sampler->missed += atomic_exchange(&shared->missed, 0);
}

static uint32_t stack_of_sleeper(struct cpu_sampler *sampler, struct sampled_process *process,
                                 struct sleeper *sleeper) {
	enum sleep sleep = sleeper_look(sleeper, &sampler->snapshot);
	sampler->denied |= sleep == SLEEP_DENIED;
	if (sleep == SLEEP_NEW) {
		SCOPED struct buffer name = {0};
		proc_read(&name, sleeper->id, "comm");
		name.count -= name.count > 0;
		sleeper->stack = unwind(process, &sampler->snapshot, buffer_text(&name), true);
	}
	return sleep == SLEEP_NEW || sleep == SLEEP_AS_BEFORE ? sleeper->stack : 0;
}

static bool has_begun(struct cpu_sampler *sampler, struct sampled_process *process) {
	const struct samples *shared = process->shared;
	if (process->spool == NULL && shared->began_ns != 0 && sampler->spool_error == 0) {
		process->spool =
		    spool_create(sampler->prefix, (pid_t)shared->pid, shared->origin_ns, shared->began_ns);
		sampler->spool_error = process->spool == NULL ? errno : 0;
		refresh(process);
	}
	return process->spool != NULL;
}

/* Sleepers are looked at first, since unwinding the others takes time. */
static void sample(struct cpu_sampler *sampler, struct sampled_process *process,
                   int64_t weight_ns) {
	uint32_t stacks[MOST_RENDER_THREADS];
	int64_t now = clock_now();
	for (size_t i = 0; i < MOST_RENDER_THREADS; i++) {
		struct sleeper *sleeper = &process->sleepers[i];
		pid_t wanted = (pid_t)process->shared->render_threads[i];
		if (sleeper->inner_id != wanted) {
			sampler->denied |= sleeper_follow(sleeper, process->image.pid, wanted) == EACCES;
		}
		bool is_known = !process->gone && process->unloads == process->shared->unloads;
		stacks[i] = is_known ? stack_of_sleeper(sampler, process, sleeper) : 0;
	}
	take_running(sampler, process, now);
	for (size_t i = 0; i < MOST_RENDER_THREADS; i++) {
		spool(process, (struct cpu_sample){now, weight_ns, (uint32_t)process->sleepers[i].inner_id,
		                                   stacks[i]});
	}
	if (fflush(process->spool) != 0) {
		sampler->spool_error = errno;
	}
}

static void release(struct cpu_sampler *sampler, struct sampled_process *process) {
	if (has_begun(sampler, process)) {
		take_running(sampler, process, INT64_MAX);
		sampler->spool_error = fclose(process->spool) != 0 ? errno : sampler->spool_error;
	}
	for (size_t i = 0; i < MOST_RENDER_THREADS; i++) {
		sleeper_finish(&process->sleepers[i]);
	}
	call_tree_finish(&process->tree);
	image_finish(&process->image);
	munmap(process->shared, process->shared_size);
	free(process);
}

int64_t cpu_sampler_tick(struct cpu_sampler *sampler) {
	int64_t now = clock_now();
	size_t kept = 0;
	for (size_t i = 0; i < sampler->processes.count; i++) {
		struct sampled_process *process = sampler->processes.items[i];
		process->shared->wanted = true;
		if (has_begun(sampler, process)) {
			sample(sampler, process, min64(now - sampler->last_ns, LONGEST_WEIGHT_NS));
		}
		if (now - process->refreshed_ns > REFRESH_NS) {
			refresh(process);
		}
		if (process->gone) {
			release(sampler, process);
		} else {
			sampler->processes.items[kept++] = process;
		}
	}
	sampler->processes.count = kept;
	sampler->last_ns = now;
	/* A steady beat could fall in step with the frames. */
	return now + (int64_t)((0.5 + erand48(sampler->random)) * PERIOD_NS);
}

void cpu_sampler_finish(struct cpu_sampler *sampler) {
	for (size_t i = 0; i < sampler->processes.count; i++) {
		release(sampler, sampler->processes.items[i]);
	}
	array_finish(&sampler->processes);
}
