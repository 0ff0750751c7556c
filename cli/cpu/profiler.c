#include "cli/cpu/profiler.h"

#include <errno.h>

#include "cli/base/cli.h"
#include "cli/files/rewrite.h"
#include "report/json/value.h"
#include "util/path.h"

#define BACKGROUND_NS (2 * NS_PER_S)
#define RIGHTS_ADVICE \
	". --cpu needs the right to trace the program: no debugger on it, nothing in it that " \
	"forbids one, and kernel.yama.ptrace_scope at most 1"

struct merge {
	const struct cpu_sampler *sampler;
	const struct sampled_process *process;
	int64_t origin_ns, last_swap_ns;
	struct spooled_sample next; /* none if its stack is 0 */
	ARRAY(struct cpu_sample) samples;
	size_t nodes_written;
	uint32_t swapping_context;
};

static int64_t tick(void *sampler) {
	return cpu_sampler_tick(sampler);
}

struct cpu_sampler *profiler_start(struct launch *launch) {
	struct cpu_sampler *sampler = calloc(1, sizeof(*sampler));
	if (sampler != NULL) {
		sampler->lookups = launch_collect_lookups(launch);
		launch->tick = tick;
		launch->tick_data = sampler;
	}
	return sampler;
}

static void read_next(struct merge *merge) {
	if (fread(&merge->next, sizeof(merge->next), 1, merge->process->spool) != 1) {
		merge->next.sample.stack = 0;
	}
}

/* Two sandboxes may both have a process of that number, and an exec keeps it. */
static bool find_process(void *data, json_t *run) {
	struct merge *merge = data;
	merge->origin_ns = json_integer_value(json_object_get(run, "clockUs")) * NS_PER_US;
	for (size_t i = 0; i < merge->sampler->processes.count; i++) {
		const struct sampled_process *process = merge->sampler->processes.items[i];
		if (process->inner_pid == (pid_t)number_at(run, "pid") && process->spool != NULL &&
		    (merge->process == NULL || merge->process->first_ns < merge->origin_ns)) {
			merge->process = process;
		}
	}
	if (merge->process != NULL) {
		rewind(merge->process->spool);
		read_next(merge);
	}
	return merge->process != NULL;
}

/* A sample goes to the first frame that was shown and ends after it. Of sleeping threads, only the
 * one that renders is of interest. */
static void add_samples(void *data, struct encoder *encoder, struct frame *frame) {
	struct merge *merge = data;
	if (frame == NULL) {
		return;
	}
	int64_t end_ns = frame->start_ns + frame->frame_ns;
	bool shown = frame->boundary == BOUNDARY_SWAP || frame->context == merge->swapping_context ||
	             end_ns - merge->last_swap_ns > BACKGROUND_NS;
	size_t nodes = merge->nodes_written;
	merge->samples.count = 0;
	for (; shown && merge->next.sample.stack != 0 &&
	       merge->next.sample.at_ns - merge->origin_ns < end_ns;
	     read_next(merge)) {
		struct cpu_sample sample = merge->next.sample;
		sample.at_ns -= merge->origin_ns;
		if (sample.at_ns >= frame->start_ns &&
		    (!merge->next.asleep || sample.thread == frame->thread) &&
		    array_append(&merge->samples, sample)) {
			nodes = sample.stack > nodes ? sample.stack : nodes;
		}
	}
	if (frame->boundary == BOUNDARY_SWAP) {
		merge->last_swap_ns = end_ns;
		merge->swapping_context = frame->context;
	}
	frame->sampled = shown && end_ns > merge->process->first_ns - merge->origin_ns;
	frame->samples = merge->samples.items;
	frame->sample_count = merge->samples.count;
	frame->stacks = nodes > 0 ? merge->process->tree.nodes.items + merge->nodes_written : NULL;
	frame->stack_count = nodes - merge->nodes_written;
	merge->nodes_written = nodes;
	encoder_add(encoder, frame);
}

bool profiler_store(struct cpu_sampler *sampler, struct launch *launch) {
	const struct buffer *notes = launch_read_notes(launch);
	if (sampler->refusal != 0) {
		bool denied = sampler->refusal == EPERM || sampler->refusal == EACCES;
		say("some stacks were not sampled: %s%s", strerror(sampler->refusal),
		    denied ? RIGHTS_ADVICE : "");
	}
	BUFFER_EACH_STRING (note, notes) {
		struct merge merge = {sampler, .last_swap_ns = -2 * BACKGROUND_NS};
		if (note[0] != NOTE_REPORT) {
			continue;
		}
		if (!path_is_file(note + 1)) {
			say("%s is no file, so its stacks cannot be added", note + 1);
		} else if (report_is_being_written(note + 1)) {
			say("%s is still being written, so its stacks cannot be added", note + 1);
		} else if (report_rewrite(note + 1, (struct editor){find_process, add_samples, &merge}) &&
		           merge.process == NULL && launch->talkative) {
			say("%s has no stacks: its program ended at once, or has no control socket", note + 1);
		}
		array_finish(&merge.samples);
	}
	cpu_sampler_finish(sampler);
	return true;
}
