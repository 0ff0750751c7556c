#include "preload/experiment/stores.h"

#include "preload/experiment/lists.h"
#include "preload/track/bindings.h"

static atomic_bool any_program_stores, unlisted;
static atomic_uint links;

static bool is_image(GLint type) {
	return type >= GL_IMAGE_1D && type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY;
}

static GLuint count_resources(const struct experiment_gl *gl, GLuint program, GLenum interface) {
	GLint count = 0;
	gl->GetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
	return (GLuint)count;
}

static bool ask_driver(const struct experiment_gl *gl, GLuint program) {
	bool stores = count_resources(gl, program, GL_SHADER_STORAGE_BLOCK) > 0 ||
	              count_resources(gl, program, GL_ATOMIC_COUNTER_BUFFER) > 0;
	for (GLuint left = count_resources(gl, program, GL_UNIFORM); !stores && left > 0; left--) {
		GLint type = GL_NONE;
		gl->GetProgramResourceiv(program, GL_UNIFORM, left - 1, 1, (GLenum[]){GL_TYPE}, 1, NULL,
		                         &type);
		stores = is_image(type);
	}
	return stores;
}

void stores_forget(struct context *context, unsigned program) {
	LOCKED struct object_table *table = tracker_lock(&context->tracker, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, program);
	if (object != NULL) {
		object->code.never_stores = false;
		object->code.is_unasked = true;
		links++;
	}
}

/* After a failed link, a program goes on running what it had before. */
static bool never_stores(const struct experiment_gl *gl, GLuint program) {
	GLint linked = 0;
	if (gl->context->abilities.lists_resources && gl->IsProgram(program)) {
		gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
	}
	bool stores = linked ? ask_driver(gl, program) : !gl->context->abilities.lists_resources;
	if (stores) {
		any_program_stores = true;
	}
	return linked && !stores;
}

static void ask_about_new_programs(struct experiment_gl *gl) {
	struct tracker *tracker = &gl->context->tracker;
	SCOPED ARRAY(GLuint) programs = {0};
	gl->links = links;
	struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	for (struct object *object = table->objects; object != NULL; object = object->hh.next) {
		if (object_kind_of(object) == OBJECT_PROGRAM && object->code.is_unasked) {
			object->code.is_unasked = !array_append(&programs, object_name_of(object));
		}
	}
	tracker_unlock(&table);
	ARRAY_EACH (program, &programs) {
		bool never = never_stores(gl, *program);
		table = tracker_lock(tracker, OBJECT_PROGRAM);
		struct object *object = object_find(table, OBJECT_PROGRAM, *program);
		if (object != NULL && !object->code.is_unasked) {
			object->code.never_stores = never;
		}
		tracker_unlock(&table);
	}
}

void stores_note_unlisted(bool can_store) {
	if (can_store) {
		unlisted = true;
	}
}

/* Such as "!!NVfp5.0": the first version of the language that has stores. */
void stores_note_assembly(const char *text, int size) {
	enum { HEADER_SIZE = sizeof("!!NVtcp5.0") - 1 };
	stores_note_unlisted(text != NULL && size >= HEADER_SIZE &&
	                     memmem(text, HEADER_SIZE, "p5.", strlen("p5.")) != NULL);
}

static bool program_may_store(struct tracker *tracker, unsigned program) {
	return program != 0 && !tracker_copy(tracker, OBJECT_PROGRAM, program).code.never_stores;
}

static bool pipeline_may_store(struct tracker *tracker, unsigned pipeline) {
	struct object copy = tracker_copy(tracker, OBJECT_PIPELINE, pipeline);
	bool may = copy.serial == 0;
	for (int stage = 0; !may && stage < MAX_MEMBERS; stage++) {
		may = program_may_store(tracker, copy.code.members[stage]);
	}
	return may;
}

bool draw_may_store(struct experiment_gl *gl) {
	struct tracker *tracker = &gl->context->tracker;
	const struct shading *shading = &tracker->bindings.shading;
	if (!gl->context->abilities.shaders_store) {
		return false;
	}
	if (gl->links != links) {
		ask_about_new_programs(gl);
	}
	/* The tracker does not follow what a list does as it runs. */
	if (list_effects & LISTS_SET_PROGRAM) {
		return any_program_stores || unlisted;
	}
	if (unlisted && !shading_is_fixed(shading)) {
		return true;
	}
	return shading->program == 0 && shading->pipeline != 0
	           ? pipeline_may_store(tracker, shading->pipeline)
	           : program_may_store(tracker, shading->program);
}
