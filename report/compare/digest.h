#ifndef REPORT_COMPARE_DIGEST_H
#define REPORT_COMPARE_DIGEST_H

/* What comparisons keep of one run. It is JSON, so that it can be cached:
 *
 *   file, source, gpu, driver, started, timing, detail, tags, frames
 *   metrics: {NAME: [milliseconds, variance of that figure within the run]}
 *   items:   {KEY: {NAME: {ms, label, site, function}}}
 *
 * What a report does not say is null or absent. */

#include "report/analyze/view.h"
#include "report/json/value.h"

enum metric { METRIC_GPU = CATEGORY_COUNT, METRIC_MEDIAN, METRIC_P99, METRIC_COUNT };
extern const char *const metric_names[METRIC_COUNT], *const metric_titles[METRIC_COUNT];

#define DIGEST_KEYS (1U << KEY_PROGRAM | 1U << KEY_GROUP | 1U << KEY_SITE)

/* Has items for the keys that the summary ranked. NULL when memory is short. */
json_t *digest_of(const struct view *view);

/* NAN if the run has no such figure. */
double digest_metric(const json_t *digest, enum metric metric);

/* Adds the GPU's name without the versions of the driver's parts, which Mesa puts into it. */
void digest_add_gpu(struct buffer *out, const json_t *digest);

#endif
