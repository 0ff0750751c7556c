/* What a summary makes of samples, and of page faults. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

/* Each texture's milliseconds a frame, on a GPU that was held back until a frame was whole. */
#define HELD "{\"75\": 0.134, \"113\": 0.105, \"112\": 0.104, \"100\": 0.073, \"102\": 0.068}"

TEST(a_released_report_from_a_gpu_is_ranked_truly) {
	output_of("glprof summary --json --by program --top 999 --frames 50-3399 "
	          "\"$SOURCE/tests/samples/openarena-on-a-gpu.jsonl.gz\" >s.json");
	ck_assert_str_eq(
	    output_of("jq -c --argjson held '" HELD "' '[.items[] | $held[.name | split(\" \")[2] // "
	              "\"\"] as $ms | select($ms) | {holds: (.lowMs <= $ms and $ms <= .highMs), near: "
	              "((.meanMs / $ms - 1 | fabs) < 0.25), $ms}] | [.[0].ms, map(.holds), "
	              "(.[0:4] | map(.near))]' s.json"),
	    "[0.134,[true,true,true,true,true],[true,true,true,true]]");
	output_of("jq -e '([.items[].meanMs] | add) + .unexplainedMs - .gpuTime.meanMs | fabs < "
	          "0.001' s.json");
}

static void fault_always(struct frame *frame) {
	frame->usage = (struct usage){
	    .running_ns = frame->frame_ns, .kernel_ns = 2 * NS_PER_MS, .page_faults = 1000};
	frame->memory.resident_bytes = 100 << 20;
}

static void fault_while_loading(struct frame *frame) {
	fault_always(frame);
	frame->usage.page_faults = frame->number % 10 == 0 ? 10000 : 0;
}

static void fault_while_growing(struct frame *frame) {
	fault_always(frame);
	frame->memory.resident_bytes += (frame->number + 1) * 1000 * 4096;
}

TEST_EACH(page_faults_are_named_with_their_cure_only_if_the_same_memory_keeps_having_them, 3) {
	sample_write(
	    "r.gz", 100,
	    (void (*[])(struct frame *)){fault_always, fault_while_loading, fault_while_growing}[_i]);
	const char *text = output_of("glprof summary r.gz");
	ASSERT_PART(text, "had 1000 page faults a frame, and spent 2.0 ms a frame in the kernel",
	            _i == 0);
	ASSERT_PART(text, "MALLOC_TRIM_THRESHOLD_=", _i == 0);
}

TEST(a_released_report_with_untimed_clears_keeps_their_counts) {
	ck_assert_str_eq(output_of("glprof summary --json --frames all "
	                           "\"$SOURCE/tests/samples/version-0.7.jsonl.gz\" | jq -c '[.frames, "
	                           "(.items | sort_by(.name)[] | .name, .callsPerFrame)]'"),
	                 "[12,\"glClear()\",1,\"glDrawArrays()\",400]");
}
