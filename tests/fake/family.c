/* Programs for the tests of launchers. A draw's vertices say which process made it. */

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/text.h"

/* Makes 30 frames, and then does what $THEN says. */
SCENARIO(member) {
	const char *then = or_empty(getenv("THEN"));
	fake_context();
	fake_frames(30, 1, variant);
	if (strcmp(then, "kill") == 0) {
		raise(SIGKILL);
	}
	char next[16];
	snprintf(next, sizeof(next), "%d", variant + 1);
	unsetenv("THEN");
	if (strcmp(then, "exec") == 0) {
		execl("/proc/self/exe", "member", "member", next, NULL);
	} else if (strcmp(then, "fork") == 0 && fork() == 0) {
		fake_context();
		fake_frames(30, 1, variant + 1);
	}
}
