#include "preload/track/programs.h"

#include <inttypes.h>
#include <stdio.h>

#include "preload/session.h"
#include "util/path.h"

#define PIPELINE_STAGES 8
#define SHOWN_HASH(hash) ((hash) >> 16)
#define HASH_FORMAT "%012" PRIx64

static const char *shader_folder(const struct context *context) {
	const char *folder = context->session->process->settings.text[SETTING_SHADERS];
	return folder[0] != '\0' ? folder : NULL;
}

static const char *stage_ending(unsigned stage) {
	static const uint16_t stages[] = {GL_VERTEX_SHADER,       GL_FRAGMENT_SHADER,
	                                  GL_COMPUTE_SHADER,      GL_GEOMETRY_SHADER,
	                                  GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER};
	static const char *const endings[] = {"glsl", "vert", "frag", "comp", "geom", "tesc", "tese"};
	return endings[index_of(stage, stages, LENGTH(stages)) + 1];
}

/* Writes FOLDER/HASH.frag; a program's second fragment shader becomes HASH.2.frag. */
static void save_source(const struct context *context, uint64_t hash, int ordinal,
                        const char *ending, const char *text, size_t size) {
	struct buffer path = {0};
	process_add_path(context->session->process, &path, shader_folder(context));
	buffer_printf(&path, "/" HASH_FORMAT, SHOWN_HASH(hash));
	if (ordinal > 1) {
		buffer_printf(&path, ".%d", ordinal);
	}
	buffer_printf(&path, ".%s", ending);
	FILE *file = path_make_parents(buffer_text(&path)) ? fopen(buffer_text(&path), "we") : NULL;
	bool written = file != NULL && fwrite(text, 1, size, file) == size;
	if ((file != NULL && fclose(file) != 0) || !written) {
		LOG_ONCE(LOG_WARN, "cannot save %s: %m", buffer_text(&path));
	}
	array_finish(&path);
}

void shader_create(struct context *context, unsigned name, unsigned stage) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PROGRAM);
	object_remove(table, OBJECT_PROGRAM, name);
	struct object *object = name != 0 ? object_get(table, OBJECT_PROGRAM, name) : NULL;
	if (object != NULL) {
		object->type = stage;
	}
	tracking_unlock(table);
}

static void join_strings(struct buffer *out, int count, const char *const *strings,
                         const int *lengths) {
	for (int i = 0; strings != NULL && i < count && strings[i] != NULL; i++) {
		bool counted = lengths != NULL && lengths[i] >= 0;
		buffer_add(out, strings[i],
		           counted ? strnlen(strings[i], (size_t)lengths[i]) : strlen(strings[i]));
	}
	buffer_text(out);
}

void shader_source(struct context *context, unsigned shader, int count, const char *const *strings,
                   const int *lengths) {
	struct buffer source = {0};
	join_strings(&source, count, strings, lengths);
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, shader);
	if (object != NULL && !source.failed) {
		object->code.hash = XXH3_64bits_withSeed(source.items, source.count, object->type);
		if (shader_folder(context) != NULL) {
			free(object->code.source);
			object->code.source = strdup(source.items);
		}
	}
	tracking_unlock(table);
	array_finish(&source);
}

void shader_binary(struct context *context, int count, const unsigned *shaders, const void *binary,
                   int size) {
	for (int i = 0; shaders != NULL && i < count; i++) {
		program_binary(context, shaders[i], binary, size);
	}
}

void shader_delete(struct context *context, unsigned name) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PROGRAM);
	object_bury(table, name);
	tracking_unlock(table);
}

void program_attach(struct context *context, unsigned program, unsigned shader, bool attached) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, program);
	unsigned *empty = NULL;
	for (int i = 0; object != NULL && i < MAX_MEMBERS; i++) {
		unsigned *member = &object->code.members[i];
		*member = *member == shader ? 0 : *member;
		empty = empty == NULL && *member == 0 ? member : empty;
	}
	if (attached && empty != NULL) {
		*empty = shader;
	}
	tracking_unlock(table);
}

static void save_shaders(const struct context *context, uint64_t hash,
                         struct object *const *shaders, int count) {
	for (int i = 0; i < count; i++) {
		int ordinal = 1;
		for (int j = 0; j < count; j++) {
			ordinal += shaders[j]->type == shaders[i]->type &&
			           shaders[j]->code.hash < shaders[i]->code.hash;
		}
		const char *source = shaders[i]->code.source;
		if (source != NULL) {
			save_source(context, hash, ordinal, stage_ending(shaders[i]->type), source,
			            strlen(source));
		}
	}
}

void program_link(struct context *context, unsigned program) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, program);
	struct object *shaders[MAX_MEMBERS];
	int count = 0;
	for (int i = 0; object != NULL && i < MAX_MEMBERS; i++) {
		shaders[count] = object_find(table, OBJECT_PROGRAM, object->code.members[i]);
		count += shaders[count] != NULL;
	}
	if (count > 0) {
		object->code.hash = 0;
		object->code.shader_label = NULL;
		for (int i = 0; i < count; i++) {
			object->code.hash += shaders[i]->code.hash;
			if (shaders[i]->label != NULL &&
			    (object->code.shader_label == NULL || shaders[i]->type == GL_FRAGMENT_SHADER)) {
				object->code.shader_label = shaders[i]->label;
			}
		}
		save_shaders(context, object->code.hash, shaders, count);
		table->generation++;
	}
	tracking_unlock(table);
}

/* With an `ending`, the bytes are source text, to be saved in a file that ends so. */
static void set_code(struct context *context, enum object_kind kind, unsigned name, unsigned stage,
                     const char *bytes, size_t size, const char *ending) {
	uint64_t hash = XXH3_64bits_withSeed(bytes, size, stage);
	struct object_table *table = tracking_lock(&context->tracking, kind);
	struct object *object =
	    kind == OBJECT_ASSEMBLY ? object_get(table, kind, name) : object_find(table, kind, name);
	if (object != NULL) {
		object->code.hash = hash;
		table->generation++;
	}
	tracking_unlock(table);
	if (ending != NULL && shader_folder(context) != NULL) {
		save_source(context, hash, 1, ending, bytes, size);
	}
}

void program_from_sources(struct context *context, unsigned program, unsigned stage, int count,
                          const char *const *strings) {
	struct buffer source = {0};
	join_strings(&source, program != 0 ? count : 0, strings, NULL);
	if (program != 0 && !source.failed) {
		shader_create(context, program, 0);
		set_code(context, OBJECT_PROGRAM, program, stage, source.items, source.count,
		         stage_ending(stage));
	}
	array_finish(&source);
}

void program_binary(struct context *context, unsigned name, const void *binary, int size) {
	if (binary != NULL && size > 0) {
		set_code(context, OBJECT_PROGRAM, name, 0, binary, (size_t)size, NULL);
	}
}

/* The default programs of the two stages are both named 0, so the stage is part of the key. */
static unsigned assembly_key(unsigned name, int stage) {
	return 2 * name + (unsigned)stage;
}

void assembly_source(struct context *context, unsigned target, const void *text, int size) {
	int stage = assembly_stage(target);
	if (stage >= 0 && text != NULL && size > 0) {
		unsigned key = assembly_key(context->bindings.assembly_bound[stage], stage);
		set_code(context, OBJECT_ASSEMBLY, key, 0, text, (size_t)size, stage == 0 ? "vp" : "fp");
	}
}

void pipeline_stages(struct context *context, unsigned pipeline, unsigned stages,
                     unsigned program) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PIPELINE);
	struct object *object = object_get(table, OBJECT_PIPELINE, pipeline);
	for (int stage = 0; object != NULL && stage < PIPELINE_STAGES; stage++) {
		object->code.members[stage] = stages & 1U << stage ? program : object->code.members[stage];
	}
	table->generation++;
	tracking_unlock(table);
	counter_note_keys(&context->counter, PROGRAM_KEYS, true);
	context->bindings.event_shading.pipeline = 0;
}

/* Adds the object's hash to a list joined by '+', and offers its label. */
static void add_part(struct context *context, struct buffer *name, const char **label,
                     enum object_kind kind, unsigned number) {
	struct object_table *table = tracking_lock(&context->tracking, kind);
	const struct object *object = object_find(table, kind, number);
	buffer_add_text(name, name->count > 0 ? "+" : "");
	if (object != NULL && object->code.hash != 0) {
		buffer_printf(name, HASH_FORMAT, SHOWN_HASH(object->code.hash));
	} else {
		buffer_printf(name, "program %u", number);
	}
	if (object != NULL && (object->label != NULL || object->code.shader_label != NULL)) {
		*label = object->label != NULL ? object->label : object->code.shader_label;
	}
	tracking_unlock(table);
}

static void add_pipeline(struct context *context, struct buffer *name, const char **label,
                         unsigned number, bool compute) {
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_PIPELINE);
	const struct object *found = object_find(table, OBJECT_PIPELINE, number);
	struct object pipeline = found != NULL ? *found : (struct object){0};
	tracking_unlock(table);
	unsigned previous = 0;
	for (int stage = 0; stage < PIPELINE_STAGES; stage++) {
		unsigned program = pipeline.code.members[stage];
		if (program != 0 && program != previous &&
		    compute == (1U << stage == GL_COMPUTE_SHADER_BIT)) {
			add_part(context, name, label, OBJECT_PROGRAM, program);
			previous = program;
		}
	}
	*label = pipeline.label != NULL ? pipeline.label : *label;
}

void program_describe(struct context *context, struct cached_name *entry) {
	const struct shading *shading = &entry->key.shading;
	struct buffer name = {0};
	if (shading->program != 0) {
		add_part(context, &name, &entry->label, OBJECT_PROGRAM, shading->program);
	} else if (shading->pipeline != 0) {
		add_pipeline(context, &name, &entry->label, shading->pipeline,
		             entry->key.number == CATEGORY_COMPUTE);
	}
	for (int stage = 0; stage < 2; stage++) {
		if (shading->assembly[stage] != 0) {
			add_part(context, &name, &entry->label, OBJECT_ASSEMBLY,
			         assembly_key(shading->assembly[stage] - 1, stage));
		}
	}
	entry->name =
	    name.count > 0 ? names_intern(&context->session->names, buffer_text(&name)) : NULL;
	array_finish(&name);
}
