#include "cli/why/picture_set.h"

#include "cli/why/thumbnails.h"

#define PICTURED 6 /* items, and as many passes */
#define MOST_TRIES 12

struct shot {
	uint64_t item, target; /* the first is 0 for a pass */
	bool is_main;          /* its pass draws the scene */
	unsigned tries;
	double score;
	char *picture, *texture;
};

void picture_set_finish(struct picture_set *picture_set) {
	for (size_t i = 0; i < picture_set->shots.count; i++) {
		free(picture_set->shots.items[i].picture);
		free(picture_set->shots.items[i].texture);
	}
	array_finish(&picture_set->shots);
	free(picture_set->frame);
	free(picture_set->overdraw);
}

static struct shot *find_shot(const struct picture_set *picture_set, uint64_t item,
                              uint64_t target) {
	ARRAY_EACH (shot, &picture_set->shots) {
		if (shot->item == item && (item != 0 || shot->target == target)) {
			return shot;
		}
	}
	return NULL;
}

struct request {
	const char *item, *target;
	unsigned tries;
};

/* In a moving scene an item may be out of sight, so each is tried several times. */
static void consider(struct request *best, const struct picture_set *picture_set,
                     const struct titles *titles, const char *item, const char *target) {
	const struct shot *shot = find_shot(picture_set, trial_key(item), trial_key(target));
	unsigned tries = shot == NULL ? 0 : item == NULL && shot->score > 0 ? MOST_TRIES : shot->tries;
	if (target != NULL && titles_describe(titles, target, KEY_TARGET).width > 0 &&
	    tries < best->tries) {
		*best = (struct request){item, target, tries};
	}
}

bool picture_set_order(struct picture_set *picture_set, const struct answer *answer,
                       bool only_first, struct trial_order *order) {
	const struct titles *titles = &answer->watched->titles;
	struct request request = {.tries = only_first ? 1 : MOST_TRIES};
	consider(&request, picture_set, titles, NULL, answer->main_target);
	for (size_t i = 0; i < PICTURED; i++) {
		if (i < answer->items.count) {
			consider(&request, picture_set, titles, answer->items.items[i].item->name,
			         answer->items.items[i].target);
		}
		if (i < answer->passes.count) {
			consider(&request, picture_set, titles, NULL, answer->passes.items[i].target);
		}
	}
	if (request.target == NULL || picture_set->closed) {
		return false;
	}
	struct description target = titles_describe(titles, request.target, KEY_TARGET);
	*order = (struct trial_order){
	    0, trial_key(request.item), trial_key(request.target),       ARM_PICTURE,
	    1, (int32_t)target.width,   .height = (int32_t)target.height};
	struct shot *shot = find_shot(picture_set, order->item, order->target);
	if (shot == NULL) {
		array_add(&picture_set->shots,
		          ((struct shot){.item = order->item, .target = order->target}));
		shot = &picture_set->shots.items[picture_set->shots.count - 1];
	}
	shot->tries++;
	shot->is_main = request.item == NULL && request.target == answer->main_target;
	picture_set->pending = (size_t)(shot - picture_set->shots.items);
	return true;
}

static void replace(char **kept, char *picture) {
	if (picture != NULL) {
		free(*kept);
		*kept = picture;
	}
}

void picture_set_add(struct picture_set *picture_set, uint8_t *bytes, size_t size) {
	struct shot *shot = &picture_set->shots.items[picture_set->pending];
	struct readback readback = readback_parse(bytes, size);
	double covered = readback_covered(&readback);
	double score =
	    covered * (1.1 - covered) * (1.1 - covered); /* a third of the screen shows most */
	if (shot->texture == NULL) {
		shot->texture = thumbnail_of_texture(&readback);
	}
	if (score > shot->score) {
		shot->score = score;
		replace(&shot->picture, thumbnail_of_highlight(&readback));
	}
	if (shot->is_main) {
		replace(&picture_set->overdraw, thumbnail_of_overdraw(&readback));
	}
	if (shot->is_main || picture_set->frame == NULL) {
		replace(&picture_set->frame, thumbnail_of_frame(&readback));
	}
}

void picture_set_illustrate(const struct picture_set *picture_set, struct answer *answer) {
	answer->frame_picture = picture_set->frame;
	answer->overdraw_picture = picture_set->overdraw;
	for (int passes = 0; passes < 2; passes++) {
		struct subject_list *list = passes ? &answer->passes : &answer->items;
		ARRAY_EACH (each, list) {
			const struct shot *shot = find_shot(
			    picture_set, passes ? 0 : trial_key(each->item->name), trial_key(each->target));
			each->picture = shot != NULL ? shot->picture : NULL;
			each->texture = shot != NULL ? shot->texture : NULL;
		}
	}
}
