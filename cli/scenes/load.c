#include "cli/scenes/load.h"

#include <stdio.h>

#include "util/clock.h"

#define WORK_GROUPS 1024
#define TIMINGS 5
#define FITTING_ROUNDS 6
#define MAX_STEPS 60000 /* llvmpipe ends any loop after 65535 */

#define LOOP "for (int i = 0; i < steps; i++) { v = fract(v * 1.37 + v.yzwx * v.wxyz + 0.11); }"

static void attach(GLuint program, GLenum stage, const char *source) {
	GLuint shader = glCreateShader(stage);
	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

GLuint load_program(GLenum first_stage, const char *first, GLenum second_stage,
                    const char *second) {
	GLuint program = glCreateProgram();
	attach(program, first_stage, first);
	if (second != NULL) {
		attach(program, second_stage, second);
	}
	glBindAttribLocation(program, 0, "position");
	glLinkProgram(program);
	GLint linked = 0;
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	return linked ? program : 0;
}

static bool finish_init(struct load *load, GLuint program, enum load_kind kind) {
	*load = (struct load){program, program != 0 ? glGetUniformLocation(program, "steps") : -1,
	                      .kind = kind};
	return program != 0;
}

bool load_init_draw(struct load *load, int variant) {
	static const GLfloat corners[] = {-1, -1, 3,     -1, -1, 3, 0,  0,  0.01F,
	                                  0,  0,  0.01F, -1, -1, 0, -1, -1, 0};
	char fragment[512];
	snprintf(fragment, sizeof(fragment),
	         "#version 110\nuniform int steps; uniform sampler2D image;\nvoid main() { vec4 v = "
	         "gl_FragCoord * 0.00%d1 + texture2D(image, vec2(0.5)); " LOOP " gl_FragColor = v; }",
	         variant);
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
	glEnableVertexAttribArray(0);
	/* Blending keeps a driver from skipping a draw that the next one covers. */
	glEnable(GL_BLEND);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
	return finish_init(
	    load,
	    load_program(
	        GL_VERTEX_SHADER,
	        "#version 110\nattribute vec4 position; void main() { gl_Position = position; }",
	        GL_FRAGMENT_SHADER, fragment),
	    LOAD_DRAW);
}

bool load_init_compute(struct load *load) {
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)WORK_GROUPS * 64 * 16, NULL,
	             GL_DYNAMIC_COPY);
	return finish_init(
	    load,
	    load_program(
	        GL_COMPUTE_SHADER,
	        "#version 430\nlayout(local_size_x = 64) in; uniform int steps;\nlayout(binding = 0) "
	        "buffer results { vec4 values[]; };\nvoid main() { uint at = gl_GlobalInvocationID.x; "
	        "vec4 v = vec4(at, 1, 2, 3) * 0.001; " LOOP " values[at] = v; }",
	        0, NULL),
	    LOAD_COMPUTE);
}

void load_init_copy(struct load *load, int side) {
	GLuint texture;
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	*load = (struct load){.side = side, .kind = LOAD_COPY};
}

void load_use(const struct load *load, int steps) {
	glUseProgram(load->program);
	glUniform1i(load->steps, steps);
}

void load_run(const struct load *load, int steps) {
	if (load->kind == LOAD_COPY) {
		for (int i = 0; i < steps; i++) {
			glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, load->side, load->side);
		}
		return;
	}
	load_use(load, steps);
	if (load->kind == LOAD_COMPUTE) {
		glDispatchCompute(WORK_GROUPS, 1, 1);
	} else {
		glDrawArrays(GL_TRIANGLES, TRIANGLE_FULL, 3);
	}
}

int64_t load_time(const struct load *load, int steps) {
	int64_t times[TIMINGS];
	for (int i = 0; i < TIMINGS; i++) {
		glFinish();
		int64_t start = clock_now();
		load_run(load, steps);
		glFinish();
		times[i] = clock_now() - start;
	}
	return small_median(times, TIMINGS);
}

int load_steps_for(const struct load *load, int64_t ns) {
	load_time(load, 1); /* compiles, and wakes the GPU up */
	int64_t steps = 4;
	for (int round = 0; round < FITTING_ROUNDS; round++) {
		int64_t took = max64(load_time(load, (int)steps), 1);
		steps = min64(max64((steps * ns + took / 2) / took, 1), MAX_STEPS);
	}
	return (int)steps;
}
