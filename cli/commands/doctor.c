#include "cli/doctor/doctor.h"
#include "cli/commands/commands.h"

static int run(int count, char **operands) {
	(void)operands;
	return count > 0        ? fail_usage("doctor takes no arguments")
	       : doctor_check() ? EXIT_OK
	                        : EXIT_FINDING;
}

const struct command doctor_command = {
    "doctor",
    "Check the install and this driver's timers",
    "",
    NULL,
    "Times each category off screen, through EGL, compares it with the wall clock, and names what\n"
    "is special about the driver. Exits with 1 if a check fails.\n",
    .run = run,
};
