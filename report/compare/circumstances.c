#include "report/compare/circumstances.h"

#include "util/text.h"

static bool add_if_changed(struct change_list *changes, struct change change) {
	bool same = (change.before == NULL) == (change.after == NULL) &&
	            strcmp(or_empty(change.before), or_empty(change.after)) == 0;
	return same || array_append(changes, change);
}

bool circumstances_compare(struct change_list *changes, const struct digest *before,
                           const struct digest *after) {
	const struct change facts[] = {{"driver", before->driver, after->driver},
	                               {"window", before->window, after->window},
	                               {"kernel", before->kernel, after->kernel},
	                               {"CPU governor", before->governor, after->governor}};
	bool ok = true;
	for (size_t i = 0; i < LENGTH(facts); i++) {
		ok &=
		    facts[i].before == NULL || facts[i].after == NULL || add_if_changed(changes, facts[i]);
	}
	if (!before->environment.known || !after->environment.known) {
		return ok;
	}
	for (size_t i = 0; i < before->environment.count; i++) {
		struct tag old = before->environment.items[i];
		ok &= add_if_changed(
		    changes, (struct change){old.key, old.value, tag_find(&after->environment, old.key)});
	}
	for (size_t i = 0; i < after->environment.count; i++) {
		struct tag new = after->environment.items[i];
		ok &= tag_find(&before->environment, new.key) != NULL ||
		      add_if_changed(changes, (struct change){new.key, NULL, new.value});
	}
	return ok;
}

void change_add_text(struct buffer *out, const struct change *change) {
	buffer_printf(out, "%s from %s to %s", change->name,
	              change->before != NULL ? change->before : "unset",
	              change->after != NULL ? change->after : "unset");
}
