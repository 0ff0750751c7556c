#ifndef REPORT_RENDER_PAGE_TEXTS_H
#define REPORT_RENDER_PAGE_TEXTS_H

/* The texts of one run in the page. Each is stored once, and known by its place in a list. */

#include <jansson.h>

#include "util/common.h"

struct page_texts {
	json_t *list; /* starts with null */
	json_t *ids;
	size_t bytes;
};

void page_texts_init(struct page_texts *texts);
void page_texts_finish(struct page_texts *texts);

/* 0 for NULL. A long text is cut. */
int64_t page_text_id(struct page_texts *texts, const char *text);

static inline void push_integer(json_t *list, int64_t value) {
	json_array_append_new(list, json_integer(value));
}

#endif
