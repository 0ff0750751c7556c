#ifndef REPORT_RENDER_SUMMARY_H
#define REPORT_RENDER_SUMMARY_H

#include <stdio.h>

#include "report/analyze/pacing.h"
#include "report/analyze/view.h"
#include "report/compare/spread.h"
#include "report/render/table.h"

struct summary_layout {
	bool is_full;                /* else the finding, and one short table */
	bool has_own_key;            /* the user has chosen what to rank by */
	const struct spread *spread; /* if the view is of the middle one of repeated runs */
};

void summary_print(struct sheet sheet, const struct view *view, struct summary_layout layout);

/* All that a finding says. It is shown in red if the program has failed. */
void finding_print(struct sheet sheet, const json_t *finding, bool has_failed);

json_t *summary_to_json(const struct view *view);

json_t *selection_to_json(const struct selection *selection, uint64_t frames);
json_t *hitch_to_json(const struct hitch *hitch);

/* An item of a ranking is what it is, and what it cost. */
json_t *ranking_to_json(const struct view *view, enum key key);
json_t *item_identity_to_json(const struct view *view, enum key key, const struct rank_item *item);
json_t *item_figures_to_json(const struct view *view, enum key key, size_t index);

/* Both give nothing unless runs with a fixed step were compared. */
void parting_print(struct sheet sheet, const struct parting *parting);
json_t *parting_to_json(const struct parting *parting);

/* Repeated runs, side by side. `view` is of the middle one. */
void spread_print(struct sheet sheet, const struct spread *spread, const struct view *view,
                  bool with_items);

/* The keys "runs" and "spread". */
json_t *spread_to_json(const struct spread *spread, const struct view *view);

#endif
