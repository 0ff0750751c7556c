#include "preload/track/targets.h"

#include <stdio.h>

#include "preload/track/resources.h"
#include "util/text.h"

#define MAX_COLOURS 32

void framebuffer_bind(struct tracker *tracker, GLenum target, unsigned framebuffer) {
	struct bindings *bindings = &tracker->bindings;
	if (target == GL_FRAMEBUFFER || target == GL_READ_FRAMEBUFFER) {
		bindings->read_framebuffer = framebuffer;
	}
	if ((target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER) &&
	    framebuffer != bindings->draw_framebuffer) {
		recorder_pass_change(tracker->recorder, 1U << KEY_TARGET);
		bindings->draw_framebuffer = framebuffer;
	}
}

void framebuffer_attach(struct tracker *tracker, unsigned framebuffer, GLenum point,
                        enum object_kind kind, unsigned name, int level) {
	struct object_table *table = tracker_lock(tracker, OBJECT_FRAMEBUFFER);
	struct object *object =
	    framebuffer != 0 ? object_get(table, OBJECT_FRAMEBUFFER, framebuffer) : NULL;
	__typeof__(object->attachment) before =
	    object != NULL ? object->attachment : (struct object){0}.attachment;
	unsigned colour = point - GL_COLOR_ATTACHMENT0;
	if (object != NULL && colour < MAX_COLOURS) {
		object->attachment.colours =
		    (object->attachment.colours & ~(1U << colour)) | (unsigned)(name != 0) << colour;
	} else if (object != NULL && point != GL_STENCIL_ATTACHMENT) {
		object->attachment.depth = name != 0;
	}
	/* One attachment gives the size: the first colour one, else whichever there is. */
	if (object != NULL &&
	    (object->attachment.point == point ||
	     (name != 0 && (point == GL_COLOR_ATTACHMENT0 || object->attachment.name == 0)))) {
		object->attachment.kind = kind;
		object->attachment.point = point;
		object->attachment.name = name;
		object->attachment.level = level >= 0 && level < MAX_LEVELS ? level : 0;
	}
	table->generation +=
	    object != NULL && memcmp(&before, &object->attachment, sizeof(before)) != 0;
	tracker_unlock(&table);
	if (framebuffer == tracker->bindings.draw_framebuffer) {
		recorder_pass_change(tracker->recorder, 1U << KEY_TARGET);
	}
}

void framebuffers_deleted(struct tracker *tracker, int count, const unsigned *names) {
	for (int i = 0; names != NULL && i < count; i++) {
		if (names[i] == tracker->bindings.draw_framebuffer) {
			framebuffer_bind(tracker, GL_DRAW_FRAMEBUFFER, 0);
		}
		if (names[i] == tracker->bindings.read_framebuffer) {
			framebuffer_bind(tracker, GL_READ_FRAMEBUFFER, 0);
		}
	}
	objects_deleted(tracker, OBJECT_FRAMEBUFFER, count, names);
}

struct size window_size(const struct tracker *tracker) {
	return size_larger(tracker->window, tracker->window_this_frame);
}

struct size window_in_use(struct tracker *tracker) {
	tracker->window_this_frame =
	    size_larger(tracker->window_this_frame,
	                size_larger(tracker->bindings.viewport, tracker->bindings.other_viewports));
	return window_size(tracker);
}

void window_presented(struct tracker *tracker) {
	if (tracker->window_this_frame.width > 0) {
		tracker->window = tracker->window_this_frame;
	}
	tracker->window_this_frame = (struct size){0};
}

static const char *attachments_of(struct names *names, const struct object *fbo) {
	int colours = __builtin_popcount(fbo->attachment.colours);
	const char *depth = fbo->attachment.depth ? " and depth" : "";
	if (colours > 1) {
		return names_format(names, "%d colours%s", colours, depth);
	}
	return colours == 1            ? names_format(names, "colour%s", depth)
	       : fbo->attachment.depth ? DEPTH_ONLY
	                               : "stencil only";
}

void framebuffer_describe(struct tracker *tracker, struct cached_name *entry) {
	unsigned framebuffer = entry->key.number;
	struct object_table *table = tracker_lock(tracker, OBJECT_FRAMEBUFFER);
	const struct object *found = object_find(table, OBJECT_FRAMEBUFFER, framebuffer);
	struct object fbo = found != NULL ? *found : (struct object){0};
	char label[MAX_LABEL + 2];
	snprintf(label, sizeof(label), "%s%s", fbo.own_label != NULL ? " " : "",
	         or_empty(fbo.own_label));
	tracker_unlock(&table);

	struct size size =
	    fbo.attachment.name != 0
	        ? tracker_copy(tracker, fbo.attachment.kind, fbo.attachment.name).storage.size
	        : (struct size){0};

	struct names *names = tracker->names;
	char extent[32] = "";
	if (size.width != 0) {
		entry->size = (struct size){(int)max64(size.width >> fbo.attachment.level, 1),
		                            (int)max64(size.height >> fbo.attachment.level, 1)};
		snprintf(extent, sizeof(extent), " %dx%d", entry->size.width, entry->size.height);
	}
	entry->name = names_if_lasting(names, "fbo %u%s%s", framebuffer, label, extent);
	if (entry->name == NULL) {
		entry->name = names_intern(names, "fbo " SHORT_LIVED);
	} else if (size.width != 0) {
		names_describe(names,
		               (struct description){entry->name, .attachments = attachments_of(names, &fbo),
		                                    .width = (uint32_t)entry->size.width,
		                                    (uint32_t)entry->size.height, DESCRIBES_FRAMEBUFFER});
	}
}
