/* Reports with very many names, and a machine that is short of memory. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define GROUPS 20000
#define FRAMES (GROUPS / 4)

static void name_groups(struct frame *frame) {
	static char names[GROUPS][16];
	for (size_t i = 0; i < frame->event_count; i++) {
		char *name = names[frame->number * frame->event_count + i];
		snprintf(name, sizeof(names[0]), "entity %u.%u", (uint16_t)frame->number, (uint8_t)i % 4);
		frame->events[i].keys[KEY_GROUP] = name;
	}
}

/* The limit is on the heap. */
TEST(a_page_of_many_groups_takes_little_memory) {
	sample_write("r.gz", FRAMES, name_groups);
	output_of("ulimit -d 120000; glprof html -o page.html r.gz");
	ck_assert_str_eq(
	    output_of("grep -o '{\"runs\":.*}' page.html | jq -c '.runs[0].tables.group | "
	              "[.size, (.items | length), all(.items[]; .costs.calls | add == 1)]'"),
	    "[20000,500,true]");
}

TEST_EACH(a_shortage_gives_a_message_and_never_a_wrong_result, 3) {
	const char *command = (const char *[]){"html", "summary --json --by group --top 0",
	                                       "diff --format json r.gz"}[_i];
	sample_write("r.gz", FRAMES / 4, name_groups);
	ck_assert_str_eq(
	    output_of("glprof %s r.gz > whole; for kb in $(seq 4000 4000 40000) 200000; do "
	              "if (ulimit -d $kb; exec glprof %s r.gz > out 2> err); then cmp whole out && "
	              "echo whole; else grep -om1 'out of memory' err || echo silent; fi; "
	              "done | sort -u | xargs",
	              command, command),
	    "out of memory whole");
}
