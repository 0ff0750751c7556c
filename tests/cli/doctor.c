/* glprof doctor, on llvmpipe. */

#include "tests/support/test.h"

#define TOO_BUSY "The machine is too busy to tell"

/* Other tests may run beside this one; the second case makes sure that something does. */
TEST_EACH(a_true_timer_never_fails_however_busy_the_machine_is, 2) {
	const char *text = output_of("trap 'kill $(jobs -p); true' EXIT; for i in $(seq $((%d * "
	                             "$(nproc)))); do while :; do :; done & done; glprof doctor",
	                             2 * _i);
	ASSERT_LACKS(text, "FAIL");
	ASSERT_LACKS(text, "GLPROF_TIMING");
	ASSERT_HAS(text, strstr(text, "--   dispatches") != NULL ? TOO_BUSY : "ok   dispatches");
}

TEST(a_false_timer_fails) {
	struct outcome outcome = shell("GLPROF_TIMING=async glprof doctor");
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, "FAIL dispatches");
	ASSERT_HAS(outcome.out, "timestamps do not bracket compute; try");
	ASSERT_HAS(outcome.out, " copies ");
}

/* llvmpipe's plain stamps miss compute too. */
TEST(doctor_names_the_traits_of_a_known_driver) {
	const char *text = shell("force_gl_renderer='Mesa Intel(R) Graphics' glprof doctor").out;
	ASSERT_HAS(text, "--   trait      its timestamps do not bracket compute");
	ASSERT_HAS(text, "--   dispatches");
}
