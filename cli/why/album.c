#include "cli/why/album.h"

#include "cli/why/painter.h"

#define PICTURED 6 /* items, and as many passes */
#define MOST_TRIES 12

struct shot {
	uint64_t item, target; /* the first is 0 for a pass */
	bool is_main;          /* its pass draws the scene */
	unsigned tries;
	double merit;
	char *picture, *texture;
};

void album_finish(struct album *album) {
	for (size_t i = 0; i < album->shots.count; i++) {
		free(album->shots.items[i].picture);
		free(album->shots.items[i].texture);
	}
	array_finish(&album->shots);
	free(album->frame);
	free(album->overdraw);
}

static struct shot *find_shot(const struct album *album, uint64_t item, uint64_t target) {
	for (size_t i = 0; i < album->shots.count; i++) {
		struct shot *shot = &album->shots.items[i];
		if (shot->item == item && (item != 0 || shot->target == target)) {
			return shot;
		}
	}
	return NULL;
}

struct wish {
	const char *item, *target;
	unsigned tries;
};

/* In a moving scene an item may be out of sight, so each is tried several times. */
static void consider(struct wish *best, const struct album *album, const char *item,
                     const char *target) {
	const struct shot *shot = find_shot(album, trial_key(item), trial_key(target));
	unsigned tries = shot == NULL ? 0 : item == NULL && shot->merit > 0 ? MOST_TRIES : shot->tries;
	if (target != NULL && target_extent(target).width > 0 && tries < best->tries) {
		*best = (struct wish){item, target, tries};
	}
}

bool album_order(struct album *album, const struct answer *answer, bool only_first,
                 struct trial_order *order) {
	struct wish wish = {.tries = only_first ? 1 : MOST_TRIES};
	consider(&wish, album, NULL, answer->main_target);
	for (size_t i = 0; i < PICTURED; i++) {
		if (i < answer->items.count) {
			consider(&wish, album, answer->items.items[i].item->name,
			         answer->items.items[i].target);
		}
		if (i < answer->passes.count) {
			consider(&wish, album, NULL, answer->passes.items[i].target);
		}
	}
	if (wish.target == NULL || album->closed) {
		return false;
	}
	struct extent extent = target_extent(wish.target);
	*order = (struct trial_order){0, trial_key(wish.item), trial_key(wish.target), ARM_PICTURE,
	                              1, extent.width,         .height = extent.height};
	struct shot *shot = find_shot(album, order->item, order->target);
	if (shot == NULL && array_append(&album->shots, ((struct shot){.item = order->item,
	                                                               .target = order->target}))) {
		shot = &album->shots.items[album->shots.count - 1];
	}
	if (shot != NULL) {
		shot->tries++;
		shot->is_main = wish.item == NULL && wish.target == answer->main_target;
		album->pending = (size_t)(shot - album->shots.items);
	}
	return shot != NULL;
}

static void replace(char **kept, char *picture) {
	if (picture != NULL) {
		free(*kept);
		*kept = picture;
	}
}

void album_add(struct album *album, uint8_t *bytes, size_t size) {
	struct shot *shot = &album->shots.items[album->pending];
	struct exposure exposure = exposure_parse(bytes, size);
	double covered = exposure_covered(&exposure);
	double merit =
	    covered * (1.1 - covered) * (1.1 - covered); /* a third of the screen shows most */
	if (shot->texture == NULL) {
		shot->texture = paint_texture(&exposure);
	}
	if (merit > shot->merit) {
		shot->merit = merit;
		replace(&shot->picture, paint_highlight(&exposure));
	}
	if (shot->is_main) {
		replace(&album->overdraw, paint_overdraw(&exposure));
	}
	if (shot->is_main || album->frame == NULL) {
		replace(&album->frame, paint_frame(&exposure));
	}
}

void album_illustrate(const struct album *album, struct answer *answer) {
	answer->frame_picture = album->frame;
	answer->overdraw_picture = album->overdraw;
	for (int passes = 0; passes < 2; passes++) {
		struct subject_list *list = passes ? &answer->passes : &answer->items;
		for (struct subject *each = list->items; each < list->items + list->count; each++) {
			const struct shot *shot =
			    find_shot(album, passes ? 0 : trial_key(each->item->name), trial_key(each->target));
			each->picture = shot != NULL ? shot->picture : NULL;
			each->texture = shot != NULL ? shot->texture : NULL;
		}
	}
}
