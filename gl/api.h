#ifndef GL_API_H
#define GL_API_H

#include "util/common.h"

#define GL_GPU_DISJOINT_EXT 0x8FBB /* missing from the desktop headers */

typedef void (*gl_function)(void);

/* Returns the context's entry point of that name, or NULL. Only names that the context's
 * version or extensions promise are asked for. */
typedef gl_function gl_loader(void *data, const char *name);

/* Everything that glprof itself calls in one context, and what that context can do. */
struct gl_api {
	const char *renderer, *version; /* the driver's own strings */
	const char *no_timer;           /* why there are no timestamps, or NULL */
	int counter_bits;
	bool es, software, has_lists;
	bool has_disjoint, has_query_buffer, has_multiview_timer;
	bool keeps_queue;      /* the program has asked for no flush when the context is released */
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
	void (*ListBase)(unsigned base);
};

/* Probes the current context. Raises no GL error. */
void gl_api_load(struct gl_api *api, gl_loader *load, void *data);

#endif
