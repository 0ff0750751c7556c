#include "report/render/comparison.h"
#include "util/text.h"

#define XML_SPECIAL "<>&\"'"

struct suite {
	const struct diff *diff;
	struct buffer xml;
	int cases, failures;
};

/* Every failure carries the whole comparison, since a viewer shows one at a time. */
static void add_comparison(struct suite *suite) {
	SCOPED char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	if (stream != NULL) {
		diff_print(stream, suite->diff, DIFF_TEXT, false);
		fclose(stream);
	}
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
		text_add_markup(&suite->xml, line, XML_SPECIAL);
		buffer_add_text(&suite->xml, "\n");
	}
}

/* `failure` is NULL for a case that passes. */
static void add_case(struct suite *suite, const char *title, const char *suffix,
                     const char *failure) {
	struct buffer *xml = &suite->xml;
	suite->cases++;
	buffer_add_text(xml, "  <testcase classname=\"glprof.");
	text_add_markup(xml, or_empty(suite->diff->new->items[0].source), XML_SPECIAL);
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

void diff_print_junit(FILE *out, const struct diff *diff, bool strict) {
	struct suite suite = {.diff = diff};
	SCOPED struct buffer message = {0};
	bool by_time = diff->options.gate == GATE_TIME;
	if (diff->verdict == VERDICT_BROKEN) {
		buffer_printf(&message, "%s: %s", verdict_table[VERDICT_BROKEN].name, diff->breakage.items);
		add_case(&suite, "runs to its end", "", buffer_text(&message));
	}
	for (size_t i = 0; !by_time && i < diff->count_count; i++) {
		const struct count_change *change = &diff->counts[i];
		buffer_clear(&message);
		buffer_printf(&message, "from %.1f to %.1f a frame", change->means.base, change->means.new);
		add_case(&suite, work_titles[change->work], "",
		         change->verdict == VERDICT_REGRESSION ? buffer_text(&message) : NULL);
	}
	for (size_t i = 0; by_time && i < diff->metric_count; i++) {
		const struct metric_change *change = &diff->metrics[i];
		buffer_clear(&message);
		buffer_printf(&message, "from %.3f to %.3f ms", change->difference.base,
		              change->difference.new);
		add_case(&suite, metric_titles[change->metric], "",
		         change->verdict == VERDICT_REGRESSION && diff_fails(diff, false)
		             ? buffer_text(&message)
		             : NULL);
	}
	for (size_t i = 0; i < diff->limit_count; i++) {
		const struct limit_check *limit = &diff->limits[i];
		buffer_clear(&message);
		diff_add_limit(&message, limit);
		add_case(&suite, metric_titles[limit->metric], ", limit",
		         limit->kept ? NULL : buffer_text(&message));
	}
	if (strict) {
		add_case(&suite, "conclusive", "",
		         diff->verdict == VERDICT_NOISY ? verdict_table[VERDICT_NOISY].name : NULL);
	}
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out,
	        "<testsuite name=\"glprof diff\" tests=\"%d\" failures=\"%d\" "
	        "errors=\"0\">\n%s</testsuite>\n",
	        suite.cases, suite.failures, buffer_text(&suite.xml));
	array_finish(&suite.xml);
}
