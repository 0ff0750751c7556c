#ifndef CLI_CONVERT_HTML_H
#define CLI_CONVERT_HTML_H

#include "report/compare/diff.h"

#define MOST_PAGE_RUNS 50

struct page_request {
	const char *path; /* of the page; may be NULL */
	struct frame_request frames;
	bool no_content;
};

/* `inputs` are reports or folders. Says what goes wrong. */
bool html_write(char **inputs, int count, const struct page_request *request);

/* A page of that data, which it takes. It never replaces one of `inputs`. */
bool html_write_data(const char *path, json_t *data, char *const *inputs, int count);

/* The page of a comparison; or if that is NULL, of those runs. It takes `links`. */
bool html_write_night(const char *path, const struct diff *diff, const struct run_list *runs,
                      json_t *links, bool no_content);

#endif
