/* The bindings that take more than a store. None of these changes errno. */

#include "preload/track/bindings.h"

#include "util/number.h"
#include "util/scope.h"

#define MAX_VERTEX_ARRAY (1U << 20)

/* A texture's target never changes, so the lock is only needed now and then. */
static GLenum target_of_texture(struct tracker *tracker, unsigned texture) {
	struct known_target *known = &tracker->known_targets[texture % LENGTH(tracker->known_targets)];
	unsigned generation = tracker->shared->generation;
	if (known->texture != texture || known->generation != generation) {
		GLenum target = tracker_copy(tracker, OBJECT_TEXTURE, texture).type;
		if (target == 0) {
			return GL_TEXTURE_2D;
		}
		*known = (struct known_target){texture, generation, target};
	}
	return known->target;
}

void bind_textures_by_name(struct tracker *tracker, unsigned first, int count,
                           const unsigned *textures) {
	for (int i = 0; i < count && first < MAX_TEXTURE_UNITS - (unsigned)i; i++) {
		unsigned unit = first + (unsigned)i;
		unsigned texture = textures != NULL ? textures[i] : 0;
		if (texture == 0) {
			memset(tracker->bindings.textures[unit], 0, sizeof(tracker->bindings.textures[unit]));
		}
		bind_texture_at(tracker, unit,
		                texture != 0 ? target_of_texture(tracker, texture) : GL_TEXTURE_2D,
		                texture);
	}
}

void bind_viewports(struct tracker *tracker, unsigned first, int count, const float *boxes) {
	struct size *others = &tracker->bindings.other_viewports;
	set_indexed_box(tracker);
	for (int i = 0; boxes != NULL && i < count && i < MAX_VIEWPORTS; i++, boxes += 4) {
		struct size reach = {(int)clamp(boxes[0] + boxes[2], 0, 1 << 30),
		                     (int)clamp(boxes[1] + boxes[3], 0, 1 << 30)};
		if (first == 0 && i == 0) {
			set_viewport(tracker, reach);
		} else {
			*others = size_larger(*others, reach);
			tracker->scope = 0;
		}
	}
}

void bind_element_buffer(struct tracker *tracker, unsigned vertex_array, unsigned buffer) {
	__typeof__(&tracker->bindings.element_buffers) buffers = &tracker->bindings.element_buffers;
	if (vertex_array >= buffers->count) {
		KEEP_ERRNO();
		while (vertex_array < MAX_VERTEX_ARRAY && buffers->count <= vertex_array &&
		       array_append(buffers, 0)) {
		}
	}
	if (vertex_array < buffers->count) {
		buffers->items[vertex_array] = buffer;
	}
}

static void unbind_among(unsigned *bound, size_t count, unsigned name) {
	for (size_t i = 0; i < count; i++) {
		bound[i] = bound[i] == name ? 0 : bound[i];
	}
}

void samplers_deleted(struct tracker *tracker, int count, const unsigned *names) {
	for (int i = 0; names != NULL && i < count; i++) {
		unbind_among(tracker->bindings.samplers, MAX_SAMPLER_UNITS, names[i]);
	}
}

void unbind_deleted(struct tracker *tracker, enum object_kind kind, unsigned name) {
	struct bindings *bindings = &tracker->bindings;
	if (kind == OBJECT_TEXTURE) {
		unbind_among(&bindings->shading.texture, 1, name);
		for (unsigned unit = 0; unit < bindings->units_used; unit++) {
			unbind_among(bindings->textures[unit], TEXTURE_TARGETS, name);
		}
	} else if (kind == OBJECT_BUFFER) {
		unbind_among(bindings->buffers, BUFFER_TARGETS, name);
	} else if (kind == OBJECT_PIPELINE) {
		unbind_among(&bindings->shading.pipeline, 1, name);
	}
}
