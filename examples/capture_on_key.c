/* Uses glprof.h: named zones, and a capture that the space bar starts and stops.
 *
 *   glprof run --capture manual -- capture_on_key
 *
 * Each capture goes to a file of its own. Escape quits. */

#include <epoxy/gl.h>

#include <GLFW/glfw3.h>
#include <glprof.h>
#include <math.h>
#include <stdio.h>

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
	(void)scancode, (void)modifiers;
	static int captures;
	if (action != GLFW_PRESS) {
		return;
	}
	if (key == GLFW_KEY_ESCAPE) {
		glfwSetWindowShouldClose(window, GLFW_TRUE);
	} else if (key == GLFW_KEY_SPACE && glprof_capturing()) {
		glprof_capture_stop();
	} else if (key == GLFW_KEY_SPACE) {
		char path[64];
		snprintf(path, sizeof(path), "capture-%d.jsonl.gz", ++captures);
		if (!glprof_capture_start(path)) {
			puts("Run this program under glprof to capture.");
		}
	}
}

static void draw_wheel(const char *name, float radius, int spokes) {
	GLPROF_ZONE(name);
	for (int i = 0; i < spokes; i++) {
		float angle = (float)glfwGetTime() + 6.2832F * (float)i / (float)spokes;
		float x = radius * cosf(angle);
		float y = radius * sinf(angle);
		glRectf(x - 0.04F, y - 0.04F, x + 0.04F, y + 0.04F);
	}
}

int main(void) {
	GLFWwindow *window =
	    glfwInit() ? glfwCreateWindow(480, 480, "Space captures", NULL, NULL) : NULL;
	if (window == NULL) {
		fputs("capture_on_key: cannot open a window\n", stderr);
		return 1;
	}
	glfwMakeContextCurrent(window);
	glfwSetKeyCallback(window, on_key);
	glprof_name_context("main window");

	while (!glfwWindowShouldClose(window)) {
		glClear(GL_COLOR_BUFFER_BIT);
		glColor3f(1, glprof_capturing() ? 0.2F : 1, glprof_capturing() ? 0.2F : 1);
		GLPROF_ZONE_BEGIN("wheels");
		draw_wheel("inner", 0.3F, 8);
		draw_wheel("outer", 0.8F, 48);
		GLPROF_ZONE_END();
		glfwSwapBuffers(window);
		glfwPollEvents();
	}
	glfwTerminate();
	return 0;
}
