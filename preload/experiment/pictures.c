#include "preload/experiment/pictures.h"

#include "preload/track/targets.h"

#define MOST_UNIFORMS 512
#define ALL_BITS 0xff

static const GLenum faces[2] = {GL_FRONT, GL_BACK};
static const GLenum face_states[2][4] = {
    {GL_STENCIL_FAIL, GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS, GL_STENCIL_WRITEMASK},
    {GL_STENCIL_BACK_FAIL, GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_PASS,
     GL_STENCIL_BACK_WRITEMASK}};
static const GLint counting[4] = {GL_INCR, GL_INCR, GL_INCR, ALL_BITS};

static bool fits(struct size size) {
	return size.width > 0 && size.height > 0 && size.width <= MAX_PICTURE_SIDE &&
	       size.height <= MAX_PICTURE_SIDE;
}

/* What changes pixels on their way to the program. */
static const struct {
	GLenum name;
	GLfloat plain;
	enum { IN_ANY, WITH_LISTS, WITH_INVERT } where;
} packing[] = {
    {GL_PACK_ALIGNMENT, 1, IN_ANY},        {GL_PACK_ROW_LENGTH, 0, IN_ANY},
    {GL_PACK_SKIP_ROWS, 0, IN_ANY},        {GL_PACK_SKIP_PIXELS, 0, IN_ANY},
    {GL_PACK_INVERT_MESA, 0, WITH_INVERT}, {GL_RED_SCALE, 1, WITH_LISTS},
    {GL_GREEN_SCALE, 1, WITH_LISTS},       {GL_BLUE_SCALE, 1, WITH_LISTS},
    {GL_ALPHA_SCALE, 1, WITH_LISTS},       {GL_RED_BIAS, 0, WITH_LISTS},
    {GL_GREEN_BIAS, 0, WITH_LISTS},        {GL_BLUE_BIAS, 0, WITH_LISTS},
    {GL_ALPHA_BIAS, 0, WITH_LISTS},        {GL_INDEX_SHIFT, 0, WITH_LISTS},
    {GL_INDEX_OFFSET, 0, WITH_LISTS},      {GL_MAP_COLOR, 0, WITH_LISTS},
    {GL_MAP_STENCIL, 0, WITH_LISTS},
};

/* Exchanges GL's values with these. */
static void swap_packing(const struct experiment_gl *gl, GLfloat values[LENGTH(packing)]) {
	const bool has[] = {true, gl->context->has_lists, gl->context->abilities.inverts_packing};
	for (size_t i = 0; i < LENGTH(packing); i++) {
		GLfloat wanted = values[i];
		if (has[packing[i].where]) {
			gl->GetFloatv(packing[i].name, &values[i]);
		}
		if (values[i] != wanted && packing[i].where == WITH_LISTS) {
			gl->PixelTransferf(packing[i].name, wanted);
		} else if (values[i] != wanted) {
			gl->PixelStorei(packing[i].name, (GLint)wanted);
		}
	}
}

/* From the read framebuffer, or else from the bound texture. */
static void add_picture(struct buffer *out, const struct experiment_gl *gl, enum picture_kind kind,
                        struct size size, bool from_texture) {
	struct picture_header header = {kind, (uint32_t)size.width, (uint32_t)size.height};
	char *room = fits(size) ? buffer_room(out, sizeof(header) + picture_size(header)) : NULL;
	if (room == NULL) {
		return;
	}
	GLfloat saved[LENGTH(packing)];
	GLint buffer = experiment_gl_integer(gl, GL_PIXEL_PACK_BUFFER_BINDING);
	gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
	for (size_t i = 0; i < LENGTH(packing); i++) {
		saved[i] = packing[i].plain;
	}
	swap_packing(gl, saved);
	memcpy(room, &header, sizeof(header));
	room = memset(room + sizeof(header), 0, picture_size(header));
	if (from_texture) {
		gl->GetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, room);
	} else {
		gl->ReadPixels(0, 0, size.width, size.height,
		               kind == PICTURE_COVERAGE ? GL_STENCIL_INDEX : GL_RGBA, GL_UNSIGNED_BYTE,
		               room);
	}
	out->count += sizeof(header) + picture_size(header);
	swap_packing(gl, saved);
	gl->BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)buffer);
}

static bool is_complete(const struct experiment_gl *gl) {
	return gl->CheckFramebufferStatus(GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

/* OpenGL ES reads only such colours as bytes. */
static bool has_plain_colour(const struct experiment_gl *gl, GLenum attachment) {
	GLint type = GL_UNSIGNED_NORMALIZED;
	if (gl->context->abilities.es) {
		gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment,
		                                        GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, &type);
	}
	return type == GL_UNSIGNED_NORMALIZED;
}

/* Returns the framebuffer that was bound. */
static GLuint bind_for_reading(const struct experiment_gl *gl, GLuint framebuffer) {
	GLint before = experiment_gl_integer(gl, GL_READ_FRAMEBUFFER_BINDING);
	gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
	return (GLuint)before;
}

void picture_of_window(struct buffer *out, struct experiment_gl *gl) {
	if (!experiment_gl_has(gl, 30, 30)) {
		return;
	}
	GLuint before = bind_for_reading(gl, 0);
	if (is_complete(gl) && experiment_gl_integer(gl, GL_READ_BUFFER) != GL_NONE &&
	    has_plain_colour(gl, GL_BACK)) {
		add_picture(out, gl, PICTURE_FRAME, window_size(&gl->context->tracker), false);
	}
	bind_for_reading(gl, before);
}

/* Textures. */

static GLint level_parameter(const struct experiment_gl *gl, GLenum name) {
	GLint value = 0;
	gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
	return value;
}

/* Of the active unit's texture; 0 by 0 unless it has colours that can be read as bytes. */
static struct size readable_size(const struct experiment_gl *gl, bool *grey) {
	struct size size = {level_parameter(gl, GL_TEXTURE_WIDTH),
	                    level_parameter(gl, GL_TEXTURE_HEIGHT)};
	GLint red = level_parameter(gl, GL_TEXTURE_RED_TYPE);
	GLint alpha = level_parameter(gl, GL_TEXTURE_ALPHA_TYPE);
	bool luminous = gl->context->has_lists &&
	                level_parameter(gl, GL_TEXTURE_LUMINANCE_TYPE) == GL_UNSIGNED_NORMALIZED;
	bool whole =
	    red == GL_INT || red == GL_UNSIGNED_INT || alpha == GL_INT || alpha == GL_UNSIGNED_INT;
	*grey = level_parameter(gl, GL_TEXTURE_GREEN_TYPE) == GL_NONE;
	return !whole && (red != GL_NONE || alpha != GL_NONE || luminous) ? size : (struct size){0};
}

struct choice {
	GLint unit;
	struct size size;
	bool grey;
};

static void consider_unit(const struct experiment_gl *gl, struct choice *best, GLint unit) {
	struct choice choice = {.unit = unit};
	gl->ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
	choice.size = readable_size(gl, &choice.grey);
	if (fits(choice.size) &&
	    choice.size.width * choice.size.height > best->size.width * best->size.height) {
		*best = choice;
	}
}

static struct choice choose_texture(const struct experiment_gl *gl) {
	struct choice best = {0};
	GLuint program = (GLuint)experiment_gl_integer(gl, GL_CURRENT_PROGRAM);
	GLint count = 0;
	if (program != 0) {
		gl->GetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
	} else if (gl->context->has_lists) {
		gl->ActiveTexture(GL_TEXTURE0);
		if (gl->IsEnabled(GL_TEXTURE_2D)) {
			consider_unit(gl, &best, 0);
		}
	}
	for (GLint i = 0; i < count && i < MOST_UNIFORMS; i++) {
		char name[MAX_LABEL] = "";
		GLint size;
		GLenum type = GL_NONE;
		gl->GetActiveUniform(program, (GLuint)i, sizeof(name), NULL, &size, &type, name);
		GLint location = type == GL_SAMPLER_2D ? gl->GetUniformLocation(program, name) : -1;
		GLint unit[2] = {-1}; /* a bindless sampler has 64 bits */
		if (location >= 0) {
			gl->GetUniformiv(program, location, unit);
		}
		if (unit[0] >= 0 &&
		    unit[0] < experiment_gl_integer(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS)) {
			consider_unit(gl, &best, unit[0]);
		}
	}
	return best;
}

static void add_texture_by_framebuffer(struct buffer *out, const struct experiment_gl *gl,
                                       enum picture_kind kind, struct size size) {
	GLuint framebuffer;
	gl->GenFramebuffers(1, &framebuffer);
	GLuint before = bind_for_reading(gl, framebuffer);
	gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
	                         (GLuint)experiment_gl_integer(gl, GL_TEXTURE_BINDING_2D), 0);
	if (is_complete(gl) && has_plain_colour(gl, GL_COLOR_ATTACHMENT0)) {
		add_picture(out, gl, kind, size, false);
	}
	bind_for_reading(gl, before);
	gl->DeleteFramebuffers(1, &framebuffer);
}

void picture_of_texture(struct buffer *out, struct experiment_gl *gl) {
	if (!experiment_gl_has(gl, 30, 31)) {
		return;
	}
	GLint active = experiment_gl_integer(gl, GL_ACTIVE_TEXTURE);
	struct choice best = choose_texture(gl);
	enum picture_kind kind = best.grey ? PICTURE_GREY : PICTURE_TEXTURE;
	gl->ActiveTexture(GL_TEXTURE0 + (GLenum)best.unit);
	if (best.size.width > 0 && gl->context->abilities.es) {
		add_texture_by_framebuffer(out, gl, kind, best.size);
	} else if (best.size.width > 0) {
		add_picture(out, gl, kind, best.size, true);
	}
	gl->ActiveTexture((GLenum)active);
}

/* Coverage. */

static void set_face(const struct experiment_gl *gl, GLenum face, const GLint state[4]) {
	gl->StencilOpSeparate(face, (GLenum)state[0], (GLenum)state[1], (GLenum)state[2]);
	gl->StencilMaskSeparate(face, (GLuint)state[3]);
}

/* Makes it the draw framebuffer. The stencil mask must be open. */
static void create_counter(struct experiment_gl *gl, struct size size) {
	GLint renderbuffer = experiment_gl_integer(gl, GL_RENDERBUFFER_BINDING);
	gl->GenRenderbuffers(1, &gl->renderbuffer);
	gl->BindRenderbuffer(GL_RENDERBUFFER, gl->renderbuffer);
	gl->RenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, size.width, size.height);
	gl->BindRenderbuffer(GL_RENDERBUFFER, (GLuint)renderbuffer);
	gl->GenFramebuffers(1, &gl->framebuffer);
	GLuint before = bind_for_reading(gl, gl->framebuffer);
	gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->framebuffer);
	gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
	                            gl->renderbuffer);
	if (!gl->context->abilities.es) {
		gl->DrawBuffer(GL_NONE);
	}
	gl->ReadBuffer(GL_NONE);
	bind_for_reading(gl, before);
}

static void clear_counter(struct experiment_gl *gl) {
	bool discards = gl->IsEnabled(GL_RASTERIZER_DISCARD);
	gl->Disable(GL_RASTERIZER_DISCARD);
	bool indexed = experiment_gl_has(gl, 41, NEVER);
	bool scissors = gl->IsEnabled(GL_SCISSOR_TEST);
	indexed ? gl->Disablei(GL_SCISSOR_TEST, 0) : gl->Disable(GL_SCISSOR_TEST);
	gl->ClearBufferiv(GL_STENCIL, 0, (GLint[]){0});
	if (scissors) {
		indexed ? gl->Enablei(GL_SCISSOR_TEST, 0) : gl->Enable(GL_SCISSOR_TEST);
	}
	experiment_gl_switch(gl, GL_RASTERIZER_DISCARD, discards);
}

/* Then the stencil state that we could read and set is not the one in use. */
static bool has_third_face(const struct experiment_gl *gl) {
	return gl->context->abilities.two_sided_stencil &&
	       (gl->IsEnabled(GL_STENCIL_TEST_TWO_SIDE_EXT) ||
	        experiment_gl_integer(gl, GL_ACTIVE_STENCIL_FACE_EXT) != GL_FRONT);
}

static struct size coverage_size(const struct experiment_gl *gl) {
	return (struct size){gl->order.width, gl->order.height};
}

bool coverage_divert(struct experiment_gl *gl) {
	struct diversion *diversion = &gl->diversion;
	struct size size = coverage_size(gl);
	if (!experiment_gl_has(gl, 30, 30) || !gl->context->abilities.reads_stencil || !fits(size) ||
	    has_third_face(gl) ||
	    max64(size.width, size.height) > experiment_gl_integer(gl, GL_MAX_RENDERBUFFER_SIZE) ||
	    gl->context->tracker.bindings.modes &
	        (MODE_CONDITIONAL | MODE_MULTIVIEW |
	         (experiment_gl_has(gl, 41, NEVER) ? 0 : MODE_INDEXED_BOXES))) {
		return false;
	}
	diversion->framebuffer = experiment_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING);
	diversion->tested = gl->IsEnabled(GL_STENCIL_TEST);
	for (int face = 0; face < 2; face++) {
		for (int i = 0; i < 4; i++) {
			diversion->faces[face][i] = experiment_gl_integer(gl, face_states[face][i]);
		}
		set_face(gl, faces[face], counting);
	}
	gl->Enable(GL_STENCIL_TEST);
	if (gl->framebuffer == 0) {
		create_counter(gl, size);
		clear_counter(gl);
	}
	gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->framebuffer);
	return diversion->is_on = true;
}

void coverage_restore(struct experiment_gl *gl) {
	struct diversion *diversion = &gl->diversion;
	if (!diversion->is_on) {
		return;
	}
	diversion->is_on = false;
	for (int face = 0; face < 2; face++) {
		set_face(gl, faces[face], diversion->faces[face]);
	}
	experiment_gl_switch(gl, GL_STENCIL_TEST, diversion->tested);
	gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)diversion->framebuffer);
}

void picture_of_coverage(struct buffer *out, struct experiment_gl *gl) {
	if (gl->framebuffer != 0) {
		GLuint before = bind_for_reading(gl, gl->framebuffer);
		add_picture(out, gl, PICTURE_COVERAGE, coverage_size(gl), false);
		bind_for_reading(gl, before);
		coverage_discard(gl);
	}
}

void coverage_discard(struct experiment_gl *gl) {
	if (gl->framebuffer != 0) {
		gl->DeleteFramebuffers(1, &gl->framebuffer);
		gl->DeleteRenderbuffers(1, &gl->renderbuffer);
		gl->framebuffer = gl->renderbuffer = 0;
	}
}
