#include "report/format/read/compat.h"

#include <stdio.h>

#include "report/format/json/value.h"
#include "report/format/secrets.h"
#include "util/path.h"
#include "util/text.h"

/* A report that does not record idle time still shows which part of an event ran after the frame's
 * last call, when nothing was left to wait for. */
static int64_t idle_at_most(const struct frame *frame) {
	int64_t issued_ns = frame->start_ns + frame->frame_ns - frame->swap_ns;
	int64_t idle_ns = 0;
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		if (event->start_ns != NO_TIME) {
			idle_ns += min64(max64(issued_ns - event->start_ns, 0), event->duration_ns);
		}
	}
	return idle_ns;
}

void compat_upgrade_frame(struct frame *frame) {
	for (struct stall *stall = frame->stalls;
	     stall != NULL && stall < frame->stalls + frame->stall_count; stall++) {
		stall->in_draw |=
		    stall->kind == STALL_COMPILE && category_of(stall->name, 0) != CATEGORY_OTHER;
	}
	for (size_t i = 0; i < frame->description_count; i++) {
		struct description *description = (struct description *)&frame->descriptions[i];
		if (description->kind == DESCRIBES_UNSAID) {
			compat_describe(description,
			                description->attachments != NULL ? KEY_TARGET : KEY_PROGRAM);
		}
	}
	if (!frame->counted && !frame->foreign && frame->timing == TIMING_ASYNC) {
		frame->guessed_idle_ns = idle_at_most(frame);
	}
}

/* The number after `word`, where that comes before `end`; else 0. */
static uint32_t number_after(const char *name, const char *word, const char *end) {
	const char *at = strstr(name, word);
	return at != NULL && at < end ? (uint32_t)strtoul(at + strlen(word), NULL, 10) : 0;
}

/* The last word before `end` may be "64x64". */
static void take_size(struct description *description, const char *end) {
	const char *space = memrchr(description->name, ' ', (size_t)(end - description->name));
	char *rest;
	unsigned long width = strtoul(or_empty(space), &rest, 10);
	unsigned long height = *rest == 'x' ? strtoul(rest + 1, NULL, 10) : 0;
	if (width > 0 && height > 0 && width <= UINT16_MAX && height <= UINT16_MAX) {
		description->width = (uint32_t)width;
		description->height = (uint32_t)height;
	}
}

void compat_describe(struct description *description, enum key key) {
	const char *name = description->name;
	const char *at = strstr(name, " at ");
	if (key == KEY_TARGET) {
		description->kind =
		    strstr(name, "window ") == name ? DESCRIBES_WINDOW : DESCRIBES_FRAMEBUFFER;
		take_size(description, name + strlen(name));
	} else if (strstr(name, "fixed") == name && at != NULL) {
		description->kind = DESCRIBES_MATERIAL;
		description->list = number_after(name, " list ", at);
		description->texture = number_after(name, " texture ", at);
		description->site = at + strlen(" at ");
		description->short_lived = strstr(name, SHORT_LIVED) != NULL;
		take_size(description, at);
	} else {
		description->kind = DESCRIBES_SHADER;
	}
}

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
