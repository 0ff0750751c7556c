#include "tests/support/test.h"

void assert_one_finding(const char *report) {
	test_needs("command -v cmark-gfm", "cmark-gfm");
	output_of("glprof summary --json %s > summary.json", report);
	const char *sentences =
	    output_of("jq -r '.finding | .speed, .limit, .advice[], .confidence' summary.json");
	ck_assert_int_ge(occurrences(sentences, ".\n"), 2);
	static const char *const readings[] = {
	    "", " --full", " --format markdown | " RENDER_MARKDOWN " | " HTML_TO_TEXT};
	for (size_t i = 0; i < LENGTH(readings); i++) {
		const char *text = output_of("glprof summary %s%s", report, readings[i]);
		ck_assert_msg(strstr(text, sentences) == strchr(text, '\n') + 1,
		              "this does not begin with\n%.700s\n\n%.900s", sentences, text);
	}
	output_of("glprof html -o page.html %s", report);
	drive_page("finding");
}
