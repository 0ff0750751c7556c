/* Legal GL that an experiment could break. Each scene checks its own results in every frame. */

#include "tests/mesa/mesa.h"

#define WHY "glprof why --skip 5 --duration 1.5 -o r.gz -- $SELF "
#define SIDE 32
#define VERSION "#version 430 compatibility\n"
#define STORAGE "layout(std430, binding = 0) restrict\nbuffer\nB { uint n; };"

static void draw(void) {
	static const GLfloat corners[] = {-1, -1, 3, -1, -1, 3, 0, 0, 0, 0, 0, 0};
	glVertexPointer(2, GL_FLOAT, 0, corners);
	glEnableClientState(GL_VERTEX_ARRAY);
	glDrawArrays(GL_TRIANGLES, 0, 6);
}

static void draw_block(void) {
	glBegin(GL_TRIANGLES);
	glColor3f(0, 0.5F, 0);
	glNormal3f(1, 0, 0);
	glVertex2f(-1, -1);
	glVertex2f(3, -1);
	glVertex2f(-1, 3);
	glEnd();
}

static GLint result_of(GLuint query) {
	GLint result;
	glGetQueryObjectiv(query, GL_QUERY_RESULT, &result);
	return result;
}

static GLuint queries[2];

static void list_pushes(bool first) {
	if (first) {
		glNewList(1, GL_COMPILE);
		glPushAttrib(GL_ALL_ATTRIB_BITS);
		draw_block();
		glEndList();
	}
	glCallList(1);
	glPopAttrib();
	EXPECT(!glIsEnabled(GL_SCISSOR_TEST) && !glIsEnabled(GL_STENCIL_TEST));
}

static void list_pops(bool first) {
	if (first) {
		glNewList(1, GL_COMPILE);
		draw_block();
		glPopAttrib();
		glEndList();
	}
	glEnable(GL_SCISSOR_TEST);
	glPushAttrib(GL_ALL_ATTRIB_BITS);
	glDisable(GL_SCISSOR_TEST);
	glCallList(1);
	draw();
	EXPECT(glIsEnabled(GL_SCISSOR_TEST));
}

static void list_has_query(bool first) {
	if (first) {
		glNewList(1, GL_COMPILE);
		glBeginQuery(GL_SAMPLES_PASSED, queries[0]);
		draw_block();
		glEndQuery(GL_SAMPLES_PASSED);
		glEndList();
	}
	glCallList(1);
	EXPECT(result_of(queries[0]) == SIDE * SIDE);
}

static void list_begins_query(bool first) {
	if (first) {
		glNewList(1, GL_COMPILE);
		glBeginQuery(GL_SAMPLES_PASSED, queries[0]);
		glEndList();
	}
	glCallList(1);
	draw();
	glEndQuery(GL_SAMPLES_PASSED);
	EXPECT(result_of(queries[0]) == SIDE * SIDE);
}

static void queries_overlap(bool first) {
	(void)first;
	glBeginQuery(GL_VERTICES_SUBMITTED, queries[0]);
	glBeginQuery(GL_PRIMITIVES_SUBMITTED, queries[1]);
	glEndQuery(GL_PRIMITIVES_SUBMITTED);
	draw();
	glEndQuery(GL_VERTICES_SUBMITTED);
	EXPECT(result_of(queries[0]) == 6);
}

static void stencil_has_two_sides(bool first) {
	if (first) {
		glEnable(GL_STENCIL_TEST_TWO_SIDE_EXT);
		glStencilOp(GL_KEEP, GL_DECR_WRAP, GL_KEEP);
	}
	GLint operation;
	glActiveStencilFaceEXT(GL_BACK);
	draw();
	glActiveStencilFaceEXT(GL_FRONT);
	glGetIntegerv(GL_STENCIL_PASS_DEPTH_FAIL, &operation);
	EXPECT(operation == GL_DECR_WRAP);
}

static void block_sets_attributes(bool first) {
	(void)first;
	GLfloat colour[4], normal[3];
	glColor3f(1, 1, 1);
	glNormal3f(0, 0, 1);
	draw_block();
	glGetFloatv(GL_CURRENT_COLOR, colour);
	glGetFloatv(GL_CURRENT_NORMAL, normal);
	EXPECT(colour[1] == 0.5F && normal[0] == 1);
}

/* As a game bakes a label or an impostor. */
static void texture_is_drawn_once(bool first) {
	(void)first;
	GLuint framebuffer, texture;
	GLubyte pixels[2][2][4];
	glCreateTextures(GL_TEXTURE_2D, 1, &texture);
	glTextureStorage2D(texture, 1, GL_RGBA8, 2, 2);
	glCreateFramebuffers(1, &framebuffer);
	glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, texture, 0);
	glClearNamedFramebufferfv(framebuffer, GL_COLOR, 0, (GLfloat[]){1, 0, 0, 1});
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
	draw();
	glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
	glGetTextureImage(texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, sizeof(pixels), pixels);
	EXPECT(memcmp(pixels[1][1], "\xff\xff\0\xff", 4) == 0);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);
}

/* One new layer in each frame, beside an attachment that stays. */
static void layer_is_drawn_once(bool first) {
	enum { LAYERS = 256 };
	static GLuint framebuffer, textures[2];
	static int layer;
	GLuint pixel;
	if (first) {
		glCreateFramebuffers(1, &framebuffer);
		glCreateTextures(GL_TEXTURE_2D_ARRAY, 2, textures);
		glTextureStorage3D(textures[0], 1, GL_RGBA8, 2, 2, 1);
		glTextureStorage3D(textures[1], 1, GL_RGBA8, 2, 2, LAYERS);
		glNamedFramebufferTextureLayer(framebuffer, GL_COLOR_ATTACHMENT0, textures[0], 0, 0);
		glNamedFramebufferDrawBuffer(framebuffer, GL_COLOR_ATTACHMENT1);
	}
	layer = (layer + 1) % LAYERS;
	glClearTexImage(textures[1], 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glNamedFramebufferTextureLayer(framebuffer, GL_COLOR_ATTACHMENT1, textures[1], 0, layer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	draw();
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glGetTextureSubImage(textures[1], 0, 1, 1, layer, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, 4,
	                     &pixel);
	EXPECT(pixel == UINT32_MAX);
}

/* The shader counts the fragments that an earlier draw has left in sight. */
static void depth_decides_stores(bool first) {
	static GLuint program, buffer, framebuffer, depth;
	GLuint count = 0;
	if (first) {
		program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1,
		                                 (const char *[]){VERSION
		                                                  "layout(early_fragment_tests) in;" STORAGE
		                                                  "void main() { atomicAdd(n, 1u); }"});
		glCreateBuffers(1, &buffer);
		glCreateRenderbuffers(1, &depth);
		glNamedRenderbufferStorage(depth, GL_DEPTH_COMPONENT24, SIDE, SIDE);
		glCreateFramebuffers(1, &framebuffer);
		glNamedFramebufferRenderbuffer(framebuffer, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
		glEnable(GL_DEPTH_TEST);
	}
	glNamedBufferData(buffer, sizeof(count), &count, GL_DYNAMIC_READ);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glClear(GL_DEPTH_BUFFER_BIT);
	glRectf(-1, -1, 0, 1);
	glUseProgram(program);
	glRectf(-1, -1, 1, 1);
	glUseProgram(0);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glFinish();
	glGetNamedBufferSubData(buffer, 0, sizeof(count), &count);
	EXPECT(count == SIDE * SIDE / 2);
}

static const struct {
	void (*frame)(bool first);
	const char *note;
} scenes[] = {
    {list_pushes, "could not even be hidden"},
    {list_pops, "could not even be hidden"},
    {list_has_query, "own queries"},
    {list_begins_query, "own queries"},
    {queries_overlap, "own queries"},
    {stencil_has_two_sides, "no pixels"},
    {block_sets_attributes, "only hidden"},
    {texture_is_drawn_once, "not redrawn in most frames"},
    {layer_is_drawn_once, "not redrawn in most frames"},
    {depth_decides_stores, "share their depth buffer"},
};

SCENARIO(checks_itself) {
	open_gl(SIDE);
	glGenQueries(LENGTH(queries), queries);
	for (bool first = true;; first = false) {
		draw();
		scenes[variant].frame(first);
		EXPECT(debug_errors == 0);
		swap();
	}
}

TEST_EACH(state_and_results_are_as_without_experiments, LENGTH(scenes)) {
	const char *said = output_of(WHY "checks_itself %d 2>&1", _i);
	ASSERT_LACKS(said, "expected");
	ASSERT_HAS(said, scenes[_i].note);
}

enum { DIRECTLY, IN_A_PIPELINE, IN_A_LIST, AFTER_A_FAILED_LINK };

/* Each adds one to a counter in a buffer. */
static const struct {
	GLenum stage;
	int use;
	const char *source;
} storers[] = {
    {GL_VERTEX_SHADER, DIRECTLY,
     STORAGE "out gl_PerVertex { vec4 gl_Position; };"
             "void main() { if (gl_VertexID == 5) n += 1u; gl_Position = gl_Vertex; }"},
    {GL_FRAGMENT_SHADER, DIRECTLY, STORAGE "void main() { if (LAST_PIXEL) atomicAdd(n, 1u); }"},
    {GL_FRAGMENT_SHADER, IN_A_PIPELINE,
     "layout(binding = 0) uniform atomic_uint n; void main() { if (LAST_PIXEL) "
     "atomicCounterIncrement(n); }"},
    {GL_FRAGMENT_SHADER, IN_A_LIST,
     "layout(r32ui) uniform uimageBuffer n; void main() { if (LAST_PIXEL) imageAtomicAdd(n, 0, "
     "1u); }"},
    {GL_FRAGMENT_SHADER, AFTER_A_FAILED_LINK, STORAGE "void main() { if (LAST_PIXEL) n += 1u; }"},
    {GL_COMPUTE_SHADER, DIRECTLY, "layout(local_size_x = 1) in;" STORAGE "void main() { n++; }"},
};

static void use_storer(int variant) {
	const char *parts[] = {VERSION "#define LAST_PIXEL (gl_FragCoord.xy == vec2(31.5))\n",
	                       storers[variant].source};
	GLuint program = glCreateShaderProgramv(storers[variant].stage, LENGTH(parts), parts);
	GLuint pipeline;
	if (storers[variant].use == IN_A_PIPELINE) {
		glGenProgramPipelines(1, &pipeline);
		glBindProgramPipeline(pipeline);
		glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, program);
	} else if (storers[variant].use == IN_A_LIST) {
		glNewList(1, GL_COMPILE);
		glUseProgram(program);
		glEndList();
		glCallList(1);
	} else {
		glUseProgram(program);
	}
	if (storers[variant].use == AFTER_A_FAILED_LINK) {
		/* Mesa 22.3 reads freed memory if a program's first draw comes after a failed link. */
		glEnable(GL_RASTERIZER_DISCARD);
		draw();
		glDisable(GL_RASTERIZER_DISCARD);
		glAttachShader(program, glCreateShader(GL_FRAGMENT_SHADER));
		glLinkProgram(program);
	}
}

SCENARIO(stores) {
	enum { ACCESS = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT };
	GLuint buffer, texture;
	open_gl(SIDE);
	glCreateBuffers(1, &buffer);
	glNamedBufferStorage(buffer, sizeof(GLuint), (GLuint[]){0}, ACCESS);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, buffer);
	glCreateTextures(GL_TEXTURE_BUFFER, 1, &texture);
	glTextureBuffer(texture, GL_R32UI, buffer);
	glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
	const volatile GLuint *count = glMapNamedBufferRange(buffer, 0, sizeof(GLuint), ACCESS);
	use_storer(variant);
	for (GLuint frame = 1;; frame++) {
		storers[variant].stage == GL_COMPUTE_SHADER ? glDispatchCompute(1, 1, 1) : draw();
		glMemoryBarrier(GL_ALL_BARRIER_BITS);
		glFinish();
		EXPECT(*count == frame && debug_errors == 0);
		swap();
	}
}

TEST_EACH(each_store_runs_once, LENGTH(storers)) {
	const char *said = output_of(WHY "stores %d 2>&1", _i);
	ASSERT_LACKS(said, "expected");
	ASSERT_HAS(said, "were never left out");
}
