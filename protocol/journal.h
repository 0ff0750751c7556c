#ifndef PROTOCOL_JOURNAL_H
#define PROTOCOL_JOURNAL_H

/* The journal is memory that a process shares with `glprof run`. It has each frame from its end
 * until it is in the report, so that the command can finish the report however the process ends.
 *
 * The process may stop after any instruction, so one last store makes each change count. Frames lie
 * there as the library has them, since converting one would cost its thread too much. The header
 * says where their members are, which depends on the word size, and records of text say what their
 * pointers stand for. The structs here are the same in both word sizes. */

#include <limits.h>
#include <stdatomic.h>

#include "report/format/fields.h"
#include "report/format/write/encoder.h"

#define JOURNAL_BLOCK_SIZE ((size_t)256 << 10)
#define JOURNAL_MAX_BLOCKS 1024
#define JOURNAL_FRAME_TYPE LIST_COUNT

struct journal_type {
	uint16_t size, field_count;
	uint16_t count_offset; /* of the list in a frame */
	struct {
		uint16_t offset, size;
	} fields[2 * MAX_FIELDS];
};

static inline const struct object_type *journal_object_type(int index) {
	return index == JOURNAL_FRAME_TYPE ? &frame_type : frame_lists[index].type;
}

/* The first block. */
struct journal_header {
	char version[16];
	int64_t origin_ns;
	/* The bytes of whole records from the start of each block. Only a first record runs past its
	 * block. */
	_Atomic uint32_t used[JOURNAL_MAX_BLOCKS];
	struct journal_type types[LIST_COUNT + 1];
};

enum journal_kind {
	JOURNAL_DEAD,        /* of no further use */
	JOURNAL_RUN,         /* the JSON text of the run key follows */
	JOURNAL_TEXT,        /* a string follows; the key is its address */
	JOURNAL_MODULE,      /* the object follows; the key is its position */
	JOURNAL_DESCRIPTION, /* the same */
	JOURNAL_REPORT,
	JOURNAL_ENDED,     /* a frame whose GPU times have not come; the key is its place in line */
	JOURNAL_DELIVERED, /* the same frame later */
};

struct journal_record {
	uint32_t size; /* with this header; a multiple of 8 */
	_Atomic uint32_t kind;
	uint64_t key;
};

struct journal_progress {
	struct encoder_progress encoder;
	uint64_t size, inode; /* of the file; the second is 0 until it is claimed */
	char path[PATH_MAX];
};

struct journal_report {
	struct journal_record record;
	uint16_t sealed;               /* the process has ended it */
	uint16_t unique;               /* its name is meant to be this process's alone */
	_Atomic uint32_t current;      /* of the two below; the other may be half written */
	_Atomic uint64_t frames_ended; /* also those for which there was no room here */
	struct journal_progress progress[2];
};

/* A packed frame follows. */
struct journal_frame {
	struct journal_record record;
	uint64_t report;         /* its offset in the journal */
	_Atomic uint64_t serial; /* from 1, in the order of reaching the encoder; until then 0 */
};

#endif
