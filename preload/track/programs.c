#include "preload/track/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "preload/base/files.h"
#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/track/words.h"
#include "util/path.h"
#include "util/text.h"

#define PIPELINE_STAGES 8
#define SHOWN_HASH(hash) ((hash) >> 16)
#define HASH_FORMAT "%012" PRIx64

static const char *shader_folder(const struct tracker *tracker) {
	const char *folder = tracker->process->settings.text[SETTING_SHADERS];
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
static void save_source(const struct tracker *tracker, uint64_t hash, int ordinal,
                        const char *ending, const char *text, size_t size) {
	SCOPED struct buffer path = {0};
	process_add_path(tracker->process, &path, shader_folder(tracker));
	buffer_printf(&path, "/" HASH_FORMAT, SHOWN_HASH(hash));
	if (ordinal > 1) {
		buffer_printf(&path, ".%d", ordinal);
	}
	buffer_printf(&path, ".%s", ending);
	if (!path_make_parents(buffer_text(&path)) ||
	    !file_save(buffer_text(&path), O_CREAT | O_TRUNC, text, size)) {
		int cause = errno;
		LOG_ONCE(LOG_WARN, "cannot save %s: %m", buffer_text(&path));
		launcher_tell_failure(tracker->process, cause, shader_folder(tracker));
	}
}

void shader_create(struct tracker *tracker, unsigned name, unsigned stage) {
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	object_remove(table, OBJECT_PROGRAM, name);
	struct object *object = name != 0 ? object_get(table, OBJECT_PROGRAM, name) : NULL;
	if (object != NULL) {
		object->type = stage;
	}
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

/* Takes the source of a shader, or those of a program's shaders. */
static void keep_text(const struct tracker *tracker, struct object *object, const char *source,
                      struct buffer *words) {
	free(object->code.words);
	free(object->code.source);
	object->code.words = strdup(buffer_text(words));
	object->code.source = shader_folder(tracker) != NULL ? strdup(source) : NULL;
	object->code.described = false;
	array_finish(words);
}

static void keep_source(const struct tracker *tracker, struct object *object, const char *source) {
	struct buffer words = {0};
	buffer_add_text(&words, " ");
	words_add(&words, source);
	keep_text(tracker, object, source, &words);
}

void shader_source(struct tracker *tracker, unsigned shader, int count, const char *const *strings,
                   const int *lengths) {
	SCOPED struct buffer source = {0};
	join_strings(&source, count, strings, lengths);
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, shader);
	if (object != NULL && !source.failed) {
		object->code.hash = XXH3_64bits_withSeed(source.items, source.count, object->type);
		keep_source(tracker, object, source.items);
	}
}

static void set_hash(struct tracker *tracker, enum object_kind kind, unsigned name, uint64_t hash) {
	LOCKED struct object_table *table = tracker_lock(tracker, kind);
	struct object *object =
	    kind == OBJECT_ASSEMBLY ? object_get(table, kind, name) : object_find(table, kind, name);
	if (object != NULL) {
		object->code.hash = hash;
		table->generation++;
	}
}

void shader_binary(struct tracker *tracker, int count, const unsigned *shaders, const void *binary,
                   int size) {
	for (int i = 0; shaders != NULL && binary != NULL && size > 0 && i < count; i++) {
		set_hash(tracker, OBJECT_PROGRAM, shaders[i], XXH3_64bits(binary, (size_t)size));
	}
}

/* The order of the constants does not matter. With none, "main" keeps the module's hash. */
void shader_specialise(struct tracker *tracker, unsigned shader, const char *entry_point,
                       unsigned count, const unsigned *indices, const unsigned *values) {
	bool named = entry_point != NULL && strcmp(entry_point, "main") != 0;
	uint64_t choices = named ? XXH3_64bits(entry_point, strlen(entry_point)) : 0;
	for (unsigned i = 0; indices != NULL && values != NULL && i < count; i++) {
		choices += XXH3_64bits_withSeed(&values[i], sizeof(values[i]), indices[i]);
	}
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	struct object *object = object_find(table, OBJECT_PROGRAM, shader);
	if (object != NULL && choices != 0) {
		object->code.hash =
		    XXH3_64bits_withSeed(&choices, sizeof(choices), object->code.hash + object->type);
	}
}

void shader_delete(struct tracker *tracker, unsigned name) {
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
	object_retire(table, name);
}

void program_attach(struct tracker *tracker, unsigned program, unsigned shader, bool attached) {
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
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
}

static void save_shaders(const struct tracker *tracker, uint64_t hash,
                         struct object *const *shaders, int count) {
	for (int i = 0; i < count; i++) {
		int ordinal = 1;
		for (int j = 0; j < count; j++) {
			ordinal += shaders[j]->type == shaders[i]->type &&
			           shaders[j]->code.hash < shaders[i]->code.hash;
		}
		const char *source = shaders[i]->code.source;
		if (source != NULL) {
			save_source(tracker, hash, ordinal, stage_ending(shaders[i]->type), source,
			            strlen(source));
		}
	}
}

/* The fragment shader says most about a program, so it comes first. */
static void join_shaders(const struct tracker *tracker, struct object *program,
                         struct object *const *shaders, int count) {
	struct buffer words = {0};
	SCOPED struct buffer source = {0};
	buffer_add_text(&words, " ");
	for (int i = 0; i < 2 * count; i++) {
		const struct object *shader = shaders[i % count];
		if ((shader->type == GL_FRAGMENT_SHADER) == (i < count)) {
			words_merge(&words, or_empty(shader->code.words));
			buffer_printf(&source, "// ---- .%s ----\n%s\n", stage_ending(shader->type),
			              or_empty(shader->code.source));
		}
	}
	keep_text(tracker, program, buffer_text(&source), &words);
}

void program_link(struct tracker *tracker, unsigned program) {
	LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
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
		save_shaders(tracker, object->code.hash, shaders, count);
		join_shaders(tracker, object, shaders, count);
		table->generation++;
	}
}

/* For source text, which is saved in a file with that ending. */
static void set_code(struct tracker *tracker, enum object_kind kind, unsigned name, unsigned stage,
                     const char *text, size_t size, const char *ending) {
	uint64_t hash = XXH3_64bits_withSeed(text, size, stage);
	set_hash(tracker, kind, name, hash);
	if (shader_folder(tracker) != NULL) {
		save_source(tracker, hash, 1, ending, text, size);
	}
}

void program_from_sources(struct tracker *tracker, unsigned program, unsigned stage, int count,
                          const char *const *strings) {
	SCOPED struct buffer source = {0};
	join_strings(&source, program != 0 ? count : 0, strings, NULL);
	if (program != 0 && !source.failed) {
		shader_create(tracker, program, 0);
		set_code(tracker, OBJECT_PROGRAM, program, stage, source.items, source.count,
		         stage_ending(stage));
		LOCKED struct object_table *table = tracker_lock(tracker, OBJECT_PROGRAM);
		struct object *object = object_find(table, OBJECT_PROGRAM, program);
		if (object != NULL) {
			keep_source(tracker, object, source.items);
		}
	}
}

void program_binary(struct tracker *tracker, unsigned name, const void *binary, int size) {
	if (binary != NULL && size > 0) {
		set_hash(tracker, OBJECT_PROGRAM, name, binary_hash(tracker, binary, size));
	}
}

/* The default programs of the two stages are both named 0, so the stage is part of the key. */
static unsigned assembly_key(unsigned name, int stage) {
	return 2 * name + (unsigned)stage;
}

void assembly_source(struct tracker *tracker, unsigned target, const void *text, int size) {
	int stage = assembly_stage(target);
	if (stage >= 0 && text != NULL && size > 0) {
		unsigned key = assembly_key(tracker->bindings.assembly_bound[stage], stage);
		set_code(tracker, OBJECT_ASSEMBLY, key, 0, text, (size_t)size, stage == 0 ? "vp" : "fp");
	}
}

void pipeline_stages(struct tracker *tracker, unsigned pipeline, unsigned stages,
                     unsigned program) {
	struct object_table *table = tracker_lock(tracker, OBJECT_PIPELINE);
	struct object *object = object_get(table, OBJECT_PIPELINE, pipeline);
	for (int stage = 0; object != NULL && stage < PIPELINE_STAGES; stage++) {
		object->code.members[stage] = stages & 1U << stage ? program : object->code.members[stage];
	}
	table->generation++;
	tracker_unlock(&table);
	fast_path_close(tracker->fast_path);
}

static void describe_code(struct tracker *tracker, struct object *object) {
	struct buffer lists[5] = {0};
	for (size_t i = 0; i < LENGTH(lists); i++) {
		words_select(&lists[i], object->code.words, "dsucv"[i]);
	}
	names_describe(tracker->names,
	               (struct description){
	                   names_format(tracker->names, HASH_FORMAT, SHOWN_HASH(object->code.hash)),
	                   buffer_text(&lists[0]), buffer_text(&lists[1]), buffer_text(&lists[2]),
	                   buffer_text(&lists[3]), buffer_text(&lists[4]),
	                   .source = object->code.source, .kind = DESCRIBES_SHADER});
	for (size_t i = 0; i < LENGTH(lists); i++) {
		array_finish(&lists[i]);
	}
	object->code.described = true;
}

/* Adds the object's hash to a list joined by '+', and offers its label. */
static void add_part(struct tracker *tracker, struct buffer *name, const char **label,
                     enum object_kind kind, unsigned number) {
	LOCKED struct object_table *table = tracker_lock(tracker, kind);
	struct object *object = object_find(table, kind, number);
	if (object != NULL && object->code.words != NULL && !object->code.described) {
		describe_code(tracker, object);
	}
	buffer_add_text(name, name->count > 0 ? "+" : "");
	if (object != NULL && object->code.hash != 0) {
		buffer_printf(name, HASH_FORMAT, SHOWN_HASH(object->code.hash));
	} else {
		buffer_printf(name, "program %u", number);
	}
	if (object != NULL && (object->label != NULL || object->code.shader_label != NULL)) {
		*label = object->label != NULL ? object->label : object->code.shader_label;
	}
}

static void add_pipeline(struct tracker *tracker, struct buffer *name, const char **label,
                         unsigned number, bool compute) {
	struct object pipeline = tracker_copy(tracker, OBJECT_PIPELINE, number);
	unsigned previous = 0;
	for (int stage = 0; stage < PIPELINE_STAGES; stage++) {
		unsigned program = pipeline.code.members[stage];
		if (program != 0 && program != previous &&
		    compute == (1U << stage == GL_COMPUTE_SHADER_BIT)) {
			add_part(tracker, name, label, OBJECT_PROGRAM, program);
			previous = program;
		}
	}
	*label = pipeline.label != NULL ? pipeline.label : *label;
}

void program_describe(struct tracker *tracker, struct cached_name *entry) {
	const struct shading *shading = &entry->key.shading;
	SCOPED struct buffer name = {0};
	if (shading->program != 0) {
		add_part(tracker, &name, &entry->label, OBJECT_PROGRAM, shading->program);
	} else if (shading->pipeline != 0) {
		add_pipeline(tracker, &name, &entry->label, shading->pipeline,
		             entry->key.number == CATEGORY_COMPUTE);
	}
	for (int stage = 0; stage < 2; stage++) {
		if (shading->assembly[stage] != 0) {
			add_part(tracker, &name, &entry->label, OBJECT_ASSEMBLY,
			         assembly_key(shading->assembly[stage] - 1, stage));
		}
	}
	entry->name = name.count > 0 ? names_intern(tracker->names, buffer_text(&name)) : NULL;
}
