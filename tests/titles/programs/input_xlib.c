/* It looks around as old games do, by putting the pointer back. */

#include <GL/glx.h>

#include "input_log.h"

int main(int count, char **arguments) {
	(void)arguments;
	Display *display = XOpenDisplay(NULL);
	XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
	Window root = DefaultRootWindow(display);
	XSetWindowAttributes wishes = {.colormap =
	                                   XCreateColormap(display, root, visual->visual, AllocNone),
	                               .event_mask = KeyPressMask | KeyReleaseMask | ButtonPressMask |
	                                             ButtonReleaseMask | PointerMotionMask};
	Window window = XCreateWindow(display, root, 30, 40, SIDE, SIDE, 0, visual->depth, InputOutput,
	                              visual->visual, CWColormap | CWEventMask, &wishes);
	XMapWindow(display, window);
	glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
	for (XEvent event;; draw(), glXSwapBuffers(display, window)) {
		while (XPending(display) > 0) {
			XNextEvent(display, &event);
			if (event.type == KeyPress || event.type == KeyRelease) {
				char text[8] = "?";
				XLookupString(&event.xkey, text, sizeof(text), NULL, NULL);
				log_key(event.type == KeyPress, text[0]);
			} else if (event.type == ButtonPress || event.type == ButtonRelease) {
				log_button(event.type == ButtonPress, (int)event.xbutton.button, event.xbutton.x,
				           event.xbutton.y);
			} else if (event.type == MotionNotify && count == 1) {
				log_motion("move", event.xmotion.x, event.xmotion.y);
			}
		}
		if (count > 1) {
			int unused;
			int x;
			int y;
			XQueryPointer(display, window, &root, &root, &unused, &unused, &x, &y, &(unsigned){0});
			log_motion("look", x - SIDE / 2, y - SIDE / 2);
			XWarpPointer(display, None, window, 0, 0, 0, 0, SIDE / 2, SIDE / 2);
		}
	}
}
