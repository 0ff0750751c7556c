/* glprof ab on llvmpipe. */

#include "tests/support/test.h"

#define SCENE "\"$BUILD/bench/scene\" shaders 60 16"

/* The scene draws off screen and never flushes, so a frame that was not finished would still be
 * rasterised during the other side's. */
TEST(each_side_finishes_its_frames_before_the_other_starts) {
	output_of("glprof ab -o kept --threshold 1000 '" SCENE "' '" SCENE "'");
	output_of("for side in base new; do zcat kept/$side/001/*.gz | jq -sc '(.[0].run.clockUs / "
	          "1000) as $zero | "
	          ".[2:14][] | {at: ($zero + .startMs), thread, finished: (.lagMs <= .frameMs)}'; done "
	          "> frames");
	ck_assert_str_eq(
	    output_of("jq -sc 'sort_by(.at) | [([range(1; length) as $i | select(.[$i].thread != .[$i "
	              "- 1].thread)] | length > 4), all(.finished)]' frames"),
	    "[true,true]");
}
