#ifndef REPORT_RENDER_PNG_H
#define REPORT_RENDER_PNG_H

/* Pictures as PNG. */

#include "util/buffer.h"

/* RGB. With a negative height, the lowest row comes first. Adds nothing if it fails. */
void png_add_file(struct buffer *out, const void *pixels, uint32_t width, int32_t height);

/* The same as a data URL. */
void png_add_url(struct buffer *out, const void *pixels, uint32_t width, int32_t height);

#endif
