#ifndef PRELOAD_TRACK_BINDINGS_H
#define PRELOAD_TRACK_BINDINGS_H

/* Keeps `struct bindings` up to date with glUseProgram, glBindTexture and the like. Programs make
 * these calls between any two draws, so they only store. */

#include <GL/gl.h>

#include "preload/track/tracker.h"

static inline bool shading_is_fixed(const struct shading *shading) {
	return (shading->program | shading->pipeline | shading->assembly[0] | shading->assembly[1]) ==
	       0;
}

/* Tells the fast path what a draw would now be shaded with. The top bits say which kind it is. */
static inline void compare_shading(struct tracker *tracker) {
	const struct shading *now = &tracker->bindings.shading;
	uint64_t assembly = (uint64_t)now->assembly[0] << 30 ^ now->assembly[1];
	fast_path_note_shading(tracker->fast_path, now->program != 0 ? UINT64_C(1) << 62 | now->program
	                                           : now->pipeline != 0
	                                               ? UINT64_C(2) << 62 | now->pipeline
	                                           : assembly != 0 ? UINT64_C(3) << 62 | assembly
	                                                           : now->texture);
}

static inline void set_viewport(struct tracker *tracker, struct size size) {
	struct size *viewport = &tracker->bindings.viewport;
	tracker->scope *= size.width == viewport->width && size.height == viewport->height;
	*viewport = size;
}

static inline void bind_program(struct tracker *tracker, unsigned program) {
	tracker->bindings.shading.program = program;
	compare_shading(tracker);
}

static inline void bind_pipeline(struct tracker *tracker, unsigned pipeline) {
	tracker->bindings.shading.pipeline = pipeline;
	compare_shading(tracker);
}

static inline int assembly_stage(GLenum target) {
	return target == GL_VERTEX_PROGRAM_ARB ? 0 : target == GL_FRAGMENT_PROGRAM_ARB ? 1 : -1;
}

/* Assembly program 0 is a real object, so names are kept one higher. */
static inline void update_assembly(struct tracker *tracker, int stage) {
	struct bindings *bindings = &tracker->bindings;
	bindings->shading.assembly[stage] =
	    bindings->assembly_enabled[stage] ? bindings->assembly_bound[stage] + 1 : 0;
	compare_shading(tracker);
}

static inline void bind_assembly(struct tracker *tracker, GLenum target, unsigned program) {
	int stage = assembly_stage(target);
	if (stage >= 0) {
		tracker->bindings.assembly_bound[stage] = program;
		update_assembly(tracker, stage);
	}
}

static inline void enable_assembly(struct tracker *tracker, GLenum target, bool enabled) {
	int stage = assembly_stage(target);
	if (stage >= 0) {
		tracker->bindings.assembly_enabled[stage] = enabled;
		update_assembly(tracker, stage);
	}
}

static inline void set_mode(struct tracker *tracker, unsigned mode, bool on) {
	unsigned *modes = &tracker->bindings.modes;
	*modes = on ? *modes | mode : *modes & ~mode;
}

static inline void forget_raster(struct tracker *tracker) {
	tracker->bindings.raster.is_known = false;
}

/* The values of the other indices are not followed. */
static inline void note_boxes(struct tracker *tracker, bool is_valid) {
	tracker->bindings.raster.is_known &=
	    is_valid && !(tracker->bindings.modes & MODE_INDEXED_BOXES);
}

static inline void set_capability(struct tracker *tracker, GLenum capability, bool enabled) {
	switch (capability) {
	case GL_SCISSOR_TEST:
		tracker->bindings.raster.scissors = enabled;
		note_boxes(tracker, true);
		break;
	case GL_BLEND:
		tracker->bindings.raster.blends = enabled;
		break;
	case GL_DEPTH_TEST:
		set_mode(tracker, MODE_DEPTH_TEST, enabled);
		break;
	case GL_STENCIL_TEST:
		set_mode(tracker, MODE_STENCIL_TEST, enabled);
		break;
	default:
		enable_assembly(tracker, capability, enabled);
	}
}

static inline void set_scissor(struct tracker *tracker, int x, int y, int width, int height) {
	memcpy(tracker->bindings.raster.scissor, (int[]){x, y, width, height}, 4 * sizeof(int));
	note_boxes(tracker, width >= 0 && height >= 0);
}

static inline void set_indexed_box(struct tracker *tracker) {
	tracker->bindings.modes |= MODE_INDEXED_BOXES;
	forget_raster(tracker);
}

static inline void set_indexed_capability(struct tracker *tracker, GLenum capability) {
	tracker->bindings.modes |= capability == GL_SCISSOR_TEST ? MODE_INDEXED_BOXES : 0;
	forget_raster(tracker);
}

static inline void set_depth_test(struct tracker *tracker, GLenum test) {
	struct raster *raster = &tracker->bindings.raster;
	raster->depth_test = test;
	raster->is_known &= test >= GL_NEVER && test <= GL_ALWAYS;
	raster->is_reversed = test == GL_GREATER || test == GL_GEQUAL ||
	                      (raster->is_reversed && test != GL_LESS && test != GL_LEQUAL);
}

static inline void set_stencil_test(struct tracker *tracker, GLenum test, int reference) {
	set_mode(tracker, MODE_STENCIL_NEEDED,
	         test == GL_LESS ||
	             (reference == 0 ? test == GL_NOTEQUAL : test == GL_EQUAL || test == GL_LEQUAL));
}

static inline void set_stencil_steps(struct tracker *tracker, GLenum a, GLenum b, GLenum c) {
	set_mode(tracker, MODE_STENCIL_WRITTEN, a != GL_KEEP || b != GL_KEEP || c != GL_KEEP);
}

/* `samplers` may be NULL, for none. */
static inline void bind_samplers(struct tracker *tracker, unsigned first, int count,
                                 const unsigned *samplers) {
	for (int i = 0; i < count && first < MAX_SAMPLER_UNITS - (unsigned)i; i++) {
		tracker->bindings.samplers[first + (unsigned)i] = samplers != NULL ? samplers[i] : 0;
	}
}

void samplers_deleted(struct tracker *tracker, int count, const unsigned *names);

/* A timer sees nothing that an experiment must spare. `step` is 1 as a query begins, else -1. */
static inline int query_step(GLenum target, int step) {
	return target != GL_TIME_ELAPSED ? step : 0;
}

static inline void count_query(struct tracker *tracker, GLenum target, int step) {
	int *open = &tracker->bindings.open_queries;
	*open = (int)max64(*open + (tracker->compiling ? 0 : query_step(target, step)), 0);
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

static inline void bind_unit(struct tracker *tracker, GLenum unit) {
	if (unit - GL_TEXTURE0 < MAX_TEXTURE_UNITS) {
		tracker->bindings.unit = unit - GL_TEXTURE0;
	}
}

static inline void bind_texture_at(struct tracker *tracker, unsigned unit, GLenum target,
                                   unsigned texture) {
	struct bindings *bindings = &tracker->bindings;
	int slot = texture_slot(target);
	if (slot < 0 || unit >= MAX_TEXTURE_UNITS) {
		return;
	}
	bindings->textures[unit][slot] = texture;
	bindings->units_used = unit < bindings->units_used ? bindings->units_used : unit + 1;
	if (unit == 0) {
		bindings->shading.texture = texture;
		if (bindings->shading.program == 0) {
			compare_shading(tracker);
		}
	}
}

static inline void bind_texture(struct tracker *tracker, GLenum target, unsigned texture) {
	bind_texture_at(tracker, tracker->bindings.unit, target, texture);
}

/* Each goes to its own target, on the units from `first` on. */
void bind_textures_by_name(struct tracker *tracker, unsigned first, int count,
                           const unsigned *textures);

/* -1 for a proxy target, which has no storage. */
static inline int64_t bound_texture_at(const struct tracker *tracker, unsigned unit,
                                       GLenum target) {
	int slot = texture_slot(target);
	return slot >= 0 && unit < MAX_TEXTURE_UNITS ? (int64_t)tracker->bindings.textures[unit][slot]
	                                             : -1;
}

static inline int64_t bound_texture(const struct tracker *tracker, GLenum target) {
	return bound_texture_at(tracker, tracker->bindings.unit, target);
}

void bind_element_buffer(struct tracker *tracker, unsigned vertex_array, unsigned buffer);

/* GL unbinds what is deleted. Call compare_shading() afterwards. */
void unbind_deleted(struct tracker *tracker, enum object_kind kind, unsigned name);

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
		bool known = bindings->vertex_array < bindings->element_buffers.count;
		return known ? &bindings->element_buffers.items[bindings->vertex_array] : NULL;
	}
	int slot = index_of(target, targets, BUFFER_TARGETS);
	return slot >= 0 ? &bindings->buffers[slot] : NULL;
}

static inline void bind_buffer(struct tracker *tracker, GLenum target, unsigned buffer) {
	unsigned *binding = buffer_binding(&tracker->bindings, target);
	if (binding != NULL) {
		*binding = buffer;
	} else if (target == GL_ELEMENT_ARRAY_BUFFER) {
		bind_element_buffer(tracker, tracker->bindings.vertex_array, buffer);
	}
}

static inline unsigned bound_buffer(struct tracker *tracker, GLenum target) {
	const unsigned *binding = buffer_binding(&tracker->bindings, target);
	return binding != NULL ? *binding : 0;
}

static inline void bind_vertex_array(struct tracker *tracker, unsigned vertex_array) {
	tracker->bindings.vertex_array = vertex_array;
}

static inline void bind_renderbuffer(struct tracker *tracker, unsigned renderbuffer) {
	tracker->bindings.renderbuffer = renderbuffer;
}

static inline void bind_viewport(struct tracker *tracker, int x, int y, int width, int height) {
	memcpy(tracker->bindings.raster.viewport, (int[]){x, y, width, height}, 4 * sizeof(int));
	note_boxes(tracker, width >= 0 && height >= 0);
	tracker->bindings.other_viewports = (struct size){0};
	set_viewport(tracker, (struct size){(int)((unsigned)x + (unsigned)width),
	                                    (int)((unsigned)y + (unsigned)height)});
}

/* Each of the `boxes` is x, y, width and height. */
void bind_viewports(struct tracker *tracker, unsigned first, int count, const float *boxes);

#endif
