#include <math.h>
#include <time.h>

#include "report/compare/trend.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#define NIGHTS 365

/* About normal, with a deviation of 1.5%, and a bad night now and then. */
static double noise(unsigned *seed, int night) {
	double sum = -1.5;
	for (int i = 0; i < 3; i++) {
		sum += (double)rand_r(seed) / RAND_MAX;
	}
	return 1 + 0.03 * sum + (night % 50 == 17 ? 0.4 : 0);
}

TEST_EACH(steps_and_creep_are_found_and_noise_is_neither, 40) {
	unsigned seed = (unsigned)_i;
	bool stepped = _i & 1;
	bool creeping = _i & 2;
	double values[NIGHTS];
	for (int night = 0; night < NIGHTS; night++) {
		values[night] = noise(&seed, night) * (stepped && night >= 200 ? 1.1 : 1) *
		                (creeping ? pow(1.12, night / 364.0) : 1);
	}
	struct trend trend;
	trend_find(&trend, values, NIGHTS, 0.05);
	ck_assert_int_eq(trend.steps.count, stepped);
	ck_assert(!stepped ||
	          (trend.steps.items[0].at == 200 && fabs(trend.steps.items[0].change - 0.1) < 0.03));
	ck_assert_double_eq_tol(trend.creep, creeping ? 0.12 : 0, 0.025);
}

static double slowness;

static void slow_down(struct frame *frame) {
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = (int64_t)((double)frame->events[i].duration_ns * slowness);
	}
	frame->frame_ns *= frame->number == 8 ? 5 : 1; /* for a 99th percentile that dwarfs the rest */
}

static void write_year(const char *title, double step, double creep) {
	unsigned seed = 1;
	for (int night = 0; night < NIGHTS; night++) {
		static char run[256];
		char date[16];
		char path[64];
		strftime(date, sizeof(date), "%F", gmtime(&(time_t){1735689600 + (time_t)night * 86400}));
		snprintf(run, sizeof(run),
		         "{\"format\":1,\"started\":\"%sT02:00:00Z\",\"tags\":{\"title\":\"%s\",\"commit\":"
		         "\"c%d\"}}",
		         date, title, night);
		snprintf(path, sizeof(path), "store/%s-%d.jsonl.gz", title, night);
		sample_run = run;
		slowness = noise(&seed, night) * (night >= 200 ? step : 1) * pow(creep, night / 364.0);
		sample_write(path, 20, slow_down);
	}
}

TEST(a_year_of_two_titles_with_one_bad_file) {
	output_of("mkdir store; echo junk > store/bad.jsonl.gz");
	write_year("docks", 1.15, 1);
	write_year("caves", 1, 1.1);
	struct outcome outcome = shell("glprof history -o page.html store");
	ck_assert_int_eq(outcome.status, 0);
	ASSERT_HAS(outcome.err, "store/bad.jsonl.gz: line 1: not a glprof report");
	ASSERT_HAS(
	    outcome.out,
	    "in GPU total\n  from 2025-07-19: commit=c199, 4.6\n  to   2025-07-20: commit=c200, 4.6\n");
	const char *found = "glprof history --json store | jq -c '.series | map([.title, (.points | "
	                    "length), (.steps | length), (.creeps | length)]) | sort'";
	ck_assert_str_eq(output_of("%s", found), "[[\"caves\",365,0,1],[\"docks\",365,1,0]]");

	/* A file that looks unchanged is not read again; one that has changed is. */
	output_of("f=store/caves-9.jsonl.gz; cp -p $f copy; head -c $(stat -c %%s $f) /dev/zero > $f; "
	          "touch -r copy $f");
	ASSERT_HAS(output_of("%s", found), "\"caves\",365");
	ASSERT_HAS(output_of("touch store/caves-9.jsonl.gz; %s", found), "\"caves\",364");
	output_of(
	    "rm store/caves-*; cp store/docks-1.jsonl.gz store/again.gz; cp "
	    "\"$SOURCE/tests/samples/format-1.jsonl.gz\" store; glprof history -o page.html store");
	drive_page("history");
}

static void write_run_at(int hour, const char *more, double factor) {
	static char run[256];
	static int number;
	char started[32];
	char path[64];
	strftime(started, sizeof(started), "%FT%T",
	         gmtime(&(time_t){1735689600 + (time_t)hour * 3600 + number++}));
	snprintf(run, sizeof(run), "{\"format\":1,\"started\":\"%sZ\"%s}", started, more);
	snprintf(path, sizeof(path), "%d.jsonl.gz", number);
	sample_run = run;
	slowness = factor;
	sample_write(path, 20, slow_down);
}

#define FINDINGS \
	"glprof history --json . | jq -c '.series | map([.variant, (.points, .steps, .creeps, " \
	".warnings | length)]) | sort'"

TEST(two_scenes_a_night_are_two_series) {
	for (int night = 0; night < 10; night++) {
		write_run_at(24 * night, ",\"tags\":{\"scene\":\"a\"}", night < 5 ? 1 : 1.25);
		write_run_at(24 * night, ",\"tags\":{\"scene\":\"b\"}", 3);
	}
	ck_assert_str_eq(output_of(FINDINGS), "[[\"scene=a\",10,1,0,0],[\"scene=b\",10,0,0,0]]");
}

TEST(a_bad_night_across_midnight_is_one_point) {
	for (int night = 0; night < 10; night++) {
		write_run_at(24 * night + 23, "", night == 5 ? 1.5 : 1);
		write_run_at(24 * night + 24, "", night == 5 ? 1.5 : 1);
	}
	ck_assert_str_eq(output_of(FINDINGS), "[[\"\",10,0,0,0]]");
}

TEST(a_leap_in_five_nights_is_a_step_with_its_cause_and_a_bad_last_night_a_warning) {
	static const double nights[] = {0.88, 0.92, 1.26, 1.32, 1.41};
	for (int night = 0; night < 5; night++) {
		write_run_at(24 * night, night < 2 ? ",\"kernel\":\"6.1\"" : ",\"kernel\":\"6.8\"",
		             nights[night]);
	}
	ck_assert_str_eq(output_of(FINDINGS), "[[\"\",5,1,0,0]]");
	ASSERT_HAS(output_of("glprof history ."), "  item: bbbb \"water\", from 3.680 to 5.040 ms a "
	                                          "frame\n  changed: kernel from 6.1 to 6.8");
	write_run_at(24 * 5, "", 4.2);
	ASSERT_HAS(output_of("glprof history ."),
	           "Warning: the last night has a jump of +197.9% in GPU total");
}

TEST(a_last_night_that_diff_cannot_call_slower_gets_no_warning) {
	static const double runs[][3] = {{1, 0.7, 1.3}, {0.6, 1, 1.1}, {1.1, 2.4, 1.6}};
	for (int i = 0; i < 9; i++) {
		write_run_at(24 * (i / 3), "", runs[i / 3][i % 3]);
	}
	ck_assert_str_eq(output_of(FINDINGS), "[[\"\",3,0,0,0]]");
	ASSERT_HAS(output_of("glprof history ."), "Too few points");
}

TEST(a_throttled_night_makes_no_point) {
	for (int night = 0; night < 6; night++) {
		write_run_at(24 * night, night < 5 ? "" : ",\"machine\":{\"throttledShare\":0.8}",
		             night < 5 ? 1 : 3);
	}
	ck_assert_str_eq(output_of(FINDINGS), "[[\"\",5,0,0,0]]");
	ASSERT_HAS(output_of("glprof history ."), "runs on a throttled machine are left out: 1");
}
