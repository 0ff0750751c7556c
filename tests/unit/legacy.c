/* When a stamp is allowed, around glBegin blocks and display lists. */

#include "gl/legacy.h"
#include "tests/support/test.h"

static struct fast_path path = FAST_PATH_INITIALIZER;
static atomic_bool half_blocks;
static struct legacy_state state = {.fast_path = &path, .half_blocks = &half_blocks};

static enum call_route call(enum call_style style) {
	enum call_route route = legacy_route_call(&state, style);
	if (style == CALL_BEGIN && route != ROUTE_NOWHERE) {
		legacy_block_begin(&state);
	}
	legacy_call_returned(&state, style);
	return route;
}

TEST(nothing_is_stamped_or_counted_inside_a_block) {
	ck_assert_int_eq(call(CALL_BEGIN), ROUTE_NORMAL);
	ck_assert(!legacy_can_stamp(&state));
	ck_assert_int_eq(call(CALL_LIST), ROUTE_NOWHERE);
	ck_assert(!legacy_list_begin(&state, false));
	ck_assert(legacy_block_end(&state) && legacy_can_stamp(&state));
}

TEST(a_block_that_took_the_fast_path_counts_too) {
	static const struct entry_point begin = {"glBegin()", 1, CATEGORY_RENDER, .style = CALL_BEGIN};
	fast_path_open_to_all(&path);
	ck_assert(fast_path_join_block(&path, signature_of_entry(&begin)));
	ck_assert(!legacy_can_stamp(&state));
	ck_assert(!fast_path_join(&path, signature_of_entry(&begin), 0));
	legacy_cancel_block(&state);
	ck_assert(legacy_can_stamp(&state) && !fast_path_leave_block(&path));
}

TEST_EACH(nothing_is_stamped_while_a_list_is_compiled, 2) {
	bool executes = _i;
	ck_assert(legacy_list_begin(&state, executes));
	ck_assert(!legacy_can_stamp(&state) && !legacy_list_begin(&state, executes));
	ck_assert_int_eq(call(CALL_BEGIN), executes ? ROUTE_LIST : ROUTE_NOWHERE);
	ck_assert_int_eq(legacy_block_end(&state), executes);
	ck_assert(legacy_list_end(&state) && legacy_can_stamp(&state) && !half_blocks);
	ck_assert(!legacy_list_end(&state));
}

TEST_EACH(after_a_list_with_half_a_block_there_is_no_telling, 2) {
	legacy_list_begin(&state, false);
	if (_i == 0) {
		call(CALL_BEGIN);
	} else {
		legacy_block_end(&state);
	}
	legacy_list_end(&state);
	ck_assert(half_blocks && legacy_can_stamp(&state));
	ck_assert_int_eq(call(CALL_LIST), ROUTE_NORMAL);
	ck_assert(!legacy_can_stamp(&state));
	ck_assert_int_eq(call(CALL_LIST), ROUTE_OPEN_EVENT);
	ck_assert_int_eq(call(CALL_PLAIN), ROUTE_NORMAL);
	ck_assert(legacy_can_stamp(&state));
	call(CALL_LIST);
	legacy_note_outside_call(&state);
	ck_assert(legacy_can_stamp(&state));
}
