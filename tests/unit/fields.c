/* The tables of fields, against the schema and through the writer and the reader. */

#include <jansson.h>

#include "report/format/fields.h"
#include "report/format/read/document.h"
#include "report/format/write/line.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

static const char *const json_types[] = {
    [FIELD_TEXT] = "string",     [FIELD_NUMBER] = "integer", [FIELD_MOMENT] = "number",
    [FIELD_DURATION] = "number", [FIELD_KEYWORD] = "string", [FIELD_BITS] = "string",
    [FIELD_BOOL] = "boolean"};

static void assert_describes(const json_t *schema, const struct object_type *type, size_t others) {
	const json_t *properties = json_object_get(schema, "properties");
	ck_assert_int_eq(json_object_size(properties), type->field_count + others);
	EACH_FIELD (field, type) {
		const json_t *property = json_object_get(properties, field->name);
		ck_assert_msg(property != NULL, "the schema lacks %s in %s", field->name, type->noun);
		ck_assert_pstr_eq(json_string_value(json_object_get(property, "type")),
		                  json_types[field->type]);
		const json_t *words = json_object_get(property, "enum");
		ck_assert_int_eq(json_array_size(words),
		                 field->type == FIELD_KEYWORD ? field->word_count : 0);
		for (size_t i = 0; i < json_array_size(words); i++) {
			ck_assert_str_eq(json_string_value(json_array_get(words, i)), field->words[i]);
		}
		ck_assert_int_lt(PREFIX_LENGTH(field), SCANNER_PADDING);
	}
}

TEST(the_schema_has_exactly_the_fields_of_the_tables) {
	json_t *schema = json_loads(output_of("cat \"$SOURCE/docs/report.schema.json\""), 0, NULL);
	const json_t *properties = json_object_get(schema, "properties");
	assert_describes(schema, &frame_type, LIST_COUNT + 3); /* run, memory and summary */
	assert_describes(json_object_get(properties, "memory"), &memory_type, 0);
	for (int id = 0; id < LIST_COUNT; id++) {
		const json_t *list = json_object_get(properties, frame_lists[id].name);
		assert_describes(json_object_get(list, "items"), frame_lists[id].type, 0);
	}
	json_decref(schema);
}

static void randomise(const struct object_type *type, void *object, unsigned *seed) {
	static const char *const texts[] = {"a", "b}", HOSTILE};
	EACH_FIELD (field, type) {
		int64_t value = rand_r(seed) % 3 + 1;
		if (field->type == FIELD_TEXT) {
			value = (int64_t)(uintptr_t)texts[rand_r(seed) % 8 / 7 * (value % 3)];
		} else if (field->traits & FIELD_REPEATS || field->type == FIELD_KEYWORD) {
			value = rand_r(seed) % 16 == 0;
		}
		field_set(field, object, value);
	}
}

/* Takes the reference. */
static json_t *shuffled(json_t *value, unsigned seed) {
	json_t *result = json_is_object(value) ? json_object() : json_incref(value);
	while (json_object_size(value) > 0) {
		void *member = json_object_iter(value);
		for (size_t skip = (size_t)rand_r(&seed) % json_object_size(value); skip > 0; skip--) {
			member = json_object_iter_next(value, member);
		}
		const char *key = json_object_iter_key(member);
		json_object_set_new(result, key,
		                    shuffled(json_incref(json_object_iter_value(member)), seed));
		json_object_del(value, key);
	}
	for (size_t i = 0; i < json_array_size(value); i++) {
		json_array_set_new(value, i, shuffled(json_incref(json_array_get(value, i)), seed + i % 2));
	}
	json_decref(value);
	return result;
}

TEST_EACH(every_field_survives_the_file_with_its_keys_in_any_order, 20) {
	unsigned seed = (unsigned)_i;
	struct frame frame = {0};
	randomise(&frame_type, &frame, &seed);
	randomise(&memory_type, &frame.memory, &seed);
	for (int id = 0; id < LIST_COUNT; id++) {
		const struct object_type *type = frame_lists[id].type;
		char *items = calloc(50, type->size);
		for (size_t i = 0; i < 50; i++) {
			randomise(type, items + i * type->size, &seed);
		}
		frame_list_set(&frame, id, (struct list_items){items, 50});
	}
	struct buffer written = {0};
	struct buffer text = {0};
	line_add_frame(&written, &frame, NULL);
	json_t *other_order = shuffled(json_loads(buffer_text(&written), 0, NULL), seed);
	char *other_text = json_dumps(other_order, JSON_COMPACT);
	buffer_add_text(&text, _i % 4 == 0 ? buffer_text(&written) : other_text);
	memset(buffer_room(&text, SCANNER_PADDING), 0, SCANNER_PADDING);

	struct document document = {0};
	struct scanner scanner = {0};
	scanner_start(&scanner, text.items, text.items + text.count);
	document_scan(&document, &scanner);
	ck_assert_msg(scanner.fault == SCAN_OK, "%s", scanner.message);
	buffer_clear(&text);
	line_add_frame(&text, &document.frame, NULL);
	json_t *read_back = json_loads(buffer_text(&text), 0, NULL);
	ck_assert(read_back != NULL && json_equal(read_back, other_order));

	for (int id = 0; id < LIST_COUNT; id++) {
		free(frame_list_get(&frame, id).items);
	}
	json_decref(read_back);
	json_decref(other_order);
	free(other_text);
	document_finish(&document);
	scanner_finish(&scanner);
	array_finish(&written);
	array_finish(&text);
}
