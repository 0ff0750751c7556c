#include "preload/experiment/experiment_gl.h"

struct experiment_gl *experiment_gl_of(struct context *context) {
	if (context->experiment_gl != NULL ||
	    (context->experiment_gl = calloc(1, sizeof(struct experiment_gl))) == NULL) {
		return context->experiment_gl;
	}
	struct experiment_gl *gl = context->experiment_gl;
	gl->context = context;
#define LOAD(name) (void)CONTEXT_FUNCTION(context, gl->name, "gl" #name);
	EXPERIMENT_FUNCTIONS(LOAD)
#undef LOAD
	return gl;
}
