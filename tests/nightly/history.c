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
	ck_assert(trend_find(&trend, values, NIGHTS, 0.05));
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
