#include "preload/experiment/variants.h"

#include <stdio.h>

#include "preload/track/words.h"

#define MOST_SHADERS 8

/* Returns whether it had shadows to switch off. Subroutines would not survive a change of program.
 */
static bool attach_without_shadows(const struct experiment_gl *gl, GLuint shader, GLuint variant,
                                   bool *has_subroutines) {
	GLint length = 0;
	GLint stage = GL_NONE;
	gl->GetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &length);
	gl->GetShaderiv(shader, GL_SHADER_TYPE, &stage);
	SCOPED char *source = calloc((size_t)length + 1, 1);
	if (source == NULL) {
		return false;
	}
	gl->GetShaderSource(shader, length, NULL, source);
	bool had_shadows = source_switch_off(source, "shadow");
	*has_subroutines |= strstr(source, "subroutine") != NULL;
	GLuint copy = gl->CreateShader((GLenum)stage);
	gl->ShaderSource(copy, 1, (const char *[]){source}, NULL);
	gl->AttachShader(variant, copy);
	gl->DeleteShader(copy);
	return had_shadows;
}

static GLint count_of(const struct experiment_gl *gl, GLuint program, GLenum what) {
	GLint count = 0;
	gl->GetProgramiv(program, what, &count);
	return count;
}

static void copy_attribute_places(const struct experiment_gl *gl, GLuint program, GLuint variant) {
	for (GLint left = count_of(gl, program, GL_ACTIVE_ATTRIBUTES); left > 0; left--) {
		char name[MAX_LABEL] = "";
		gl->GetActiveAttrib(program, (GLuint)left - 1, sizeof(name), NULL, &(GLint){0},
		                    &(GLenum){0}, name);
		GLint place = gl->GetAttribLocation(program, name);
		if (place >= 0 && strncmp(name, "gl_", strlen("gl_")) != 0) {
			gl->BindAttribLocation(variant, (GLuint)place, name);
		}
	}
}

static void copy_block_bindings(const struct experiment_gl *gl, GLuint program, GLuint variant) {
	GLint count =
	    experiment_gl_has(gl, 31, 30) ? count_of(gl, program, GL_ACTIVE_UNIFORM_BLOCKS) : 0;
	for (GLuint block = 0; block < (GLuint)count; block++) {
		char name[MAX_LABEL] = "";
		GLint binding = 0;
		gl->GetActiveUniformBlockName(program, block, sizeof(name), NULL, name);
		gl->GetActiveUniformBlockiv(program, block, GL_UNIFORM_BLOCK_BINDING, &binding);
		GLuint own = gl->GetUniformBlockIndex(variant, name);
		if (own != GL_INVALID_INDEX) {
			gl->UniformBlockBinding(variant, own, (GLuint)binding);
		}
	}
}

static bool is_sampler(GLenum type) {
	return (type >= GL_SAMPLER_1D && type <= GL_SAMPLER_2D_RECT_SHADOW) ||
	       (type >= GL_SAMPLER_1D_ARRAY && type <= GL_SAMPLER_CUBE_SHADOW) ||
	       (type >= GL_INT_SAMPLER_1D && type <= GL_UNSIGNED_INT_SAMPLER_BUFFER);
}

static bool is_copied(GLenum type) {
	return type == GL_FLOAT || type == GL_INT || (type >= GL_FLOAT_VEC2 && type <= GL_FLOAT_MAT4) ||
	       is_sampler(type);
}

/* Returns false if it has one that cannot be copied. */
static bool pair_uniforms(struct experiment_gl *gl, GLuint program, struct variant *variant) {
	variant->uniforms.items = gl->uniform_pairs + gl->uniform_pair_count;
	for (GLint left = count_of(gl, variant->program, GL_ACTIVE_UNIFORMS); left > 0; left--) {
		char name[MAX_LABEL + 16] = "";
		GLsizei length = 0;
		GLint size = 0;
		GLenum type = GL_NONE;
		gl->GetActiveUniform(variant->program, (GLuint)left - 1, MAX_LABEL, &length, &size, &type,
		                     name);
		char *index = length > 0 && name[length - 1] == ']' ? strrchr(name, '[') : name + length;
		for (GLint i = 0; i < size; i++) {
			if (size > 1) {
				snprintf(index, 16, "[%d]", i);
			}
			struct uniform_pair pair = {gl->GetUniformLocation(program, name),
			                            gl->GetUniformLocation(variant->program, name), type};
			if (pair.from < 0 || pair.to < 0) {
				continue;
			}
			if (!is_copied(type) || gl->uniform_pair_count == MOST_UNIFORM_PAIRS) {
				return false;
			}
			gl->uniform_pairs[gl->uniform_pair_count++] = pair;
			variant->uniforms.count++;
		}
	}
	return true;
}

static bool build(struct experiment_gl *gl, GLuint program, struct variant *variant) {
	GLuint shaders[MOST_SHADERS];
	GLsizei count = 0;
	bool differs = false;
	bool has_subroutines = false;
	gl->GetAttachedShaders(program, MOST_SHADERS, &count, shaders);
	for (GLsizei i = 0; i < count; i++) {
		differs |= attach_without_shadows(gl, shaders[i], variant->program, &has_subroutines);
	}
	if (!differs || has_subroutines) {
		return false;
	}
	gl->GetAttachedShaders(variant->program, MOST_SHADERS, &count, shaders);
	for (GLsizei i = 0; i < count; i++) {
		gl->CompileShader(shaders[i]);
	}
	copy_attribute_places(gl, program, variant->program);
	gl->LinkProgram(variant->program);
	if (!count_of(gl, variant->program, GL_LINK_STATUS)) {
		return false;
	}
	copy_block_bindings(gl, program, variant->program);
	return pair_uniforms(gl, program, variant);
}

static void copy_uniform(const struct experiment_gl *gl, GLuint program, struct uniform_pair pair) {
	union {
		GLfloat floats[16];
		GLint integers[4];
	} value;
	bool is_matrix = pair.type >= GL_FLOAT_MAT2 && pair.type <= GL_FLOAT_MAT4;
	bool is_vector = pair.type >= GL_FLOAT_VEC2 && pair.type <= GL_FLOAT_VEC4;
	if (is_matrix) {
		gl->GetUniformfv(program, pair.from, value.floats);
		(__typeof__(gl->UniformMatrix2fv)[]){gl->UniformMatrix2fv, gl->UniformMatrix3fv,
		                                     gl->UniformMatrix4fv}[pair.type - GL_FLOAT_MAT2](
		    pair.to, 1, GL_FALSE, value.floats);
	} else if (is_vector || pair.type == GL_FLOAT) {
		gl->GetUniformfv(program, pair.from, value.floats);
		(__typeof__(gl->Uniform1fv)[]){
		    gl->Uniform1fv, gl->Uniform2fv, gl->Uniform3fv,
		    gl->Uniform4fv}[is_vector ? pair.type - GL_FLOAT_VEC2 + 1 : 0](pair.to, 1,
		                                                                   value.floats);
	} else {
		unsigned last = pair.type >= GL_INT_VEC2 && pair.type <= GL_INT_VEC4
		                    ? pair.type - GL_INT_VEC2 + 1
		                : pair.type >= GL_BOOL && pair.type <= GL_BOOL_VEC4 ? pair.type - GL_BOOL
		                                                                    : 0;
		gl->GetUniformiv(program, pair.from, value.integers);
		(__typeof__(gl->Uniform1iv)[]){gl->Uniform1iv, gl->Uniform2iv, gl->Uniform3iv,
		                               gl->Uniform4iv}[last](pair.to, 1, value.integers);
	}
}

/* NULL if there is none. Equal sources may have been linked to different places. */
static const struct variant *variant_of(struct experiment_gl *gl, GLuint program,
                                        const char *name) {
	struct variant *variant = gl->variants;
	while (variant < gl->variants + MOST_VARIANTS && variant->name != NULL &&
	       (variant->name != name || variant->original != program)) {
		variant++;
	}
	if (variant == gl->variants + MOST_VARIANTS) {
		return NULL;
	}
	if (variant->name == NULL) {
		*variant = (struct variant){name, program, .program = gl->CreateProgram()};
		/* The program must not hear of one that fails to compile. */
		bool reports = experiment_gl_has(gl, 43, 32) && gl->IsEnabled(GL_DEBUG_OUTPUT);
		if (reports) {
			gl->Disable(GL_DEBUG_OUTPUT);
		}
		variant->is_ready = build(gl, program, variant);
		if (reports) {
			gl->Enable(GL_DEBUG_OUTPUT);
		}
	}
	return variant->is_ready ? variant : NULL;
}

void variant_begin(struct experiment_gl *gl, const struct item *item) {
	GLuint program = gl->context->tracker.bindings.shading.program;
	if (program == 0 || !experiment_gl_has(gl, 20, 20) || !gl->IsProgram(program)) {
		return;
	}
	/* One that is deleted, or has failed to link, could not be put back. */
	const struct variant *variant = variant_of(gl, program, item->keys[KEY_PROGRAM]);
	if (variant == NULL || (GLuint)experiment_gl_integer(gl, GL_CURRENT_PROGRAM) != program ||
	    count_of(gl, program, GL_DELETE_STATUS) || !count_of(gl, program, GL_LINK_STATUS)) {
		return;
	}
	gl->UseProgram(variant->program);
	gl->replaced_program = program;
	ARRAY_EACH (pair, &variant->uniforms) {
		copy_uniform(gl, program, *pair);
	}
	if (gl->order.is_control) {
		variant_end(gl);
	}
}

void variant_end(struct experiment_gl *gl) {
	if (gl->replaced_program != 0) {
		gl->UseProgram(gl->replaced_program);
		gl->replaced_program = 0;
	}
}

void variants_delete(struct experiment_gl *gl) {
	for (struct variant *variant = gl->variants;
	     variant < gl->variants + MOST_VARIANTS && variant->name != NULL; variant++) {
		gl->DeleteProgram(variant->program);
		*variant = (struct variant){0};
	}
	gl->uniform_pair_count = 0;
}
