#ifndef PRELOAD_OUTPUT_REPORTER_H
#define PRELOAD_OUTPUT_REPORTER_H

/* Holds together what all contexts of a process share on the way out: the names, the captures and
 * the writer. Safe from any thread. */

#include "preload/link/hook_table.h"
#include "preload/output/writer.h"

struct running_trial;

struct reporter {
	const struct process *process;
	struct journal journal;
	struct names names;
	struct captures captures;
	struct writer writer;
	_Atomic(struct running_trial *) trial; /* NULL until `glprof why` comes */
	_Atomic(char *) run;       /* the JSON text of the run key, from the first context on */
	_Atomic int64_t gpu_bytes; /* the size of all GL objects, which the trackers add to */
};

/* `reporter` is all zero. The writer thread calls `tick` about every 50 ms; see writer_sources. */
static inline bool reporter_init(struct reporter *reporter, const struct process *process,
                                 void (*tick)(void *data), void (*submit_pending)(void *data),
                                 void *data) {
	reporter->process = process;
	journal_open(&reporter->journal, process);
	journal_add_text(&reporter->journal, process->name);
	for (int id = 0; id < HOOK_COUNT; id++) {
		journal_add_text(&reporter->journal, hook_table[id].entry.name);
	}
	names_init(&reporter->names, &reporter->journal);
	if (!captures_init(&reporter->captures, process, &reporter->journal, &reporter->names)) {
		return false;
	}
	writer_init(&reporter->writer,
	            (struct writer_sources){&reporter->captures, &reporter->names, &reporter->run,
	                                    &reporter->gpu_bytes, tick, submit_pending, data});
	return true;
}

#endif
