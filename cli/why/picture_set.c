#include "cli/why/picture_set.h"

#include "cli/why/thumbnails.h"

#define PICTURED 6 /* items, and as many passes */
#define MOST_TRIES 12

struct shot {
	uint64_t id; /* of its subject's selector */
	uint64_t frame;
	bool is_pass;
	bool is_main; /* its pass draws the scene */
	unsigned tries;
	double score;
	char *picture, *texture;
};

static void replace(char **kept, char *picture) {
	free(*kept);
	*kept = picture;
}

static void empty_shot(struct shot *shot) {
	free(shot->picture);
	free(shot->texture);
	*shot = (struct shot){.id = shot->id};
}

void picture_set_finish(struct picture_set *picture_set) {
	ARRAY_EACH (shot, &picture_set->shots) {
		empty_shot(shot);
	}
	array_finish(&picture_set->shots);
	free(picture_set->frame);
	free(picture_set->overdraw);
}

static struct shot *find_shot(const struct picture_set *picture_set,
                              const struct subject *subject) {
	uint64_t id = selector_id(subject->selector);
	ARRAY_EACH (shot, &picture_set->shots) {
		if (shot->id == id) {
			return shot;
		}
	}
	return NULL;
}

static bool is_pass(const struct subject *subject) {
	return subject->mask == 1U << KEY_TARGET;
}

static struct description target_of(const struct answer *answer, const struct subject *subject) {
	return titles_describe(&answer->view->summary->titles, or_empty(subject->keys[KEY_TARGET]),
	                       KEY_TARGET);
}

/* In a moving scene an item may be out of sight, so each is tried several times. */
static const struct subject *least_tried(const struct picture_set *picture_set,
                                         const struct answer *answer, unsigned fewest) {
	const struct subject *best = NULL;
	for (int passes = 1; passes >= 0; passes--) {
		const struct subject_list *list = passes ? &answer->passes : &answer->items;
		ARRAY_EACH (subject, list) {
			const struct shot *shot = find_shot(picture_set, subject);
			unsigned tries = shot == NULL                ? 0
			                 : passes && shot->score > 0 ? MOST_TRIES
			                                             : shot->tries;
			bool is_wanted = subject < list->items + PICTURED ||
			                 (passes && subject->keys[KEY_TARGET] == answer->main_target);
			if (is_wanted && tries < fewest && target_of(answer, subject).width > 0) {
				best = subject;
				fewest = tries;
			}
		}
	}
	return best;
}

bool picture_set_order(struct picture_set *picture_set, const struct answer *answer,
                       bool only_first, struct trial_order *order) {
	const struct subject *subject = least_tried(picture_set, answer, only_first ? 1 : MOST_TRIES);
	if (subject == NULL || picture_set->closed) {
		return false;
	}
	order->selectors[order->selector_count++] =
	    selector_of(subject->keys, subject->mask | 1U << KEY_TARGET);
	order->width = (int32_t)target_of(answer, subject).width;
	order->height = (int32_t)target_of(answer, subject).height;
	if (find_shot(picture_set, subject) == NULL) {
		array_add(&picture_set->shots, (struct shot){.id = selector_id(subject->selector)});
	}
	struct shot *shot = find_shot(picture_set, subject);
	shot->tries++;
	shot->is_pass = is_pass(subject);
	shot->is_main = shot->is_pass && subject->keys[KEY_TARGET] == answer->main_target;
	picture_set->pending = (size_t)(shot - picture_set->shots.items);
	return true;
}

void picture_set_add(struct picture_set *picture_set, uint8_t *bytes, size_t size, uint64_t frame) {
	struct shot *shot = &picture_set->shots.items[picture_set->pending];
	struct readback readback = readback_parse(bytes, size);
	double covered = readback_covered(&readback);
	double score =
	    covered * (1.1 - covered) * (1.1 - covered); /* a third of the screen shows most */
	if (score > shot->score || shot->picture == NULL) {
		shot->score = score;
		shot->frame = frame;
		replace(&shot->picture, score > 0 ? thumbnail_of_highlight(&readback) : NULL);
		replace(&shot->texture, shot->is_pass ? NULL : thumbnail_of_texture(&readback));
	}
	if (readback.frame.pixels != NULL && (shot->is_main || picture_set->frame == NULL)) {
		picture_set->frame_number = frame;
		replace(&picture_set->frame, thumbnail_of_frame(&readback));
		replace(&picture_set->overdraw, shot->is_main ? thumbnail_of_overdraw(&readback) : NULL);
	}
}

void picture_set_illustrate(struct picture_set *picture_set, struct answer *answer) {
	const struct frame_set *play = &answer->view->selection->frames;
	if (!frame_set_has(play, picture_set->frame_number)) {
		replace(&picture_set->frame, NULL);
		replace(&picture_set->overdraw, NULL);
	}
	ARRAY_EACH (shot, &picture_set->shots) {
		if ((shot->picture != NULL || shot->texture != NULL) && !frame_set_has(play, shot->frame)) {
			empty_shot(shot);
		}
	}
	answer->frame_picture = picture_set->frame;
	answer->overdraw_picture = picture_set->overdraw;
	for (int passes = 0; passes < 2; passes++) {
		ARRAY_EACH (each, passes ? &answer->passes : &answer->items) {
			const struct shot *shot = find_shot(picture_set, each);
			each->picture = shot != NULL ? shot->picture : NULL;
			each->texture = shot != NULL ? shot->texture : NULL;
		}
	}
}
