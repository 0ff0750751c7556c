#include "report/json/value.h"
#include "report/render/comparison.h"
#include "util/text.h"

#define XML_SPECIAL "<>&\"'"

struct suite {
	const json_t *diff;
	struct buffer xml;
	int cases, failures;
};

/* Every failure carries the whole comparison, since a viewer shows one at a time. */
static void add_comparison(struct suite *suite) {
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	if (stream != NULL) {
		diff_print_text(stream, suite->diff, false);
		fclose(stream);
	}
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
		text_add_markup(&suite->xml, line, XML_SPECIAL);
		buffer_add_text(&suite->xml, "\n");
	}
	free(text);
}

/* `failure` is NULL for a case that passes. */
static void add_case(struct suite *suite, const char *title, const char *suffix,
                     const char *failure) {
	struct buffer *xml = &suite->xml;
	suite->cases++;
	buffer_add_text(xml, "  <testcase classname=\"glprof.");
	text_add_markup(xml, text_at(json_object_get(suite->diff, "new"), "source"), XML_SPECIAL);
	buffer_printf(xml, "\" name=\"%s%s\"", title, suffix);
	if (failure == NULL) {
		buffer_add_text(xml, "/>\n");
		return;
	}
	suite->failures++;
	buffer_add_text(xml, "><failure message=\"");
	text_add_markup(xml, failure, XML_SPECIAL);
	buffer_add_text(xml, "\">");
	add_comparison(suite);
	buffer_add_text(xml, "</failure></testcase>\n");
}

void diff_print_junit(FILE *out, const json_t *diff, bool strict) {
	struct suite suite = {.diff = diff};
	struct buffer message = {0};
	size_t index;
	json_t *row;
	json_array_foreach (json_object_get(diff, "metrics"), index, row) {
		bool fails = strcmp(text_at(row, "verdict"), "regression") == 0;
		buffer_clear(&message);
		buffer_printf(&message, "from %.3f to %.3f ms", number_at(row, "baseMs"),
		              number_at(row, "newMs"));
		add_case(&suite, text_at(row, "title"), "", fails ? buffer_text(&message) : NULL);
	}
	json_array_foreach (json_object_get(diff, "limits"), index, row) {
		bool kept = json_is_true(json_object_get(row, "kept"));
		buffer_clear(&message);
		diff_add_limit(&message, row);
		add_case(&suite, text_at(row, "title"), ", limit", kept ? NULL : buffer_text(&message));
	}
	if (strict) {
		const char *verdict = text_at(diff, "verdict");
		add_case(&suite, "conclusive", "",
		         strcmp(verdict, "too noisy to tell") == 0 ? verdict : NULL);
	}
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<testsuite name=\"glprof diff\" tests=\"%d\" failures=\"%d\">\n%s</testsuite>\n",
	        suite.cases, suite.failures, buffer_text(&suite.xml));
	array_finish(&message);
	array_finish(&suite.xml);
}
