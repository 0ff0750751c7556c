#ifndef CLI_WHY_THUMBNAILS_H
#define CLI_WHY_THUMBNAILS_H

/* Makes small PNG files of the pixels that the library has copied. */

#include "protocol/trials.h"

/* What one picture trial brought. Each `pixels` may be NULL. */
struct readback {
	struct image {
		struct picture_header header;
		uint8_t *pixels;
	} frame, texture, coverage;
};

/* Points into `bytes`. Several coverages are added up in the first. */
struct readback readback_parse(uint8_t *bytes, size_t size);

/* The share of the target that was drawn to. */
double readback_covered(const struct readback *readback);

/* Each returns a data URL, which the caller frees; or NULL if the readback lacks what it needs. */
char *thumbnail_of_frame(const struct readback *readback);
char *thumbnail_of_texture(const struct readback *readback);
char *thumbnail_of_highlight(const struct readback *readback);
char *thumbnail_of_overdraw(const struct readback *readback);

#endif
