#include "report/render/page/page.h"

#include "util/memory.h"

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
#define ESCAPED_ANGLE "\\u003c"
#define DATA_PLACEHOLDER "\"@DATA@\""

__asm__(".pushsection .rodata\npage_template: .incbin \"" PAGE_TEMPLATE "\"\n.byte 0\n.popsection");
extern const char page_template[] __attribute__((visibility("hidden")));

/* Outside its strings JSON has no '<', and in them an escape keeps it from ending the script. */
static int write_inert(const char *text, size_t size, void *out) {
	for (const char *angle; (angle = memchr(text, '<', size)) != NULL;
	     size -= (size_t)(angle + 1 - text), text = angle + 1) {
		fwrite(text, 1, (size_t)(angle - text), out);
		fputs(ESCAPED_ANGLE, out);
	}
	return fwrite(text, 1, size, out) == size ? 0 : -1;
}

/* No other string of a page has a zero byte. */
json_t *page_freeze(json_t *value) {
	SCOPED char *text = json_dumps(value, DUMP_FLAGS);
	json_decref(value);
	return json_sprintf("%c%s", '\0', text);
}

static void dump(json_t *value, json_dump_callback_t write, void *out) {
	const char *key;
	json_t *member;
	size_t count = 0;
	if (json_is_object(value)) {
		write("{", 1, out);
		json_object_foreach (value, key, member) {
			json_auto_t *name = json_string_nocheck(key);
			write(",", count++ > 0, out);
			dump(name, write, out);
			write(":", 1, out);
			dump(member, write, out);
		}
		write("}", 1, out);
	} else if (json_is_array(value)) {
		write("[", 1, out);
		json_array_foreach (value, count, member) {
			write(",", count > 0, out);
			dump(member, write, out);
		}
		write("]", 1, out);
	} else if (json_string_length(value) > 0 && json_string_value(value)[0] == '\0') {
		write(json_string_value(value) + 1, json_string_length(value) - 1, out);
	} else {
		json_dump_callback(value, write, out, DUMP_FLAGS);
	}
}

bool page_print(FILE *out, json_t *data) {
	const char *placeholder = strstr(page_template, DATA_PLACEHOLDER);
	fwrite(page_template, 1, (size_t)(placeholder - page_template), out);
	dump(data, write_inert, out);
	fputs(placeholder + strlen(DATA_PLACEHOLDER), out);
	json_decref(data);
	return !ferror(out);
}

static int add_size(const char *text, size_t size, void *sum) {
	for (size_t i = 0; i < size; i++) {
		*(size_t *)sum += text[i] == '<' ? strlen(ESCAPED_ANGLE) : 1;
	}
	return 0;
}

size_t page_size_of(json_t *value) {
	size_t size = 0;
	dump(value, add_size, &size);
	return size;
}
