#include "report/page/page.h"

#include <string.h>

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
#define ESCAPED_ANGLE "\\u003c"
#define DATA_PLACEHOLDER "\"@DATA@\""

__asm__(".pushsection .rodata\npage_template: .incbin \"" PAGE_TEMPLATE "\"\n.byte 0\n.popsection");
extern const char page_template[] __attribute__((visibility("hidden")));

/* Outside its strings JSON has no '<', and inside them an escape keeps it from ending the script.
 */
static int write_inert(const char *text, size_t size, void *out) {
	for (const char *angle; (angle = memchr(text, '<', size)) != NULL;
	     size -= (size_t)(angle + 1 - text), text = angle + 1) {
		fwrite(text, 1, (size_t)(angle - text), out);
		fputs(ESCAPED_ANGLE, out);
	}
	return fwrite(text, 1, size, out) == size ? 0 : -1;
}

bool page_print(FILE *out, json_t *data) {
	const char *placeholder = strstr(page_template, DATA_PLACEHOLDER);
	fwrite(page_template, 1, (size_t)(placeholder - page_template), out);
	bool written = data != NULL && json_dump_callback(data, write_inert, out, DUMP_FLAGS) == 0;
	fputs(placeholder + strlen(DATA_PLACEHOLDER), out);
	json_decref(data);
	return written;
}

static int add_size(const char *text, size_t size, void *sum) {
	for (size_t i = 0; i < size; i++) {
		*(size_t *)sum += text[i] == '<' ? strlen(ESCAPED_ANGLE) : 1;
	}
	return 0;
}

size_t page_size_of(const json_t *value) {
	size_t size = 0;
	json_dump_callback(value, add_size, &size, DUMP_FLAGS);
	return size;
}
