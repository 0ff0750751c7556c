/* Draws once through GLEW's pointer and once through SDL's, for 20 frames. */

#include <GL/glew.h>
#include <SDL2/SDL.h>

int main(void) {
	SDL_Window *window = SDL_Init(SDL_INIT_VIDEO) == 0
	                         ? SDL_CreateWindow("", 0, 0, 64, 64, SDL_WINDOW_OPENGL)
	                         : NULL;
	if (window == NULL || SDL_GL_CreateContext(window) == NULL || glewInit() != GLEW_OK) {
		return 1;
	}
	PFNGLDRAWARRAYSINSTANCEDPROC from_sdl = SDL_GL_GetProcAddress("glDrawArraysInstanced");
	for (int i = 0; i < 20; i++) {
		glDrawArraysInstanced(GL_POINTS, 0, 1, 1);
		from_sdl(GL_POINTS, 0, 1, 1);
		SDL_GL_SwapWindow(window);
	}
	SDL_Quit();
	return 0;
}
