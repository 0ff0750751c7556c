/* It has no Xlib. With an argument, it draws only after input, and blocks in between. */

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdlib.h>
#include <xcb/xcb.h>

#include "input_log.h"

static void take(xcb_connection_t *connection, xcb_generic_event_t *any) {
	const xcb_key_press_event_t *event = (void *)any;
	int type = event->response_type;
	if (type == XCB_KEY_PRESS || type == XCB_KEY_RELEASE) {
		xcb_get_keyboard_mapping_reply_t *keys = xcb_get_keyboard_mapping_reply(
		    connection, xcb_get_keyboard_mapping(connection, event->detail, 1), NULL);
		log_key(type == XCB_KEY_PRESS, (int)xcb_get_keyboard_mapping_keysyms(keys)[0]);
		free(keys);
	} else if (type == XCB_BUTTON_PRESS || type == XCB_BUTTON_RELEASE) {
		log_button(type == XCB_BUTTON_PRESS, event->detail, event->event_x, event->event_y);
	} else if (type == XCB_MOTION_NOTIFY) {
		log_motion("move", event->event_x, event->event_y);
	}
	free(any);
}

int main(int count, char **arguments) {
	(void)arguments;
	xcb_connection_t *connection = xcb_connect(NULL, NULL);
	xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
	xcb_window_t window = xcb_generate_id(connection);
	uint32_t mask = XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_KEY_RELEASE |
	                XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_BUTTON_RELEASE |
	                XCB_EVENT_MASK_POINTER_MOTION;
	xcb_create_window(connection, 0, window, root, 30, 40, SIDE, SIDE, 0,
	                  XCB_WINDOW_CLASS_INPUT_OUTPUT, 0, XCB_CW_EVENT_MASK, &mask);
	xcb_map_window(connection, window);
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_XCB_EXT, connection, NULL);
	EGLConfig config;
	eglInitialize(display, NULL, NULL);
	eglBindAPI(EGL_OPENGL_API);
	eglChooseConfig(display, (EGLint[]){EGL_NONE}, &config, 1, &(EGLint){0});
	EGLSurface surface = eglCreatePlatformWindowSurface(display, config, &window, NULL);
	eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL));
	for (xcb_generic_event_t *event; !xcb_connection_has_error(connection);) {
		draw();
		eglSwapBuffers(display, surface);
		if (count > 1 && (event = xcb_wait_for_event(connection)) != NULL) {
			take(connection, event);
		}
		while ((event = xcb_poll_for_event(connection)) != NULL) {
			take(connection, event);
		}
	}
	return 1;
}
