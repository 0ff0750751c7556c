#include "report/render/page/texts.h"

#include "report/format/json/value.h"
#include "report/render/page/page.h"
#include "util/text.h"

#define LONGEST_TEXT 200

void page_texts_init(struct page_texts *texts) {
	*texts = (struct page_texts){.list = json_pack("[n]"), .ids = json_object()};
}

void page_texts_finish(struct page_texts *texts) {
	json_decref(texts->list);
	json_decref(texts->ids);
}

int64_t page_text_id(struct page_texts *texts, const char *text) {
	if (text == NULL) {
		return 0;
	}
	json_t *id = json_object_get(texts->ids, text);
	if (id == NULL) {
		char clipped[LONGEST_TEXT + 1];
		snprintf(clipped, sizeof(clipped), "%.*s", (int)text_clip(text, strlen(text), LONGEST_TEXT),
		         text);
		json_t *stored = json_text(clipped);
		id = json_count(json_array_size(texts->list));
		texts->bytes += page_size_of(stored);
		json_array_append_new(texts->list, stored);
		json_object_set_new_nocheck(texts->ids, text, id);
	}
	return json_integer_value(id);
}
