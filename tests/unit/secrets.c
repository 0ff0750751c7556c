/* What of a command line and an environment may be stored. */

#include "report/format/secrets.h"
#include "tests/support/test.h"
#include "util/hash.h"

/* The first is the example of the paper's appendix. */
TEST(siphash_gives_the_published_values) {
	const uint64_t key[2] = {0x0706050403020100, 0x0f0e0d0c0b0a0908};
	const uint8_t bytes[15] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
	ck_assert_uint_eq(siphash(key, bytes, 15), 0xa129ca6149be45e5);
	ck_assert_uint_eq(siphash(key, bytes, 0), 0x726fdb47dd0e0e31);
}

static const struct {
	const char *previous, *word, *shown;
} arguments[] = {
    {"", "--fullscreen", "--fullscreen"},
    {"", "--password=swordfish", "--password="},
    {"", "-pswordfish", ""},
    {"", "-f", "-f"},
    {"", "1234", ""},
    {"", "https://user:swordfish@host/", ""},
    {"", "+set", "+set"},
    {"+set", "rcon_password", "rcon_password"},
    {"rcon_password", "y", ""},
    {"--token", "--looks-like-an-option", ""},
    {"-p", "+swordfish", ""},
    {"+set", "name=swordfish", ""},
    {"", "", ""},
};

TEST_EACH(only_the_names_of_options_are_public, LENGTH(arguments)) {
	ck_assert_uint_eq(argument_public_length(arguments[_i].previous, arguments[_i].word),
	                  strlen(arguments[_i].shown));
}

TEST(a_variable_is_a_drivers_by_its_whole_name) {
	const char *drivers[] = {"GALLIVM_PERF", "LP_NUM_THREADS", "mesa_glthread",
	                         "__GL_THREADED_OPTIMIZATIONS"};
	const char *others[] = {"LP_API_KEY", "MESA_TOKEN", "LP_NUM", "LP_NUM_THREADS_2"};
	for (size_t i = 0; i < LENGTH(drivers); i++) {
		ck_assert(is_driver_variable(drivers[i], strlen(drivers[i])));
		ck_assert(!is_driver_variable(others[i], strlen(others[i])));
	}
}
