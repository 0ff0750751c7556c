#ifndef PROTOCOL_SAMPLES_H
#define PROTOCOL_SAMPLES_H

/* Memory through which a process gives `glprof run --cpu` copies of its running threads' registers
 * and stacks. The structs are the same in both word sizes. */

#include <stdatomic.h>

#include "util/common.h"

/* With --cpu: what the names of the files of unwound samples begin with. */
#define STACKS_VARIABLE "_GLPROF_STACKS"

/* Of one thread's CPU time. It is no multiple of a tick, so that samples do not keep falling on
 * the same part of a frame. */
#define SAMPLE_PERIOD_NS 6180340
#define STACK_COPY_SIZE (32 << 10)
#define MOST_REGISTERS 33
#define MOST_RENDER_THREADS 16

struct snapshot {
	uint64_t pc, sp;
	uint64_t registers[MOST_REGISTERS]; /* by their DWARF numbers */
	uint32_t register_count;            /* 0 for a sleeping thread, which shows only those two */
	uint32_t stack_size;
	uint8_t stack[STACK_COPY_SIZE];
};

struct sample_slot {
	int64_t at_ns;
	uint32_t thread;
	uint32_t periods; /* that it stands for */
	uint64_t unloads; /* those of the header, when it was taken */
	char thread_name[16];
	struct snapshot snapshot;
};

#define MOST_SLOTS 1024
enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_READY };

struct samples {
	int64_t origin_ns;        /* of the process's reports */
	_Atomic int64_t began_ns; /* 0 until sampling has begun */
	_Atomic uint64_t unloads; /* rises when addresses may have come to mean other code */
	_Atomic uint32_t wanted;  /* the command may set this */
	_Atomic uint32_t missed;  /* samples for which no slot was free */
	uint32_t pid, slot_count;
	_Atomic uint32_t render_threads[MOST_RENDER_THREADS]; /* the latest; 0 is none */
	_Atomic uint8_t states[MOST_SLOTS];
	struct sample_slot slots[];
};

#endif
