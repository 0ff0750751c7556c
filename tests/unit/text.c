#include "util/text.h"

#include "tests/support/test.h"
#include "util/path.h"

static struct buffer out;

TEST(times_have_a_point_and_at_most_six_decimals) {
	static const int64_t times[] = {0, 1, -5, 39, 1500000, 123456789012};
	for (size_t i = 0; i < LENGTH(times); i++) {
		buffer_add_ms(&out, times[i]);
		buffer_add_text(&out, " ");
	}
	ck_assert_str_eq(buffer_text(&out), "0.0 0.000001 0.0 0.000039 1.5 123456.789012 ");
}

TEST(json_text_is_valid_and_inert) {
	text_add_json(&out, "\"\\\n<\xc3\xa9\xff\xed\xa0\x80\xc0\xaf\xf0\x9f\x98");
	ck_assert_str_eq(buffer_text(&out), "\"\\\"\\\\\\u000a\\u003cé�������"
	                                    "��\"");
}

TEST(terminal_text_shows_its_controls) {
	text_add_printable(&out, "a\x1b[2J\n\xc2\x9b\xe2\x80\xa8\x7f");
	ck_assert_str_eq(buffer_text(&out), "a\\x1b[2J\\n\\x9b\\u2028\\x7f");
}

TEST(clipping_splits_no_character) {
	ck_assert_int_eq(text_clip("a\xe2\x82\xac", 4, 3), 1);
	ck_assert_int_eq(text_clip("a\xe2\x82\xac", 4, 4), 4);
}

TEST(a_report_s_ending_is_found_in_its_name_alone) {
	ck_assert_int_eq(path_stem_length("a.json/run.jsonl.gz"), strlen("a.json/run"));
	ck_assert_int_eq(path_stem_length("v1.2.gz"), strlen("v1.2"));
	ck_assert_int_eq(path_stem_length("a.gz/build-1.2"), strlen("a.gz/build-1.2"));
}
