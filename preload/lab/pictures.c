#include "preload/lab/pictures.h"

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

/* From the read framebuffer, or else from the bound texture. */
static void add_picture(struct buffer *out, const struct bench *bench, enum picture_kind kind,
                        struct size size, bool from_texture) {
	static const GLenum packing[] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,
	                                 GL_PACK_SKIP_PIXELS};
	struct picture_header header = {kind, (uint32_t)size.width, (uint32_t)size.height};
	char *room = fits(size) ? buffer_room(out, sizeof(header) + picture_size(header)) : NULL;
	if (room == NULL) {
		return;
	}
	GLint saved[LENGTH(packing)];
	GLint buffer = bench_integer(bench, GL_PIXEL_PACK_BUFFER_BINDING);
	bench->gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
	for (size_t i = 0; i < LENGTH(packing); i++) {
		saved[i] = bench_integer(bench, packing[i]);
		bench->gl.PixelStorei(packing[i], packing[i] == GL_PACK_ALIGNMENT);
	}
	memcpy(room, &header, sizeof(header));
	room = memset(room + sizeof(header), 0, picture_size(header));
	if (from_texture) {
		bench->gl.GetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, room);
	} else {
		bench->gl.ReadPixels(0, 0, size.width, size.height,
		                     kind == PICTURE_COVERAGE ? GL_STENCIL_INDEX : GL_RGBA,
		                     GL_UNSIGNED_BYTE, room);
	}
	out->count += sizeof(header) + picture_size(header);
	for (size_t i = 0; i < LENGTH(packing); i++) {
		bench->gl.PixelStorei(packing[i], saved[i]);
	}
	bench->gl.BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)buffer);
}

static bool is_complete(const struct bench *bench) {
	return bench->gl.CheckFramebufferStatus(GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

/* OpenGL ES reads only such colours as bytes. */
static bool has_plain_colour(const struct bench *bench, GLenum attachment) {
	GLint type = GL_UNSIGNED_NORMALIZED;
	if (bench->context->abilities.es) {
		bench->gl.GetFramebufferAttachmentParameteriv(
		    GL_READ_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, &type);
	}
	return type == GL_UNSIGNED_NORMALIZED;
}

/* Returns the framebuffer that was bound. */
static GLuint bind_for_reading(const struct bench *bench, GLuint framebuffer) {
	GLint before = bench_integer(bench, GL_READ_FRAMEBUFFER_BINDING);
	bench->gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
	return (GLuint)before;
}

void picture_of_window(struct buffer *out, struct bench *bench) {
	if (!bench_has(bench, 30, 30)) {
		return;
	}
	GLuint before = bind_for_reading(bench, 0);
	if (is_complete(bench) && bench_integer(bench, GL_READ_BUFFER) != GL_NONE &&
	    has_plain_colour(bench, GL_BACK)) {
		add_picture(out, bench, PICTURE_FRAME, window_size(&bench->context->tracker), false);
	}
	bind_for_reading(bench, before);
}

/* Textures. */

static GLint level_parameter(const struct bench *bench, GLenum name) {
	GLint value = 0;
	bench->gl.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
	return value;
}

/* Of the active unit's texture; 0 by 0 unless it has colours that can be read as bytes. */
static struct size readable_size(const struct bench *bench, bool *grey) {
	struct size size = {level_parameter(bench, GL_TEXTURE_WIDTH),
	                    level_parameter(bench, GL_TEXTURE_HEIGHT)};
	GLint red = level_parameter(bench, GL_TEXTURE_RED_TYPE);
	GLint alpha = level_parameter(bench, GL_TEXTURE_ALPHA_TYPE);
	bool luminous = bench->context->has_lists &&
	                level_parameter(bench, GL_TEXTURE_LUMINANCE_TYPE) == GL_UNSIGNED_NORMALIZED;
	bool whole =
	    red == GL_INT || red == GL_UNSIGNED_INT || alpha == GL_INT || alpha == GL_UNSIGNED_INT;
	*grey = level_parameter(bench, GL_TEXTURE_GREEN_TYPE) == GL_NONE;
	return !whole && (red != GL_NONE || alpha != GL_NONE || luminous) ? size : (struct size){0};
}

struct choice {
	GLint unit;
	struct size size;
	bool grey;
};

static void consider_unit(const struct bench *bench, struct choice *best, GLint unit) {
	struct choice choice = {.unit = unit};
	bench->gl.ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
	choice.size = readable_size(bench, &choice.grey);
	if (fits(choice.size) &&
	    choice.size.width * choice.size.height > best->size.width * best->size.height) {
		*best = choice;
	}
}

static struct choice choose_texture(const struct bench *bench) {
	struct choice best = {0};
	GLuint program = (GLuint)bench_integer(bench, GL_CURRENT_PROGRAM);
	GLint count = 0;
	if (program != 0) {
		bench->gl.GetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
	} else if (bench->context->has_lists) {
		bench->gl.ActiveTexture(GL_TEXTURE0);
		if (bench->gl.IsEnabled(GL_TEXTURE_2D)) {
			consider_unit(bench, &best, 0);
		}
	}
	for (GLint i = 0; i < count && i < MOST_UNIFORMS; i++) {
		char name[MAX_LABEL] = "";
		GLint size;
		GLenum type = GL_NONE;
		bench->gl.GetActiveUniform(program, (GLuint)i, sizeof(name), NULL, &size, &type, name);
		GLint location = type == GL_SAMPLER_2D ? bench->gl.GetUniformLocation(program, name) : -1;
		GLint unit[2] = {-1}; /* a bindless sampler has 64 bits */
		if (location >= 0) {
			bench->gl.GetUniformiv(program, location, unit);
		}
		if (unit[0] >= 0 && unit[0] < bench_integer(bench, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS)) {
			consider_unit(bench, &best, unit[0]);
		}
	}
	return best;
}

static void add_texture_by_framebuffer(struct buffer *out, const struct bench *bench,
                                       enum picture_kind kind, struct size size) {
	GLuint framebuffer;
	bench->gl.GenFramebuffers(1, &framebuffer);
	GLuint before = bind_for_reading(bench, framebuffer);
	bench->gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
	                               (GLuint)bench_integer(bench, GL_TEXTURE_BINDING_2D), 0);
	if (is_complete(bench) && has_plain_colour(bench, GL_COLOR_ATTACHMENT0)) {
		add_picture(out, bench, kind, size, false);
	}
	bind_for_reading(bench, before);
	bench->gl.DeleteFramebuffers(1, &framebuffer);
}

void picture_of_texture(struct buffer *out, struct bench *bench) {
	if (!bench_has(bench, 30, 31)) {
		return;
	}
	GLint active = bench_integer(bench, GL_ACTIVE_TEXTURE);
	struct choice best = choose_texture(bench);
	enum picture_kind kind = best.grey ? PICTURE_GREY : PICTURE_TEXTURE;
	bench->gl.ActiveTexture(GL_TEXTURE0 + (GLenum)best.unit);
	if (best.size.width > 0 && bench->context->abilities.es) {
		add_texture_by_framebuffer(out, bench, kind, best.size);
	} else if (best.size.width > 0) {
		add_picture(out, bench, kind, best.size, true);
	}
	bench->gl.ActiveTexture((GLenum)active);
}

/* Coverage. */

static void set_face(const struct bench *bench, GLenum face, const GLint state[4]) {
	bench->gl.StencilOpSeparate(face, (GLenum)state[0], (GLenum)state[1], (GLenum)state[2]);
	bench->gl.StencilMaskSeparate(face, (GLuint)state[3]);
}

/* Makes it the draw framebuffer. The stencil mask must be open. */
static void create_counter(struct bench *bench, struct size size) {
	GLint renderbuffer = bench_integer(bench, GL_RENDERBUFFER_BINDING);
	bench->gl.GenRenderbuffers(1, &bench->renderbuffer);
	bench->gl.BindRenderbuffer(GL_RENDERBUFFER, bench->renderbuffer);
	bench->gl.RenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, size.width, size.height);
	bench->gl.BindRenderbuffer(GL_RENDERBUFFER, (GLuint)renderbuffer);
	bench->gl.GenFramebuffers(1, &bench->framebuffer);
	GLuint before = bind_for_reading(bench, bench->framebuffer);
	bench->gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, bench->framebuffer);
	bench->gl.FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT,
	                                  GL_RENDERBUFFER, bench->renderbuffer);
	if (!bench->context->abilities.es) {
		bench->gl.DrawBuffer(GL_NONE);
	}
	bench->gl.ReadBuffer(GL_NONE);
	bind_for_reading(bench, before);
}

static void clear_counter(struct bench *bench) {
	bool discards = bench->gl.IsEnabled(GL_RASTERIZER_DISCARD);
	bench->gl.Disable(GL_RASTERIZER_DISCARD);
	bool indexed = bench_has(bench, 41, NEVER);
	bool scissors = bench->gl.IsEnabled(GL_SCISSOR_TEST);
	indexed ? bench->gl.Disablei(GL_SCISSOR_TEST, 0) : bench->gl.Disable(GL_SCISSOR_TEST);
	bench->gl.ClearBufferiv(GL_STENCIL, 0, (GLint[]){0});
	if (scissors) {
		indexed ? bench->gl.Enablei(GL_SCISSOR_TEST, 0) : bench->gl.Enable(GL_SCISSOR_TEST);
	}
	bench_switch(bench, GL_RASTERIZER_DISCARD, discards);
}

/* Then the stencil state that we could read and set is not the one in use. */
static bool has_third_face(const struct bench *bench) {
	return bench->context->abilities.two_sided_stencil &&
	       (bench->gl.IsEnabled(GL_STENCIL_TEST_TWO_SIDE_EXT) ||
	        bench_integer(bench, GL_ACTIVE_STENCIL_FACE_EXT) != GL_FRONT);
}

bool coverage_divert(struct bench *bench, struct size size, struct diversion *diversion) {
	if (!bench_has(bench, 30, 30) || !bench->context->abilities.reads_stencil || !fits(size) ||
	    has_third_face(bench) ||
	    max64(size.width, size.height) > bench_integer(bench, GL_MAX_RENDERBUFFER_SIZE) ||
	    bench->context->tracker.bindings.modes &
	        (MODE_CONDITIONAL | MODE_MULTIVIEW |
	         (bench_has(bench, 41, NEVER) ? 0 : MODE_MANY_SCISSORS))) {
		return false;
	}
	diversion->framebuffer = bench_integer(bench, GL_DRAW_FRAMEBUFFER_BINDING);
	diversion->tested = bench->gl.IsEnabled(GL_STENCIL_TEST);
	for (int face = 0; face < 2; face++) {
		for (int i = 0; i < 4; i++) {
			diversion->faces[face][i] = bench_integer(bench, face_states[face][i]);
		}
		set_face(bench, faces[face], counting);
	}
	bench->gl.Enable(GL_STENCIL_TEST);
	if (bench->framebuffer == 0) {
		create_counter(bench, size);
		clear_counter(bench);
	}
	bench->gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, bench->framebuffer);
	return true;
}

void coverage_restore(struct bench *bench, const struct diversion *diversion) {
	for (int face = 0; face < 2; face++) {
		set_face(bench, faces[face], diversion->faces[face]);
	}
	bench_switch(bench, GL_STENCIL_TEST, diversion->tested);
	bench->gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)diversion->framebuffer);
}

void picture_of_coverage(struct buffer *out, struct bench *bench, struct size size) {
	if (bench->framebuffer == 0) {
		return;
	}
	GLuint before = bind_for_reading(bench, bench->framebuffer);
	add_picture(out, bench, PICTURE_COVERAGE, size, false);
	bind_for_reading(bench, before);
	bench->gl.DeleteFramebuffers(1, &bench->framebuffer);
	bench->gl.DeleteRenderbuffers(1, &bench->renderbuffer);
	bench->framebuffer = bench->renderbuffer = 0;
}
