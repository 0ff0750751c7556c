#ifdef FIRST_SDL
#include <SDL/SDL.h>
#else
#include <SDL2/SDL.h>
#endif

#include <sys/wait.h>
#include <unistd.h>

#include "input_log.h"

static void wait_for_child(void) {
	if (fork() == 0) {
		execlp("sleep", "sleep", "1", NULL);
	}
	while (waitpid(-1, NULL, WNOHANG) == 0) {
		SDL_PumpEvents();
		SDL_Delay(5);
	}
}

int main(int count, char **arguments) {
	(void)arguments;
	SDL_Init(SDL_INIT_VIDEO);
#if SDL_MAJOR_VERSION == 1
	SDL_SetVideoMode(SIDE, SIDE, 0, SDL_OPENGL);
	SDL_ShowCursor(count == 1);
	SDL_WM_GrabInput(count > 1 ? SDL_GRAB_ON : SDL_GRAB_OFF);
#define SWAP() SDL_GL_SwapBuffers()
#define WARP(x, y) SDL_WarpMouse(x, y)
#else
	SDL_Window *window = SDL_CreateWindow("", 30, 40, SIDE, SIDE, SDL_WINDOW_OPENGL);
	SDL_GL_CreateContext(window);
	SDL_SetRelativeMouseMode(count > 1);
#define SWAP() SDL_GL_SwapWindow(window)
#define WARP(x, y) SDL_WarpMouseInWindow(window, x, y)
#endif
	for (SDL_Event event;; draw(), SWAP()) {
		while (SDL_PollEvent(&event)) {
			if (event.type == SDL_QUIT) {
				return 0;
			}
			if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) {
				log_key(event.type == SDL_KEYDOWN, (int)event.key.keysym.sym);
			} else if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) {
				log_button(event.type == SDL_MOUSEBUTTONDOWN, event.button.button, event.button.x,
				           event.button.y);
			} else if (event.type == SDL_MOUSEMOTION && count > 1) {
				log_motion("look", event.motion.xrel, event.motion.yrel);
			} else if (event.type == SDL_MOUSEMOTION) {
				log_motion("move", event.motion.x, event.motion.y);
			}
		}
		if (frame == 10 && getenv("WAITS") != NULL) {
			wait_for_child();
		}
		if (getenv("WARPS") != NULL) {
			WARP(SIDE / 2, SIDE / 2);
		}
	}
}
