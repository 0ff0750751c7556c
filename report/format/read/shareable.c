#include "report/format/read/shareable.h"

#include <string.h>

#include "report/format/arguments.h"
#include "report/format/driver_variables.h"
#include "report/format/json/value.h"
#include "util/path.h"
#include "util/text.h"

static json_t *hide_arguments(const json_t *command) {
	json_t *shown = json_array();
	const char *previous = "";
	for (size_t i = 0; i < json_array_size(command); i++) {
		const char *word = or_empty(json_string_value(json_array_get(command, i)));
		int kept = (int)argument_public_length(previous, word);
		json_array_append_new(shown, i == 0
		                                 ? json_text(path_name(word))
		                                 : json_sprintf("%.*s%s", kept, word,
		                                                word[kept] != '\0' ? ARGUMENT_MARK : ""));
		previous = i > 0 ? word : "";
	}
	return shown;
}

json_t *run_shareable(json_t *run) {
	json_t *copy = json_copy(run);
	if (!json_is_object(copy) ||
	    json_object_get(json_object_get(run, "settings"), "arguments") != NULL) {
		return copy;
	}
	json_object_set_new(copy, "command", hide_arguments(json_object_get(run, "command")));
	json_t *environment = json_copy(json_object_get(run, "environment"));
	const char *name;
	json_t *value;
	json_object_foreach (json_object_get(run, "environment"), name, value) {
		if (!is_driver_variable(name, strlen(name))) {
			json_object_del(environment, name);
		}
	}
	json_object_set_new(copy, "environment", environment);
	return copy;
}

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
