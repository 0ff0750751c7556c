/* Sizes, targets and names that are set by other routes than the usual ones. */

#include "tests/mesa/mesa.h"

#define SIDE 1024
#define MIB (1 << 20)

static void draw_frames(void) {
	for (int i = 0; i < 3; i++) {
		glRectf(0, 0, 1, 1);
		swap();
	}
	EXPECT(debug_errors == 0);
}

static void allocate_image(void) {
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

SCENARIO(binds) {
	GLuint textures[4], buffers[4], arrays[257], cube;
	open_gl(32);
	glCreateTextures(GL_TEXTURE_2D, 4, textures);
	glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
	glCreateBuffers(4, buffers);
	glCreateVertexArrays(LENGTH(arrays), arrays);
	for (int i = 0; i < 4; i++) {
		if (variant == 0) {
			glBindTextureUnit(0, textures[i]);
			glBindTextureUnit(0, cube);
			allocate_image();
		} else if (variant == 1) {
			glActiveTexture(GL_TEXTURE2);
			glBindTextures(1, 2, (GLuint[]){cube, textures[i]});
			allocate_image();
		} else if (variant == 2) {
			glBindMultiTextureEXT(GL_TEXTURE3, GL_TEXTURE_2D, textures[i]);
			glMultiTexImage2DEXT(GL_TEXTURE3, GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA,
			                     GL_UNSIGNED_BYTE, NULL);
		} else {
			glBindVertexArray(arrays[0]);
			glVertexArrayElementBuffer(arrays[0], buffers[i]);
			glVertexArrayElementBuffer(arrays[256], buffers[0]);
			glBufferData(GL_ELEMENT_ARRAY_BUFFER, 4 * MIB, NULL, GL_STATIC_DRAW);
		}
	}
	draw_frames();
}

TEST_EACH(memory_is_counted_however_an_object_was_bound, 4) {
	ck_assert_int_eq(record("binds", _i, "").frames[0]->memory.gpu_bytes, 16 * MIB);
}

SCENARIO(borrows_storage) {
	GLuint textures[2], framebuffer, renderbuffer;
	open_gl(256);
	glGenTextures(2, textures);
	glBindTexture(GL_TEXTURE_2D, textures[0]);
	glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 512, 128);
	EGLImage image = eglCreateImage(headless.display, eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
	                                (EGLClientBuffer)(uintptr_t)textures[0], NULL);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, variant < 3 ? framebuffer : 0);
	if (variant == 0) {
		glTextureView(textures[1], GL_TEXTURE_2D, textures[0], GL_SRGB8_ALPHA8, 1, 1, 0, 1);
		glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, textures[1], 0);
	} else if (variant == 1) {
		glBindTexture(GL_TEXTURE_2D, textures[1]);
		glEGLImageTargetTexture2DOES(GL_TEXTURE_2D, image);
		glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, textures[1], 0);
	} else if (variant == 2) {
		glGenRenderbuffers(1, &renderbuffer);
		glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
		glEGLImageTargetRenderbufferStorageOES(GL_RENDERBUFFER, image);
		glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
		                          renderbuffer);
	} else {
		glViewport(0, 0, 16, 16);
		glViewportIndexedf(0, 0, 0, 256, 200);
		glViewportIndexedf(1, 0, 0, 8, 8);
	}
	draw_frames();
}

TEST_EACH(a_target_has_its_size_wherever_that_comes_from, 4) {
	static const char *const targets[] = {"fbo 1 256x64", "fbo 1 512x128", "fbo 1 512x128",
	                                      "window 256x200"};
	ck_assert_str_eq(record("borrows_storage", _i, "").frames[2]->events[0].keys[KEY_TARGET],
	                 targets[_i]);
}

/* Compiles and saves a program, unless the variant says that this was done; then loads it. */
SCENARIO(caches_a_program) {
	static struct {
		GLenum format;
		GLint size;
		char bytes[1 << 18];
	} cache;
	struct load load;
	open_gl(32);
	if (variant == 0) {
		EXPECT(load_init_draw(&load, 0));
		load_use(&load, 1);
		draw_frames();
		glGetProgramiv(load.program, GL_PROGRAM_BINARY_LENGTH, &cache.size);
		glGetProgramBinary(load.program, sizeof(cache.bytes), NULL, &cache.format, cache.bytes);
		write_file("cache", &cache, sizeof(cache));
	} else {
		FILE *file = fopen("cache", "r");
		EXPECT(file != NULL && fread(&cache, sizeof(cache), 1, file) == 1);
	}
	GLuint program = glCreateProgram();
	glProgramBinary(program, cache.format, cache.bytes, cache.size);
	glUseProgram(program);
	draw_frames();
}

static const char *program_in(struct recording run, size_t frame) {
	return run.frames[frame]->events[0].keys[KEY_PROGRAM];
}

TEST(a_program_has_one_name_from_source_and_from_a_cache) {
	setenv("MESA_SHADER_CACHE_DIR", output_of("pwd"), true);
	struct recording run = record("caches_a_program", 0, "XDG_CACHE_HOME=/dev/null");
	const char *name = program_in(run, 0);
	ck_assert_str_eq(program_in(run, 5), name);
	record("caches_a_program", 0, "XDG_CACHE_HOME=$PWD");
	ck_assert_str_eq(program_in(record("caches_a_program", 1, "XDG_CACHE_HOME=$PWD"), 0), name);
	ck_assert_str_ne(program_in(record("caches_a_program", 1, "XDG_CACHE_HOME=/dev/null"), 0),
	                 name);
}

SCENARIO(copies_pixels) {
	static char pixels[4 * MIB];
	GLuint buffer;
	open_gl(256);
	allocate_image();
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, sizeof(pixels), pixels, GL_STREAM_DRAW);
	glBindBuffer(GL_PIXEL_UNPACK_BUFFER, variant ? 0 : buffer);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, variant ? 0 : buffer);
	for (int i = 0; i < 3; i++) {
		void *where = variant ? pixels : NULL;
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_BGRA, GL_UNSIGNED_BYTE, where);
		glRectf(0, 0, 1, 1);
		glReadPixels(0, 0, 256, 256, GL_RGBA, GL_UNSIGNED_BYTE, where);
		swap();
	}
	EXPECT(debug_errors == 0);
}

TEST(copies_through_a_pixel_buffer_are_gpu_work) {
	const struct frame *frame = record("copies_pixels", 0, "").frames[2];
	ck_assert_str_eq(events_of(frame), "glTexSubImage2D glRectf glReadPixels");
	ck_assert(frame->events[0].category == CATEGORY_OTHER && frame->events[0].duration_ns > 0);
	ck_assert_int_le(frame_totals(frame).total_ns, frame->frame_ns + frame->frame_ns / 4);
	ck_assert_str_eq(events_of(record("copies_pixels", 1, "").frames[2]), "glRectf");
}

TEST(an_exception_out_of_a_debug_callback_loses_no_frame) {
	static const char program[] =
	    "#include <epoxy/gl.h>\n"
	    "extern \"C\" {\n#include \"cli/scenes/headless.h\"\n}\n"
	    "static headless gl;\n"
	    "static void on(GLenum, GLenum, GLuint, GLenum, GLsizei, const char *, const void *) { "
	    "throw 1; }\n"
	    "static void deeper(int left) {\n"
	    "  glRectf(0, 0, 1, 1); eglSwapBuffers(gl.display, gl.surface); if (left) deeper(left - "
	    "1);\n"
	    "}\n"
	    "static void start() { volatile char locals[4096] = {}; deeper(19 + locals[0]); }\n"
	    "int main() {\n"
	    "  EGLint debug[] = {EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE};\n"
	    "  headless_open(&gl, 32, EGL_OPENGL_API, debug);\n"
	    "  glDebugMessageCallback(on, 0); glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);\n"
	    "  try { glDrawArrays(0x999, 0, 3); } catch (int) { start(); }\n"
	    "}\n";
	write_file("throws.cpp", program, strlen(program));
	output_of("c++ -I\"$SOURCE\" throws.cpp \"$BUILD/cli/libscenes.a\" -lepoxy -ldl");
	struct recording run = record("none", 0, "./a.out");
	ck_assert_int_eq(run.count, 20);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 21);
}
