#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

/* TEST declares a Check test, which runs in an empty folder of its own. SCENARIO declares a small
 * program: a test runs it, under glprof, by starting its own executable again.
 *
 * With SCENARIOS_ONLY, the tests drop out, which gives a 32-bit program for the same tests. */

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/format/frame.h"

#ifdef SCENARIOS_ONLY
#define TEST_EACH(name, count) \
	static inline __attribute__((unused)) void test_##name(int _i __attribute__((unused)))
#else
#define TEST_EACH(name, count) \
	static void test_##name(int _i); \
	__attribute__((constructor)) static void add_test_##name(void) { \
		static const TTest test = {#name, test_##name, __FILE__, __LINE__}; \
		test_add(&test, (int)(count)); \
	} \
	static void test_##name(int _i __attribute__((unused)))
#endif

#define TEST(name) TEST_EACH(name, 1)

/* `variant` is the number that the test passed. */
#define SCENARIO(name) \
	static void scenario_##name(int variant); \
	__attribute__((constructor)) static void add_scenario_##name(void) { \
		scenario_add(#name, scenario_##name); \
	} \
	static void scenario_##name(int variant __attribute__((unused)))

/* An assertion inside a scenario. */
#define EXPECT(condition) \
	((condition) \
	     ? (void)0 \
	     : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), _Exit(99)))

#define ASSERT_PART(text, part, wanted) \
	do { \
		const char *whole_ = (text); \
		ck_assert_msg((strstr(whole_, part) != NULL) == (wanted), "%s\"%s\" in: %.1500s", \
		              (wanted) ? "no " : "", part, whole_); \
	} while (0)
#define ASSERT_HAS(text, part) ASSERT_PART(text, part, true)
#define ASSERT_LACKS(text, part) ASSERT_PART(text, part, false)

void test_add(const TTest *test, int count);
void scenario_add(const char *name, void (*run)(int variant));

/* Runs the scenario that the arguments name, and exits; returns if they name none. */
void scenario_main(int argc, char **argv);

/* Ends the test with a loud skip if the shell command fails; in CI, fails it instead. */
void test_needs(const char *command, const char *package);

struct outcome {
	int status; /* as a shell gives it */
	const char *out, *err;
};

/* Runs a bash command. `glprof` is on the PATH; $BUILD and $SOURCE are those folders; $PRELOAD is
 * what to put in LD_PRELOAD; $SELF is the program that holds the scenarios. */
struct outcome shell(const char *format, ...) PRINTF(1, 2);

/* Asserts that the command succeeds, and returns its output without the last newline. */
const char *output_of(const char *format, ...) PRINTF(1, 2);

struct recording {
	struct outcome outcome;
	struct frame **frames;
	size_t count;
	bool unclean, torn;
	uint64_t calls[CATEGORY_COUNT], events, dropped, lost, untimed;
};

/* Asserts that the report is readable. A missing one has no frames. */
struct recording read_recording(const char *path);

/* Runs a scenario with `settings` in its environment, into report.jsonl.gz. `record` asserts that
 * it exits with 0. */
struct recording record_any(const char *scenario, int variant, const char *settings);
struct recording record(const char *scenario, int variant, const char *settings);

/* Opens page.html in Chromium, and runs that script of tests/viewers/page.js on it. */
void drive_page(const char *script);

/* The terminal, the JSON, the Markdown and the page all lead with the same sentences. */
void assert_one_finding(const char *report);

#define RENDER_MARKDOWN "cmark-gfm --unsafe -e table -e strikethrough -e autolink"
#define HTML_TO_TEXT "sed 's/<[^>]*>//g; s/&lt;/</g; s/&gt;/>/g; s/&quot;/\"/g; s/&amp;/\\&/g'"

int occurrences(const char *text, const char *part);
void write_file(const char *path, const void *bytes, size_t size);

#endif
