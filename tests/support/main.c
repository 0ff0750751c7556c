#include <limits.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "util/path.h"

#define MAX_TESTS 256
#define TIME_LIMIT_S 120

static struct {
	const TTest *test;
	int count;
} tests[MAX_TESTS];
static size_t test_count;
static char scratch[] = "/tmp/glprof-test-XXXXXX";

void test_add(const TTest *test, int count) {
	EXPECT(test_count < MAX_TESTS);
	tests[test_count].test = test;
	tests[test_count++].count = count;
}

static void enter_own_folder(void) {
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s/XXXXXX", scratch);
	ck_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

void test_needs(const char *command, const char *package) {
	if (shell("%s", command).status == 0) {
		return;
	}
	ck_assert_msg(getenv("CI") == NULL, "needs %s", package);
	fprintf(stderr, "SKIPPED: %s needs %s\n", tcase_name(), package);
	write_file("../skipped", "", 0);
	_Exit(0);
}

static void prepare_environment(void) {
	char self[PATH_MAX];
	char *path;
	EXPECT(realpath("/proc/self/exe", self) != NULL &&
	       asprintf(&path, BUILD_DIR ":%s", getenv("PATH")) > 0);
	setenv("PATH", path, true);
	free(path);
	setenv("BUILD", BUILD_DIR, true);
	setenv("SOURCE", SOURCE_DIR, true);
	setenv("SELF", self, false);
	setenv("PRELOAD", PRELOAD_FIRST BUILD_DIR "/libglprof.so", false);
	setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
	setenv("EGL_PLATFORM", "surfaceless", true);
}

/* Exits with 77 if tests were skipped and none failed. CK_RUN_CASE picks a test, CK_INCLUDE_TAGS a
 * file. */
int main(int argc, char **argv) {
	scenario_main(argc, argv);
	prepare_environment();
	EXPECT(mkdtemp(scratch) != NULL);
	Suite *suite = suite_create(path_name(argv[0]));
	for (size_t i = 0; i < test_count; i++) {
		TCase *each = tcase_create(tests[i].test->name);
		tcase_set_timeout(each, TIME_LIMIT_S);
		tcase_set_tags(each, path_name(tests[i].test->file));
		tcase_add_checked_fixture(each, enter_own_folder, NULL);
		tcase_add_loop_test(each, tests[i].test, 0, tests[i].count);
		suite_add_tcase(suite, each);
	}
	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	char command[128];
	snprintf(command, sizeof(command), "%s/skipped", scratch);
	bool skipped = path_is_file(command);
	snprintf(command, sizeof(command), "rm -rf %s", scratch);
	EXPECT(system(command) == 0); // NOLINT(cert-env33-c)
	return failed > 0 ? 1 : skipped ? 77 : 0;
}
