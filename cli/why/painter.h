#ifndef CLI_WHY_PAINTER_H
#define CLI_WHY_PAINTER_H

/* Makes small PNG files of the pixels that the library has copied. */

#include "preload/settings/trials.h"

/* What one picture trial brought. Each `pixels` may be NULL. */
struct exposure {
	struct plate {
		struct picture_header header;
		uint8_t *pixels;
	} frame, texture, coverage;
};

/* Points into `bytes`. Several coverages are added up in the first. */
struct exposure exposure_parse(uint8_t *bytes, size_t size);

/* The share of the target that was drawn to. */
double exposure_covered(const struct exposure *exposure);

/* Each returns a data URL, which the caller frees; or NULL if the exposure lacks what it needs. */
char *paint_frame(const struct exposure *exposure);
char *paint_texture(const struct exposure *exposure);
char *paint_highlight(const struct exposure *exposure);
char *paint_overdraw(const struct exposure *exposure);

#endif
