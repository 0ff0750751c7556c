#include "preload/replay/x_server.h"

#define MOST_CANDIDATES 8
#define INPUT_EXTENSION "XInputExtension"
#define BELL_TAG 0x676c7072
#define MODIFIER_COUNT 8

/* The reply to a request, or NULL. The caller frees it. */
#define REPLY(request, cookie) NEXT(xcb_##request##_reply)(server.connection, cookie, NULL)
#define SEND(request, ...) NEXT(xcb_##request)(server.connection, ##__VA_ARGS__)
#define ASK(request, ...) REPLY(request, SEND(request, ##__VA_ARGS__))

pthread_mutex_t input_lock = PTHREAD_MUTEX_INITIALIZER;
struct x_target x_target;

static struct {
	xcb_connection_t *connection;
	bool was_tried;
	const xcb_setup_t *setup;
	uint8_t input_opcode;
	xcb_get_keyboard_mapping_reply_t *keys;
	xcb_get_modifier_mapping_reply_t *modifiers;

	xcb_window_t candidates[MOST_CANDIDATES]; /* the newest first */
	bool has_new_window;
} server;

static bool is_connected(void) {
	if (server.was_tried || NEXT(xcb_get_setup) == NULL) {
		return server.keys != NULL && server.modifiers != NULL;
	}
	server.was_tried = true;
	server.connection = NEXT(xcb_connect)(NULL, NULL);
	if (SEND(connection_has_error)) {
		return false;
	}
	const xcb_setup_t *setup = server.setup = SEND(get_setup);
	SCOPED xcb_query_extension_reply_t *extension =
	    ASK(query_extension, strlen(INPUT_EXTENSION), INPUT_EXTENSION);
	server.input_opcode = extension != NULL ? extension->major_opcode : 0;
	server.keys =
	    ASK(get_keyboard_mapping, setup->min_keycode, setup->max_keycode - setup->min_keycode + 1);
	server.modifiers = ASK(get_modifier_mapping);
	return is_connected();
}

void x_add_window(uint32_t window) {
	memmove(server.candidates + 1, server.candidates, sizeof(window) * (MOST_CANDIDATES - 1));
	server.candidates[0] = window;
	server.has_new_window = true;
}

bool x_has_new_window(void) {
	return server.has_new_window;
}

static bool have_one_client(uint32_t a, uint32_t b) {
	return ((a ^ b) & ~server.setup->resource_id_mask) == 0;
}

bool x_owns_target(uint32_t resource_base) {
	return x_target.count > 0 && have_one_client(resource_base, x_target.windows[0].id);
}

/* The newest that is shown. A window manager may not have shown any yet. */
static xcb_window_t choose_window(void) {
	xcb_window_t hidden = XCB_NONE;
	for (int i = 0; i < MOST_CANDIDATES && server.candidates[i] != XCB_NONE; i++) {
		SCOPED xcb_get_window_attributes_reply_t *reply =
		    ASK(get_window_attributes, server.candidates[i]);
		if (reply != NULL && reply->map_state == XCB_MAP_STATE_VIEWABLE) {
			return server.candidates[i];
		}
		hidden = hidden == XCB_NONE && reply != NULL ? server.candidates[i] : hidden;
	}
	return hidden;
}

static void find_windows(void) {
	xcb_window_t first = choose_window();
	server.has_new_window = false;
	x_target.count = 0;
	for (xcb_window_t id = first;
	     id != XCB_NONE && have_one_client(id, first) && x_target.count < MOST_NESTED_WINDOWS;) {
		SCOPED xcb_query_tree_reply_t *tree = ASK(query_tree, id);
		x_target.windows[x_target.count++].id = id;
		x_target.root = tree != NULL ? tree->root : x_target.root;
		id = tree != NULL ? tree->parent : XCB_NONE;
	}
}

static struct point size_from(xcb_get_geometry_cookie_t cookie) {
	SCOPED xcb_get_geometry_reply_t *reply = REPLY(get_geometry, cookie);
	return reply != NULL ? (struct point){reply->width, reply->height} : (struct point){0};
}

/* In one round trip. Returns whether all are still there. */
static bool describe_windows(void) {
	xcb_get_window_attributes_cookie_t masks[MOST_NESTED_WINDOWS];
	xcb_translate_coordinates_cookie_t origins[MOST_NESTED_WINDOWS];
	size_t count = x_target.count;
	if (count == 0) {
		return false;
	}
	xcb_get_geometry_cookie_t size = SEND(get_geometry, x_target.windows[0].id);
	xcb_get_geometry_cookie_t screen_size = SEND(get_geometry, x_target.root);
	for (size_t i = 0; i < count; i++) {
		masks[i] = SEND(get_window_attributes, x_target.windows[i].id);
		origins[i] = SEND(translate_coordinates, x_target.windows[i].id, x_target.root, 0, 0);
	}
	x_target.size = size_from(size);
	x_target.screen_size = size_from(screen_size);
	bool exist = true;
	for (size_t i = 0; i < count; i++) {
		SCOPED xcb_get_window_attributes_reply_t *mask = REPLY(get_window_attributes, masks[i]);
		SCOPED xcb_translate_coordinates_reply_t *origin = REPLY(translate_coordinates, origins[i]);
		exist &= mask != NULL && origin != NULL;
		if (mask != NULL && origin != NULL) {
			x_target.windows[i].event_mask = mask->all_event_masks;
			x_target.windows[i].origin = (struct point){origin->dst_x, origin->dst_y};
		}
	}
	return exist;
}

bool x_update_target(void) {
	if (server.candidates[0] == XCB_NONE || !is_connected()) {
		server.has_new_window = false;
		return false;
	}
	for (void *error; (error = SEND(poll_for_queued_event)) != NULL;) {
		free(error);
	}
	if (!server.has_new_window && describe_windows()) {
		return true;
	}
	find_windows();
	return describe_windows();
}

uint8_t x_input_opcode(void) {
	return is_connected() ? server.input_opcode : 0;
}

static xcb_keysym_t symbol_at(unsigned key, unsigned level) {
	if (!is_connected() || key < server.setup->min_keycode || key > server.setup->max_keycode ||
	    level >= server.keys->keysyms_per_keycode) {
		return XCB_NO_SYMBOL;
	}
	const xcb_keysym_t *symbols = (const xcb_keysym_t *)(server.keys + 1);
	return symbols[(key - server.setup->min_keycode) * server.keys->keysyms_per_keycode + level];
}

xcb_keycode_t x_key_of(xcb_keysym_t symbol, bool *needs_shift) {
	for (unsigned level = 0; level < 2; level++) {
		for (unsigned key = 1; key <= UINT8_MAX; key++) {
			if (symbol_at(key, level) == symbol) {
				*needs_shift = level == 1;
				return (xcb_keycode_t)key;
			}
		}
	}
	return 0;
}

xcb_keysym_t x_symbol_of(xcb_keycode_t key) {
	return symbol_at(key, 0);
}

uint16_t x_modifiers_of(xcb_keycode_t key) {
	uint16_t mask = 0;
	int each = is_connected() ? server.modifiers->keycodes_per_modifier : 0;
	for (int i = 0; i < MODIFIER_COUNT * each; i++) {
		mask |= ((const xcb_keycode_t *)(server.modifiers + 1))[i] == key ? 1U << i / each : 0;
	}
	return mask;
}

struct point x_translate(xcb_window_t window, struct point place) {
	if (x_target.count == 0 || window == x_target.windows[0].id) {
		return place;
	}
	SCOPED xcb_translate_coordinates_reply_t *reply = ASK(
	    translate_coordinates, window, x_target.windows[0].id, (int16_t)place.x, (int16_t)place.y);
	return reply != NULL ? (struct point){reply->dst_x, reply->dst_y} : place;
}

struct point x_real_pointer(void) {
	SCOPED xcb_query_pointer_reply_t *reply = ASK(query_pointer, x_target.windows[0].id);
	return reply != NULL ? (struct point){reply->win_x, reply->win_y} : (struct point){0};
}

void x_wait_for_server(void) {
	if (is_connected()) {
		free(ASK(get_input_focus));
	}
}

void x_warp_real_pointer(struct point place) {
	SEND(warp_pointer, XCB_NONE, x_target.windows[0].id, 0, 0, 0, 0, (int16_t)place.x,
	     (int16_t)place.y);
	x_wait_for_server();
}

/* Without a mask, an event goes to the client that made the window. */
void x_ring_bell(uint32_t number) {
	xcb_client_message_event_t bell = {.response_type = XCB_CLIENT_MESSAGE,
	                                   .format = 32,
	                                   .window = x_target.windows[0].id,
	                                   .data.data32 = {BELL_TAG, number}};
	SEND(send_event, false, bell.window, XCB_EVENT_MASK_NO_EVENT, (const char *)&bell);
	x_wait_for_server();
}

bool x_is_bell(const xcb_generic_event_t *event, uint32_t *number) {
	const xcb_client_message_event_t *bell = (const void *)event;
	bool is_bell = X_EVENT_TYPE(event) == XCB_CLIENT_MESSAGE && bell->type == XCB_NONE &&
	               bell->data.data32[0] == BELL_TAG;
	*number = is_bell ? bell->data.data32[1] : *number;
	return is_bell;
}
