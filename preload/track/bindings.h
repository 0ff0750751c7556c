#ifndef PRELOAD_TRACK_BINDINGS_H
#define PRELOAD_TRACK_BINDINGS_H

/* The `note` hooks. Programs make these calls between any two draws, so they only store. */

#include <GL/gl.h>

#include "preload/window/context.h"

static inline bool shading_is_fixed(const struct shading *shading) {
	return (shading->program | shading->pipeline | shading->assembly[0] | shading->assembly[1]) ==
	       0;
}

/* Tells the counter whether a draw would now have another program than the open event. */
static inline void compare_shading(struct context *context) {
	const struct shading *now = &context->bindings.shading;
	const struct shading *first = &context->bindings.event_shading;
	bool differs = now->program != first->program;
	if (!differs && now->program == 0) {
		differs = now->pipeline != first->pipeline || now->assembly[0] != first->assembly[0] ||
		          now->assembly[1] != first->assembly[1] ||
		          (now->texture != first->texture && shading_is_fixed(now));
	}
	counter_note_keys(&context->counter, PROGRAM_KEYS, differs);
}

static inline void bind_program(struct context *context, unsigned program) {
	context->bindings.shading.program = program;
	compare_shading(context);
}

static inline void bind_pipeline(struct context *context, unsigned pipeline) {
	context->bindings.shading.pipeline = pipeline;
	compare_shading(context);
}

static inline int assembly_stage(GLenum target) {
	return target == GL_VERTEX_PROGRAM_ARB ? 0 : target == GL_FRAGMENT_PROGRAM_ARB ? 1 : -1;
}

/* Assembly program 0 is a real object, so names are kept one higher. */
static inline void update_assembly(struct context *context, int stage) {
	struct bindings *bindings = &context->bindings;
	bindings->shading.assembly[stage] =
	    bindings->assembly_enabled[stage] ? bindings->assembly_bound[stage] + 1 : 0;
	compare_shading(context);
}

static inline void bind_assembly(struct context *context, GLenum target, unsigned program) {
	int stage = assembly_stage(target);
	if (stage >= 0) {
		context->bindings.assembly_bound[stage] = program;
		update_assembly(context, stage);
	}
}

static inline void enable_assembly(struct context *context, GLenum target, bool enabled) {
	int stage = assembly_stage(target);
	if (stage >= 0) {
		context->bindings.assembly_enabled[stage] = enabled;
		update_assembly(context, stage);
	}
}

static inline bool is_cube_face(GLenum target) {
	return target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
}

static inline int index_of(GLenum wanted, const uint16_t *values, int count) {
	for (int i = 0; i < count; i++) {
		if (values[i] == wanted) {
			return i;
		}
	}
	return -1;
}

static inline int texture_slot(GLenum target) {
	static const uint16_t targets[TEXTURE_TARGETS] = {GL_TEXTURE_2D,
	                                                  GL_TEXTURE_CUBE_MAP,
	                                                  GL_TEXTURE_2D_ARRAY,
	                                                  GL_TEXTURE_3D,
	                                                  GL_TEXTURE_1D,
	                                                  GL_TEXTURE_RECTANGLE,
	                                                  GL_TEXTURE_1D_ARRAY,
	                                                  GL_TEXTURE_CUBE_MAP_ARRAY,
	                                                  GL_TEXTURE_2D_MULTISAMPLE,
	                                                  GL_TEXTURE_2D_MULTISAMPLE_ARRAY};
	return index_of(is_cube_face(target) ? GL_TEXTURE_CUBE_MAP : target, targets, TEXTURE_TARGETS);
}

static inline void bind_unit(struct context *context, GLenum unit) {
	if (unit - GL_TEXTURE0 < MAX_TEXTURE_UNITS) {
		context->bindings.unit = unit - GL_TEXTURE0;
	}
}

static inline void bind_texture(struct context *context, GLenum target, unsigned texture) {
	struct bindings *bindings = &context->bindings;
	int slot = texture_slot(target);
	if (slot < 0) {
		return;
	}
	bindings->textures[bindings->unit][slot] = texture;
	if (bindings->unit == 0) {
		bindings->shading.texture = texture;
		if (bindings->shading.program == 0) {
			compare_shading(context);
		}
	}
}

/* -1 for a proxy target, which has no storage. */
static inline int64_t bound_texture(const struct context *context, GLenum target) {
	int slot = texture_slot(target);
	return slot >= 0 ? (int64_t)context->bindings.textures[context->bindings.unit][slot] : -1;
}

static inline unsigned *buffer_binding(struct bindings *bindings, GLenum target) {
	static const uint16_t targets[BUFFER_TARGETS] = {GL_ARRAY_BUFFER,
	                                                 GL_UNIFORM_BUFFER,
	                                                 GL_SHADER_STORAGE_BUFFER,
	                                                 GL_DRAW_INDIRECT_BUFFER,
	                                                 GL_PIXEL_UNPACK_BUFFER,
	                                                 GL_PIXEL_PACK_BUFFER,
	                                                 GL_COPY_WRITE_BUFFER,
	                                                 GL_COPY_READ_BUFFER,
	                                                 GL_TEXTURE_BUFFER,
	                                                 GL_TRANSFORM_FEEDBACK_BUFFER,
	                                                 GL_DISPATCH_INDIRECT_BUFFER,
	                                                 GL_ATOMIC_COUNTER_BUFFER,
	                                                 GL_QUERY_BUFFER};
	if (target == GL_ELEMENT_ARRAY_BUFFER) {
		return &bindings->element_buffers[bindings->vertex_array % VERTEX_ARRAY_SLOTS];
	}
	int slot = index_of(target, targets, BUFFER_TARGETS);
	return slot >= 0 ? &bindings->buffers[slot] : NULL;
}

static inline void bind_buffer(struct context *context, GLenum target, unsigned buffer) {
	unsigned *binding = buffer_binding(&context->bindings, target);
	if (binding != NULL) {
		*binding = buffer;
	}
}

static inline unsigned bound_buffer(struct context *context, GLenum target) {
	const unsigned *binding = buffer_binding(&context->bindings, target);
	return binding != NULL ? *binding : 0;
}

static inline void bind_vertex_array(struct context *context, unsigned vertex_array) {
	context->bindings.vertex_array = vertex_array;
}

static inline void bind_renderbuffer(struct context *context, unsigned renderbuffer) {
	context->bindings.renderbuffer = renderbuffer;
}

static inline void bind_viewport(struct context *context, int x, int y, int width, int height) {
	context->bindings.viewport =
	    (struct size){(int)((unsigned)x + (unsigned)width), (int)((unsigned)y + (unsigned)height)};
}

#endif
