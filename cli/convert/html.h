#ifndef CLI_CONVERT_HTML_H
#define CLI_CONVERT_HTML_H

#include "report/analyze/select.h"

#define MOST_PAGE_RUNS 50

struct page_request {
	const char *path; /* of the page; may be NULL */
	struct frame_request frames;
	bool no_content;
};

/* `inputs` are reports or folders. Says what goes wrong. */
bool html_write(char **inputs, int count, const struct page_request *request);

#endif
