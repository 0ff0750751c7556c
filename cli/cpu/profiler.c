#include "cli/cpu/profiler.h"

#include <fcntl.h>
#include <inttypes.h>

#include "cli/base/disk.h"
#include "cli/files/folder.h"
#include "cli/files/rewrite.h"
#include "cli/files/spool.h"
#include "util/message.h"
#include "util/path.h"

#define NOTABLE_MISSES 0.01 /* of all samples */

struct merge {
	const char *prefix;
	struct spool_reader spool;
};

static int64_t tick(void *data) {
	struct profiler *profiler = data;
	return cpu_sampler_tick(&profiler->sampler);
}

static bool take_samples(void *data, struct message *message, int client) {
	struct profiler *profiler = data;
	(void)client;
	if (message->kind == MESSAGE_SAMPLES && message->fd >= 0) {
		cpu_sampler_add(&profiler->sampler, message->pid, message->fd);
	}
	return message->kind == MESSAGE_SAMPLES;
}

struct profiler *profiler_start(struct supervisor *supervisor) {
	struct profiler *profiler = xcalloc(1, sizeof(*profiler));
	struct notes_place *places = supervisor->inbox.places;
	buffer_printf(&profiler->stacks, "%s/stacks", supervisor->inbox.folder);
	buffer_printf(
	    &profiler->lookups, "%s-lookups",
	    buffer_text(
	        &places[places[NOTES_BESIDE_REPORTS].fd >= 0 ? NOTES_BESIDE_REPORTS : NOTES_TEMPORARY]
	             .path));
	profiler->sampler.prefix = buffer_text(&profiler->stacks);
	profiler->sampler.lookups = buffer_text(&profiler->lookups);
	close(open(profiler->sampler.lookups, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
	environment_set(&supervisor->environment, STACKS_VARIABLE, profiler->sampler.prefix);
	environment_set(&supervisor->environment, LOOKUPS_VARIABLE, profiler->sampler.lookups);
	supervisor->hooks = (struct supervisor_hooks){tick, take_samples, profiler};
	return profiler;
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

bool profiler_finish(struct profiler *profiler, const struct supervisor *supervisor) {
	struct cpu_sampler *sampler = &profiler->sampler;
	cpu_sampler_finish(sampler);
	say_losses(sampler);
	bool stored = sampler->spool_error == 0;
	const struct buffer *notes = &supervisor->inbox.notes;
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
		} else if (merge.spool.file == NULL && supervisor->talkative) {
			say("%s has no stacks: its program could not reach glprof, as with "
			    "GLPROF_SYSCALLS=basic",
			    note + 1);
		}
		spool_close(&merge.spool);
	}
	unlink(sampler->lookups);
	array_finish(&profiler->stacks);
	array_finish(&profiler->lookups);
	free(profiler);
	return stored;
}
