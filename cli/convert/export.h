#ifndef CLI_CONVERT_EXPORT_H
#define CLI_CONVERT_EXPORT_H

#include "report/analyze/select.h"

#define EXPORT_FORMATS "json|csv|perfetto|chrome|folded|shareable"

enum export_format {
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_PERFETTO,
	FORMAT_CHROME,
	FORMAT_FOLDED,
	FORMAT_SHAREABLE
};

/* `output` may be NULL. Says what goes wrong. */
bool export_report(char *input, const char *output, enum export_format format,
                   struct frame_request frames);

#endif
