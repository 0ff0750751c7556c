#ifndef CLI_CPU_IMAGE_H
#define CLI_CPU_IMAGE_H

/* The code of another process, and the unwinding of its stacks. */

#include <elfutils/libdwfl.h>
#include <sys/types.h>

#include "protocol/samples.h"
#include "util/buffer.h"

#define MOST_FRAMES 128

/* All zero but for `pid` is ready. It must not move once it is used. */
struct image {
	pid_t pid;
	pid_t thread; /* a living one, through which the process is read */
	Dwfl *dwfl;
	unsigned generation; /* rises when addresses may mean something else */
	unsigned word_size;
	char *executable;
	ARRAY(struct mapping) code; /* by address */
	struct buffer files;        /* the lines of its maps that the modules came from */
	/* For libdw's callbacks. */
	const struct snapshot *snapshot;
	uint64_t start_pc, start_sp, highest_read;
};

/* Follows libraries that have come. Returns false if the process has ended. */
bool image_refresh(struct image *image);

/* After an unload: another file may have come to the same place, under the same name. */
void image_forget(struct image *image);
void image_finish(struct image *image);

struct trace {
	uint64_t addresses[MOST_FRAMES]; /* the innermost first; a caller's lies within its call */
	size_t count;
	bool whole; /* it reaches the thread's first function */
};

void image_unwind(struct image *image, const struct snapshot *snapshot, struct trace *trace);

/* Whether that address was mapped as code at the last refresh. */
bool image_has_code(const struct image *image, uint64_t address);

/* NULL for generated code. */
Dwfl_Module *image_file_at(const struct image *image, uint64_t address);

/* The start of the function at an address, by the module's .eh_frame, or else its symbols; 0 if
 * neither knows. */
uint64_t module_function_start(Dwfl_Module *module, uint64_t address);

#endif
