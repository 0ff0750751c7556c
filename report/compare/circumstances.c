#include "report/compare/circumstances.h"

#include <math.h>

#include "report/format/secrets.h"
#include "util/text.h"

static void add_if_changed(struct change_list *changes, struct change change) {
	if ((change.before == NULL) != (change.after == NULL) ||
	    !text_is_same(change.before, change.after)) {
		array_add(changes, change);
	}
}

static const char *next_shown(const char *text) {
	return text + 1 + (*text == ARGUMENT_MARK[0] ? strspn(text + 1, "0123456789abcdef") : 0);
}

/* Digests under two keys differ whatever they stand for, so then only the names can tell. */
static bool arguments_differ(const struct run *before, const struct run *after) {
	const char *old = before->arguments;
	const char *new = after->arguments;
	if (old == NULL || new == NULL) {
		return false;
	}
	if (strcmp(or_empty(before->arguments_key), or_empty(after->arguments_key)) == 0) {
		return strcmp(old, new) != 0;
	}
	if (strcmp(or_empty(before->arguments_key), ARGUMENTS_IN_FULL) == 0 ||
	    strcmp(or_empty(after->arguments_key), ARGUMENTS_IN_FULL) == 0) {
		return false;
	}
	while (*old != '\0' && *old == *new) {
		old = next_shown(old);
		new = next_shown(new);
	}
	return *old != *new;
}

void circumstances_compare(struct change_list *changes, const struct run_list *runs,
                           const struct run *after) {
	const struct run *before = runs->items;
	bool is_one_driver =
	    text_is_same(driver_name(or_empty(before->driver)), driver_name(or_empty(after->driver)));
	const struct change facts[] = {
	    {is_one_driver ? "OpenGL context" : "driver", before->driver, after->driver,
	     CHANGE_OF_RENDERING},
	    {"driver's file", before->driver_file, after->driver_file, CHANGE_OF_RENDERING},
	    {"driver's build ID", before->driver_build_id, after->driver_build_id, CHANGE_OF_RENDERING},
	    {"window", before->window, after->window, CHANGE_OF_RENDERING},
	    {"kernel", before->kernel, after->kernel, CHANGE_OF_SYSTEM},
	    {"CPU governor", before->governor, after->governor, CHANGE_OF_SYSTEM}};
	for (size_t i = 0; i < LENGTH(facts); i++) {
		if (facts[i].before != NULL && facts[i].after != NULL) {
			add_if_changed(changes, facts[i]);
		}
	}
	add_if_changed(changes, (struct change){"fixed step", before->fixed_step, after->fixed_step,
	                                        CHANGE_OF_RENDERING});
	ARRAY_EACH (module, &before->modules) {
		const char *build_id = tag_find(&after->modules, module->key);
		if (build_id != NULL && tag_find(&before->modules, module->key) == module->value) {
			add_if_changed(changes,
			               (struct change){module->key, module->value, build_id, CHANGE_OF_MODULE});
		}
	}
	/* A launcher may pass a temporary folder, which is another in every run. */
	if (arguments_differ(before, after) &&
	    !(runs->count > 1 && arguments_differ(before, before + 1))) {
		array_add(changes, ((struct change){"arguments", before->arguments, after->arguments,
		                                    CHANGE_OF_ARGUMENTS}));
	}
	if (!before->environment.known || !after->environment.known) {
		return;
	}
	ARRAY_EACH (old, &before->environment) {
		add_if_changed(changes, (struct change){old->key, old->value,
		                                        tag_find(&after->environment, old->key),
		                                        CHANGE_OF_RENDERING});
	}
	ARRAY_EACH (new, &after->environment) {
		if (tag_find(&before->environment, new->key) == NULL) {
			add_if_changed(changes,
			               (struct change){new->key, NULL, new->value, CHANGE_OF_RENDERING});
		}
	}
}

bool runs_have_one_build(const struct run_list *before, const struct run *after) {
	SCOPED struct change_list changes = {0};
	circumstances_compare(&changes, before, after);
	bool same = true;
	ARRAY_EACH (change, &changes) {
		same &= change->kind == CHANGE_OF_SYSTEM;
	}
	return same;
}

void machine_add_text(struct buffer *out, const struct run *run) {
	static const char *const words[MACHINE_THROTTLED][2] = {
	    {"load ", ""}, {"CPU ", " MHz"}, {"CPU ", " °C"}, {"GPU ", " MHz"}, {"GPU ", " °C"}};
	size_t start = out->count;
	for (int i = 0; i < MACHINE_THROTTLED; i++) {
		if (!isnan(run->machine[i])) {
			buffer_printf(out, "%s%s%.*f%s", out->count > start ? ", " : "", words[i][0],
			              i == MACHINE_LOAD, run->machine[i], words[i][1]);
		}
	}
	if (run->machine[MACHINE_THROTTLED] > 0) {
		buffer_printf(out, "%sthrottled by %s for %.0f%% of the time",
		              out->count > start ? ", " : "", or_empty(run->throttled_by),
		              ceil(100 * run->machine[MACHINE_THROTTLED]));
	}
}

/* From the last word that both begin with, to the last one in which they differ. */
static void add_differing_words(struct buffer *out, const char *text, const char *other) {
	size_t first = 0;
	for (size_t at = 0, word = 0; text[at] != '\0' && text[at] == other[at]; at++) {
		if (text[at] == ' ') {
			first = word;
			word = at + 1;
		}
	}
	size_t end = strlen(text);
	for (size_t at = end, rest = strlen(other);
	     at > first && rest > first && text[--at] == other[--rest];) {
		end = text[at] == ' ' ? at : end;
	}
	buffer_printf(out, "\"%s%.*s%s\"", first > 0 ? "... " : "", (int)(end - first), text + first,
	              text[end] != '\0' ? " ..." : "");
}

void change_add_text(struct buffer *out, const struct change *change) {
	if (change->kind == CHANGE_OF_ARGUMENTS) {
		buffer_printf(out, "%s from ", change->name);
		add_differing_words(out, change->before, change->after);
		buffer_add_text(out, " to ");
		add_differing_words(out, change->after, change->before);
		return;
	}
	buffer_printf(out, "%s%s from %s to %s", change->name,
	              change->kind == CHANGE_OF_MODULE ? "'s build ID" : "",
	              change->before != NULL ? change->before : "unset",
	              change->after != NULL ? change->after : "unset");
}
