#include "report/render/nights.h"

#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/summary.h"

#define MOST_FAILURES 20
#define MINUTES_LENGTH 16 /* of a date and time */

static bool has_failed(const json_t *night) {
	return number_at(night, "status") != 0;
}

static const char *reason_of(const json_t *night) {
	return text_at(night, text_at(night, "culprit")[0] != '\0' ? "culprit" : "cause");
}

/* What differs from the baseline is often the real cause. */
static void add_night(struct table *table, const json_t *night) {
	const json_t *changes = json_object_get(night, "changes");
	SCOPED struct buffer reason = {0};
	buffer_add_text(&reason, reason_of(night));
	for (size_t i = 0; has_failed(night) && i < json_array_size(changes); i++) {
		buffer_printf(&reason, "%s%s%s", reason.count > 0 ? "; " : "", i == 0 ? "changed: " : "",
		              or_empty(json_string_value(json_array_get(changes, i))));
	}
	table_cell(table, "%s", text_at(night, "title"));
	table_cell(table, "%s", text_at(night, "verdict"));
	table_cell(table, "%s", text_at(night, "size"));
	table_cell(table, "%s", buffer_text(&reason));
}

void nights_print_overview(FILE *out, const json_t *nights, bool as_markdown) {
	struct table *table =
	    table_create((const char *[]){"<title", "<verdict", "<change", "<culprit or cause", NULL});
	for (size_t i = 0; i < json_array_size(nights); i++) {
		add_night(table, json_array_get(nights, i));
	}
	sheet_table((struct sheet){out, as_markdown}, table);
}

void nights_print_failures(FILE *out, const json_t *nights) {
	struct table *table = table_create((const char *[]){"<failed night", "<title", "<verdict",
	                                                    "<change", "<culprit or cause", NULL});
	size_t first = json_array_size(nights);
	for (size_t failures = 0; first > 0 && failures < MOST_FAILURES;) {
		failures += has_failed(json_array_get(nights, --first));
	}
	for (const json_t *night; (night = json_array_get(nights, first++)) != NULL;) {
		if (has_failed(night)) {
			table_cell(table, "%.*s", MINUTES_LENGTH, text_at(night, "started"));
			add_night(table, night);
		}
	}
	table_print(table, out);
}

void night_print(FILE *out, const json_t *night, bool as_markdown) {
	SCOPED struct buffer headline = {0};
	buffer_printf(&headline, "%s: %s", text_at(night, "title"), text_at(night, "verdict"));
	struct sheet sheet = {out, as_markdown};
	sheet_title(sheet, has_failed(night) ? STYLE_BOLD_RED : STYLE_BOLD, buffer_text(&headline));
	sheet_line(sheet, NULL, "%s.", text_at(night, "cause"));
	finding_print(sheet, json_object_get(night, "finding"), false);
}

void nights_print_junit(FILE *out, const json_t *nights, char *const *details) {
	struct junit junit = {0};
	for (size_t i = 0; i < json_array_size(nights); i++) {
		const json_t *night = json_array_get(nights, i);
		SCOPED struct buffer failure = {0};
		const char *parts[] = {text_at(night, "verdict"), text_at(night, "size"), reason_of(night)};
		for (size_t j = 0; j < LENGTH(parts); j++) {
			buffer_printf(&failure, "%s%s", j > 0 && parts[j][0] != '\0' ? "; " : "", parts[j]);
		}
		junit_add_case(&junit, "nightly", text_at(night, "title"),
		               has_failed(night) ? buffer_text(&failure) : NULL, details[i]);
	}
	junit_print(out, &junit, "glprof nightly");
}
