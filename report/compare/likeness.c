#include "report/compare/likeness.h"

#include <math.h>

#include "report/compare/item_index.h"
#include "report/compare/pool.h"

/* Pictures are compared as the means of these cells, so that their size, dithering and the way in
 * which edges are smoothed do not count. */
#define COLUMNS 32
#define ROWS 24
#define CELLS ((size_t)COLUMNS * ROWS)
#define ROUNDING 12        /* of 255 */
#define LEAST_CELLS 0.02   /* a counter of frames per second covers less */
#define OWN_NOISE_FACTOR 3 /* times what the base's runs differ by */
#define MOST_RUNS_A_SIDE 4
#define SAME_DIGESTS 0.9

/* Parts of the base's GPU time. */
#define LOST_SCENE 0.6
#define LOST_TEXTURES 0.1
#define FEW_CALLS 0.1
#define ALIKE_COUNTS 1.1

const char *const unlikeness_names[] = {NULL, "picture", "scene", "textures"};

bool picture_init(struct picture *picture, const struct step_facts *facts) {
	*picture = (struct picture){.width = facts->picture_width};
	bool ok = picture->width > 0 && text_take_base64(&picture->bytes, or_empty(facts->picture));
	picture->height = ok ? (uint32_t)(picture->bytes.count / 3 / picture->width) : 0;
	return picture->height > 0;
}

void picture_finish(struct picture *picture) {
	array_finish(&picture->bytes);
}

struct grid {
	float cells[CELLS][3];
};

/* Each cell takes the same number of points, whatever the picture's size. */
static bool grid_of(struct grid *grid, const struct step_row *step) {
	enum { POINTS = 12 };
	SCOPED_BY(picture_finish) struct picture picture = {0};
	*grid = (struct grid){0};
	if (step == NULL || !picture_init(&picture, &step->facts)) {
		return false;
	}
	for (size_t y = 0; y < (size_t)ROWS * POINTS; y++) {
		size_t row = (2 * y + 1) * picture.height / ((size_t)2 * ROWS * POINTS);
		for (size_t x = 0; x < (size_t)COLUMNS * POINTS; x++) {
			size_t column = (2 * x + 1) * picture.width / ((size_t)2 * COLUMNS * POINTS);
			const uint8_t *pixel =
			    (uint8_t *)picture.bytes.items + 3 * (row * picture.width + column);
			for (int i = 0; i < 3; i++) {
				grid->cells[y / POINTS * COLUMNS + x / POINTS][i] +=
				    (float)pixel[i] / (POINTS * POINTS);
			}
		}
	}
	return true;
}

static double differing_share(const struct grid *a, const struct grid *b) {
	size_t count = 0;
	for (size_t cell = 0; cell < CELLS; cell++) {
		bool differs = false;
		for (int i = 0; i < 3; i++) {
			differs |= fabsf(a->cells[cell][i] - b->cells[cell][i]) > ROUNDING;
		}
		count += differs;
	}
	return (double)count / CELLS;
}

/* What every base run differs by from every new run, unless the base's own runs differ nearly as
 * much; with only one of those, the new side's stand in. NAN if a side has no picture of that step.
 */
static double share_at(const struct run_list *const sides[2], int64_t number) {
	SCOPED struct grid *grids = xcalloc((size_t)2 * MOST_RUNS_A_SIDE, sizeof(*grids));
	size_t ends[2] = {0};
	size_t count = 0;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < sides[side]->count && i < MOST_RUNS_A_SIDE; i++) {
			count += grid_of(&grids[count], run_step(&sides[side]->items[i], number));
		}
		ends[side] = count;
	}
	double between = NAN;
	double within = 0;
	for (size_t i = 0; i < count; i++) {
		for (size_t j = i + 1; j < count; j++) {
			double share = differing_share(&grids[i], &grids[j]);
			bool across = i < ends[0] && j >= ends[0];
			between = across ? fmin(between, share) : between;
			within = j < ends[0] || (!across && ends[0] == 1) ? fmax(within, share) : within;
		}
	}
	return between <= OWN_NOISE_FACTOR * within ? 0 : between;
}

static const struct step_row *first_picture(const struct run_list *runs, int64_t number) {
	ARRAY_EACH (run, runs) {
		const struct step_row *step = run_step(run, number);
		if (step != NULL && step->facts.picture != NULL) {
			return step;
		}
	}
	return NULL;
}

static void compare_pictures(struct likeness *likeness, const struct run_list *const sides[2]) {
	const struct run *first = sides[0]->items;
	double digests = 0;
	double same_digests = 0;
	ARRAY_EACH (step, &first->steps) {
		const struct step_row *twin = run_step(sides[1]->items, step->facts.number);
		if (twin == NULL || step->frame < first->selection.first || step->facts.pixels == 0 ||
		    twin->facts.pixels == 0) {
			continue;
		}
		bool is_same = step->facts.pixels == twin->facts.pixels;
		digests++;
		same_digests += is_same;
		double share = step->facts.picture == NULL ? NAN
		               : is_same                   ? 0
		                                           : share_at(sides, step->facts.number);
		likeness->pictures += !isnan(share);
		if (share > fmax(likeness->share, LEAST_CELLS)) {
			likeness->kind = UNLIKE_PICTURE;
			likeness->share = share;
			likeness->steps[0] = step;
			likeness->steps[1] = first_picture(sides[1], step->facts.number);
		}
	}
	likeness->has_same_pixels = digests > 0 && same_digests >= SAME_DIGESTS * digests;
}

static size_t runs_with_texture(const struct run_list *runs, uint64_t content) {
	size_t count = 0;
	ARRAY_EACH (run, runs) {
		bool has = false;
		ARRAY_EACH (texture, &run->textures) {
			has |= texture->content == content;
		}
		count += has;
	}
	return count;
}

/* Only a texture that is the same in several runs is known to be a file's. */
static bool has_lost_texture(const struct run_item *item, const struct run_list *const sides[2]) {
	const struct texture *texture = run_texture(sides[0]->items, item->material.texture);
	return texture != NULL && sides[0]->count > 1 && sides[1]->items->textures.count > 0 &&
	       runs_with_texture(sides[0], texture->content) == sides[0]->count &&
	       runs_with_texture(sides[1], texture->content) == 0;
}

/* A rebuild may leave items that cannot be matched, but not other totals. */
static bool totals_are_alike(const struct run_list *const sides[2]) {
	bool alike = true;
	for (int work = WORK_CALLS; work <= WORK_VERTICES; work++) {
		alike &= !(fabs(log(runs_mean_work(sides[1], work) / runs_mean_work(sides[0], work))) >
		           log(ALIKE_COUNTS));
	}
	return alike;
}

static void compare_items(struct likeness *likeness, const struct run_list *const sides[2]) {
	SCOPED_BY(item_index_finish) struct item_index before = {0};
	SCOPED_BY(item_index_finish) struct item_index after = {0};
	item_index_init(&before, sides[0]);
	item_index_init(&after, sides[1]);
	items_match(&before, &after);
	double all_ms = 0;
	double gone_ms = 0;
	double untextured_ms = 0;
	likeness->has_same_shaders = true;
	ARRAY_EACH (entry, &after.entries[KEY_PROGRAM]) {
		likeness->has_same_shaders &=
		    !entry->edited &&
		    (entry->match != NULL || entry->item->material.kind != DESCRIBES_SHADER);
	}
	ARRAY_EACH (entry, &before.entries[KEY_PROGRAM]) {
		const struct run_item *item = entry->item;
		bool is_gone = entry->match == NULL ||
		               entry->match->item->work[WORK_CALLS] < FEW_CALLS * item->work[WORK_CALLS];
		all_ms += item->ms;
		gone_ms += item->kind == ITEM_NAMED && is_gone ? item->ms : 0;
		untextured_ms += has_lost_texture(item, sides) ? item->ms : 0;
	}
	likeness->has_lost_scene = after.entries[KEY_PROGRAM].count > 0 &&
	                           gone_ms > LOST_SCENE * all_ms && !totals_are_alike(sides) &&
	                           (likeness->pictures == 0 || likeness->kind == UNLIKE_PICTURE);
	if (likeness->pictures == 0 &&
	    (likeness->has_lost_scene || untextured_ms > LOST_TEXTURES * all_ms)) {
		likeness->kind = likeness->has_lost_scene ? UNLIKE_SCENE : UNLIKE_TEXTURES;
		likeness->share = (likeness->has_lost_scene ? gone_ms : untextured_ms) / all_ms;
	}
}

struct likeness likeness_of(const struct run_list *base, const struct run_list *new) {
	const struct run_list *const sides[] = {base, new};
	struct likeness likeness = {0};
	compare_pictures(&likeness, sides);
	compare_items(&likeness, sides);
	return likeness;
}
