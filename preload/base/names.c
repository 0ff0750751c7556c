#include "preload/base/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "preload/base/log.h"
#include "util/path.h"
#include "util/text.h"

void names_init(struct names *names) {
	pthread_mutex_init(&names->lock, NULL);
}

static const char *intern_clipped(struct names *names, const char *text, size_t length,
                                  size_t limit) {
	pthread_mutex_lock(&names->lock);
	const char *name = intern(&names->table, text, text_clip(text, length, limit), NAMES_MAX_BYTES);
	pthread_mutex_unlock(&names->lock);
	if (name == NULL) {
		log_problem("the program uses more different names than glprof can hold; new ones read "
		            "\"(too many names)\"");
	}
	return name != NULL ? name : "(too many names)";
}

const char *names_intern(struct names *names, const char *text) {
	return intern_clipped(names, text, strnlen(text, MAX_NAME + 1), MAX_NAME);
}

const char *names_format(struct names *names, const char *format, ...) {
	char text[MAX_NAME + 2];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return names_intern(names, text);
}

const char *names_label(struct names *names, const char *text, int length) {
	size_t most = length >= 0 && length <= MAX_LABEL ? (size_t)length : MAX_LABEL + 1;
	return intern_clipped(names, text, strnlen(text, most), MAX_LABEL);
}

const char *names_add_module(struct names *names, const char *path, const char *build_id) {
	struct module module = {names_intern(names, path_name(path)), names_intern(names, path),
	                        names_intern(names, build_id)};
	pthread_mutex_lock(&names->lock);
	size_t count = names->module_count;
	bool known = false;
	for (size_t i = 0; i < count && !known; i++) {
		/* A second file of the same name goes by its whole path. */
		known = names->modules[i].path == module.path;
		module.name = known                                   ? names->modules[i].name
		              : names->modules[i].name == module.name ? module.path
		                                                      : module.name;
	}
	if (!known && count < MAX_MODULES) {
		names->modules[count] = module;
		names->module_count = count + 1;
	}
	pthread_mutex_unlock(&names->lock);
	return module.name;
}

void names_describe(struct names *names, struct description description) {
	const char **texts[] = {&description.defines,  &description.samplers,
	                        &description.uniforms, &description.constants,
	                        &description.source,   &description.attachments};
	pthread_mutex_lock(&names->lock);
	size_t count = names->description_count;
	size_t at = 0;
	while (at < count && (names->descriptions[at].name != description.name ||
	                      strcmp(or_empty(names->descriptions[at].attachments),
	                             or_empty(description.attachments)) != 0)) {
		at++;
	}
	if (at == count && count < MAX_DESCRIPTIONS) {
		for (size_t i = 0; i < LENGTH(texts); i++) {
			size_t length = strlen(or_empty(*texts[i]));
			*texts[i] = length > 0
			                ? intern(&names->long_texts, *texts[i], length, DESCRIPTIONS_MAX_BYTES)
			                : NULL;
		}
		names->descriptions[count] = description;
		names->description_count = count + 1;
	}
	pthread_mutex_unlock(&names->lock);
}

void names_announce(struct names *names, struct frame *frame) {
	frame->modules = names->modules;
	frame->module_count = names->module_count;
	frame->descriptions = names->descriptions;
	frame->description_count = names->description_count;
}
