#ifndef TESTS_TITLES_PROGRAMS_INPUT_LOG_H
#define TESTS_TITLES_PROGRAMS_INPUT_LOG_H

/* Each input_*.c prints the input that its toolkit gives it, in the same words. With an argument it
 * takes the mouse for looking around, and prints how far that has gone. */

#include <GL/gl.h>
#include <stdio.h>

#define SIDE 200

static int frame;

#define LOG(format, ...) (printf("%d " format "\n", frame, __VA_ARGS__), fflush(stdout))

static inline void log_key(int is_down, int character) {
	LOG("%s %c", is_down ? "down" : "up", character != 0 ? character : '?');
}

static inline void log_button(int is_down, int button, int x, int y) {
	LOG("%s %d at %d %d", is_down ? "press" : "release", button, x, y);
}

/* Toolkits differ in what they say of the pointer's first place. */
static inline void log_motion(const char *word, int x, int y) {
	if (frame > 5 && (x != 0 || y != 0)) {
		LOG("%s %d %d", word, x, y);
	}
}

static inline void draw(void) {
	glClear(GL_COLOR_BUFFER_BIT);
	frame++;
}

#endif
