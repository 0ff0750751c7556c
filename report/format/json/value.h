#ifndef REPORT_FORMAT_JSON_VALUE_H
#define REPORT_FORMAT_JSON_VALUE_H

/* What Jansson lacks, for the JSON that the command makes and reads. */

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "util/buffer.h"

/* A string from untrusted bytes; JSON's null for NULL. */
json_t *json_text(const char *text);

/* The same of a buffer, which it finishes. */
json_t *json_take_text(struct buffer *text);

/* A list of the strings in a buffer, each ended by a NUL. */
json_t *json_strings(const struct buffer *strings);

/* Rounded to six decimals. */
json_t *json_rounded(double value);

/* The same of a quotient; 0 if there is nothing to divide by. */
json_t *json_ratio(double part, double whole);
json_t *json_count(uint64_t value);

/* Both take a format of json_pack() and its values. */
#define json_append(list, ...) json_array_append_new(list, json_pack(__VA_ARGS__))
#define json_update(object, ...) json_object_update_new(object, json_pack(__VA_ARGS__))

struct json_member {
	const char *key;
	json_t *value; /* NULL leaves it out */
};

/* An object that takes the references. */
json_t *json_of_members(const struct json_member *members, size_t count);

/* Indented, with everything outside ASCII escaped, so that it is safe on a terminal. Takes the
 * reference. Returns false if `value` is NULL or cannot be written. */
bool json_print(FILE *out, json_t *value);

/* A text member of any object; "" if there is none. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

/* `value` may be NULL, or of any type. */
double number_or_nan(const json_t *value);

#endif
