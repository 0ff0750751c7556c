#include "preload/experiment/targets.h"

#define RECENT_FRAMES 16
#define FEWEST_REDRAWS 3
#define WAYS 8
#define DEPTH_SLOT (MAX_ATTACHMENTS - 2)
#define STENCIL_SLOT (MAX_ATTACHMENTS - 1)
#define WINDOW_DEPTH 1

void target_attach(struct context *context, unsigned framebuffer, GLenum point,
                   enum object_kind kind, unsigned name, uint64_t part) {
	struct object_table *table = tracker_lock(&context->tracker, kind);
	const struct object *image = name != 0 ? object_get(table, kind, name) : NULL;
	uint32_t id =
	    image != NULL ? (uint32_t)XXH3_64bits_withSeed(&part, sizeof(part), image->serial) : 0;
	tracker_unlock(&table);

	table = tracker_lock(&context->tracker, OBJECT_FRAMEBUFFER);
	struct object *object = object_find(table, OBJECT_FRAMEBUFFER, framebuffer);
	for (unsigned slot = 0; object != NULL && slot < MAX_ATTACHMENTS; slot++) {
		GLenum own = slot == DEPTH_SLOT     ? GL_DEPTH_ATTACHMENT
		             : slot == STENCIL_SLOT ? GL_STENCIL_ATTACHMENT
		                                    : GL_COLOR_ATTACHMENT0 + slot;
		if (point == own || (point == GL_DEPTH_STENCIL_ATTACHMENT && slot >= DEPTH_SLOT)) {
			object->attachment.images[slot] = id;
		}
	}
	tracker_unlock(&table);
}

static void read_images(uint32_t images[MAX_ATTACHMENTS], struct experiment_gl *gl,
                        unsigned framebuffer) {
	struct object object = tracker_copy(&gl->context->tracker, OBJECT_FRAMEBUFFER, framebuffer);
	memcpy(images, object.attachment.images, sizeof(object.attachment.images));
}

/* Returns a bit for this frame and each recent one in which the key was noted. */
static uint32_t recall(struct recent_use *uses, uint32_t key, unsigned frame, bool notes) {
	struct recent_use *set = &uses[(size_t)(key % (RECENT_USES / WAYS)) * WAYS];
	struct recent_use *use = set;
	for (int way = 1; way < WAYS && use->key != key; way++) {
		use = set[way].key == key || set[way].frame < use->frame ? &set[way] : use;
	}
	unsigned age = frame - use->frame;
	uint32_t history = use->key == key && age <= RECENT_FRAMES ? use->history << age : 0;
	history = (history | notes) & ((2U << RECENT_FRAMES) - 1);
	if (notes) {
		*use = (struct recent_use){key, frame, history};
	}
	return history;
}

bool target_is_redrawn(struct experiment_gl *gl, unsigned framebuffer, unsigned frame,
                       bool renews) {
	if (framebuffer == 0 && gl->context->reporter->process->experiments) {
		return true;
	}
	/* A context that draws for another one may fill a ring of textures, and at a lower rate. */
	frame /= gl->context->surface_count == 0 ? 2 : 1;
	uint32_t images[MAX_ATTACHMENTS];
	read_images(images, gl, framebuffer);
	uint32_t key = (uint32_t)XXH3_64bits(images, sizeof(images));
	return __builtin_popcount(recall(gl->drawn, key, frame, renews) >> 1) >= FEWEST_REDRAWS;
}

bool target_decides_stores(struct experiment_gl *gl, unsigned framebuffer, unsigned frame,
                           bool stores) {
	if (!stores && !gl->has_tested_stores) {
		return false;
	}
	uint32_t images[MAX_ATTACHMENTS];
	read_images(images, gl, framebuffer);
	uint32_t key = framebuffer == 0          ? WINDOW_DEPTH
	               : images[DEPTH_SLOT] != 0 ? images[DEPTH_SLOT]
	                                         : images[STENCIL_SLOT];
	if (stores && key != 0 && !(recall(gl->deciding, key, frame, false) & 1) &&
	    (gl->IsEnabled(GL_DEPTH_TEST) || gl->IsEnabled(GL_STENCIL_TEST))) {
		gl->has_tested_stores = true;
		recall(gl->deciding, key, frame, true);
	}
	return recall(gl->deciding, key, frame, false) != 0;
}

void draw_note_stencil(struct experiment_gl *gl, unsigned frame) {
	const struct bindings *bindings = &gl->context->tracker.bindings;
	if (bindings->modes & MODE_STENCIL_TEST && bindings->modes & MODE_STENCIL_NEEDED) {
		gl->mask_needed_until = frame + RECENT_FRAMES;
	}
}

bool draw_makes_stencil_mask(const struct experiment_gl *gl, unsigned frame) {
	const struct bindings *bindings = &gl->context->tracker.bindings;
	return frame < gl->mask_needed_until && bindings->modes & MODE_STENCIL_TEST &&
	       bindings->modes & MODE_STENCIL_WRITTEN;
}
