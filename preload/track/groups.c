#include "preload/track/groups.h"

#include "preload/session.h"
#include "preload/track/bindings.h"

static void link_group(struct context *context, unsigned depth) {
	struct group *group = &context->tracking.groups[depth];
	group->path =
	    depth == 0 ? group->name
	               : names_format(&context->session->names, "%s/%s", group[-1].path, group->name);
	group->location =
	    group->own_location != NULL || depth == 0 ? group->own_location : group[-1].location;
}

static void announce(struct context *context, enum group_kind kind) {
	recorder_pass_change(context->recorder,
	                     1U << KEY_GROUP | (kind == GROUP_ZONE ? 1U << KEY_LOCATION : 0));
}

void group_push(struct context *context, enum group_kind kind, const char *text, int length,
                const char *location) {
	struct tracking *tracking = &context->tracking;
	if (tracking->depth == MAX_GROUP_DEPTH) {
		tracking->overflow++;
		return;
	}
	announce(context, kind);
	const char *name = names_label(&context->session->names, text != NULL ? text : "", length);
	tracking->groups[tracking->depth] =
	    (struct group){.kind = kind, .name = name, .own_location = location};
	link_group(context, tracking->depth++);
}

void group_pop(struct context *context, enum group_kind kind) {
	struct tracking *tracking = &context->tracking;
	if (tracking->overflow > 0) {
		tracking->overflow--;
		return;
	}
	unsigned above = tracking->depth;
	while (above > 0 && tracking->groups[above - 1].kind != kind) {
		above--;
	}
	if (above == 0) {
		return;
	}
	announce(context, kind);
	for (; above < tracking->depth; above++) {
		tracking->groups[above - 1] = tracking->groups[above];
		link_group(context, above - 1);
	}
	tracking->depth--;
}

void object_label(struct context *context, unsigned identifier, unsigned name, const char *text,
                  int length) {
	static const uint16_t identifiers[] = {
	    GL_PROGRAM,           GL_SHADER,           GL_PROGRAM_OBJECT_EXT,
	    GL_SHADER_OBJECT_EXT, GL_PROGRAM_PIPELINE, GL_PROGRAM_PIPELINE_OBJECT_EXT,
	    GL_TEXTURE,           GL_FRAMEBUFFER,      GL_DISPLAY_LIST};
	static const enum object_kind kinds[] = {OBJECT_PROGRAM, OBJECT_PROGRAM,     OBJECT_PROGRAM,
	                                         OBJECT_PROGRAM, OBJECT_PIPELINE,    OBJECT_PIPELINE,
	                                         OBJECT_TEXTURE, OBJECT_FRAMEBUFFER, OBJECT_LIST};
	int index = index_of(identifier, identifiers, LENGTH(identifiers));
	if (index < 0 || name == 0) {
		return;
	}
	const char *label = text != NULL ? names_label(&context->session->names, text, length) : "";
	struct object_table *table = tracking_lock(&context->tracking, kinds[index]);
	struct object *object = object_get(table, kinds[index], name);
	if (object != NULL) {
		object->label = label[0] != '\0' ? label : NULL;
		table->generation++;
	}
	tracking_unlock(table);
}
