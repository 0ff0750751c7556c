#include "report/compare/caveats.h"

static const json_t *run_at(const json_t *base, const json_t *new, size_t index) {
	return index < json_array_size(base) ? json_array_get(base, index)
	                                     : json_array_get(new, index - json_array_size(base));
}

static const char *trait_of(struct buffer *text, const json_t *run, const char *key) {
	buffer_clear(text);
	if (strcmp(key, "gpu") == 0) {
		digest_add_gpu(text, run);
	} else {
		buffer_add_text(text, text_at(run, key));
	}
	return buffer_text(text);
}

/* Adds "A has x, B has y" for the first two runs that both state the trait, and differ in it. */
static bool add_mismatch(struct buffer *out, const json_t *base, const json_t *new, const char *key,
                         const char *what) {
	struct buffer texts[2] = {{0}};
	const json_t *first = NULL;
	bool differs = false;
	for (size_t i = 0; !differs && run_at(base, new, i) != NULL; i++) {
		const json_t *run = run_at(base, new, i);
		const char *value = trait_of(&texts[first != NULL], run, key);
		differs = first != NULL && value[0] != '\0' && strcmp(value, buffer_text(&texts[0])) != 0;
		first = first == NULL && value[0] != '\0' ? run : first;
		if (differs) {
			buffer_printf(out, "the %s differs: %s has %s, and %s has %s", what,
			              text_at(first, "file"), buffer_text(&texts[0]), text_at(run, "file"),
			              value);
		}
	}
	array_finish(&texts[0]);
	array_finish(&texts[1]);
	return differs;
}

bool caveats_add_conflict(struct buffer *out, const json_t *base, const json_t *new) {
	return add_mismatch(out, base, new, "gpu", "GPU") ||
	       add_mismatch(out, base, new, "timing", "timing") ||
	       add_mismatch(out, base, new, "detail", "detail setting") ||
	       add_mismatch(out, base, NULL, "source", "program") ||
	       add_mismatch(out, new, NULL, "source", "program");
}

static void add_note(json_t *notes, struct buffer *text) {
	if (text->count > 0) {
		json_array_append_new(notes, json_text(buffer_text(text)));
	}
	buffer_clear(text);
}

json_t *caveats_of(const json_t *base, const json_t *new, const char *standout) {
	json_t *notes = json_array();
	struct buffer text = {0};
	if (standout != NULL) {
		buffer_printf(&text,
		              "%s has clearly grown against the other programs, which drift of the machine "
		              "cannot explain",
		              standout);
		add_note(notes, &text);
	}
	caveats_add_conflict(&text, base, new);
	add_note(notes, &text);
	add_mismatch(&text, base, new, "driver", "driver");
	add_note(notes, &text);
	for (size_t i = 0; run_at(base, new, i) != NULL && text.count == 0; i++) {
		if (text_at(run_at(base, new, i), "gpu")[0] == '\0') {
			buffer_printf(&text, "warning: %s does not name its GPU, so it may come from another",
			              text_at(run_at(base, new, i), "file"));
		}
	}
	add_note(notes, &text);
	if (json_array_size(base) == 1 || json_array_size(new) == 1) {
		buffer_add_text(
		    &text, "one run cannot show how much runs differ by chance, so 5% is assumed and only "
		           "large changes stand out; record each side with glprof run --repeat 5");
	}
	add_note(notes, &text);
	array_finish(&text);
	return notes;
}
