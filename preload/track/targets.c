#include "preload/track/targets.h"

#include "preload/session.h"
#include "preload/track/resources.h"

void framebuffer_bind(struct context *context, GLenum target, unsigned framebuffer) {
	struct bindings *bindings = &context->bindings;
	if (target == GL_FRAMEBUFFER || target == GL_READ_FRAMEBUFFER) {
		bindings->read_framebuffer = framebuffer;
	}
	if ((target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER) &&
	    framebuffer != bindings->draw_framebuffer) {
		recorder_pass_change(context->recorder, 1U << KEY_TARGET);
		bindings->draw_framebuffer = framebuffer;
	}
}

void framebuffer_attach(struct context *context, unsigned framebuffer, GLenum point,
                        enum object_kind kind, unsigned name, int level) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_FRAMEBUFFER);
	struct object *object =
	    framebuffer != 0 ? object_get(table, OBJECT_FRAMEBUFFER, framebuffer) : NULL;
	/* One attachment gives the size: the first colour one, else whichever there is. */
	if (object != NULL &&
	    (object->attachment.point == point ||
	     (name != 0 && (point == GL_COLOR_ATTACHMENT0 || object->attachment.name == 0)))) {
		object->attachment.kind = kind;
		object->attachment.point = point;
		object->attachment.name = name;
		object->attachment.level = level >= 0 && level < MAX_LEVELS ? level : 0;
		table->generation++;
	}
	tracking_unlock(table);
	if (framebuffer == context->bindings.draw_framebuffer) {
		recorder_pass_change(context->recorder, 1U << KEY_TARGET);
	}
}

void framebuffers_deleted(struct context *context, int count, const unsigned *names) {
	for (int i = 0; names != NULL && i < count; i++) {
		if (names[i] == context->bindings.draw_framebuffer) {
			framebuffer_bind(context, GL_DRAW_FRAMEBUFFER, 0);
		}
		if (names[i] == context->bindings.read_framebuffer) {
			framebuffer_bind(context, GL_READ_FRAMEBUFFER, 0);
		}
	}
	objects_deleted(context, OBJECT_FRAMEBUFFER, count, names);
}

static struct size larger(struct size a, struct size b) {
	return (struct size){(int)max64(a.width, b.width), (int)max64(a.height, b.height)};
}

struct size window_in_use(struct context *context) {
	struct tracking *tracking = &context->tracking;
	tracking->window_this_frame = larger(tracking->window_this_frame, context->bindings.viewport);
	return larger(tracking->window, tracking->window_this_frame);
}

void window_presented(struct context *context) {
	struct tracking *tracking = &context->tracking;
	if (tracking->window_this_frame.width > 0) {
		tracking->window = tracking->window_this_frame;
	}
	tracking->window_this_frame = (struct size){0};
}

const char *framebuffer_describe(struct context *context, unsigned framebuffer) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_FRAMEBUFFER);
	const struct object *found = object_find(table, OBJECT_FRAMEBUFFER, framebuffer);
	struct object fbo = found != NULL ? *found : (struct object){0};
	tracking_unlock(table);

	table = tracking_lock(&context->tracking, OBJECT_TEXTURE);
	found = fbo.attachment.name != 0 ? object_find(table, fbo.attachment.kind, fbo.attachment.name)
	                                 : NULL;
	struct size size = found != NULL ? found->storage.size : (struct size){0};
	tracking_unlock(table);

	struct names *names = &context->session->names;
	const char *gap = fbo.label != NULL ? " " : "";
	const char *label = fbo.label != NULL ? fbo.label : "";
	if (size.width == 0) {
		return names_format(names, "fbo %u%s%s", framebuffer, gap, label);
	}
	return names_format(names, "fbo %u%s%s %dx%d", framebuffer, gap, label,
	                    (int)max64(size.width >> fbo.attachment.level, 1),
	                    (int)max64(size.height >> fbo.attachment.level, 1));
}
