#include "preload/experiment/filtering.h"

enum { MINIFYING, ANISOTROPY };

static const GLenum parameters[SAMPLER_PARAMETERS] = {[MINIFYING] = GL_TEXTURE_MIN_FILTER,
                                                      [ANISOTROPY] = GL_TEXTURE_MAX_ANISOTROPY_EXT,
                                                      GL_TEXTURE_MAG_FILTER,
                                                      GL_TEXTURE_WRAP_S,
                                                      GL_TEXTURE_WRAP_T,
                                                      GL_TEXTURE_COMPARE_MODE,
                                                      GL_TEXTURE_COMPARE_FUNC};

static bool has_parameter(const struct experiment_gl *gl, size_t index) {
	return index != ANISOTROPY || gl->context->abilities.has_anisotropy;
}

static void read_parameters(const struct experiment_gl *gl, unsigned unit, GLint *values) {
	GLuint sampler = gl->context->tracker.bindings.samplers[unit];
	GLint active = experiment_gl_integer(gl, GL_ACTIVE_TEXTURE);
	gl->ActiveTexture(GL_TEXTURE0 + unit);
	for (size_t i = 0; i < SAMPLER_PARAMETERS; i++) {
		values[i] = 1;
		if (has_parameter(gl, i) && sampler != 0) {
			gl->GetSamplerParameteriv(sampler, parameters[i], &values[i]);
		} else if (has_parameter(gl, i)) {
			gl->GetTexParameteriv(GL_TEXTURE_2D, parameters[i], &values[i]);
		}
	}
	gl->ActiveTexture((GLenum)active);
}

static GLuint create_sampler(const struct experiment_gl *gl, const GLint *values) {
	GLuint sampler = 0;
	gl->GenSamplers(1, &sampler);
	for (size_t i = 0; i < SAMPLER_PARAMETERS; i++) {
		if (has_parameter(gl, i)) {
			gl->SamplerParameteri(sampler, parameters[i], values[i]);
		}
	}
	return sampler;
}

/* NULL if that unit's filtering is cheap already. A texture that was never given a filter has
 * GL_NEAREST_MIPMAP_LINEAR, which no game's settings choose. */
static const struct sampler_pair *pair_for(struct experiment_gl *gl, unsigned unit) {
	GLint values[SAMPLER_PARAMETERS];
	read_parameters(gl, unit, values);
	bool is_trilinear = values[MINIFYING] == GL_LINEAR_MIPMAP_LINEAR;
	for (struct sampler_pair *pair = gl->sampler_pairs;
	     (is_trilinear || values[ANISOTROPY] > 1) && pair < gl->sampler_pairs + MOST_SAMPLER_PAIRS;
	     pair++) {
		if (pair->same == 0) {
			memcpy(pair->values, values, sizeof(values));
			pair->same = create_sampler(gl, values);
			values[MINIFYING] = is_trilinear ? GL_LINEAR_MIPMAP_NEAREST : values[MINIFYING];
			values[ANISOTROPY] = 1;
			pair->cheap = create_sampler(gl, values);
			return pair;
		}
		if (memcmp(pair->values, values, sizeof(values)) == 0) {
			return pair;
		}
	}
	return NULL;
}

bool filtering_begin(struct experiment_gl *gl) {
	const struct bindings *bindings = &gl->context->tracker.bindings;
	unsigned units = experiment_gl_has(gl, 33, 30) ? bindings->units_used : 0;
	for (unsigned unit = 0; unit < units && unit < MAX_SAMPLER_UNITS; unit++) {
		unsigned texture = (unsigned)bound_texture_at(&gl->context->tracker, unit, GL_TEXTURE_2D);
		unsigned sampler = bindings->samplers[unit];
		/* One that another context has deleted could not be put back. */
		if (sampler != 0 && !gl->IsSampler(sampler)) {
			continue;
		}
		struct known_filter *known = &gl->known_filters[(texture + sampler * 61) % KNOWN_FILTERS];
		if (texture != 0 && (known->texture != texture || known->sampler != sampler)) {
			*known = (struct known_filter){texture, sampler, pair_for(gl, unit)};
		}
		if (texture != 0 && known->pair != NULL) {
			gl->BindSampler(unit, gl->order.is_control ? known->pair->same : known->pair->cheap);
			gl->filtered_units |= 1U << unit;
		}
	}
	return gl->filtered_units != 0;
}

void filtering_end(struct experiment_gl *gl) {
	for (; gl->filtered_units != 0; gl->filtered_units &= gl->filtered_units - 1) {
		unsigned unit = (unsigned)__builtin_ctz(gl->filtered_units);
		gl->BindSampler(unit, gl->context->tracker.bindings.samplers[unit]);
	}
}

void filtering_delete(struct experiment_gl *gl) {
	for (struct sampler_pair *pair = gl->sampler_pairs;
	     pair < gl->sampler_pairs + MOST_SAMPLER_PAIRS && pair->same != 0; pair++) {
		gl->DeleteSamplers(2, (GLuint[]){pair->same, pair->cheap});
		*pair = (struct sampler_pair){0};
	}
	memset(gl->known_filters, 0, sizeof(gl->known_filters));
}
