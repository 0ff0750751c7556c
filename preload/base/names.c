#include "preload/base/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "preload/base/log.h"
#include "preload/base/process.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/scope.h"
#include "util/text.h"

/* Between these two sizes of the table, the time that a name must last rises evenly. What lies
 * above is for shaders, their labels, and sites. */
#define ROOMY_BYTES (NAMES_MAX_BYTES / 2)
#define CROWDED_BYTES (NAMES_MAX_BYTES / 8 * 7)
#define SHORTEST_LIFE_MS 250
#define LONGEST_LIFE_MS 12000

static const char too_many[] = "(too many names)";

void names_init(struct names *names, struct journal *journal) {
	pthread_mutex_init(&names->lock, NULL);
	names->journal = journal;
	journal_add_text(journal, too_many);
}

static const char *keep(struct names *names, struct intern_table *table, const char *text,
                        size_t length, size_t max_bytes) {
	size_t before = table->bytes;
	const char *kept = intern(table, text, length, max_bytes);
	if (table->bytes != before) {
		journal_add_text(names->journal, kept);
	}
	return kept;
}

static void say_full(void) {
	unseen_note(CAVEAT_LOST_NAMES);
	log_problem("the program uses more different names than glprof can hold; new ones share one");
}

static const char *intern_clipped(struct names *names, const char *text, size_t length) {
	pthread_mutex_lock(&names->lock);
	const char *name =
	    keep(names, &names->table, text, text_clip(text, length, MAX_NAME), NAMES_MAX_BYTES);
	pthread_mutex_unlock(&names->lock);
	if (name == NULL) {
		say_full();
	}
	return name != NULL ? name : too_many;
}

const char *names_intern(struct names *names, const char *text) {
	return intern_clipped(names, text, strnlen(text, MAX_NAME + 1));
}

const char *names_format(struct names *names, const char *format, ...) {
	char text[MAX_NAME + 2];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return names_intern(names, text);
}

const char *names_keep_long(struct names *names, const char *text) {
	pthread_mutex_lock(&names->lock);
	const char *kept = keep(names, &names->long_texts, text, strlen(text), DESCRIPTIONS_MAX_BYTES);
	pthread_mutex_unlock(&names->lock);
	return kept;
}

int names_label_length(const char *text, int length) {
	size_t most = length >= 0 && length <= MAX_LABEL ? (size_t)length : MAX_LABEL + 1;
	return (int)text_clip(text, strnlen(text, most), MAX_LABEL);
}

const char *names_label(struct names *names, const char *text, int length) {
	return intern_clipped(names, text, (size_t)names_label_length(text, length));
}

/* A candidate keeps its place for twice the time that it needs, unless it is taken before. */
static bool has_lasted(struct names *names, const char *text, size_t length) {
	uint64_t hash = XXH3_64bits(text, length);
	struct name_candidate *candidate = &names->candidates[hash % NAME_CANDIDATES];
	uint32_t now_ms = (uint32_t)(clock_now() / NS_PER_MS);
	uint32_t age_ms = now_ms - candidate->since_ms;
	uint64_t life_ms = SHORTEST_LIFE_MS + (uint64_t)(names->table.bytes - ROOMY_BYTES) *
	                                          LONGEST_LIFE_MS / (CROWDED_BYTES - ROOMY_BYTES);
	bool is_there = candidate->hash == (uint32_t)(hash >> 32);
	if (is_there && age_ms >= life_ms) {
		candidate->hash = 0;
		return true;
	}
	if (!is_there && (candidate->hash == 0 || age_ms > 2 * life_ms)) {
		*candidate = (struct name_candidate){(uint32_t)(hash >> 32), now_ms};
	}
	return false;
}

const char *names_if_lasting(struct names *names, const char *format, ...) {
	char text[MAX_NAME + 2];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	size_t length = text_clip(text, strlen(text), MAX_NAME);
	pthread_mutex_lock(&names->lock);
	const char *name = keep(names, &names->table, text, length, ROOMY_BYTES);
	bool is_wanted =
	    name == NULL && (names->table.bytes < ROOMY_BYTES || has_lasted(names, text, length));
	name = is_wanted ? keep(names, &names->table, text, length, CROWDED_BYTES) : name;
	pthread_mutex_unlock(&names->lock);
	if (is_wanted && name == NULL) {
		say_full();
	} else if (name == NULL) {
		names->any_waiting = true;
	}
	return name;
}

bool names_take_waiting(struct names *names) {
	return atomic_exchange(&names->any_waiting, false);
}

/* A second file of the same name goes by its whole path, and another build at the same path gets a
 * number. */
const char *names_add_module(struct names *names, const char *path, const char *build_id,
                             bool *is_new) {
	struct module module = {names_intern(names, path_name(path)), names_intern(names, path),
	                        names_intern(names, build_id)};
	char name[MAX_NAME + 1];
	const char *stem = module.name;
	unsigned builds = 0;
	pthread_mutex_lock(&names->lock);
	size_t count = names->module_count;
	const struct module *each = names->modules;
	for (; each < names->modules + count; each++) {
		bool same_path = each->path == module.path;
		/* The path of a file that is gone cannot be resolved, and so may be spelt another way. */
		if (each->build_id == module.build_id &&
		    (same_path ||
		     (build_id[0] != '\0' && strcmp(path_name(each->path), module.name) == 0))) {
			break;
		}
		stem = !same_path && each->name == module.name ? module.path : stem;
		builds += same_path;
	}
	bool known = each < names->modules + count;
	snprintf(name, sizeof(name), builds > 0 ? "%s#%u" : "%s", stem, builds + 1);
	module.name =
	    known ? each->name : keep(names, &names->table, name, strlen(name), NAMES_MAX_BYTES);
	*is_new = !known && count < MAX_MODULES && module.name != NULL;
	if (*is_new) {
		names->modules[count] = module;
		journal_add(names->journal, JOURNAL_MODULE, count, &module, sizeof(module));
		names->module_count = count + 1;
	}
	pthread_mutex_unlock(&names->lock);
	return module.name != NULL ? module.name : too_many;
}

void names_describe(struct names *names, struct description description) {
	const char **texts[] = {&description.defines,    &description.samplers, &description.uniforms,
	                        &description.constants,  &description.values,   &description.source,
	                        &description.attachments};
	HOLD_LOCK(&names->lock);
	size_t count = names->description_count;
	size_t at = 0;
	while (at < count && (names->descriptions[at].name != description.name ||
	                      strcmp(or_empty(names->descriptions[at].attachments),
	                             or_empty(description.attachments)) != 0)) {
		at++;
	}
	/* Materials and targets can come without end, and must leave room for those that say more. */
	size_t room = description.kind == DESCRIBES_SHADER        ? MAX_DESCRIPTIONS
	              : description.kind == DESCRIBES_FRAMEBUFFER ? MAX_DESCRIPTIONS / 2
	                                                          : MAX_DESCRIPTIONS / 4;
	if (at == count && count < room) {
		for (size_t i = 0; i < LENGTH(texts); i++) {
			size_t length = strlen(or_empty(*texts[i]));
			*texts[i] = length > 0 ? keep(names, &names->long_texts, *texts[i], length,
			                              DESCRIPTIONS_MAX_BYTES)
			                       : NULL;
		}
		names->descriptions[count] = description;
		journal_add(names->journal, JOURNAL_DESCRIPTION, count, &description, sizeof(description));
		names->description_count = count + 1;
	}
}

void names_announce(struct names *names, struct frame *frame) {
	frame->modules = names->modules;
	frame->module_count = names->module_count;
	frame->descriptions = names->descriptions;
	frame->description_count = names->description_count;
}
