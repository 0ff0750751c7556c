#include "preload/track/groups.h"

#include "preload/track/bindings.h"
#include "util/text.h"

static void link_group(struct tracker *tracker, unsigned depth) {
	struct group *group = &tracker->groups[depth];
	group->path = depth == 0
	                  ? group->name
	                  : names_if_lasting(tracker->names, "%s/%s", group[-1].path, group->name);
	if (group->path == NULL) {
		group->path = names_format(tracker->names, "%s/" SHORT_LIVED, group[-1].path);
	}
	group->location =
	    group->own_location != NULL || depth == 0 ? group->own_location : group[-1].location;
}

static void announce(struct tracker *tracker, enum group_kind kind) {
	recorder_pass_change(tracker->recorder,
	                     1U << KEY_GROUP | (kind == GROUP_ZONE ? 1U << KEY_LOCATION : 0));
}

void group_push(struct tracker *tracker, enum group_kind kind, const char *text, int length,
                const char *location) {
	if (tracker->depth == MAX_GROUP_DEPTH) {
		tracker->overflow++;
		return;
	}
	announce(tracker, kind);
	text = or_empty(text);
	const char *name =
	    names_if_lasting(tracker->names, "%.*s", names_label_length(text, length), text);
	name = name != NULL ? name : names_intern(tracker->names, SHORT_LIVED);
	tracker->groups[tracker->depth] =
	    (struct group){.kind = kind, .name = name, .own_location = location};
	link_group(tracker, tracker->depth++);
}

void group_pop(struct tracker *tracker, enum group_kind kind) {
	if (tracker->overflow > 0) {
		tracker->overflow--;
		return;
	}
	unsigned above = tracker->depth;
	while (above > 0 && tracker->groups[above - 1].kind != kind) {
		above--;
	}
	if (above == 0) {
		return;
	}
	announce(tracker, kind);
	for (; above < tracker->depth; above++) {
		tracker->groups[above - 1] = tracker->groups[above];
		link_group(tracker, above - 1);
	}
	tracker->depth--;
}

void object_label(struct tracker *tracker, unsigned identifier, unsigned name, const char *text,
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
	int size = names_label_length(or_empty(text), length);
	struct object_table *table = tracker_lock(tracker, kinds[index]);
	struct object *object = object_get(table, kinds[index], name);
	if (object != NULL && (kinds[index] == OBJECT_PROGRAM || kinds[index] == OBJECT_PIPELINE)) {
		object->label = size > 0 ? names_label(tracker->names, text, size) : NULL;
	} else if (object != NULL) {
		free(object->own_label);
		object->own_label = size > 0 ? strndup(text, (size_t)size) : NULL;
	}
	table->generation++;
	tracker_unlock(&table);
	fast_path_close(tracker->fast_path);
}
