#include "protocol/settings.h"

#include "preload/link/hook_table.h"
#include "tests/support/test.h"

static struct settings settings;

TEST(case_and_spaces_do_not_matter) {
	struct buffer warnings = {0};
	ck_assert(settings_init(&settings));
	settings_read_environment(&settings,
	                          (char *[]){"GLPROF_DETAIL= PaSs\t", "GLPROF_BUDGET=0.5 %",
	                                     "GLPROF_FRAMES= 5 - 9 ",
	                                     "GLPROF_LATENCY=", "GLPROF_OUTPUT= A ", "X=1", NULL},
	                          &warnings);
	ck_assert_int_eq(warnings.count, 0);
	ck_assert_int_eq(settings.recorder.detail, DETAIL_OPTION_PASS);
	ck_assert_double_eq(settings.recorder.budget, 0.5);
	ck_assert(settings.frames.from.value == 5 && settings.frames.to.value == 10);
	ck_assert_int_eq(settings.recorder.latency, 4);
	ck_assert_str_eq(settings.text[SETTING_OUTPUT], " A ");
}

static const struct {
	enum setting_id id;
	const char *value;
} bad[] = {
    {SETTING_DETAIL, "cal"},
    {SETTING_DETAIL, "auto|call"},
    {SETTING_BUDGET, "0"},
    {SETTING_BUDGET, "1,5"},
    {SETTING_BUDGET, "101"},
    {SETTING_BUDGET, "nan"},
    {SETTING_LATENCY, "-1"},
    {SETTING_LATENCY, "4x"},
    {SETTING_LATENCY, "99999999999999999999"},
    {SETTING_FRAMES, "0"},
    {SETTING_FRAMES, "9-5"},
    {SETTING_FRAMES, "-5"},
    {SETTING_TAGS, "a=1,b"},
};

TEST_EACH(a_bad_value_leaves_the_old_one, LENGTH(bad)) {
	ck_assert(settings_init(&settings));
	ck_assert_ptr_nonnull(settings_set(&settings, bad[_i].id, bad[_i].value));
	ck_assert_str_eq(settings.text[bad[_i].id], setting_table[bad[_i].id].fallback);
}

TEST(the_manual_lists_every_setting_as_the_table_has_it) {
	const char *page = output_of("cat \"$SOURCE/docs/settings.md\"");
	for (int id = 0; id < SETTING_COUNT; id++) {
		ASSERT_HAS(page, setting_table[id].variable);
		ASSERT_HAS(page, setting_table[id].fallback);
		ASSERT_HAS(page, setting_table[id].help);
	}
}

TEST(hooks_are_sorted_and_filed_by_the_formats_rule) {
	for (int id = 0; id < HOOK_COUNT; id++) {
		const struct hook_row *row = &hook_table[id];
		ck_assert(id == 0 || strcmp(row[-1].symbol, row->symbol) < 0);
		ck_assert(strlen(row->symbol) < sizeof(row->symbol) &&
		          strlen(row->entry.name) == strlen(row->symbol) + 2);
		ck_assert(row->role != HOOK_ROLE_WORK ||
		          row->entry.category == category_of(row->entry.name, row->entry.flags));
	}
	ck_assert_int_eq(hook_table[HOOK_glCallList].entry.category, CATEGORY_RENDER);
	ck_assert_int_eq(hook_table[HOOK_glBlitFramebuffer].entry.category, CATEGORY_OTHER);
	ck_assert_int_eq(hook_table[HOOK_glTextureBarrierNV].entry.category, CATEGORY_BARRIER);
}
