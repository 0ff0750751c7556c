#ifndef REPORT_RENDER_SUMMARY_H
#define REPORT_RENDER_SUMMARY_H

#include <stdio.h>

#include "report/analyze/pacing.h"
#include "report/analyze/view.h"
#include "report/compare/spread.h"

void summary_print(FILE *out, const struct view *view);

json_t *summary_to_json(const struct view *view);

/* The part of it that the choice of frames changes, without items and hitches. */
json_t *figures_to_json(const struct view *view);
json_t *selection_to_json(const struct selection *selection, uint64_t frames);
json_t *hitch_to_json(const struct hitch *hitch);

/* An item of a ranking is what it is, and what it cost. */
json_t *ranking_to_json(const struct view *view, enum key key);
json_t *item_identity_to_json(const struct view *view, enum key key, const struct rank_item *item);
json_t *item_figures_to_json(const struct view *view, enum key key, size_t index);

/* Both give nothing unless runs with a fixed step were compared. */
void parting_print(FILE *out, const struct parting *parting);
json_t *parting_to_json(const struct parting *parting);

/* Repeated runs, side by side. `view` is of the middle one. */
void spread_print(FILE *out, const struct spread *spread, const struct view *view);

/* The keys "runs" and "spread". */
json_t *spread_to_json(const struct spread *spread, const struct view *view);

/* "81.0 ms in glLinkProgram", and the like. Holds text from the program. */
void hitch_explain(struct buffer *out, const struct hitch *hitch);

#endif
