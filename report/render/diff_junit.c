#include "report/render/comparison.h"
#include "util/text.h"

#define XML_SPECIAL "<>&\"'"

void junit_add_case(struct junit *junit, const char *program, const char *name, const char *failure,
                    const char *details) {
	struct buffer *xml = &junit->xml;
	junit->cases++;
	buffer_add_text(xml, "  <testcase classname=\"glprof.");
	text_add_markup(xml, program, XML_SPECIAL);
	buffer_add_text(xml, "\" name=\"");
	text_add_markup(xml, name, XML_SPECIAL);
	if (failure == NULL) {
		buffer_add_text(xml, "\"/>\n");
		return;
	}
	junit->failures++;
	buffer_add_text(xml, "\"><failure message=\"");
	text_add_markup(xml, failure, XML_SPECIAL);
	buffer_add_text(xml, "\">");
	SCOPED char *copy = xstrdup(details);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
		text_add_markup(xml, line, XML_SPECIAL);
		buffer_add_text(xml, "\n");
	}
	buffer_add_text(xml, "</failure></testcase>\n");
}

void junit_print(FILE *out, struct junit *junit, const char *name) {
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out,
	        "<testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"0\">\n%s</testsuite>\n",
	        name, junit->cases, junit->failures, buffer_text(&junit->xml));
	array_finish(&junit->xml);
}

struct suite {
	const struct diff *diff;
	struct junit junit;
};

/* Every failure carries the whole comparison, since a viewer shows one at a time. */
static void add_case(struct suite *suite, const char *title, const char *suffix,
                     const char *failure) {
	SCOPED struct buffer name = {0};
	SCOPED char *text = NULL;
	size_t size;
	FILE *stream = memory_checked(open_memstream(&text, &size));
	if (failure != NULL) {
		diff_print(stream, suite->diff, DIFF_TEXT, false);
	}
	fclose(stream);
	buffer_printf(&name, "%s%s", title, suffix);
	junit_add_case(&suite->junit, or_empty(suite->diff->new->items[0].source), buffer_text(&name),
	               failure, text);
}

void diff_print_junit(FILE *out, const struct diff *diff, bool strict) {
	struct suite suite = {.diff = diff};
	SCOPED struct buffer message = {0};
	bool by_time = diff->options.gate == GATE_TIME;
	if (diff->verdict == VERDICT_BROKEN) {
		buffer_printf(&message, "%s: %s", verdict_table[VERDICT_BROKEN].name, diff->breakage.items);
		add_case(&suite, "runs to its end", "", buffer_text(&message));
	}
	if (diff->verdict == VERDICT_DIFFERENT) {
		diff_add_cause(&message, diff);
		add_case(&suite, "draws the same", "", buffer_text(&message));
	}
	if (by_time && diff->verdict == VERDICT_REGRESSION && diff->evidence != EVIDENCE_TIME) {
		diff_add_size(&message, diff, true);
		add_case(&suite, diff_size_of(diff).title ?: "counts", "", buffer_text(&message));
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
		if (metric_is_cpu_time(change->metric)) {
			continue;
		}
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
	junit_print(out, &suite.junit, "glprof diff");
}
