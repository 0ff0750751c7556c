#include "preload/lab/stores.h"

#include "preload/lab/lists.h"
#include "preload/track/bindings.h"
#include "util/cancel.h"

static atomic_bool any_program_stores, unlisted;

static bool is_image(GLint type) {
	return type >= GL_IMAGE_1D && type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY;
}

static enum stores ask_driver(const struct bench *bench, GLuint program) {
	static const GLenum interfaces[] = {GL_SHADER_STORAGE_BLOCK, GL_ATOMIC_COUNTER_BUFFER,
	                                    GL_UNIFORM};
	static const GLenum questions[] = {GL_REFERENCED_BY_FRAGMENT_SHADER, GL_TYPE};
	enum stores stores = STORES_NONE;
	for (size_t i = 0; i < LENGTH(interfaces); i++) {
		bool uniforms = interfaces[i] == GL_UNIFORM;
		GLint count = 0;
		bench->gl.GetProgramInterfaceiv(program, interfaces[i], GL_ACTIVE_RESOURCES, &count);
		for (GLuint index = 0; index < (GLuint)count && stores != STORES_IN_FRAGMENTS; index++) {
			GLint answers[LENGTH(questions)] = {0};
			bench->gl.GetProgramResourceiv(program, interfaces[i], index, 1 + uniforms, questions,
			                               LENGTH(answers), NULL, answers);
			if (!uniforms || is_image(answers[1])) {
				stores = answers[0] ? STORES_IN_FRAGMENTS : STORES_BEFORE_FRAGMENTS;
			}
		}
	}
	return stores;
}

void stores_learn(struct context *context, unsigned program) {
	if (!context->in_lab || !context->abilities.shaders_store) {
		return;
	}
	NO_CANCELLING();
	bool can_ask = context->abilities.lists_resources && recorder_may_call_gl(context->recorder);
	const struct bench *bench = can_ask ? bench_of(context) : NULL;
	GLint linked = bench == NULL;
	if (bench != NULL && bench->gl.IsProgram(program)) {
		bench->gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
	}
	/* Else it goes on running what it had before. */
	if (linked) {
		enum stores stores = bench != NULL ? ask_driver(bench, program) : STORES_UNKNOWN;
		struct object_table *table = tracker_lock(&context->tracker, OBJECT_PROGRAM);
		struct object *object = object_find(table, OBJECT_PROGRAM, program);
		if (object != NULL) {
			object->code.stores = stores;
		}
		tracker_unlock(table);
		if (stores != STORES_NONE) {
			any_program_stores = true;
		}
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

static enum stores stores_of_program(struct tracker *tracker, unsigned program) {
	struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	const struct object *object = object_find(table, OBJECT_PROGRAM, program);
	enum stores stores = program == 0     ? STORES_NONE
	                     : object != NULL ? object->code.stores
	                                      : STORES_UNKNOWN;
	tracker_unlock(table);
	return stores;
}

static enum stores stores_of_pipeline(struct tracker *tracker, unsigned pipeline) {
	struct object_table *table = tracker_lock(tracker, OBJECT_PIPELINE);
	const struct object *found = object_find(table, OBJECT_PIPELINE, pipeline);
	struct object copy = found != NULL ? *found : (struct object){0};
	tracker_unlock(table);
	enum stores stores = found != NULL ? STORES_NONE : STORES_UNKNOWN;
	for (int stage = 0; stage < MAX_MEMBERS; stage++) {
		if (copy.code.members[stage] != 0) {
			stores = min64(stores, stores_of_program(tracker, copy.code.members[stage]));
		}
	}
	return stores;
}

enum stores stores_of_draw(struct context *context) {
	struct tracker *tracker = &context->tracker;
	const struct shading *shading = &tracker->bindings.shading;
	if (!context->abilities.shaders_store) {
		return STORES_NONE;
	}
	/* The tracker does not follow what a list does as it runs. */
	if (list_effects & LISTS_SET_PROGRAM) {
		return any_program_stores || unlisted ? STORES_UNKNOWN : STORES_NONE;
	}
	if (unlisted && !shading_is_fixed(shading)) {
		return STORES_UNKNOWN;
	}
	return shading->program == 0 && shading->pipeline != 0
	           ? stores_of_pipeline(tracker, shading->pipeline)
	           : stores_of_program(tracker, shading->program);
}
