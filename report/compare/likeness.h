#ifndef REPORT_COMPARE_LIKENESS_H
#define REPORT_COMPARE_LIKENESS_H

/* Whether the two sides of a comparison draw the same. */

#include "report/compare/run.h"

/* RGB, the top row first. */
struct picture {
	uint32_t width, height;
	struct buffer bytes;
};

/* Returns false, and leaves it empty, if the step has no picture or a damaged one. */
bool picture_init(struct picture *picture, const struct step_facts *facts);
void picture_finish(struct picture *picture);

enum unlikeness { UNLIKE_NOT, UNLIKE_PICTURE, UNLIKE_SCENE, UNLIKE_TEXTURES };
extern const char *const unlikeness_names[];

/* It points into the runs. */
struct likeness {
	enum unlikeness kind;
	/* Of the picture that differs; else of the base's GPU time that went into what is gone. */
	double share;
	const struct step_row *steps[2]; /* for UNLIKE_PICTURE, where they differ most */
	size_t pictures;                 /* that were compared */
	bool has_lost_scene;             /* most of what the base draws is gone, whatever the kind */
	bool has_same_pixels;            /* to the last bit, in nearly all frames that were checked */
	bool has_same_shaders;
};

struct likeness likeness_of(const struct run_list *base, const struct run_list *new);

#endif
