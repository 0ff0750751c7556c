/* A rebuild moves code, renumbers textures and rehashes shaders. */

#include <sys/stat.h>

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define CULPRITS \
	"glprof diff --format json base new | jq -c '[.verdict, (.culprits[][] | [.name, .status])]' " \
	"|| true"

enum change { MOVED, REHASHED, RENUMBERED, CHANGE_COUNT };

static struct {
	enum change change;
	bool rebuilt;
	int64_t more_ns; /* for the second draw */
} next;

static void apply(struct frame *frame) {
	/* Each new name is the old one of the other draw. */
	static const char *const sites[2][2] = {{"game+0x10", "game+0x20"}, {"game+0x20", "game+0x30"}};
	static const char *const programs[CHANGE_COUNT][2][2] = {
	    {{"fixed at game+0x10", "fixed at game+0x20"},
	     {"fixed at game+0x20", "fixed at game+0x30"}},
	    {{"aaaa", "bbbb"}, {"dddd", "cccc"}},
	    {{"fixed texture 1 8x8 at game+0x10", "fixed texture 2 8x8 at game+0x10"},
	     {"fixed texture 2 8x8 at game+0x10", "fixed texture 1 8x8 at game+0x10"}}};
	static struct texture textures[2][2] = {{{111, 1}, {222, 2}}, {{111, 2}, {222, 1}}};
	for (int i = 0; i < 2; i++) {
		const char **keys = frame->events[1 + i].keys;
		keys[KEY_LABEL] = NULL;
		keys[KEY_PROGRAM] = programs[next.change][next.rebuilt][i];
		keys[KEY_SITE] = next.change == RENUMBERED ? sites[0][0] : sites[next.rebuilt][i];
	}
	frame->events[2].duration_ns += next.more_ns;
	frame->textures = textures[next.rebuilt];
	frame->texture_count = frame->number == 0 ? 2 : 0;
}

static void write_side(const char *folder) {
	mkdir(folder, 0777);
	for (int run = 0; run < 3; run++) {
		char path[64];
		snprintf(path, sizeof(path), "%s/%d.jsonl.gz", folder, run);
		sample_write(path, 50, apply);
	}
}

TEST_EACH(a_rebuild_alone_changes_nothing_and_a_slower_item_is_still_found, CHANGE_COUNT) {
	static const char *const found[] = {"[\"fixed at game+0x30\",\"kept\"]",
	                                    "[\"cccc\",\"edited\"]",
	                                    "[\"fixed texture 1 8x8 at game+0x10\",\"kept\"]"};
	next.change = _i;
	write_side("base");
	next.rebuilt = true;
	write_side("new");
	ck_assert_str_eq(output_of(CULPRITS), "[\"no change\"]");
	next.more_ns = 2 * NS_PER_MS;
	write_side("new");
	const char *culprits = output_of(CULPRITS);
	ASSERT_HAS(culprits, found[_i]);
	ck_assert_int_eq(occurrences(culprits, "["), 4); /* the list; its program, group and site */
}

static void rename_all(struct frame *frame) {
	static char names[2][32];
	for (int i = 0; i < 2; i++) {
		snprintf(names[i], sizeof(names[i]), "%d-%d-%d", next.rebuilt, (int)frame->number, i);
		frame->events[1 + i].keys[KEY_PROGRAM] = names[i];
		frame->events[1 + i].keys[KEY_LABEL] = NULL;
	}
}

TEST(ten_thousand_changed_names_are_no_regression) {
	sample_write("base", 5000, rename_all);
	next.rebuilt = true;
	sample_write("new", 5000, rename_all);
	ck_assert_str_eq(
	    output_of(
	        "glprof diff --format json base new | jq -c '[.metrics[4].change, .culprits.program]'"),
	    "[0,[]]");
}

TEST(a_report_of_the_first_release_compares_with_itself_as_written_today) {
	output_of("cp \"$SOURCE/tests/samples/format-1.jsonl.gz\" base; zcat base | jq -c 'if .run "
	          "then .run += {environment: {MESA_DEBUG: \"1\"}, kernel: \"6\"} else . end + "
	          "{uploadedBytes: 5, probeMs: 1}' > new");
	ck_assert_str_eq(
	    output_of(
	        "glprof diff --format json base new | jq -c '[.size, .changes, [.work[].change]]'"),
	    "[\"GPU total +0.0%\",[],[0]]");
}
