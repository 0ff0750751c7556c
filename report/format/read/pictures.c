#include "report/format/read/reader.h"

#include "util/common.h"

static bool find_pictures(json_t *json, bool removes) {
	static const char *const keys[] = {"picture", "texture", "overdraw"};
	static const char *const lists[] = {"passes", "items"};
	bool found = false;
	for (size_t i = 0; i < LENGTH(keys); i++) {
		if (json_is_string(json_object_get(json, keys[i]))) {
			found = true;
			if (removes) {
				json_object_set_new(json, keys[i], json_null());
			}
		}
	}
	for (size_t i = 0; i < LENGTH(lists); i++) {
		const json_t *list = json_object_get(json, lists[i]);
		for (size_t j = 0; j < json_array_size(list); j++) {
			found |= find_pictures(json_array_get(list, j), removes);
		}
	}
	return found;
}

bool run_has_pictures(json_t *run) {
	return find_pictures(json_object_get(run, "why"), false);
}

void why_remove_pictures(json_t *why) {
	find_pictures(why, true);
}
