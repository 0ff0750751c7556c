/* Text in Markdown, against GitHub's parser. */

#include <locale.h>

#include "report/render/markdown.h"
#include "report/render/table.h"
#include "tests/support/test.h"

static const char *written(const char *text) {
	static struct buffer out;
	buffer_clear(&out);
	markdown_add_paragraph(&out, text);
	return buffer_text(&out);
}

TEST(ordinary_text_reads_as_it_is) {
	static const char *const texts[] = {"LP_NUM_THREADS=2 at game+0x20 (draw.c:12): 50%, or so!",
	                                    "~0.956 ±0.1",
	                                    "-0.5",
	                                    "135.3 FPS",
	                                    "[fbo 5 8x8] in Context::draw(unsigned int)",
	                                    "\"water\" (none)"};
	for (size_t i = 0; i < LENGTH(texts); i++) {
		ck_assert_str_eq(written(texts[i]), texts[i]);
	}
	ck_assert_str_eq(written("ask @all (__GL_YIELD=1) about #12."),
	                 "ask `@all` (`__GL_YIELD=1`) about `#12`.");
}

TEST(any_text_is_rendered_as_that_text_and_nothing_else) {
	static const char *const pieces[] = {
	    "a",   "b1",    " ",      " ",   "_",  "__", "*",    "`",      "``", "\\", "|",
	    "<b>", "&amp;", "[x](y)", "[x]", "::", "!",  "~",    "~1",     "~~", "#",  "-",
	    "+",   "=",     "1.",     "2)",  ">",  "$",  "(",    ")",      "\"", ".",  ":",
	    "é",   "@a",    ";",      ",",   "<",  "&",  "www.", "a@b.cc", "[",  "]",  "http://a.b"};
	test_needs("command -v cmark-gfm", "cmark-gfm");
	setlocale(LC_CTYPE, "C.UTF-8"); /* as the command does */
	struct sheet sheet = {fopen("text.md", "w"), true};
	FILE *wanted = fopen("wanted", "w");
	unsigned seed = 1;
	for (int round = 0; round < 2000; round++) {
		SCOPED struct buffer text = {0};
		for (int count = 1 + rand_r(&seed) % 9; count > 0; count--) {
			buffer_add_text(&text, pieces[(size_t)rand_r(&seed) % LENGTH(pieces)]);
		}
		struct table *table = table_create((const char *[]){"<x", NULL});
		sheet_line(sheet, NULL, "%s", buffer_text(&text));
		table_cell(table, "%s", buffer_text(&text));
		sheet_table(sheet, table);
		fprintf(wanted, "%s x %s\n", buffer_text(&text), buffer_text(&text));
	}
	fclose(sheet.out);
	fclose(wanted);
	output_of(RENDER_MARKDOWN " text.md > text.html");
	ck_assert_str_eq(output_of("grep -o '<[a-z!]\\w*' text.html | sort -u | xargs"),
	                 "<code <p <table <tbody <td <th <thead <tr");
	output_of("cmp <(" HTML_TO_TEXT
	          " text.html | tr -s ' \\n' '\\n' | grep .) <(tr -s ' \\n' '\\n' < wanted | grep .)");
}
