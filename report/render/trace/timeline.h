#ifndef REPORT_RENDER_TRACE_TIMELINE_H
#define REPORT_RENDER_TRACE_TIMELINE_H

/* Lays frames out as tracks of nested slices, instants and counters, for any trace viewer. */

#include "report/analyze/stacks.h"
#include "report/analyze/symbols.h"
#include "report/format/fields.h"
#include "report/format/read/reader.h"
#include "util/hash.h"
#include "util/intern.h"

enum track_kind { TRACK_CPU, TRACK_STACKS, TRACK_GPU, TRACK_TIME_COUNTER, TRACK_BYTE_COUNTER };

struct track {
	enum track_kind kind;
	uint32_t id;    /* from 1, in the order of first use */
	uint32_t owner; /* the thread, the context, or which counter */
	int rank;       /* the order in which to show it */
	char *name;
	int64_t busy_until;
	uint64_t key;       /* its kind and owner */
	struct track *next; /* with the same, for frames that overlap */
	UT_hash_handle hh;
};

enum slice_kind { SLICE_FRAME, SLICE_GROUP, SLICE_CALL, SLICE_INSTANT };

struct argument {
	const char *name, *text; /* with no text, it is the number */
	uint64_t number;
	bool is_time; /* nanoseconds, to be shown as milliseconds */
};

#define MAX_ARGUMENTS 48 /* the most fields that any object has */

struct trace_slice {
	enum slice_kind kind;
	const char *name, *category;
	int64_t start_ns, end_ns;
	uint64_t flow; /* leads from a CPU frame to its GPU frame; 0 for none */
	const struct event *event;
	struct symbol source;
	const struct argument *arguments;
	size_t argument_count;
};

/* A track is announced just before its first use. Slices on a track nest and never overlap. */
struct trace_sink {
	void (*track)(void *data, const struct track *track, const char *program);
	void (*begin)(void *data, const struct track *track, const struct trace_slice *slice);
	void (*end)(void *data, const struct track *track, int64_t ns); /* not for instants */
	void (*counter)(void *data, const struct track *track, int64_t ns, double value);
	bool overlap_allowed; /* between frames, which otherwise get tracks of their own */
};

/* All zero but for the first four members is ready. */
struct timeline {
	const struct trace_sink *sink;
	void *data;
	const struct reader *reader;
	const struct stack_tree *stacks; /* NULL to leave samples out */
	ARRAY(struct track *) tracks;
	struct track *first_tracks; /* by key */
	struct symbols symbols;
	struct intern_table strings;
	ARRAY(struct symbol) sources; /* by the intern index of a site or a location */
	const struct frame *frame;
	uint64_t flows;
	int64_t next_foreign_ns;
};

void timeline_add(struct timeline *timeline, const struct frame *frame);
void timeline_finish(struct timeline *timeline);

#endif
