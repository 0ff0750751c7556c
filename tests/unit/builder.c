/* How calls become events, on a context that has no timer and so needs no driver. */

#include "gl/builder.h"
#include "tests/support/test.h"

static const struct entry_point draw = {"glDrawArrays()", 1, CATEGORY_RENDER, FLAG_DRAW,
                                        CALL_PLAIN};
static const struct entry_point clear = {"glClear()", 2, CATEGORY_OTHER, FLAG_CLEAR, CALL_PLAIN};
static const char *const sites[] = {"game+0x10", "game+0x20"};

static struct fast_path path = FAST_PATH_INITIALIZER;
static struct record_pool pool;
static struct frame_builder builder;
static struct record *ended;
static int warnings, slow_calls;

static struct item *identify(void *data, const struct call *call, struct item_table *items) {
	(void)data;
	const char *keys[KEY_COUNT] = {[KEY_CALL] = call->entry->name, [KEY_SITE] = call->site};
	return item_table_get(items, keys);
}

static void warn(const char *problem) {
	warnings += problem != NULL;
}

static void start(enum detail_option detail, bool recorded) {
	static const struct host_functions functions = {.identify = identify, .warn = warn};
	builder = (struct frame_builder){
	    .host.call = &functions,
	    .fast_path = &path,
	    .timer = timer_create_for(&(struct gl_api){.no_timer = "a test"}, TIMING_OPTION_AUTO),
	    .sampler = sampler_create(&(struct recorder_options){.detail = detail, .budget = 2},
	                              (struct sampler_traits){0}, 1),
	    .pool = &pool};
	builder_start_frame(&builder, 1000);
	builder_admit(&builder, 7, recorded ? &builder : NULL);
}

/* As a hook does it. */
static void call(const struct entry_point *entry, int site, int times) {
	for (; times > 0; times--) {
		if (!fast_path_join(&path, signature_at(signature_of_entry(entry), sites[site]), 3)) {
			slow_calls++;
			builder_call(&builder, &(struct call){entry, sites[site], .work.vertices = 3});
			builder_call_returned(&builder);
			builder_await_call(&builder);
		}
	}
}

/* Returns the calls of each event, as "1 20 3". */
static const char *end(void) {
	static char calls[64];
	builder_break(&builder, true);
	ended = builder_end_frame(&builder, (struct frame_end){BOUNDARY_SWAP, .now = 9000});
	char *at = calls;
	for (size_t i = 0; ended != NULL && i < ended->frame.event_count && i < 8; i++) {
		at += sprintf(at, "%s%u", i > 0 ? " " : "", ended->frame.events[i].calls);
	}
	return calls;
}

TEST(a_run_is_one_event_and_only_its_first_call_leaves_the_fast_path) {
	start(DETAIL_OPTION_FRAME, true);
	call(&clear, 0, 1);
	call(&draw, 0, 500);
	ck_assert_str_eq(end(), "1 500");
	ck_assert_int_eq(slow_calls, 2);
	ck_assert(ended->frame.number == 7 && ended->frame.frame_ns == 8000);
	ck_assert_int_eq(ended->frame.detail, DETAIL_FRAME);
	ck_assert_int_eq(ended->frame.events[0].flags, FLAG_CLEAR | FLAG_PASS_BOUNDARY);
	ck_assert_str_eq(ended->frame.events[1].keys[KEY_SITE], sites[0]);
}

TEST(a_merged_event_keeps_only_the_keys_that_its_calls_share) {
	start(DETAIL_OPTION_FRAME, true);
	call(&draw, 0, 2);
	call(&draw, 1, 2);
	ck_assert_str_eq(end(), "4");
	ck_assert_int_eq(ended->frame.events[0].mixed, 1U << KEY_SITE);
	ck_assert_ptr_null(ended->frame.events[0].keys[KEY_SITE]);
}

TEST_EACH(a_break_or_a_new_pass_ends_a_run_as_the_detail_says, 3) {
	static const char *const expected[] = {"1 1 1 1 1 1", "2 2 2", "4 2"};
	start(DETAIL_OPTION_CALL + _i, true);
	call(&draw, 0, 2);
	if (builder_pass_change(&builder, 1U << KEY_GROUP)) {
		builder_break(&builder, true);
	}
	call(&draw, 0, 2);
	builder_break(&builder, true);
	call(&draw, 0, 2);
	ck_assert_str_eq(end(), expected[_i]);
}

TEST(where_no_stamp_is_allowed_a_call_joins_or_counts_as_dropped) {
	struct call list = {&draw, sites[0], .list = 1};
	start(DETAIL_OPTION_FRAME, true);
	builder_call_without_stamps(&builder, &list);
	call(&draw, 0, 1);
	builder_break(&builder, false);
	builder_call_without_stamps(&builder, &list);
	ck_assert_str_eq(end(), "2");
	ck_assert(ended->frame.dropped == 1 && warnings == 1);
}

TEST_EACH(a_list_that_is_executed_shares_one_event_or_leaves_none, 2) {
	start(DETAIL_OPTION_CALL, true);
	builder_list_begin(&builder);
	builder_call_in_list(&builder, &(struct call){.entry = &clear});
	for (int i = 0; i < 3 * _i; i++) {
		builder_call_in_list(&builder, &(struct call){.entry = &draw});
	}
	ck_assert_str_eq(end(), _i ? "3 1" : "1");
}

TEST(a_frame_that_is_not_recorded_lets_every_call_through) {
	start(DETAIL_OPTION_CALL, false);
	call(&draw, 0, 10);
	call(&clear, 1, 10);
	end();
	ck_assert(ended == NULL && slow_calls == 1 && pool.count == 1);
}

TEST(the_tally_counts_every_call_and_vertex_of_a_mixed_event) {
	start(DETAIL_OPTION_FRAME, true);
	for (int run = 0; run < 5; run++) {
		call(&draw, run % 2, 100 + run);
	}
	ck_assert_str_eq(end(), "510");
	ck_assert_int_eq(slow_calls, 5);
	const struct tally_entry *tally = ended->frame.tally;
	ck_assert_int_eq(ended->frame.tally_count, 2);
	ck_assert(tally[0].calls == 306 && tally[0].runs == 3 && tally[0].vertices == 918);
	ck_assert(tally[1].calls == 204 && tally[1].runs == 2 && tally[1].vertices == 612);
	ck_assert_int_eq(ended->frame.events[0].total_vertices, 1530);
}
