#include "cli/cpu/profiler.h"

#include <inttypes.h>

#include "cli/base/cli.h"
#include "cli/base/disk.h"
#include "cli/files/rewrite.h"
#include "cli/files/spool.h"
#include "util/path.h"

#define NOTABLE_MISSES 0.01 /* of all samples */

struct merge {
	const char *prefix;
	struct spool_reader spool;
};

static int64_t tick(void *sampler) {
	return cpu_sampler_tick(sampler);
}

static void add_process(void *sampler, pid_t pid, int fd) {
	cpu_sampler_add(sampler, pid, fd);
}

struct cpu_sampler *profiler_start(struct launch *launch) {
	struct cpu_sampler *sampler = calloc(1, sizeof(*sampler));
	if (sampler != NULL) {
		buffer_printf(&launch->stacks, "%s/stacks", launch->folder);
		sampler->prefix = buffer_text(&launch->stacks);
		sampler->lookups = launch_collect_lookups(launch);
		setenv(STACKS_VARIABLE, sampler->prefix, true);
		launch->tick = tick;
		launch->tick_data = launch->sampler = sampler;
		launch->take_samples = add_process;
	}
	return sampler;
}

static bool find_spool(void *data, json_t *run) {
	struct merge *merge = data;
	return spool_open(&merge->spool, merge->prefix, run);
}

static void add_samples(void *data, struct encoder *encoder, struct frame *frame) {
	struct merge *merge = data;
	if (frame != NULL) {
		spool_fill(&merge->spool, frame);
		encoder_add(encoder, frame);
	}
}

static void say_losses(const struct cpu_sampler *sampler) {
	if (sampler->denied) {
		say("the stacks of sleeping threads were not sampled: that needs kernel.yama.ptrace_scope "
		    "at most 1, and a program that does not forbid tracing");
	}
	if ((double)sampler->missed > NOTABLE_MISSES * (double)(sampler->taken + sampler->missed) + 2) {
		say("%" PRIu64 " of %" PRIu64
		    " stacks could not be unwound in time, so the CPU times are too low",
		    sampler->missed, sampler->taken + sampler->missed);
	}
	if (sampler->spool_error != 0) {
		disk_say_failure(sampler->prefix, sampler->spool_error);
	}
}

bool profiler_store(struct cpu_sampler *sampler, struct launch *launch) {
	cpu_sampler_finish(sampler);
	say_losses(sampler);
	bool stored = sampler->spool_error == 0;
	const struct buffer *notes = launch_read_notes(launch);
	BUFFER_EACH_STRING (note, notes) {
		struct merge merge = {.prefix = sampler->prefix};
		if (note[0] != NOTE_REPORT) {
			continue;
		}
		if (!path_is_file(note + 1)) {
			say("%s is no file, so its stacks cannot be added", note + 1);
		} else if (report_is_being_written(note + 1)) {
			say("%s is still being written, so its stacks cannot be added", note + 1);
		} else if (!report_rewrite(note + 1, (struct editor){find_spool, add_samples, &merge})) {
			stored = false;
		} else if (merge.spool.file == NULL && launch->talkative) {
			say("%s has no stacks: its program could not reach glprof, as with "
			    "GLPROF_SYSCALLS=basic",
			    note + 1);
		}
		spool_close(&merge.spool);
	}
	*sampler = (struct cpu_sampler){sampler->lookups, .prefix = sampler->prefix};
	return stored;
}
