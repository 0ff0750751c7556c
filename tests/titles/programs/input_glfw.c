#include <GLFW/glfw3.h>

#include "input_log.h"

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
	(void)window, (void)code, (void)modifiers;
	log_key(action == GLFW_PRESS, key - GLFW_KEY_A + 'a');
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
	(void)modifiers;
	double x;
	double y;
	glfwGetCursorPos(window, &x, &y);
	log_button(action == GLFW_PRESS, button + 1, (int)x, (int)y);
}

static void on_motion(GLFWwindow *window, double x, double y) {
	(void)window;
	log_motion("move", (int)x, (int)y);
}

int main(int count, char **arguments) {
	(void)arguments;
	glfwInit();
	GLFWwindow *window = glfwCreateWindow(SIDE, SIDE, "", NULL, NULL);
	frame++; /* GLFW has swapped once */
	glfwMakeContextCurrent(window);
	glfwSetKeyCallback(window, on_key);
	glfwSetMouseButtonCallback(window, on_button);
	glfwSetCursorPosCallback(window, count == 1 ? on_motion : NULL);
	glfwSetInputMode(window, GLFW_CURSOR, count > 1 ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
	glfwSetInputMode(window, GLFW_RAW_MOUSE_MOTION, count > 1);
	for (double last[2] = {0}, now[2];; draw(), glfwSwapBuffers(window)) {
		glfwPollEvents();
		glfwGetCursorPos(window, &now[0], &now[1]);
		if (count > 1) {
			log_motion("look", (int)(now[0] - last[0]), (int)(now[1] - last[1]));
		}
		last[0] = now[0];
		last[1] = now[1];
	}
}
