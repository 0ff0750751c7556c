#ifndef REPORT_COMPARE_CIRCUMSTANCES_H
#define REPORT_COMPARE_CIRCUMSTANCES_H

/* What was different about two runs, besides the program. */

#include "report/compare/run.h"

/* The first kind can change what the same calls cost the GPU. */
enum change_kind { CHANGE_OF_RENDERING, CHANGE_OF_SYSTEM, CHANGE_OF_ARGUMENTS, CHANGE_OF_MODULE };

/* It points into the runs. A value is NULL where a variable was not set. */
struct change {
	const char *name, *before, *after;
	enum change_kind kind;
};

NAMED_ARRAY(change_list, struct change);

/* Adds the differences in what both record. The first of `runs` speaks for them. */
void circumstances_compare(struct change_list *changes, const struct run_list *runs,
                           const struct run *after);

/* Whether nothing that the reports record tells their programs or settings apart. */
bool runs_have_one_build(const struct run_list *before, const struct run *after);

/* "load 1.2, GPU 1980 MHz, 41 C"; nothing if the report does not say. */
void machine_add_text(struct buffer *out, const struct run *run);

/* "kernel from 6.1 to 6.8" */
void change_add_text(struct buffer *out, const struct change *change);

/* What speaks against comparing two sets of runs, or has to be said with the result.
 * Adds why these runs cannot be compared. Returns false if they can. */
bool caveats_add_conflict(struct buffer *out, const struct run_list *base,
                          const struct run_list *new, bool paired);

/* Adds sentences, each ended by a NUL. `judges_drift` if the verdict rests on the times of unpaired
 * runs. */
void caveats_add_notes(struct buffer *out, const struct run_list *base, const struct run_list *new,
                       bool judges_drift);

#endif
