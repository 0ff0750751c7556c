#include "report/format/json/value.h"

#include <math.h>

#include "util/text.h"

json_t *json_text(const char *text) {
	if (text == NULL) {
		return json_null();
	}
	SCOPED struct buffer valid = {0};
	text_add_utf8(&valid, text);
	return json_string(buffer_text(&valid));
}

json_t *json_rounded(double value) {
	return isfinite(value * 1e6) ? json_real(round(value * 1e6) / 1e6) : json_null();
}

json_t *json_ratio(double part, double whole) {
	return json_rounded(whole > 0 ? part / whole : 0);
}

json_t *json_count(uint64_t value) {
	return json_integer((json_int_t)(value & INT64_MAX));
}

json_t *json_of_members(const struct json_member *members, size_t count) {
	json_t *object = json_object();
	for (size_t i = 0; i < count; i++) {
		json_object_set_new(object, members[i].key, members[i].value);
	}
	return object;
}

bool json_print(FILE *out, json_t *value) {
	bool written =
	    value != NULL &&
	    json_dumpf(value, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) == 0 &&
	    fputc('\n', out) != EOF;
	json_decref(value);
	return written;
}

const char *text_at(const json_t *object, const char *key) {
	const char *text = json_string_value(json_object_get(object, key));
	return text != NULL ? text : "";
}

double number_at(const json_t *object, const char *key) {
	return json_number_value(json_object_get(object, key));
}

json_t *json_take_text(struct buffer *text) {
	json_t *json = json_text(buffer_text(text));
	array_finish(text);
	return json;
}

json_t *json_strings(const struct buffer *strings) {
	json_t *list = json_array();
	BUFFER_EACH_STRING (string, strings) {
		json_array_append_new(list, json_text(string));
	}
	return list;
}

double number_or_nan(const json_t *value) {
	return json_is_number(value) ? json_number_value(value) : NAN;
}
