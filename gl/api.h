#ifndef GL_API_H
#define GL_API_H

#include "gl/drivers.h"

#define GL_GPU_DISJOINT_EXT 0x8FBB /* missing from the desktop headers */

typedef void (*gl_function)(void);

/* Returns the context's entry point of that name, or NULL. Only names that the context's
 * version or extensions promise are asked for. */
typedef gl_function gl_loader(void *data, const char *name);

/* Each is NULL where the context lacks it. */
struct gl_size_queries {
	void (*GetTexLevelParameteriv)(unsigned target, int level, unsigned name, int *value);
	void (*GetTextureLevelParameteriv)(unsigned texture, int level, unsigned name, int *value);
	void (*GetRenderbufferParameteriv)(unsigned target, unsigned name, int *value);
};

struct gl_abilities {
	int version; /* 33 for 3.3 */
	bool es, reads_stencil, two_sided_stencil;
	bool shaders_store, lists_resources, has_anisotropy, inverts_packing;
	bool hides_blocks; /* keeps the colour that a glBegin block sets under a false condition */
};

/* Everything that glprof itself calls in one context, and what that context can do. */
struct gl_api {
	const char *vendor, *renderer, *version; /* the driver's own strings */
	const char *no_timer;                    /* why there are no timestamps, or NULL */
	int counter_bits;
	unsigned traits; /* see drivers.h */
	bool es, has_lists;
	bool has_disjoint, has_query_buffer, has_multiview_timer;
	bool keeps_queue;      /* the program has asked for no flush when the context is released */
	bool has_tile_memory;  /* whose contents a flush in mid-pass may lose */
	bool buffers_vertices; /* glEnd returns before the driver has queued the draw */

	const unsigned char *(*GetString)(unsigned name);
	const unsigned char *(*GetStringi)(unsigned name, unsigned index);
	void (*GetIntegerv)(unsigned name, int *value);
	void (*GetInteger64v)(unsigned name, int64_t *value); /* may be NULL */
	void (*Flush)(void);
	void (*Finish)(void);
	void (*GenQueries)(int count, unsigned *names);
	void (*DeleteQueries)(int count, const unsigned *names);
	void (*QueryCounter)(unsigned name, unsigned target);
	void (*GetQueryiv)(unsigned target, unsigned name, int *value);
	void (*GetQueryObjectuiv)(unsigned query, unsigned name, unsigned *value);
	void (*GetQueryObjectui64v)(unsigned query, unsigned name, uint64_t *value);
	void (*BindBuffer)(unsigned target, unsigned name);
	unsigned char (*IsBuffer)(unsigned name);
	void (*DeleteTextures)(int count, const unsigned *names);
	/* Only on desktop OpenGL. */
	void (*BeginQuery)(unsigned target, unsigned name);
	void (*EndQuery)(unsigned target);
	/* Only where a poll blocks. */
	void *(*FenceSync)(unsigned condition, unsigned flags);
	unsigned (*ClientWaitSync)(void *fence, unsigned flags, uint64_t patience_ns);
	void (*DeleteSync)(void *fence);

	struct gl_size_queries sizes;
	struct gl_abilities abilities;
};

/* Probes the current context. Raises no GL error. */
void gl_api_load(struct gl_api *api, gl_loader *load, void *data);

#endif
