/* A timer paces it. With an argument, it draws only after input. */

#include <GL/glut.h>

#include "input_log.h"

static void on_display(void) {
	draw();
	glutSwapBuffers();
}

static void on_timer(int value) {
	glutPostRedisplay();
	glutTimerFunc(30, on_timer, value);
}

static void on_key_down(unsigned char key, int x, int y) {
	(void)x, (void)y;
	log_key(1, key);
	glutPostRedisplay();
}

static void on_key_up(unsigned char key, int x, int y) {
	(void)x, (void)y;
	log_key(0, key);
	glutPostRedisplay();
}

static void on_button(int button, int state, int x, int y) {
	log_button(state == GLUT_DOWN, button + 1, x, y);
}

static void on_motion(int x, int y) {
	log_motion("move", x, y);
}

int main(int count, char **arguments) {
	glutInit(&count, arguments);
	glutInitDisplayMode(GLUT_DOUBLE);
	glutInitWindowSize(SIDE, SIDE);
	glutCreateWindow("");
	glutDisplayFunc(on_display);
	glutKeyboardFunc(on_key_down);
	glutKeyboardUpFunc(on_key_up);
	glutMouseFunc(on_button);
	glutMotionFunc(on_motion);
	glutPassiveMotionFunc(on_motion);
	if (count == 1) {
		glutTimerFunc(30, on_timer, 0);
	}
	glutMainLoop();
	return 1;
}
