/* The wrappers of Xlib and libXi; see requests.h. */

#include <X11/Xlib.h>

#include "preload/replay/requests.h"

/* Programs give one variable for all the results that they do not want. */
EXPORT Bool XQueryPointer(Display *display, Window window, Window *root, Window *child, int *root_x,
                          int *root_y, int *x, int *y, unsigned *state) {
	struct pointer_state pointer = {0};
	if (!player_has_input()) {
		return NEXT(XQueryPointer)(display, window, root, child, root_x, root_y, x, y, state);
	}
	Bool found = NEXT(XQueryPointer)(display, window, root, &(Window){None}, &pointer.on_screen.x,
	                                 &pointer.on_screen.y, &pointer.in_window.x,
	                                 &pointer.in_window.y, &pointer.state);
	pointer = request_pointer(pointer.on_screen, pointer.in_window);
	*child = None;
	*root_x = pointer.on_screen.x;
	*root_y = pointer.on_screen.y;
	*x = pointer.in_window.x;
	*y = pointer.in_window.y;
	*state = pointer.state;
	return found;
}

EXPORT int XQueryKeymap(Display *display, char keys[KEYMAP_BYTES]) {
	int status = NEXT(XQueryKeymap)(display, keys);
	if (player_has_input()) {
		request_keys(keys);
	}
	return status;
}

EXPORT int XGetInputFocus(Display *display, Window *focus, int *revert) {
	int status = NEXT(XGetInputFocus)(display, focus, revert);
	*focus = player_has_input() ? request_focus((xcb_window_t)*focus) : *focus;
	return status;
}

EXPORT int XWarpPointer(Display *display, Window from, Window to, int from_x, int from_y,
                        unsigned width, unsigned height, int x, int y) {
	if (!player_has_input()) {
		return NEXT(XWarpPointer)(display, from, to, from_x, from_y, width, height, x, y);
	}
	request_warp((xcb_window_t)to, (struct point){x, y});
	return True;
}

EXPORT int XGrabPointer(Display *display, Window window, Bool owner_events, unsigned mask,
                        int pointer_mode, int keyboard_mode, Window fence, Cursor cursor,
                        Time time) {
	if (player_has_input()) {
		request_grab(fence != None, mask);
		time = CurrentTime; /* the demo's times mean nothing to the server */
	}
	int status = requests_are_left_out()
	                 ? GrabSuccess
	                 : NEXT(XGrabPointer)(display, window, owner_events, mask, pointer_mode,
	                                      keyboard_mode, fence, cursor, time);
	return player_has_input() ? GrabSuccess : status;
}

EXPORT int XUngrabPointer(Display *display, Time time) {
	if (player_has_input()) {
		request_grab(false, 0);
	}
	return NEXT(XUngrabPointer)(display, player_has_input() ? CurrentTime : time);
}

EXPORT int XGrabKeyboard(Display *display, Window window, Bool owner_events, int pointer_mode,
                         int keyboard_mode, Time time) {
	if (!player_has_input()) {
		return NEXT(XGrabKeyboard)(display, window, owner_events, pointer_mode, keyboard_mode,
		                           time);
	}
	request_keyboard_grab();
	if (player_records()) {
		NEXT(XGrabKeyboard)
		(display, window, owner_events, pointer_mode, keyboard_mode, CurrentTime);
	}
	return GrabSuccess;
}

/* From libXi's header, which nothing else here needs. */
struct xlib_selection {
	int device, size;
	unsigned char *mask;
};
struct xlib_buttons {
	int size;
	unsigned char *mask;
};
struct xlib_modifiers {
	int base, latched, locked, effective;
};
int XISelectEvents(Display *display, Window window, struct xlib_selection *selections, int count);

EXPORT int XISelectEvents(Display *display, Window window, struct xlib_selection *selections,
                          int count) {
	for (int i = 0; i < count && player_has_input(); i++) {
		request_selection((xcb_window_t)window, selections[i].device, selections[i].mask,
		                  (size_t)selections[i].size);
	}
	return NEXT(XISelectEvents)(display, window, selections, count);
}

int XIWarpPointer(Display *display, int device, Window from, Window to, double from_x,
                  double from_y, unsigned width, unsigned height, double x, double y);

EXPORT int XIWarpPointer(Display *display, int device, Window from, Window to, double from_x,
                         double from_y, unsigned width, unsigned height, double x, double y) {
	if (!player_has_input()) {
		return NEXT(XIWarpPointer)(display, device, from, to, from_x, from_y, width, height, x, y);
	}
	request_warp((xcb_window_t)to, (struct point){(int)x, (int)y});
	return Success;
}

Bool XIQueryPointer(Display *display, int device, Window window, Window *root, Window *child,
                    double *root_x, double *root_y, double *x, double *y,
                    struct xlib_buttons *buttons, struct xlib_modifiers *modifiers, void *group);

EXPORT Bool XIQueryPointer(Display *display, int device, Window window, Window *root, Window *child,
                           double *root_x, double *root_y, double *x, double *y,
                           struct xlib_buttons *buttons, struct xlib_modifiers *modifiers,
                           void *group) {
	double real[4] = {0};
	if (!player_has_input()) {
		return NEXT(XIQueryPointer)(display, device, window, root, child, root_x, root_y, x, y,
		                            buttons, modifiers, group);
	}
	Bool found = NEXT(XIQueryPointer)(display, device, window, root, child, &real[0], &real[1],
	                                  &real[2], &real[3], buttons, modifiers, group);
	struct pointer_state pointer = request_pointer((struct point){(int)real[0], (int)real[1]},
	                                               (struct point){(int)real[2], (int)real[3]});
	*root_x = pointer.on_screen.x;
	*root_y = pointer.on_screen.y;
	*x = pointer.in_window.x;
	*y = pointer.in_window.y;
	if (found && buttons->size > 0) {
		buttons->mask[0] = (unsigned char)((pointer.state & BUTTON_STATES) >> FIRST_BUTTON_BIT);
		modifiers->base = modifiers->effective = (int)(pointer.state & UINT8_MAX);
	}
	return found;
}

Status XIGrabDevice(Display *display, int device, Window window, Time time, Cursor cursor, int mode,
                    int paired_mode, Bool owner_events, struct xlib_selection *selection);

EXPORT Status XIGrabDevice(Display *display, int device, Window window, Time time, Cursor cursor,
                           int mode, int paired_mode, Bool owner_events,
                           struct xlib_selection *selection) {
	Status status =
	    requests_are_left_out()
	        ? GrabSuccess
	        : NEXT(XIGrabDevice)(display, device, window, player_has_input() ? CurrentTime : time,
	                             cursor, mode, paired_mode, owner_events, selection);
	return player_has_input() ? GrabSuccess : status;
}

Status XIUngrabDevice(Display *display, int device, Time time);

EXPORT Status XIUngrabDevice(Display *display, int device, Time time) {
	return NEXT(XIUngrabDevice)(display, device, player_has_input() ? CurrentTime : time);
}
