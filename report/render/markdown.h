#ifndef REPORT_RENDER_MARKDOWN_H
#define REPORT_RENDER_MARKDOWN_H

#include "util/buffer.h"

/* Adds one line of untrusted text so that it stays text in Markdown, and still reads well without a
 * viewer: a word that could be markup, a link or a mention is put in backticks. */
void markdown_add_text(struct buffer *out, const char *text);

/* The same where it begins a paragraph, and so could also begin a list. */
void markdown_add_paragraph(struct buffer *out, const char *text);

#endif
