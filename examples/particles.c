/* The quick start's program: a compute shader moves particles, and two draws show them.
 * It knows nothing of glprof. Usage: particles [FRAMES] */

#include <epoxy/gl.h>

#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

#define PARTICLES 16384
#define GROUP_SIZE 64

static const char move_source[] =
    "#version 430\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer particles { vec2 places[]; };\n"
    "layout(location = 0) uniform float time;\n"
    "void main() {\n"
    "  float id = float(gl_GlobalInvocationID.x);\n"
    "  vec2 p = vec2(fract(id * 0.618), fract(id * 0.414));\n"
    "  for (int i = 0; i < 24; i++)\n"
    "    p = vec2(sin(1.4 * p.y + time) - cos(2.3 * p.x), sin(2.4 * p.x) - cos(2.1 * p.y));\n"
    "  places[gl_GlobalInvocationID.x] = 0.45 * p;\n"
    "}\n";

static const char sky_vertex_source[] =
    "#version 430\n"
    "void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }\n";

static const char sky_fragment_source[] =
    "#version 430\n"
    "out vec4 colour;\n"
    "void main() { colour = vec4(0.02, 0.04, 0.1 + 0.05 * sin(gl_FragCoord.y * 0.01), 1); }\n";

static const char dot_vertex_source[] = "#version 430\n"
                                        "layout(location = 0) in vec2 place;\n"
                                        "void main() { gl_Position = vec4(place, 0, 1); }\n";

static const char dot_fragment_source[] = "#version 430\n"
                                          "out vec4 colour;\n"
                                          "void main() { colour = vec4(1, 0.7, 0.3, 1); }\n";

static void add_shader(GLuint program, GLenum stage, const char *source) {
	GLuint shader = glCreateShader(stage);
	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

/* With no fragment shader, `first` is a compute shader. */
static GLuint make_program(const char *label, const char *first, const char *fragment) {
	GLuint program = glCreateProgram();
	add_shader(program, fragment != NULL ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER, first);
	if (fragment != NULL) {
		add_shader(program, GL_FRAGMENT_SHADER, fragment);
	}
	glLinkProgram(program);
	glObjectLabel(GL_PROGRAM, program, -1, label);
	return program;
}

static void make_particles(void) {
	GLuint array;
	GLuint buffer;
	glGenVertexArrays(1, &array);
	glBindVertexArray(array);
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, sizeof(float[PARTICLES][2]), NULL, GL_DYNAMIC_COPY);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
	glEnableVertexAttribArray(0);
}

static void report_error(int code, const char *description) {
	fprintf(stderr, "particles: %s (%#x)\n", description, code);
}

int main(int argc, char **argv) {
	long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 300;
	glfwSetErrorCallback(report_error);
	if (!glfwInit()) {
		return 1;
	}
	glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
	glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
	glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
	GLFWwindow *window = glfwCreateWindow(640, 480, "particles", NULL, NULL);
	if (window == NULL) {
		return 1;
	}
	glfwMakeContextCurrent(window);
	GLuint move = make_program("move particles", move_source, NULL);
	GLuint sky = make_program("sky", sky_vertex_source, sky_fragment_source);
	GLuint dots = make_program("particles", dot_vertex_source, dot_fragment_source);
	make_particles();

	for (long frame = 0; frame < frames && !glfwWindowShouldClose(window); frame++) {
		glUseProgram(move);
		glUniform1f(0, (float)frame / 120);
		glDispatchCompute(PARTICLES / GROUP_SIZE, 1, 1);
		glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT);

		glClear(GL_COLOR_BUFFER_BIT);
		glUseProgram(sky);
		glDrawArrays(GL_TRIANGLES, 0, 3);
		glUseProgram(dots);
		glDrawArrays(GL_POINTS, 0, PARTICLES);
		glfwSwapBuffers(window);
		glfwPollEvents();
	}
	glfwTerminate();
	return 0;
}
