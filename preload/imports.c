#include "preload/imports.h"

#include "preload/track/resources.h"

typedef void level_query(unsigned what, int level, unsigned name, int *value);

static struct size size_by(level_query *query, unsigned what) {
	struct size size = {0};
	query(what, 0, GL_TEXTURE_WIDTH, &size.width);
	query(what, 0, GL_TEXTURE_HEIGHT, &size.height);
	return size;
}

void texture_imported(struct context *context, unsigned target) {
	if (context->sizes.GetTexLevelParameteriv != NULL && target == GL_TEXTURE_2D) {
		object_borrows_storage(&context->tracker, OBJECT_TEXTURE,
		                       bound_texture(&context->tracker, target),
		                       size_by(context->sizes.GetTexLevelParameteriv, target));
	}
}

void named_texture_imported(struct context *context, unsigned texture) {
	if (context->sizes.GetTextureLevelParameteriv != NULL && texture != 0) {
		object_borrows_storage(&context->tracker, OBJECT_TEXTURE, texture,
		                       size_by(context->sizes.GetTextureLevelParameteriv, texture));
	}
}

void renderbuffer_imported(struct context *context) {
	unsigned renderbuffer = context->tracker.bindings.renderbuffer;
	if (context->sizes.GetRenderbufferParameteriv != NULL && renderbuffer != 0) {
		struct size size = {0};
		context->sizes.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH,
		                                          &size.width);
		context->sizes.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT,
		                                          &size.height);
		object_borrows_storage(&context->tracker, OBJECT_RENDERBUFFER, renderbuffer, size);
	}
}
